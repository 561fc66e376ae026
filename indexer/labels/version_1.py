"""Reads the labels that were stored under keys of version 1, which were stems."""

from features.keys import term_key, words_of
from features.language import LANGUAGES
from features.text.stemming import stem
from indexer.cluster import Cluster
from indexer.cluster.documents import any_of, equal, pages
from indexer.cluster.state import StateIndex
from indexer.labels.counts import MAX_VALUES, LabelCounts
from indexer.stored.aliases import meant_indices
from indexer.stored.keyterms import FLAGS, LANGUAGE, LANGUAGE_FLAG

LANGUAGES_THEN = ("en", "fr", "de")
_PAGE = 5000


def old_labels(cluster: Cluster, name: str, collection: str) -> list[tuple[str, str, str]]:
    """Each label's key of today, the label and its language, commonest first.

    The entries do not say their language, so the documents do. A label in none counts as English.
    """
    index, own = StateIndex(cluster, "labels"), equal("collection", collection)
    if not index.count(own):
        return []
    hits = pages(cluster, index.name, {"query": own}, _PAGE)
    registered = {hit["_source"]["label"] for page in hits for hit in page}
    found = []
    for language in LANGUAGES_THEN if meant_indices(cluster, name) else ():
        written = any_of(equal(LANGUAGE, language), equal(FLAGS, LANGUAGE_FLAG + language))
        in_use = LabelCounts(cluster, name).commonest(written, MAX_VALUES).values
        found += [(label, language) for label in in_use if label in registered]
    found += [(label, "en") for label in sorted(registered - {label for label, _ in found})]
    return [(term_key(label, language), label, language) for label, language in found]


def delete_old_labels(cluster: Cluster, collection: str) -> None:
    StateIndex(cluster, "labels").delete_matching(equal("collection", collection))


def old_key(phrase: str, language: str) -> str:
    """What made two phrases one term then, beside all that makes them one today."""
    words = words_of(phrase)
    if len(words) == 1 and language != "de":
        return term_key(phrase, language).replace("ics", "ic")
    return "".join(stem(word, LANGUAGES[language]) for word in words).replace("ics", "ic")

"""The rules that a run makes: links from acronyms to their long forms, and respellings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from features.keys import fold, term_key
from indexer.cluster import Cluster
from indexer.cluster.documents import Query, every
from indexer.labels.counts import EVERYTHING, MAX_VALUES, LabelCounts
from indexer.labels.registry import Registry
from indexer.labels.rules import Rule, Rules
from indexer.stored.aliases import scope_of
from indexer.stored.keyterms import ALIASES, FIELD, LABELS, LANGUAGE, TERMS
from indexer.stored.labelled import Alias

# The share of an acronym's definitions that one sense needs, to be taken as its meaning.
AGREEMENT = 0.9
MIN_DEFINITIONS = 3
# Two letters stand for too many things, of which a collection defines few.
MIN_LETTERS = 3

Senses = Mapping[str, int]


def definitions(
    cluster: Cluster, index: str, scope: Query | None, pattern: str = ".*"
) -> dict[Alias, int]:
    """The documents that define each acronym each way, for acronyms that match `pattern`."""
    counter = LabelCounts(cluster, index, ALIASES, scope)
    counts = counter.commonest(EVERYTHING, MAX_VALUES, f"{pattern} = .*")
    return {Alias.parse(stored): count for stored, count in counts.values.items()}


def agreed_sense(senses: Senses) -> str | None:
    total = sum(senses.values())
    return next((label for label, count in senses.items() if count >= AGREEMENT * total), None)


def senses_by_acronym(cluster: Cluster, index: str) -> Mapping[str, Senses]:
    """By the folded acronym, so that "GPU" and "GPUs" count together."""
    senses: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for alias, count in definitions(cluster, index, scope_of(cluster, index)).items():
        senses[fold(alias.acronym)][alias.label] += count
    return dict(senses)


def find_links(registry: Registry, senses: Mapping[str, Senses]) -> list[Rule]:
    """A link for each acronym that is a label, and is defined often and nearly always one way."""
    meanings = {
        acronym: label
        for acronym, own in senses.items()
        if len(acronym) >= MIN_LETTERS
        and (label := agreed_sense(own))
        and own[label] >= MIN_DEFINITIONS
    }
    return [
        Rule("link", bare, meanings[acronym])
        for acronym, labels in registry.find(meanings).items()
        for bare in labels
        # "MAP" may have become the label "map", which has other senses.
        if fold(bare) == acronym and any(map(str.isupper, bare[1:]))
    ]


def is_undefined(link: Rule, senses: Mapping[str, Senses], rules: Rules) -> bool:
    """No document defines it any more. A block of the long form only hides the definitions."""
    return fold(link.term) not in senses and rules.fate(link.target, "en").label is not None


def is_disputed(link: Rule, senses: Mapping[str, Senses]) -> bool:
    """Other senses have broken the agreement."""
    own = senses.get(fold(link.term))
    return own is not None and agreed_sense(own) != link.target


MIN_DOCUMENTS = 5
# Users save filters by label, so only a clear majority is worth a change.
MAJORITY = 2 / 3

_LABELS_CHECKED = 100
_DOCUMENTS_READ = 20


def find_respellings(cluster: Cluster, index: str) -> list[Rule]:
    """As "augment reality" to "augmented reality". Case and plural are let be."""
    source = {"includes": [TERMS, LANGUAGE]}
    sample = {"size": _DOCUMENTS_READ, "_source": source}
    labels = {"field": LABELS, "size": _LABELS_CHECKED, "min_doc_count": MIN_DOCUMENTS}
    aggregation = {"terms": labels, "aggs": {"sample": {"top_hits": sample}}}
    # The first documents are those that chose the label.
    shuffled = {
        "function_score": {
            "query": every(scope_of(cluster, index)),
            "functions": [{"random_score": {"seed": 1, "field": "_seq_no"}}],
            "boost_mode": "replace",
        }
    }
    reply = cluster.search(index, {"size": 0, "query": shuffled, "aggs": {"labels": aggregation}})
    return [
        Rule("respell", bucket["key"], better)
        for bucket in reply.get("aggregations", {}).get("labels", {}).get("buckets", ())
        if (better := _better(bucket["key"], bucket["sample"]["hits"]["hits"]))
    ]


def _better(label: str, hits: list[Any]) -> str | None:
    spellings = Counter(_spellings(label, hits))
    rivals = Counter(_form(each) for each in spellings.elements() if _form(each) != _form(label))
    for form, uses in rivals.items():
        if uses >= max(MIN_DOCUMENTS, MAJORITY * spellings.total()):
            own = [each for each, _ in spellings.most_common() if _form(each) == form]
            # Capitals mostly come from titles.
            plainest = min(own, key=lambda each: sum(map(str.isupper, each)))
            return plainest.lower() if label.islower() else plainest
    return None


def _form(spelling: str) -> str:
    return "-".join(map(fold, spelling.split("-")))


def _spellings(label: str, hits: list[Any]) -> Iterator[str]:
    for hit in hits:
        stored = hit.get("_source", {}).get(FIELD, {})
        language = stored.get("language", "")
        key = term_key(label, language)
        for term in stored.get("terms", ()):
            # An acronym has its long form's key, and is no spelling of it.
            if term["key"] == key == term_key(term["term"], language):
                yield term["term"]

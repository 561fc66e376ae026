"""Rebuilds the trees that judge terms and labels by their collection. Run it after a new model.

python -m benchmarks.build_label_trees ../shared/data

The training sets are cut into topical collections of many sizes. Each is used without keywords, and
with keywords on a share of its documents.
"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks import corpora
from features.statistics import COUNTS, Statistics, tally_documents
from features.statistics.tables import Table
from features.text.words import term_ids
from indexer import archive, neighbours
from indexer.extractor import Extractor
from indexer.neighbours.candidates import Candidates
from indexer.neighbours.evidence import RISING, evidence
from indexer.neighbours.extractor import JUDGED_TERMS, TREES, TREES_FORMAT
from indexer.neighbours.phrases import within
from indexer.neighbours.profiles import profiles_of
from indexer.neighbours.sample import samples_of
from indexer.ranking.model import Model
from indexer.training.trees import Examples, boost

# The sizes of the collections that are cut from each source.
SIZES = {
    "acm": [1, 15, 40, 40, 100, 100, 300, 300, 300, *[800] * 10, *[2000] * 7, 8000],
    "theses-en-train": [5, 15, 40, 40, 100, 100, 100, *[300] * 10, *[700] * 12, 1500, 1500, 5000],
    "theses-fr-train": [40, 300, 700, 1500],
}
KEYWORDED_SHARES = (0.05, 0.3, 0.75, 0.75, 1)
EXAMPLE_DOCUMENTS = 400
TOPICS = 150
TARGET = Path(neighbours.__file__).with_name(TREES)


class Collection(NamedTuple):
    """What a run has found when the trees are asked."""

    language: str
    documents: list
    statistics: Statistics
    background: Statistics
    profiles: list
    terms: list  # of the first documents


def topical(documents, sizes, chance):
    """As a search of a database gives them: those most like the ones with a common keyword."""
    texts = [f"{document.title} {document.abstract}" for document in documents]
    vectors = TfidfVectorizer(sublinear_tf=True, min_df=3, max_df=0.3).fit_transform(texts)
    holders = {}
    for row, document in enumerate(documents):
        for keyword in document.keywords:
            holders.setdefault(keyword.lower(), []).append(row)
    common = sorted(holders.values(), key=len)[-TOPICS:]
    for number, (size, topic) in enumerate(zip(sizes, chance.permutation(TOPICS), strict=False)):
        likeness = vectors @ vectors[common[topic]].mean(axis=0).A1
        # Every fifth has no topic, like a library's holdings.
        rows = np.argsort(-likeness)[: None if number % 5 == 0 else size]
        yield [documents[row] for row in chance.permutation(rows)[:size]]


def without(total, part):
    values = total.values.copy()
    values[:, : part.values.shape[1]] -= part.look_up(total.ids).T
    return Table(total.ids, values.clip(0))


def unseen_by(model, tallies, language):
    """The model as if these documents were not in its background, as a user's are not."""
    background = model.background_for(language)
    own, known = Statistics.count(tallies, dict.fromkeys(COUNTS, 1)), background.statistics
    pairs = without(known.pairs, own.pairs)
    pairs = pairs.where(pairs.values[:, 0] > 1)
    rest = Statistics(known.size, without(known.phrases, own.phrases), pairs)
    return replace(model, backgrounds={language: replace(background, statistics=rest)})


def extracted(documents, language, model, tallies, examples):
    statistics = Statistics.count(replace(each, keywords=each.keywords[:0]) for each in tallies)
    background = model.background_for(language).statistics
    profiles = profiles_of(documents, Extractor(model))
    found = Extractor(model, statistics).analyse(documents[:examples], JUDGED_TERMS)
    terms = [each.terms for each in found]
    return Collection(language, documents, statistics, background, profiles, terms)


def collections(data, chance):
    for name, sizes in SIZES.items():
        language = "fr" if "-fr-" in name else "en"
        source = corpora.acm_records(data) if name == "acm" else corpora.keyworded(data, name)
        for cut in topical(source, sizes, chance):
            documents = [replace(document, language=language) for document in cut]
            tallies = tally_documents(documents)
            model = (
                unseen_by(Model.packaged(), tallies, language)
                if name == "acm"
                else Model.packaged()
            )
            yield extracted(documents, language, model, tallies, EXAMPLE_DOCUMENTS)


def examples_of(collection, keyworded_share, chance):
    language, documents, statistics, background, profiles, terms = collection
    shown = [p if chance.random() < keyworded_share else p._replace(keywords=[]) for p in profiles]
    labels = Candidates(samples_of(shown)[language], documents[: len(terms)], terms, language)
    keywords = [profile.keywords for profile in profiles[: len(terms)]]
    holder = np.repeat(np.arange(len(terms)), list(map(len, keywords)))
    gold = within(holder, term_ids([each for own in keywords for each in own], language))
    chosen = np.isin(within(labels.document, labels.ids), gold)
    acronyms = term_ids([term.acronym for term in labels.terms], language)
    chosen[: len(acronyms)] |= np.isin(within(labels.term_document, acronyms), gold)
    features = evidence(labels, statistics, background)
    columns = np.array(list(features.values()), np.float32)
    examples = Examples(list(features), columns, chosen, np.ones(len(chosen)))
    return examples.thinned(np.where(features["score"] > 0.1, 0.7, 0.25))


def all_examples(data):
    chance = np.random.default_rng(0)
    return Examples.join(
        [
            examples_of(collection, share, chance)
            for collection in collections(data, chance)
            for share in (0, chance.choice(KEYWORDED_SHARES))
        ]
    )


def fit(examples):
    return boost(
        examples,
        monotonic_cst=[int(name in RISING) for name in examples.features],
        max_iter=150,
        max_depth=5,
        learning_rate=0.08,
        min_samples_leaf=200,
        max_features=0.5,
    )


def save(trees):
    archive.save(TARGET, archive.pack("trees", TREES_FORMAT, trees.to_arrays("trees")))
    print(f"Wrote {TARGET}: {TARGET.stat().st_size / 1e3:.0f} kB")


if __name__ == "__main__":
    save(fit(all_examples(sys.argv[1])))

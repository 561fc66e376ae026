"""Rebuilds the network that judges terms and labels by their collection. Run it after a new model.

python -m benchmarks.build_label_network ../shared/data

The training sets are cut into topical collections of many sizes. Each is used without keywords, and
with keywords on a share of its documents.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks import corpora
from features.candidates.batches import find_candidates
from features.statistics import COUNTS, KEYWORDS, TERMS, Statistics, Tally, tally_documents
from features.statistics.background import LISTED, PROMINENT, STANDING_WHOLE
from features.statistics.lexicon import Lexicon
from features.statistics.tables import Table
from features.text.words import term_ids
from indexer import archive, neighbours
from indexer.neighbours.candidates import LabelCandidates
from indexer.neighbours.evidence import evidence
from indexer.neighbours.extractor import FORMAT, KIND, PACKAGED
from indexer.neighbours.phrases import within
from indexer.neighbours.profiles import count_documents
from indexer.neighbours.sample import samples_of
from indexer.ranking.model import Columns, Model
from indexer.training.background import MIN_DOCUMENTS
from indexer.training.network import fit_networks
from indexer.training.trees import Examples

# The sizes of the collections that are cut from each source.
SIZES = {
    "acm": [1, 15, 40, 40, 100, 100, 300, 300, 300, *[800] * 10, *[2000] * 9, 8000],
    "theses-en-train": [5, 15, 40, 40, 100, 100, 100, *[300] * 10, *[700] * 12, 1500, 1500, 5000],
    "theses-fr-train": [40, 300, 700, 700, 1500],
    "mixed-es-train": [60, 500],
}
KEYWORDED_SHARES = (0.05, 0.3, 0.75, 0.75, 0.75, 1)
EXAMPLE_DOCUMENTS = 1000
TOPICS = 150
TARGET = Path(neighbours.__file__).with_name(PACKAGED)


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


def unseen_by(model, documents, language):
    """The model as if these documents were not in its background, as a user's are not."""
    background = model.background_for(language)
    known = background.statistics
    own = Statistics.count(tally_documents(documents), dict.fromkeys(COUNTS, 1))
    counts = known.phrases.values.copy()
    counts[:, : KEYWORDS + 1] -= own.phrases.look_up(known.phrases.ids).T
    counts = counts.clip(0)
    left = counts[:, TERMS] / np.maximum(known.phrases.values[:, TERMS], 1)
    counts[:, [STANDING_WHOLE, PROMINENT]] *= left[:, None]
    is_known = (counts[:, [KEYWORDS, LISTED]] > 0).any(axis=1) | (counts[:, TERMS] >= MIN_DOCUMENTS)
    pairs = Table(known.pairs.ids, known.pairs.values - own.pairs.look_up(known.pairs.ids).T)
    rest = Statistics(
        known.size,
        Table(known.phrases.ids, counts).where(is_known),
        pairs.where(pairs.values[:, 0] > 1),
    )
    return replace(model, backgrounds={language: replace(background, statistics=rest)})


def extracted(documents, statistics, model):
    """For each batch: its documents' positions, its context and its scores."""
    for positions, language, terms in find_candidates(documents):
        if terms and language == documents[0].language:
            columns = Columns(model.context(terms, statistics, Lexicon.merge([])))
            yield positions, columns.context, model.post_rank(columns, model.rank(columns))


def is_keyword(labels, keywords):
    """An acronym that the document defines stands for its long form."""
    terms = labels.context.terms
    holder = np.repeat(np.arange(len(keywords)), list(map(len, keywords)))
    gold = within(holder, term_ids([k for own in keywords for k in own], terms.language.code))
    candidates = within(terms.per_document(np.arange(len(keywords))), terms.ids)
    defined = np.setdiff1d(terms.definition[np.isin(candidates, gold)], -1)
    by_acronym = labels.of_text(np.isin(terms.definition, defined)) > 0
    return np.isin(within(labels.document, labels.ids), gold) | by_acronym


def examples_of(documents, chance):
    """As a run would judge them: without keywords, and with keywords on a share of them."""
    language = documents[0].language
    model = unseen_by(Model.packaged(), documents, language)
    candidates, profiles = zip(*count_documents(documents, model), strict=True)
    statistics = Statistics.count(Tally(ids, ids[:0]) for ids in candidates)
    samples = [
        samples_of(
            profile if chance.random() < share else profile._replace(keywords=[])
            for profile in filter(None, profiles)
        )[language]
        for share in (0, chance.choice(KEYWORDED_SHARES))
    ]
    for positions, context, scores in extracted(documents[:EXAMPLE_DOCUMENTS], statistics, model):
        for sample in samples:
            labels = LabelCandidates(sample, context, scores)
            features = evidence(labels)
            columns = np.array(list(features.values()), np.float32)
            chosen = is_keyword(labels, [profiles[n].keywords for n in positions])
            examples = Examples(list(features), columns, chosen, np.ones(len(chosen)))
            is_likely = features["score"] + features["keyword_vote"] > 0.1
            yield examples.thinned(np.where(is_likely, 0.8, 0.25), chance.integers(1 << 30))


def all_examples(data):
    chance = np.random.default_rng(0)
    for name, sizes in SIZES.items():
        source = corpora.acm_records(data) if name == "acm" else corpora.keyworded(data, name)
        language = "en" if name == "acm" else name.split("-")[1]
        for cut in topical(source, sizes, chance):
            yield from examples_of([replace(each, language=language) for each in cut], chance)


def main(data):
    (network,) = fit_networks(Examples.join(list(all_examples(data))), distil=True)
    archive.save(TARGET, archive.pack(KIND, FORMAT, network.to_arrays("network")))
    print(f"Wrote {TARGET}: {TARGET.stat().st_size / 1e3:.0f} kB")


if __name__ == "__main__":
    main(sys.argv[1])

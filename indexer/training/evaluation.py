"""Scoring models, and a TF-IDF baseline, on documents whose keywords they have not seen."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from features.document import Document
from features.families.content import informativeness
from features.statistics import Statistics
from features.statistics.lexicon import Lexicon
from indexer.errors import InputError
from indexer.ranking.model import Columns, Model
from indexer.ranking.selection import select
from indexer.training.examples import FOLDS, GoldBatch, answers, collection_of, identity, in_folds
from indexer.training.scoring import CUTOFFS, Scores, score

log = logging.getLogger(__name__)

BASELINE = "TF-IDF"

# For each system, a document's terms, best first.
Predictions = dict[str, list[str]]


@dataclass(frozen=True)
class Result:
    system: str
    gold: str  # the kind of labeller
    documents: int
    scores: Scores


def no_keywords() -> InputError:
    return InputError(
        "No document in English, French or German has keywords.\n"
        'Put them in a field named "keywords", or name your own with: --field keywords=PATH'
    )


def evaluate(
    documents: Iterable[Document],
    model: Model,
    lexicon: Lexicon,
    cutoffs: Sequence[int] = CUTOFFS,
    as_collection: bool = False,
) -> list[Result]:
    """`as_collection` gives each document the statistics of an index of them all, less its fold's
    keywords. Without it, the terms are those of `extract`."""
    judged = [document for document in documents if answers(document)]
    batches = in_folds(judged)
    if not batches:
        raise no_keywords()
    if seen := sum(identity(document) in model.trained_on for document in judged):
        model = replace(model, learned=Statistics.empty())
        log.warning(
            "The model was trained on %d of these documents. Its counts of their keywords are left "
            "out, but its trees have seen them: for a fair score, use other documents.",
            seen,
        )
    predicted: dict[int, Predictions] = {}
    for fold in range(FOLDS):
        collection = collection_of(batches, fold) if as_collection else Statistics.empty()
        held_out = [batch for batch in batches if batch.fold == fold]
        for document, terms in predict(
            held_out, {"model": model}, collection, lexicon, max(cutoffs)
        ):
            predicted[id(document)] = terms
    # A document in an unsupported language gets no terms, and counts.
    nothing: Predictions = {"model": [], BASELINE: []}
    return results([(each, predicted.get(id(each), nothing)) for each in judged], cutoffs)


def predict(
    batches: Iterable[GoldBatch],
    models: Mapping[str, Model],
    collection: Statistics,
    lexicon: Lexicon,
    top: int,
) -> Iterator[tuple[Document, Predictions]]:
    collections = {name: model.with_learned(collection) for name, model in models.items()}
    for batch in batches:
        lists = {}
        for name, model in models.items():
            columns = Columns(model.corpus(batch.terms, collections[name], lexicon))
            scores = model.post_rank(columns, model.rank(columns))
            lists[name] = list(select(columns.corpus, scores, top, 0))
        lists[BASELINE] = list(
            select(columns.corpus, informativeness(batch.terms, columns.corpus), top, 0)
        )
        for row, document in enumerate(batch.documents):
            yield document, {name: [k.term for k in lists[name][row].values()] for name in lists}


def results(
    predicted: Sequence[tuple[Document, Predictions]], cutoffs: Sequence[int]
) -> list[Result]:
    judged = [(answers(document), terms) for document, terms in predicted]
    found = []
    for kind in sorted({kind for golds, _ in judged for kind in golds}):
        golds, lists = zip(*((g[kind], terms) for g, terms in judged if kind in g), strict=True)
        found += [
            Result(system, kind, len(golds), score(golds, (each[system] for each in lists), k))
            for k in cutoffs
            for system in lists[0]
        ]
    return found

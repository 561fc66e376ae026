"""Scoring models, and a TF-IDF baseline, on documents whose keywords they have not seen."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from features.candidates import Candidates
from features.document import Document
from features.families.content import informativeness
from features.language import LANGUAGES, language_of
from features.language_files import SUPPORTED
from features.statistics import Statistics, tally_documents
from features.statistics.lexicon import Lexicon
from indexer.errors import InputError, UsageError
from indexer.extractor import Extractor, Ranking
from indexer.ranking.model import Columns, Model
from indexer.ranking.selection import select
from indexer.training.examples import answers, checked, collection_of, identity, split
from indexer.training.scoring import CUTOFFS, Scores, score

log = logging.getLogger(__name__)

BASELINE = "TF-IDF"

# For each system, a document's terms, best first.
Predictions = dict[str, list[str]]


@dataclass(frozen=True)
class Result:
    """How one system did at one cut-off, against one kind of right answers."""

    system: str
    gold: str  # the kind of labeller
    documents: int
    scores: Scores


def no_keywords() -> InputError:
    return InputError(
        f"No document in {SUPPORTED} has keywords.\n"
        'Put them in a field named "keywords", or name your own with: --field keywords=PATH'
    )


class TfIdf(Extractor):
    """The baseline: the same candidates, ranked by TF-IDF alone."""

    def _rank(self, model: Model, terms: Candidates, top: int, min_score: float) -> Ranking:
        context = model.context(terms, self.statistics, self.lexicon)
        scores = informativeness(terms, context)
        return Ranking(Columns(context), scores, list(select(context, scores, top, min_score)))


def evaluate(
    documents: Iterable[Document],
    model: Model | None = None,
    lexicon: Lexicon | None = None,
    cutoffs: Sequence[int] = CUTOFFS,
    as_collection: bool = False,
    style: str | None = None,
) -> list[Result]:
    """Score a model, and TF-IDF, against the keywords of those documents that have some.

    The terms are those of `extract`. With `as_collection` they are those of a run on an index of
    these documents, whose statistics leave out the keywords of the fold that is being scored.
    """
    if not cutoffs or min(cutoffs) < 1:
        raise UsageError(f"cutoffs must be numbers from 1 up, such as {CUTOFFS}, not {cutoffs}.")
    judged = [document for document in checked(documents) if answers(document)]
    if not any(language_of(document) in LANGUAGES for document in judged):
        raise no_keywords()
    model = (model or Model.packaged()).in_style(style)
    if seen := sum(identity(document) in model.trained_on for document in judged):
        model = replace(model, learned=Statistics.empty())
        log.warning(
            "The model was trained on %d of these documents. Its counts of their keywords are left "
            "out, but its trees have seen them: for a fair score, use other documents.",
            seen,
        )
    folds = split(judged)
    tallies = list(map(tally_documents, folds)) if as_collection else []
    predicted: dict[int, Predictions] = {}
    for fold, held_out in enumerate(folds):
        setup = model, collection_of(tallies, fold), lexicon
        systems = {"model": Extractor(*setup), BASELINE: TfIdf(*setup)}
        predicted |= {id(each): terms for each, terms in predict(held_out, systems, max(cutoffs))}
    return results([(each, predicted[id(each)]) for each in judged], cutoffs)


def predict(
    documents: Sequence[Document], systems: Mapping[str, Extractor], top: int
) -> list[tuple[Document, Predictions]]:
    """A document in an unsupported language gets no terms."""
    lists = {name: list(system.extract_many(documents, top)) for name, system in systems.items()}
    return [
        (document, {name: [keyterm.term for keyterm in lists[name][row]] for name in lists})
        for row, document in enumerate(documents)
    ]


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

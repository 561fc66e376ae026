"""Which trees are fitted to which features: the default preset and the paper's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from features.families import FEATURES, NEIGHBOUR_FEATURES
from features.families.finalists import Finalists
from features.kernels import Column
from features.statistics import MIN_COUNT, Statistics
from features.statistics.context import Background, Context
from features.statistics.lexicon import Lexicon
from indexer.ranking.model import Columns, Model
from indexer.training.examples import GoldBatch
from indexer.training.trees import Examples, bag, boost, correct

ALL_FEATURES = (*FEATURES, *NEIGHBOUR_FEATURES)
FIRST_PASS_FEATURES = tuple(name for name in FEATURES if name != "keywords_wanted")
# The same for all terms of a document, so calibration cannot reorder them.
CALIBRATION_FEATURES = ("document_length", "competition", "familiar_subject", "keywords_wanted")
HUMB_FEATURES = {
    "TF-IDF": ("informativeness",),
    "first position": ("first_position",),
    "phraseness": ("phraseness",),
    "length": ("length",),
    "keywordness": ("keywordness",),
    "structure": (
        "in_title",
        "in_abstract",
        "in_introduction",
        "in_headings",
        "in_conclusion",
        "in_references",
    ),
    "terminology": ("in_any_lexicon",),
    "Wikipedia": ("wikipedia_keyphraseness",),
}
# The paper's post-ranking trusts a pair that it has seen once.
HUMB_LEAST = MIN_COUNT | {"keywords": 1, "pairs": 1}

_TREES = {"max_leaf_nodes": None, "l2_regularization": 60, "max_bins": 127}
_FIRST_PASS = {"max_iter": 50, "max_depth": 5, "learning_rate": 0.25, "max_features": 0.5}
_SECOND_PASS = {"max_iter": 360, "max_depth": 6, "learning_rate": 0.075, "max_features": 0.2}


class TrainingBatch(NamedTuple):
    """A batch, with statistics that do not hold its own keywords."""

    gold: GoldBatch
    background: Background
    collection: Statistics
    lexicon: Lexicon
    weight: float = 1.0
    by_authors: bool = True

    def columns(self) -> Columns:
        return Columns(Context(self.gold.terms, self.background, self.collection, self.lexicon))


def candidate_examples(batch: TrainingBatch, names: Sequence[str]) -> Examples:
    weights = np.full(len(batch.gold.chosen), batch.weight, np.float32)
    return Examples(names, batch.columns().of_candidates(names), batch.gold.chosen, weights)


class FinalistExamples(NamedTuple):
    examples: Examples
    finalists: Finalists
    logits: Column  # by the model as it stands


def finalist_examples(batch: TrainingBatch, model: Model, names: Sequence[str]) -> FinalistExamples:
    columns = batch.columns()
    finalists = Finalists.of(columns.context, model.rank(columns))
    matrix = columns.of_finalists(names, finalists)
    weights = np.full(len(finalists.rows), batch.weight, np.float32)
    examples = Examples(names, matrix, batch.gold.chosen[finalists.rows], weights)
    logits = model.later_logits(model.later_inputs(columns, finalists), len(finalists.rows))
    return FinalistExamples(examples, finalists, logits)


def train_default(batches: Sequence[TrainingBatch], background: Background) -> Model:
    """Boosted trees in two passes, calibrated on the documents that authors keyworded."""
    examples = Examples.join(
        [
            candidate_examples(batch, FIRST_PASS_FEATURES).thinned(0.04, seed)
            for seed, batch in enumerate(batches)
        ]
    )
    first = boost(examples, min_samples_leaf=100, **_TREES, **_FIRST_PASS)
    model = Model("default", first, (), background)

    examples = Examples.join([_second_pass(batch, model, n) for n, batch in enumerate(batches)])
    second = boost(examples, min_samples_leaf=100, **_TREES, **_SECOND_PASS)
    model = replace(model, later=(second,))

    by_authors = [batch for batch in batches if batch.by_authors]
    return corrected(
        model, by_authors, CALIBRATION_FEATURES, max_iter=2, max_depth=3, learning_rate=0.3
    )


def _second_pass(batch: TrainingBatch, model: Model, seed: int) -> Examples:
    examples, finalists, _ = finalist_examples(batch, model, ALL_FEATURES)
    assigned = np.array([len(tally.keywords) for tally in batch.gold.tallies])
    examples.columns[ALL_FEATURES.index("keywords_wanted")] = assigned[finalists.document]
    return examples.thinned(np.clip(6 * finalists.score, 0.15, 1), seed)


def corrected(
    model: Model, batches: Iterable[TrainingBatch], names: Sequence[str], **options: float
) -> Model:
    """The model with more trees, fitted to the errors that it makes on these batches."""
    parts = [finalist_examples(batch, model, names)[::2] for batch in batches]
    examples, logits = zip(*parts, strict=True)
    forest = correct(Examples.join(examples), np.concatenate(logits), **_TREES, **options)
    return replace(model, later=(*model.later, forest))


def train_humb(
    batches: Sequence[TrainingBatch], background: Background, without: str = ""
) -> Model:
    """The paper's features under bagged trees. `without` names a group of HUMB_FEATURES."""
    names = [
        name for group, members in HUMB_FEATURES.items() if group != without for name in members
    ]
    examples = Examples.join([candidate_examples(batch, names) for batch in batches])
    # The paper asks only whether a term is in a zone. Trees fitted so split between 0 and 1.
    zones = np.isin(names, HUMB_FEATURES["structure"])
    examples.columns[zones] = examples.columns[zones] > 0
    forest = bag(examples, trees=20, max_depth=10, min_samples_leaf=10)
    return Model("humb", forest, (), background)

"""What is fitted to which features: the default preset and the paper's."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from features.families import FEATURES, FINALIST_FEATURES
from features.families.finalists import Finalists
from features.statistics import MIN_COUNT
from features.statistics.background import Background
from features.statistics.context import Context
from features.style import Style
from indexer.ranking.forest import Forest
from indexer.ranking.model import Columns, Model, Passes, logistic
from indexer.training.examples import GoldBatch
from indexer.training.network import fit_networks
from indexer.training.trees import Examples, bag, boost, correct

# These add nothing to the others. The paper's preset and models of format 1 read them.
_LEFT_OUT = (
    "density",
    "first_position",
    "followed_by_noun",
    "general_frequency",
    "has_sections",
    "informativeness",
    "keywords_wanted",
    "most_repeated_word",
    "preceded_by_modifier",
    "weakest_word_chosen",
)
ALL_FEATURES = tuple(name for name in (*FEATURES, *FINALIST_FEATURES) if name not in _LEFT_OUT)
# The first pass reads its features of every candidate, so it has only those that tell most.
FIRST_PASS_FEATURES = (
    "characters",
    "clean_occurrences",
    "cue_after",
    "cue_before",
    "expected_keyphraseness",
    "first_offset",
    "first_word_chosen",
    "for_indexer",
    "frequency_rank",
    "in_terminology",
    "independent_frequency",
    "informativeness_rank",
    "inner_stop_words",
    "keyword_excess",
    "keyword_informativeness",
    "last_position",
    "last_word_chosen",
    "last_word_chosen_alone",
    "length",
    "loose_links",
    "rarity",
    "share_of_top_frequency",
    "times_offered",
    "whole_share",
    "word_informativeness",
    "words_in_title",
)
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
_FIRST_PASS = {"max_iter": 40, "max_depth": 4, "learning_rate": 0.3, "max_features": 0.5}
_CORRECTION = {"max_iter": 16, "max_depth": 4, "learning_rate": 0.04, "max_features": 0.3}
# The first pass has few trees, and learns from one document in this many.
_FIRST_PASS_STEP = 3


class TrainingBatch(NamedTuple):
    """A batch, with statistics that do not hold its own keywords."""

    gold: GoldBatch
    context: Context
    weight: float = 1.0


def candidate_examples(batch: TrainingBatch, names: Sequence[str]) -> Examples:
    weights = np.full(len(batch.gold.chosen), batch.weight, np.float32)
    return Examples(names, Columns(batch.context).of_candidates(names), batch.gold.right, weights)


def finalist_examples(batches: Iterable[TrainingBatch], first: Forest) -> Examples:
    return Examples.join(_finalists(batch, first, seed) for seed, batch in enumerate(batches))


def _finalists(batch: TrainingBatch, first: Forest, seed: int) -> Examples:
    """The hopeless finalists are thinned."""
    columns = Columns(batch.context)
    scores = logistic(first.predict(columns.of_candidates(first.features)))
    finalists = Finalists.of(batch.context, scores)
    matrix = columns.of_finalists(ALL_FEATURES, finalists)
    weights = np.full(len(finalists.rows), batch.weight, np.float32)
    examples = Examples(ALL_FEATURES, matrix, batch.gold.right[finalists.rows], weights)
    return examples.thinned(np.clip(6 * finalists.score, 0.12, 1), seed)


def train_passes(batches: Callable[[int], Iterable[TrainingBatch]], distil: bool) -> Passes:
    """Boosted trees, then networks. `batches(n)` streams one document in n."""
    examples = Examples.join(
        candidate_examples(batch, FIRST_PASS_FEATURES).thinned(0.1, seed)
        for seed, batch in enumerate(batches(_FIRST_PASS_STEP))
    )
    first = boost(examples, min_samples_leaf=100, **_TREES, **_FIRST_PASS)
    return Passes(first, fit_networks(finalist_examples(batches(1), first), distil))


def corrected(passes: Passes, batches: Iterable[TrainingBatch]) -> Passes:
    """With more trees, fitted to the errors that the passes make on these batches."""
    examples = finalist_examples(batches, passes.first)
    logits = np.sum([each.predict(examples.of(each.features)) for each in passes.later], axis=0)
    trees = correct(examples, logits, **_TREES, **_CORRECTION)
    return Passes(passes.first, (*passes.later, trees))


def train_humb(
    batches: Iterable[TrainingBatch], backgrounds: Mapping[str, Background], without: str = ""
) -> Model:
    """The paper's features under bagged trees. `without` names a group of HUMB_FEATURES."""
    names = [
        name for group, members in HUMB_FEATURES.items() if group != without for name in members
    ]
    examples = Examples.join(candidate_examples(batch, names) for batch in batches)
    # The paper asks only whether a term is in a zone. Trees fitted so split between 0 and 1.
    zones = np.isin(names, HUMB_FEATURES["structure"])
    examples.columns[zones] = examples.columns[zones] > 0
    forest = bag(examples, trees=20, max_depth=10, min_samples_leaf=10)
    return Model("humb", dict.fromkeys(Style, Passes(forest)), backgrounds)

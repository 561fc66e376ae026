"""Training on a user's own keyworded documents."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from features.document import Document
from features.statistics import MIN_COUNT, Statistics
from features.statistics.lexicon import Lexicon
from indexer.errors import InputError, UsageError
from indexer.extractor import Extractor
from indexer.ranking.model import Model, Preset
from indexer.training.evaluation import BASELINE, Result, TfIdf, no_keywords, predict, results
from indexer.training.examples import (
    GoldBatch,
    checked,
    collection_of,
    identity,
    in_folds,
    with_gold_as_keywords,
)
from indexer.training.presets import ALL_FEATURES, HUMB_LEAST, TrainingBatch, corrected, train_humb
from indexer.training.scoring import CUTOFFS

FEWEST_DOCUMENTS = 10

_LEAST = {"default": MIN_COUNT | {"keywords": 1}, "humb": HUMB_LEAST}


class Training(NamedTuple):
    model: Model
    documents: int
    held_out: list[Result]  # of a model trained without a fifth of them, on that fifth


def train(
    documents: Iterable[Document], preset: Preset = "default", lexicon: Lexicon | None = None
) -> Training:
    """Train on those documents that have keywords, and compare the result with the packaged model.

    The default preset adds trees to the packaged model's; the humb preset starts afresh.
    """
    if preset not in _LEAST:
        raise UsageError(f'"{preset}" is not a preset. Choose from: {", ".join(_LEAST)}.')
    lexicon = lexicon or Lexicon.merge([])
    keyworded = map(with_gold_as_keywords, checked(documents))
    batches = in_folds(each for each in keyworded if each.keywords)
    if not batches:
        raise no_keywords()
    useful = sum(len(tally.chosen) > 0 for batch in batches for tally in batch.tallies)
    held_out = [batch for batch in batches if batch.fold == 0]
    rest = [batch for batch in batches if batch.fold != 0]
    if useful < FEWEST_DOCUMENTS or not held_out or not any(b.chosen.any() for b in rest):
        raise InputError(
            f"Only {useful} documents have a keyword that occurs in their text. Training needs "
            f"{FEWEST_DOCUMENTS} different ones, and a few hundred to gain much. Add documents."
        )
    systems = {
        "trained": Extractor(fit(rest, preset, lexicon), lexicon=lexicon),
        "default": Extractor(lexicon=lexicon),
        BASELINE: TfIdf(lexicon=lexicon),
    }
    unseen = [document for batch in held_out for document in batch.documents]
    predicted = predict(unseen, systems, max(CUTOFFS))
    count = sum(len(batch.documents) for batch in batches)
    return Training(fit(batches, preset, lexicon), count, results(predicted, CUTOFFS))


def _with_statistics(
    batches: Sequence[GoldBatch], preset: Preset, lexicon: Lexicon
) -> list[TrainingBatch]:
    packaged = Model.packaged()
    without = {
        fold: collection_of(batches, fold, _LEAST[preset]) for fold in {b.fold for b in batches}
    }
    return [
        TrainingBatch(batch, packaged.background_for(batch.terms), without[batch.fold], lexicon)
        for batch in batches
    ]


def fit(batches: Sequence[GoldBatch], preset: Preset, lexicon: Lexicon) -> Model:
    prepared, packaged = _with_statistics(batches, preset, lexicon), Model.packaged()
    if preset == "humb":
        model = train_humb(prepared, packaged.background)
    else:
        model = corrected(
            packaged,
            prepared,
            ALL_FEATURES,
            max_iter=16,
            max_depth=4,
            learning_rate=0.04,
            max_features=0.3,
        )
    tallies = (tally for batch in batches for tally in batch.tallies)
    seen = frozenset(identity(document) for batch in batches for document in batch.documents)
    return replace(model, learned=Statistics.count(tallies, _LEAST[preset]), trained_on=seen)

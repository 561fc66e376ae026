"""Training on a user's own keyworded documents."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import ceil
from typing import NamedTuple

from features.document import Document
from features.statistics import MIN_COUNT, Statistics, Tally
from features.statistics.lexicon import Lexicon
from features.style import Style
from indexer.errors import InputError, UsageError
from indexer.extractor import Extractor
from indexer.ranking.model import Model, Preset
from indexer.training.evaluation import BASELINE, Result, TfIdf, no_keywords, predict, results
from indexer.training.examples import (
    checked,
    collection_of,
    identity,
    label,
    split,
    with_gold_as_keywords,
)
from indexer.training.presets import (
    HUMB_LEAST,
    TrainingBatch,
    corrected,
    train_humb,
)
from indexer.training.scoring import CUTOFFS

FEWEST_DOCUMENTS = 10
# All documents are counted. The added trees are few, and learn from a sample of this size.
MOST_FOR_TREES = 25_000

_LEAST = {"default": MIN_COUNT | {"keywords": 1}, "humb": HUMB_LEAST}


class Training(NamedTuple):
    model: Model
    documents: int
    held_out: list[Result]  # of a model trained without a fifth of them, on that fifth


class _Fold(NamedTuple):
    documents: list[Document]
    tallies: list[Tally]

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "_Fold":
        """Of those that are in a supported language. Their candidates are not kept."""
        fold = cls([], [])
        for batch in label(documents):
            fold.documents.extend(batch.documents)
            fold.tallies.extend(batch.tallies)
        return fold


def train(
    documents: Iterable[Document],
    preset: Preset = "default",
    lexicon: Lexicon | None = None,
    style: str = Style.AUTHOR,
) -> Training:
    """Train on those documents that have keywords, and compare the result with the packaged model.

    The default preset adds trees to the packaged model, in `style`. The humb one starts afresh.
    """
    if preset not in _LEAST:
        raise UsageError(f'"{preset}" is not a preset. Choose from: {", ".join(_LEAST)}.')
    packaged, lexicon = Model.packaged().in_style(style), lexicon or Lexicon.merge([])
    keyworded = map(with_gold_as_keywords, checked(documents))
    folds = [_Fold.of(own) for own in split(each for each in keyworded if each.keywords)]
    count = sum(len(fold.documents) for fold in folds)
    if not count:
        raise no_keywords()
    held_out, *rest = folds
    useful = [sum(len(tally.chosen) > 0 for tally in fold.tallies) for fold in folds]
    if sum(useful) < FEWEST_DOCUMENTS or not held_out.documents or not any(useful[1:]):
        raise InputError(
            f"Only {sum(useful)} documents have a keyword that occurs in their text. Training "
            f"needs {FEWEST_DOCUMENTS} different ones, and a few hundred to gain much. "
            "Add documents."
        )
    systems = {
        "trained": Extractor(_fit(rest, packaged, preset, lexicon), lexicon=lexicon),
        "default": Extractor(packaged, lexicon=lexicon),
        BASELINE: TfIdf(lexicon=lexicon),
    }
    scores = results(predict(held_out.documents, systems, max(CUTOFFS)), CUTOFFS)
    return Training(_fit(folds, packaged, preset, lexicon), count, scores)


def _training_batches(
    folds: Sequence[_Fold], packaged: Model, preset: Preset, lexicon: Lexicon
) -> Iterator[TrainingBatch]:
    step = ceil(sum(len(fold.documents) for fold in folds) / MOST_FOR_TREES)
    for number, fold in enumerate(folds):
        collection = collection_of([each.tallies for each in folds], number, _LEAST[preset])
        for batch in label(fold.documents[::step]):
            yield TrainingBatch(batch, packaged.context(batch.terms, collection, lexicon))


def _fit(folds: Sequence[_Fold], packaged: Model, preset: Preset, lexicon: Lexicon) -> Model:
    batches, style = _training_batches(folds, packaged, preset, lexicon), packaged.style
    if preset == "humb":
        model = train_humb(batches, packaged.backgrounds).in_style(style)
    else:
        passes = corrected(packaged.passes[style], batches)
        model = replace(packaged, passes={**packaged.passes, style: passes})
    tallies = (tally for fold in folds for tally in fold.tallies)
    seen = frozenset(identity(document) for fold in folds for document in fold.documents)
    return replace(model, learned=Statistics.count(tallies, _LEAST[preset]), trained_on=seen)

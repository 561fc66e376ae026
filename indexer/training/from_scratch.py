"""Building a whole model, with its background counts, as the packaged one is built."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from features.document import Document
from features.language import LANGUAGES
from features.statistics import Statistics
from features.statistics.context import Background, Listed
from features.statistics.lexicon import Lexicon
from features.text.headings import Zone
from features.text.structure import sections
from features.text.words import term_ids
from indexer.errors import InputError, UsageError
from indexer.ranking.model import Model
from indexer.training.background import count_backgrounds
from indexer.training.examples import FOLDS, GoldBatch, checked, collection_of, in_folds, label
from indexer.training.presets import TrainingBatch, train_default

# Of a paper's abstract by itself. These keep abstracts of every field among the examples.
ABSTRACT_WEIGHT = 0.6


@dataclass(frozen=True)
class TrainingSet:
    """Keyworded documents of one kind: all full texts, or all abstracts."""

    documents: Iterable[Document]
    field: str = ""  # of science; the background records how evenly a word is spread over them
    weight: float = 1.0
    by_authors: bool = True  # scores are calibrated on keywords that authors chose
    step: int = 1  # all are counted, and the trees learn from one batch in this many


def build_model(
    sets: Sequence[TrainingSet],
    lexicons: Mapping[Listed, Iterable[str]] | None = None,
    language: str = "en",
) -> Model:
    """A model for one language. Documents in any other are left out."""
    if language not in LANGUAGES:
        raise UsageError(f'"{language}" is not supported. Choose from: {", ".join(LANGUAGES)}.')
    if not any(each.by_authors for each in sets):
        raise UsageError("Scores are calibrated on authors' keywords. Add a set with by_authors.")
    batched = [(each, _batches(each, language)) for each in sets]
    fields: dict[str, list[GoldBatch]] = {}
    for each, batches in batched:
        fields.setdefault(each.field, []).extend(batches)
    listed = {
        flag: term_ids(filter(_could_be_candidate, terms), language)
        for flag, terms in (lexicons or {}).items()
    }
    background, without_fold = count_backgrounds(list(fields.values()), listed)
    training = [
        batch
        for each, batches in batched
        for shaped, weight in _in_all_shapes(batches[:: each.step], each)
        for batch in _with_statistics(shaped, without_fold, weight, each.by_authors)
    ]
    return replace(train_default(training, background), language=language)


def _batches(training_set: TrainingSet, language: str) -> list[GoldBatch]:
    batches = in_folds(each for each in checked(training_set.documents) if each.keywords)
    batches = [batch for batch in batches if batch.terms.language.code == language]
    if len({batch.fold for batch in batches}) < FOLDS:
        raise InputError(
            f'A training set has too few keyworded documents in "{language}" to fill {FOLDS} '
            "folds. Add documents, or name their language."
        )
    return batches


def _could_be_candidate(term: str) -> bool:
    """Systematic names and inverted headings never stand in a text as candidates."""
    return len(term) < 45 and term.count(" ") < 4 and not set(term) & set(",(")


def _with_statistics(
    batches: Sequence[GoldBatch],
    without_fold: Sequence[Background],
    weight: float,
    by_authors: bool,
) -> Iterator[TrainingBatch]:
    """The model must work with any collection or none, and in a language with no background."""
    none, whole, lexicon = Statistics.empty(), collection_of(batches), Lexicon.merge([])
    for number, batch in enumerate(batches):
        nearby = batches[number : number + (1, 2, 4, 20)[number // 4 % 4]]
        collection = (none, whole, none, None)[number % 4] or collection_of(nearby)
        background = Background.empty() if number % 9 == 6 else without_fold[batch.fold]
        yield TrainingBatch(batch, background, collection, lexicon, weight, by_authors)


def _in_all_shapes(
    batches: list[GoldBatch], source: TrainingSet
) -> Iterator[tuple[list[GoldBatch], float]]:
    """The batches, and some again in the other shapes that documents come in, with weights."""
    yield batches, source.weight
    if not batches[0].documents[0].text:
        yield _reshaped(batches[::9], _untitled), source.weight
        return
    unstructured = _reshaped(batches[::8], _flattened) + _reshaped(batches[4::8], _rotated)
    yield unstructured, source.weight / 2
    if source.by_authors:
        yield _reshaped(batches, _abstract_only), ABSTRACT_WEIGHT


def _reshaped(
    batches: Iterable[GoldBatch], reshape: Callable[[Document], Document]
) -> list[GoldBatch]:
    return [new for old in batches for new in label(list(map(reshape, old.documents)), old.fold)]


def _untitled(document: Document) -> Document:
    return replace(document, title="")


def _flattened(document: Document) -> Document:
    """As one line, which is how many an index holds a text."""
    return replace(document, text=" ".join(document.text.split()))


def _rotated(document: Document) -> Document:
    """With its opening somewhere inside, as in a report whose subject comes late."""
    words = document.text.split()
    return replace(document, text=" ".join(words[len(words) // 4 :] + words[: len(words) // 4]))


def _abstract_only(document: Document) -> Document:
    zones = dict(reversed(sections(document)))
    return replace(
        document, title=zones.get(Zone.TITLE, ""), abstract=zones.get(Zone.ABSTRACT, ""), text=""
    )

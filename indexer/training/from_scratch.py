"""Building a whole model, with its background counts, as the packaged one is built.

Only the documents' text is held. Each pass finds their candidates again, a batch at a time.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count, cycle, islice
from math import ceil

from features.document import Document
from features.language import LANGUAGES
from features.statistics import Statistics
from features.statistics.background import Background, Listed
from features.statistics.context import Context
from features.statistics.lexicon import Lexicon
from features.style import Style
from features.text.headings import Zone
from features.text.structure import sections
from features.text.words import term_ids
from indexer.errors import InputError, UsageError
from indexer.ranking.model import Model
from indexer.training.background import BackgroundCounts, Part
from indexer.training.examples import FOLDS, checked, collection_of, label, split
from indexer.training.presets import TrainingBatch, train_passes

# Of a paper's abstract by itself. These keep abstracts of every field among the examples.
ABSTRACT_WEIGHT = 0.6
# The documents that share one background and one collection, and the batches in a collection.
BATCH_DOCUMENTS, COLLECTION_BATCHES = 64, (8, 1, 40, 3)
# The indexer's style is also learned from one in this many of the authors' documents.
AUTHORS_STEP = 8
# All documents are counted. The passes learn from about this many at most, which bounds memory.
MOST_FOR_PASSES = 100_000

# For each language, the terms of each kind of lexicon.
Lexicons = Mapping[str, Mapping[Listed, Iterable[str]]]


@dataclass(frozen=True)
class TrainingSet:
    """Keyworded documents of one language and kind: all full texts, or all abstracts."""

    documents: Iterable[Document]
    field: str = ""  # of science; the background records how evenly a word is spread over them
    weight: float = 1.0
    style: Style = Style.AUTHOR  # who chose the keywords
    step: int = 1  # all are counted, and the passes learn from one document in this many
    language: str = "en"


@dataclass(frozen=True)
class _Fold:
    source: TrainingSet
    documents: list[Document]
    without_fold: Background
    without_field: Background


def build_model(sets: Sequence[TrainingSet], lexicons: Lexicons | None = None) -> Model:
    """A background for each language, and for each style two passes that serve all languages."""
    if not any(each.style == Style.AUTHOR for each in sets):
        raise UsageError("The default style learns from authors' keywords. Add a set of those.")
    backgrounds, folds = _count(sets, lexicons or {})
    # The default style has to be fast. The other has few examples, and gains more from a mean.
    passes = {
        style: train_passes(partial(_training_batches, folds, style), distil=style == Style.AUTHOR)
        for style in dict.fromkeys(each.style for each in sets)
    }
    return Model("default", dict.fromkeys(Style, passes[Style.AUTHOR]) | passes, backgrounds)


def _count(
    sets: Sequence[TrainingSet], lexicons: Lexicons
) -> tuple[dict[str, Background], list[_Fold]]:
    backgrounds, folds = {}, []
    for language in dict.fromkeys(each.language for each in sets):
        own = [(each, _folds(each)) for each in sets if each.language == language]
        parts: dict[Part, list[Document]] = {}
        for source, documents in own:
            for fold in range(FOLDS):
                parts.setdefault(Part(source.field, fold), []).extend(documents[fold])
        listed = {
            flag: term_ids(filter(_could_be_candidate, terms), language)
            for flag, terms in lexicons.get(language, {}).items()
        }
        counts = BackgroundCounts.of({part: label(d) for part, d in parts.items()}, listed)
        backgrounds[language] = counts.without()
        without_fold = [counts.without(fold=fold) for fold in range(FOLDS)]
        fields = {part.field for part in parts}
        without_field = {field: counts.without(field=field) for field in fields if len(fields) > 1}
        folds += [
            _Fold(source, each, background, without_field.get(source.field, background))
            for source, documents in own
            for each, background in zip(documents, without_fold, strict=True)
        ]
    return backgrounds, folds


def _folds(source: TrainingSet) -> list[list[Document]]:
    language = source.language
    if language not in LANGUAGES:
        raise UsageError(f'"{language}" is not supported. Choose from: {", ".join(LANGUAGES)}.')
    folds = split(replace(d, language=language) for d in checked(source.documents) if d.keywords)
    if not all(folds):
        raise InputError(
            f'A training set in "{language}" has too few keyworded documents to fill {FOLDS} '
            "folds. Add documents."
        )
    return folds


def _could_be_candidate(term: str) -> bool:
    """Systematic names and inverted headings never stand in a text as candidates."""
    return len(term) < 45 and term.count(" ") < 4 and not set(term) & set(",(")


def _training_batches(
    folds: Sequence[_Fold], style: Style, thinning: int
) -> Iterator[TrainingBatch]:
    """The model must work with any collection or none, and in a field that it has not seen."""
    turns, sizes, lexicon = count(), cycle(COLLECTION_BATCHES), Lexicon.merge([])
    excess = ceil(sum(len(f.documents) / f.source.step for f in folds) / MOST_FOR_PASSES)
    for fold in folds:
        source = fold.source
        if source.style == style:
            step = source.step * (thinning if style == Style.AUTHOR else 1)
        elif source.style == Style.AUTHOR:
            step = source.step * thinning * AUTHORS_STEP
        else:
            continue
        for documents, weight in _in_all_shapes(fold.documents[:: step * excess], source):
            starts = range(0, len(documents), BATCH_DOCUMENTS)
            batches = chain.from_iterable(label(documents[n : n + BATCH_DOCUMENTS]) for n in starts)
            while group := list(islice(batches, next(sizes))):
                collection = collection_of([batch.tallies for batch in group])
                for batch, turn in zip(group, turns, strict=False):
                    statistics = collection if turn % 3 == 1 else Statistics.empty()
                    background = _background(fold, turn)
                    context = Context(batch.terms, background, statistics, lexicon, source.style)
                    yield TrainingBatch(batch, context, weight)


def _background(fold: _Fold, turn: int) -> Background:
    if turn % 40 == 20:
        return Background.empty()  # as in a language that has no training records
    return fold.without_field if turn % 5 in (1, 3) else fold.without_fold


def _in_all_shapes(
    documents: list[Document], source: TrainingSet
) -> Iterator[tuple[list[Document], float]]:
    """The documents, and some again in the other shapes that documents come in, with weights."""
    yield documents, source.weight
    if not documents[0].text:
        yield list(map(_untitled, documents[::16])), source.weight
        return
    yield [*map(_flattened, documents[::8]), *map(_rotated, documents[4::8])], source.weight / 2
    if source.style == Style.AUTHOR:
        yield list(map(_abstract_only, documents)), ABSTRACT_WEIGHT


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

"""The engine's best hits for a topic, as matrices with a row for each hit."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from features.document import Document
from features.language import Language, rules_of
from indexer.retrieval.collection import IndexedDocument
from indexer.retrieval.tokens import STOP, stems
from indexer.retrieval.topics import Topic
from indexer.stored.keyterms import class_levels, first_day, term_text

Column = NDArray[np.float64]

# A hit without an abstract is judged by this much of its claims and text.
LEAD_CHARACTERS = 3000


@dataclass(frozen=True)
class Evidence:
    """How much of each thing (a word, key or class) each hit has, and how much the topic has."""

    hits: csr_array
    topic: Column


@dataclass(frozen=True)
class Pool:
    """`titles`, `text` and `term_words` have the same columns: stems. `keys` has key-terms."""

    engine_scores: Column
    titles: csr_array
    text: Evidence
    term_words: csr_array
    keys: Evidence
    classes: Evidence
    years_before: Column  # NaN where it is not known

    @classmethod
    def of(cls, entries: Sequence[IndexedDocument], topic: Topic) -> Self:
        language = language_among(entries, topic)
        documents = [entry.document for entry in entries]
        words = _Columns()
        titles = words.add([stems(d.title, language) for d in documents])
        text = words.add([stems(summary(d), language) for d in documents])
        term_words = words.add([stems(term_text(entry.terms), language) for entry in entries])
        return cls(
            engine_scores=np.array([entry.score for entry in entries]),
            titles=words.matrix(titles),
            text=Evidence(words.matrix(text), words.vector(topic.stem_weights(language).items())),
            term_words=words.matrix(term_words),
            keys=_evidence(
                [[term.key for term in entry.terms] for entry in entries],
                [term.score for entry in entries for term in entry.terms],
                ((term.key, term.score) for term in topic.terms),
            ),
            classes=_evidence(
                [class_levels(d.classes) if topic.classes else [] for d in documents],
                None,
                ((level, 1.0) for level in class_levels(topic.classes)),
            ),
            years_before=_years_before(documents, topic),
        )


def language_among(entries: Sequence[IndexedDocument], topic: Topic) -> Language:
    """The hits' own language, since a query is often too short to tell its language from."""
    stated = Counter(entry.language for entry in entries if entry.language)
    return rules_of(stated.most_common(1)[0][0] if stated else topic.language)


def summary(document: Document) -> str:
    lead = document.abstract or " ".join((*document.claims[:1], document.text[:LEAD_CHARACTERS]))
    return lead[:LEAD_CHARACTERS]


@dataclass(frozen=True)
class _Cells:
    values: Column
    columns: NDArray[np.int64]
    row_starts: NDArray[np.int64]


class _Columns:
    """Numbers names as they come. Column 0 is the stop words', and stays empty."""

    def __init__(self) -> None:
        self._numbers: defaultdict[str, int] = defaultdict(count(1).__next__, {STOP: 0})

    def add(self, rows: Sequence[Sequence[str]], values: Sequence[float] | None = None) -> _Cells:
        columns = np.fromiter(map(self._numbers.__getitem__, chain.from_iterable(rows)), np.int64)
        amounts = (columns > 0) * (1.0 if values is None else np.array(values))
        return _Cells(np.asarray(amounts), columns, np.cumsum([0, *map(len, rows)]))

    def matrix(self, cells: _Cells) -> csr_array:
        shape = (len(cells.row_starts) - 1, len(self._numbers))
        matrix = csr_array((cells.values, cells.columns, cells.row_starts), shape=shape)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return matrix

    def vector(self, amounts: Iterable[tuple[str, float]]) -> Column:
        vector = np.zeros(len(self._numbers))
        for name, amount in amounts:
            if column := self._numbers.get(name):
                vector[column] += amount
        return vector


def _evidence(
    rows: Sequence[Sequence[str]],
    values: Sequence[float] | None,
    topic: Iterable[tuple[str, float]],
) -> Evidence:
    columns = _Columns()
    return Evidence(columns.matrix(columns.add(rows, values)), columns.vector(topic))


def _years_before(documents: Sequence[Document], topic: Topic) -> Column:
    """Each hit's age when a patent was published. NaN if the patent has an earlier date."""
    if not (topic.is_patent and topic.before_is == "date" and first_day(topic.before)):
        return np.full(len(documents), np.nan)
    days = np.array([first_day(d.date) or "NaT" for d in documents], "datetime64[D]")
    return np.asarray((np.datetime64(topic.before) - days) / np.timedelta64(365, "D"))

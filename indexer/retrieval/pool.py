"""The engine's best hits for a topic, as matrices with a row for each hit."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from features.document import Document
from features.language import Language, rules_of
from indexer.retrieval.collection import IndexedDocument
from indexer.retrieval.tokens import STOP, stems, stems_of_each
from indexer.retrieval.topics import Topic
from indexer.stored.keyterms import class_levels

Column = NDArray[np.float64]
Numbers = NDArray[np.int64]

# A hit without an abstract is judged by this much of its claims and text.
LEAD_CHARACTERS = 3000
# Stems that share this many first letters are taken to be akin: "oscillat" and "oscillatori".
ROOT_LETTERS = 5


@dataclass(frozen=True)
class Evidence:
    """How much of each thing (a word, key or class) each hit has, and how much the topic has."""

    hits: csr_array
    topic: Column


@dataclass(frozen=True)
class Pool:
    """`titles`, `text` and `term_words` have the same columns: stems.

    `term_words` has the summed scores of the key-terms that hold a stem, and `keys` whole terms.
    `phrases` counts pairs of stems that are neighbours in the topic, and `roots` the stems that are
    akin to each of the topic's. `phrase_words` and `root_words` have the stems' own columns.
    """

    engine_scores: Column
    titles: csr_array
    text: Evidence
    term_words: csr_array
    phrases: Column
    phrase_words: Numbers
    roots: Column
    root_words: Numbers
    keys: Evidence
    classes: Evidence

    @classmethod
    def of(
        cls, entries: Sequence[IndexedDocument], engine_scores: Sequence[float], topic: Topic
    ) -> Self:
        language = language_among(entries, topic)
        documents = [entry.document for entry in entries]
        terms = [term for entry in entries for term in entry.terms]
        term_stems = stems_of_each([term.term for term in terms], language)
        scores = np.array([term.score for term in terms]).clip(0)
        weights = topic.stem_weights(language)

        words, keys, classes = _Columns(), _Columns(), _Columns()
        asked = words.add([weights]).columns
        titles = words.add([stems(d.title, language) for d in documents])
        text = words.add([stems(summary(d), language) for d in documents])
        in_terms = words.add(term_stems, scores)
        term_keys = keys.add([(" ".join(each),) for each in term_stems], scores)
        holder = np.repeat(np.arange(len(entries)), [len(entry.terms) for entry in entries])
        levels = classes.add([class_levels(d.classes) if topic.classes else [] for d in documents])
        title_counts, text_counts = words.matrix(titles), words.matrix(text)
        phrases = stems_of_each([term.term for term in topic.terms], language)
        pairs = _pairs(phrases, words)
        return cls(
            engine_scores=np.array(engine_scores),
            titles=title_counts,
            text=Evidence(text_counts, words.vector(weights.items())),
            term_words=words.matrix(in_terms.gathered(holder, len(entries))),
            phrases=titles.pair_counts(pairs) + text.pair_counts(pairs),
            phrase_words=pairs,
            roots=((title_counts + text_counts) @ words.akin(list(weights))).toarray(),
            root_words=asked,
            keys=Evidence(
                keys.matrix(term_keys.gathered(holder, len(entries))),
                keys.vector(
                    (" ".join(s), t.score) for s, t in zip(phrases, topic.terms, strict=True)
                ),
            ),
            classes=Evidence(
                classes.matrix(levels),
                classes.vector((level, 1.0) for level in class_levels(topic.classes)),
            ),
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
    """The cells of a matrix of `height` rows, in reading order."""

    values: Column
    rows: Numbers
    columns: Numbers
    height: int

    def gathered(self, new_rows: Numbers, height: int) -> "_Cells":
        return _Cells(self.values, new_rows[self.rows], self.columns, height)

    def pair_counts(self, pairs: Numbers) -> Column:
        """How often each row has the two columns of each pair side by side."""
        wanted, found = _joined(*pairs.T), _joined(self.columns[:-1], self.columns[1:])
        at = np.flatnonzero(np.isin(found, wanted, kind="sort") & (np.diff(self.rows) == 0))
        counts = np.zeros((self.height, len(pairs)))
        np.add.at(counts, (self.rows[at], wanted.searchsorted(found[at])), 1)
        return counts


class _Columns:
    """Numbers names as they come. Column 0 is the stop words', and stays empty."""

    def __init__(self) -> None:
        self.numbers: defaultdict[str, int] = defaultdict(count(1).__next__, {STOP: 0})

    def add(self, rows: Sequence[Collection[str]], values: Column | None = None) -> _Cells:
        """`values` has one for each row, which its names share."""
        columns = np.fromiter(map(self.numbers.__getitem__, chain.from_iterable(rows)), np.int64)
        places = np.repeat(np.arange(len(rows)), list(map(len, rows)))[columns > 0]
        amounts = np.ones(len(places)) if values is None else values[places]
        return _Cells(amounts, places, columns[columns > 0], len(rows))

    def matrix(self, cells: _Cells) -> csr_array:
        shape = (cells.height, len(self.numbers))
        return csr_array((cells.values, (cells.rows, cells.columns)), shape=shape)

    def vector(self, amounts: Iterable[tuple[str, float]]) -> Column:
        vector = np.zeros(len(self.numbers))
        for name, amount in amounts:
            if column := self.numbers.get(name):
                vector[column] += amount
        return vector

    def akin(self, asked: Sequence[str]) -> csr_array:
        """A column for each of `asked`, with a 1 in the rows of the names that share its root."""
        length = f"<U{ROOT_LETTERS}"
        roots = np.array(list(self.numbers), length)
        near = np.flatnonzero(np.isin(roots, wanted := np.array(asked, length)))
        rows, columns = np.nonzero(roots[near, None] == wanted)
        return csr_array((np.ones(len(rows)), (near[rows], columns)), (len(roots), len(asked)))


def _pairs(phrases: Sequence[Sequence[str]], words: _Columns) -> Numbers:
    """The columns of the stems that are neighbours in the topic's terms, in ascending order."""
    columns = ([words.numbers.get(stem, 0) for stem in phrase if stem] for phrase in phrases)
    pairs = {pair for phrase in columns for pair in pairwise(phrase) if all(pair)}
    return np.array(sorted(pairs), np.int64).reshape(-1, 2)


def _joined(first: Numbers, second: Numbers) -> Numbers:
    return first << 32 | second

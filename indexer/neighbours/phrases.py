"""Lists of phrases as stem ids, and the words by which documents are compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from features.candidates import Candidates
from features.hashing import number_distinct, span_ids
from features.kernels import Column, Floats, Ids
from features.language import Kind, rules_of
from features.text.headings import Zone
from features.text.words import split_words
from indexer.neighbours.search import Bags

# About a long abstract, so that a full text costs no more than one.
OPENING_WORDS = 250
TITLE_WEIGHT = 3
LONGEST_PART = 4


@dataclass(frozen=True)
class Phrases:
    stems: Ids  # one phrase after another
    lengths: Column

    @classmethod
    def of(cls, texts: Sequence[str], language: str) -> Self:
        words = split_words(texts, rules_of(language), np.zeros(len(texts), np.bool_))
        return cls(words.stem, np.diff(words.text_ends, prepend=np.int32(0)))

    @classmethod
    def at(cls, stems: Ids, starts: Column, lengths: Column) -> Self:
        return cls(stems[expand(starts, lengths)[1]], lengths)

    def take(self, rows: Column) -> "Phrases":
        return self.at(self.stems, self.starts[rows], self.lengths[rows])

    def plus(self, other: "Phrases") -> "Phrases":
        return Phrases(np.append(self.stems, other.stems), np.append(self.lengths, other.lengths))

    @cached_property
    def starts(self) -> Column:
        starts: Column = self.lengths.cumsum() - self.lengths
        return starts

    @cached_property
    def phrase(self) -> Column:
        """The number of each word's phrase."""
        return np.arange(len(self.lengths)).repeat(self.lengths)

    @property
    def ids(self) -> Ids:
        return span_ids(self.stems, self.starts, self.starts + self.lengths)

    def parts(self) -> tuple[Column, Ids]:
        """The shorter phrases inside each: its number, and their ids."""
        whole = self.lengths[self.phrase]
        left = (self.starts + self.lengths)[self.phrase] - np.arange(len(self.stems))
        first, extra = expand(
            np.zeros_like(left), np.minimum(left, (whole - 1).clip(max=LONGEST_PART))
        )
        return self.phrase[first], span_ids(self.stems, first, first + extra + 1)

    def mean(self, of_words: Column) -> Column:
        return np.bincount(self.phrase, of_words, len(self.lengths)) / np.maximum(self.lengths, 1)

    def least(self, of_words: Column) -> Column:
        return np.minimum.reduceat(of_words, self.starts) if len(of_words) else of_words


def bags_of(terms: Candidates) -> Bags:
    """The content words with which each document opens."""
    words = np.flatnonzero(
        (terms.kinds[:-1] < Kind.ARTICLE.value) & (terms.zones < Zone.REFERENCES.value)
    )
    bounds = words.searchsorted(terms.word_bounds)
    document, kept = expand(bounds[:-1], np.diff(bounds).clip(max=OPENING_WORDS))
    stems, in_title = terms.words.stem[words[kept]], terms.zones[words[kept]] == Zone.TITLE.value
    word, firsts = number_distinct(within(document, stems))
    counts = np.bincount(word, np.where(in_title, TITLE_WEIGHT, 1)).astype(np.float32)
    ends = document[firsts].searchsorted(np.arange(len(terms.ends)), "right")
    return Bags(stems[firsts], counts, ends.astype(np.int32))


def expand(firsts: Column, counts: Column) -> tuple[Column, Column]:
    """For every row in these ranges: the number of its range, and the row."""
    own = np.arange(len(counts)).repeat(counts)
    return own, np.arange(len(own)) + (firsts - np.cumsum(counts) + counts)[own]


def within(documents: Column, ids: Ids) -> Ids:
    """An id for a phrase in one document. Ids are hashes, so no two are this close."""
    return np.add(ids, documents, dtype=np.int64)


def highest(ids: Ids, values: Column | float, wanted: Ids) -> Floats:
    """For each wanted id the highest of its values, or 0."""
    numbers, firsts = number_distinct(np.append(ids, wanted))
    found = np.zeros(len(firsts), np.float32)
    np.maximum.at(found, numbers[: len(ids)], np.full(len(ids), values, np.float32))
    return found[numbers[len(ids) :]]


def totals(ids: Ids, columns: Sequence[Column | None], wanted: Ids) -> list[Column]:
    """For each column and each wanted id, the sum of its values. None counts them."""
    numbers, firsts = number_distinct(np.append(ids, wanted))
    own, asked = numbers[: len(ids)], numbers[len(ids) :]
    return [np.bincount(own, column, len(firsts))[asked] for column in columns]

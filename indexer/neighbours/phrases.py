"""The words and n-grams of the opening of each document in a batch, or of a list of phrases."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from features.document import Document
from features.hashing import number_distinct, span_ids
from features.kernels import Column, Floats, Ids, Rows
from features.language import rules_of
from features.text.scanner import Gap
from features.text.structure import title_of
from features.text.words import Words, split_words
from indexer.neighbours.search import Bags

# About a long abstract, so that a full text costs no more than one.
OPENING_CHARACTERS = 3000
TITLE_CHARACTERS = 300
TITLE_WEIGHT = 3
LONGEST_NGRAM = 4


class Ngrams(NamedTuple):
    ids: Ids
    first: Rows  # its first word
    end: Rows  # the word after its last


@dataclass(frozen=True)
class Phrases:
    """Several texts of one language, as one row a word."""

    words: Words

    @classmethod
    def of(cls, texts: Sequence[str], language: str) -> Self:
        return cls(split_words(texts, rules_of(language), np.zeros(len(texts), np.bool_)))

    @cached_property
    def lengths(self) -> Rows:
        return np.diff(self.words.text_ends, prepend=np.int32(0))

    @cached_property
    def text(self) -> Column:
        """The number of each word's text."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def ngrams(self) -> Ngrams:
        """Those that cross no punctuation, the shorter ones first."""
        joins = np.append(self.words.gap <= Gap.HYPHEN, False)
        joins[self.words.text_ends] = False
        firsts = [np.arange(len(self.text), dtype=np.int32)]
        for length in range(1, LONGEST_NGRAM):
            firsts.append(firsts[-1][joins[firsts[-1] + length]])
        first = np.concatenate(firsts)
        end = np.concatenate([rows + length for length, rows in enumerate(firsts, 1)])
        return Ngrams(span_ids(self.words.stem, first, end), first, end)


class Openings(Phrases):
    """Each document is two texts: its title, and the start of the rest."""

    @classmethod
    def of_documents(cls, documents: Sequence[Document], language: str) -> Self:
        return cls.of([text for each in documents for text in _opening(each)], language)

    @cached_property
    def document(self) -> Column:
        return self.text >> 1

    @cached_property
    def in_title(self) -> Column:
        return np.asarray(self.text % 2 == 0)

    @cached_property
    def title_ngrams(self) -> tuple[Column, Ids]:
        """Each title's distinct n-grams: their documents and their ids."""
        ids, first, _ = self.ngrams
        rows = np.flatnonzero(self.in_title[first])
        rows = rows[number_distinct(within(self.document[first[rows]], ids[rows]))[1]]
        return self.document[first[rows]], ids[rows]

    @cached_property
    def title_starts(self) -> tuple[Column, Ids]:
        """The n-grams with which each title begins: their documents and their ids."""
        ids, first, _ = self.ngrams
        rows = np.flatnonzero(self.in_title[first] & (np.diff(self.text, prepend=-1) > 0)[first])
        return self.document[first[rows]], ids[rows]

    @cached_property
    def bags(self) -> Bags:
        word, firsts = number_distinct(within(self.document, self.words.stem))
        counts = np.bincount(word, np.where(self.in_title, TITLE_WEIGHT, 1)).astype(np.float32)
        ends = firsts.searchsorted(self.words.text_ends[1::2]).astype(np.int32)
        return Bags(self.words.stem[firsts], counts, ends)


def within(documents: Column, ids: Ids) -> Ids:
    """An id for a phrase in one document. Ids are hashes, so no two are this close."""
    return np.add(ids, documents, dtype=np.int64)


def highest(ids: Ids, values: Column | float, wanted: Ids) -> Floats:
    """For each wanted id the highest of its values, or 0."""
    numbers, firsts = number_distinct(np.append(ids, wanted))
    found = np.zeros(len(firsts), np.float32)
    np.maximum.at(found, numbers[: len(ids)], np.full(len(ids), values, np.float32))
    return found[numbers[len(ids) :]]


def short_title(document: Document) -> str:
    return title_of(document)[:TITLE_CHARACTERS]


def _opening(document: Document) -> tuple[str, str]:
    parts = document.abstract, document.text, *document.claims[:1]
    rest = "\n\n".join(part[:OPENING_CHARACTERS] for part in parts if part)
    return short_title(document), rest[:OPENING_CHARACTERS]

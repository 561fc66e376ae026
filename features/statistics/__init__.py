"""What is counted of a collection: by aggregations in a cluster, or here for files."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from typing import Any

import numpy as np

from features.candidates.batches import LanguageBatch, find_candidates
from features.document import Document
from features.hashing import pair_ids
from features.kernels import Column, Ids
from features.statistics.tables import Table
from features.text.words import term_ids

COUNTS = ("terms", "offered", "chosen", "keywords", "pairs")
TERMS, OFFERED, CHOSEN, KEYWORDS = range(4)
# Most ids occur once, and say little.
MIN_COUNT = {"terms": 2, "offered": 2, "chosen": 1, "keywords": 2, "pairs": 2}
# Pairs grow with the square, and so long a list is a subject index, not a choice of keywords.
MOST_PAIRED_KEYWORDS = 30

_NONE = np.empty(0, np.int64)


@cache
def _pair_rows(count: int) -> tuple[Column, ...]:
    return np.triu_indices(count, 1)


@dataclass(frozen=True)
class Tally:
    """One document's share of the statistics, as distinct ids."""

    terms: Ids  # its shortlisted candidates
    keywords: Ids  # its assigned keywords

    @property
    def offered(self) -> Ids:
        """The candidates that somebody could have chosen as keywords."""
        return self.terms if len(self.keywords) else _NONE

    @property
    def chosen(self) -> Ids:
        return self.keywords[(self.keywords[:, None] == self.terms).any(axis=1)]

    @property
    def pairs(self) -> Ids:
        one, other = _pair_rows(min(len(self.keywords), MOST_PAIRED_KEYWORDS))
        return pair_ids(self.keywords[one], self.keywords[other])


def _distinct(ids: Iterable[int]) -> Ids:
    return np.array([each for each in dict.fromkeys(ids) if each], np.int64)


def tally_keywords(lists: Sequence[Sequence[str]], language: str | Sequence[str]) -> list[Tally]:
    """Tallies of keywords alone, a list for each document. Give one language, or one for each."""
    languages = [language] * len(lists) if isinstance(language, str) else language
    ids = {}
    for code in set(languages):
        own = (group for group, its in zip(lists, languages, strict=True) if its == code)
        ids[code] = iter(term_ids(chain.from_iterable(own), code).tolist())
    return [
        Tally(_NONE, _distinct(islice(ids[code], len(group))))
        for group, code in zip(lists, languages, strict=True)
    ]


def tally_batch(batch: LanguageBatch, documents: Sequence[Document]) -> list[Tally]:
    """The tallies of the batch's documents, which are at its positions in `documents`."""
    lists = [documents[position].keywords for position in batch.positions]
    terms = np.split(batch.terms.ids, batch.terms.ends) if batch.terms else [_NONE] * len(lists)
    tallies = tally_keywords(lists, batch.language)
    return [Tally(terms[row], tally.keywords) for row, tally in enumerate(tallies)]


def tally_documents(documents: Iterable[Document]) -> list[Tally]:
    listed = list(documents)
    tallies: dict[int, Tally] = {}
    for batch in find_candidates(listed):
        tallies.update(zip(batch.positions, tally_batch(batch, listed), strict=True))
    return [tallies[position] for position in range(len(listed))]


@dataclass(frozen=True)
class Statistics:
    size: int  # the documents whose terms were counted
    phrases: Table  # in how many documents: TERMS, OFFERED, CHOSEN, KEYWORDS
    pairs: Table  # documents that have both keywords

    @classmethod
    def empty(cls) -> "Statistics":
        return cls(0, Table.empty(len(COUNTS) - 1), Table.empty(1))

    @classmethod
    def from_counts(cls, size: int, counts: Mapping[str, tuple[Any, Any]]) -> "Statistics":
        """`counts` has the ids and their counts for each name in COUNTS."""
        tables = []
        for column, name in enumerate(COUNTS):
            ids, numbers = counts.get(name, (_NONE, _NONE))
            is_pairs = name == "pairs"
            values = np.zeros((len(ids), 1 if is_pairs else len(COUNTS) - 1), np.float32)
            values[:, 0 if is_pairs else column] = numbers
            tables.append(Table(np.asarray(ids, np.int64), values))
        return cls(size, Table.combine(tables[:-1]), Table.combine(tables[-1:]))

    @classmethod
    def count(cls, tallies: Iterable[Tally], least: Mapping[str, int] = MIN_COUNT) -> "Statistics":
        listed = list(tallies)
        counts = {}
        for name in COUNTS:
            every = np.concatenate([_NONE, *(getattr(tally, name) for tally in listed)])
            ids, numbers = np.unique(every, return_counts=True)
            counts[name] = ids[numbers >= least[name]], numbers[numbers >= least[name]]
        return cls.from_counts(sum(len(tally.terms) > 0 for tally in listed), counts)

    def to_arrays(self, prefix: str = "") -> dict[str, Column]:
        tables = self.phrases.to_arrays(f"{prefix}phrases") | self.pairs.to_arrays(f"{prefix}pairs")
        return {f"{prefix}size": np.array([self.size])} | tables

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], prefix: str = "") -> "Statistics":
        phrases, pairs = (Table.from_arrays(arrays, prefix + name) for name in ("phrases", "pairs"))
        return cls(int(arrays[f"{prefix}size"][0]), phrases, pairs)

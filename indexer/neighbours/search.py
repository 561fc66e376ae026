"""The nearest documents by the cosine of their TF-IDF vectors, from an inverted index in memory."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from features.hashing import number_distinct
from features.kernels import Column, Floats, Ids, Rows, kernel, subroutine
from features.statistics.tables import Table

_DOCUMENTS, _FIRST_POSTING, _POSTINGS = range(3)


class Bags(NamedTuple):
    """The distinct words of each of several documents, one document after another."""

    ids: Ids  # hashes, such as the words' stem ids
    counts: Floats
    ends: Rows


class Nearest(NamedTuple):
    """A line for each query, nearest first. A place that no document fills has similarity 0."""

    rows: Rows
    similarities: Floats


@dataclass(frozen=True)
class Vectors:
    """Documents, each as its `length` weightiest words. A query is cut in the same way."""

    size: int
    length: int
    words: Table
    rows: Rows  # the postings, word by word
    weights: Floats

    @classmethod
    def of(cls, bags: Bags, length: int) -> Self:
        word, firsts = number_distinct(bags.ids)
        documents = np.bincount(word).astype(np.float32)
        size = len(bags.ends)
        kept, weights, ends = _vectors(bags.counts, documents[word], bags.ends, size, length)
        rows = np.repeat(np.arange(size, dtype=np.int32), np.diff(ends, prepend=0))
        order = np.argsort(word[kept], kind="stable")
        postings = np.bincount(word[kept], minlength=len(firsts))
        columns = np.stack([documents, postings.cumsum() - postings, postings], axis=1)
        return cls(size, length, Table.of(bags.ids[firsts], columns), rows[order], weights[order])

    def nearest(self, bags: Bags, count: int) -> Nearest:
        """A document that is among the vectors finds itself, with similarity 1."""
        found = self.words.look_up(bags.ids)
        kept, weights, ends = _vectors(
            bags.counts, found[_DOCUMENTS], bags.ends, self.size, self.length
        )
        firsts = found[_FIRST_POSTING, kept].astype(np.int32)
        lasts = firsts + found[_POSTINGS, kept].astype(np.int32)
        return Nearest(
            *_search(weights, firsts, lasts, ends, self.rows, self.weights, self.size, count)
        )

    def to_arrays(self, name: str) -> dict[str, Column]:
        own = {"shape": [self.size, self.length], "rows": self.rows, "weights": self.weights}
        arrays = {f"{name}.{key}": np.asarray(value) for key, value in own.items()}
        return arrays | self.words.to_arrays(f"{name}.words")

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], name: str) -> Self:
        size, length = arrays[f"{name}.shape"].tolist()
        words = Table.from_arrays(arrays, f"{name}.words")
        return cls(size, length, words, arrays[f"{name}.rows"], arrays[f"{name}.weights"])


def _vectors(
    counts: Floats, documents: Floats, ends: Rows, size: int, length: int
) -> tuple[Rows, Floats, Rows]:
    """The places of each bag's weightiest words, their weights as a unit vector, and the ends."""
    weights = (1 + np.log(counts)) * np.log((size + 1) / np.maximum(documents, 1))
    return _weightiest(weights.astype(np.float32), ends, length)


@subroutine
def _keep_best(rows: Rows, values: Floats, row: int, value: float) -> None:
    """Put it in its place among `values`, which fall. Of equal ones the earlier stays ahead."""
    place = len(values) - 1
    while place > 0 and values[place - 1] < value:
        rows[place], values[place] = rows[place - 1], values[place - 1]
        place -= 1
    rows[place], values[place] = row, value


@kernel
def _weightiest(weights: Floats, ends: Rows, length: int) -> tuple[Rows, Floats, Rows]:
    kept, values = np.zeros(len(weights), np.int32), np.zeros(len(weights), np.float32)
    kept_ends = np.empty(len(ends), np.int32)
    begin = first = 0
    for bag, end in enumerate(ends):
        last = first + min(length, end - begin)
        own, best = kept[first:last], values[first:last]
        for place in range(begin, end):
            if weights[place] > best[-1]:
                _keep_best(own, best, place, weights[place])
        squares = 0.0
        for value in best:
            squares += value * value
        for place in range(len(best)):
            best[place] /= max(squares**0.5, 1e-9)
        kept_ends[bag], begin, first = last, end, last
    return kept[:first], values[:first], kept_ends


@kernel
def _search(
    query: Floats,
    firsts: Rows,
    lasts: Rows,
    ends: Rows,
    rows: Rows,
    weights: Floats,
    size: int,
    count: int,
) -> tuple[Rows, Floats]:
    nearest = np.zeros((len(ends), count), np.int32)
    similarities = np.zeros((len(ends), count), np.float32)
    sums = np.zeros(size, np.float32)
    begin = 0
    for number, end in enumerate(ends):
        own, best = nearest[number], similarities[number]
        for word in range(begin, end):
            for posting in range(np.uint32(firsts[word]), np.uint32(lasts[word])):
                sums[np.uint32(rows[posting])] += query[word] * weights[posting]
        for word in range(begin, end):
            for posting in range(np.uint32(firsts[word]), np.uint32(lasts[word])):
                row = np.uint32(rows[posting])
                if sums[row] > best[count - 1]:
                    _keep_best(own, best, rows[posting], sums[row])
                sums[row] = 0
        begin = end
    return nearest, similarities

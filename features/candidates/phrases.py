"""Finding listed phrases in a text, whatever kinds of words they hold."""

from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from features.hashing import extend, mask_for
from features.kernels import Codes, Column, Ids, kernel, lean_subroutine, subroutine
from features.language import Kind, Language
from features.text.scanner import Gap
from features.text.words import term_ids

# Made by benchmarks/fixed_phrases.py.
FIXED_PHRASES_FILE = files("features.candidates") / "fixed_phrases.npy"
LONGEST_FIXED, LONGEST_LISTED = 7, 15

_HYPHEN = Gap.HYPHEN.value


class Spans(NamedTuple):
    start: Column
    end: Column

    def words(self) -> Column:
        """Every word of every span."""
        sizes = self.end - self.start
        rows: Column = np.arange(sizes.sum()) + (self.end - sizes.cumsum()).repeat(sizes)
        return rows


class Phrases:
    """Phrases by their ascending ids, each of at most `longest` words."""

    def __init__(self, ids: Ids, longest: int = LONGEST_LISTED):
        self._ids, self._longest = ids, longest if len(ids) else 0
        # A Bloom filter rules out nearly every other span without a search.
        self._filter = np.zeros(mask_for(len(ids) // 2) + 1, np.int64)
        np.bitwise_or.at(self._filter, *_filter_bits(ids, len(self._filter)))

    def find(self, stems: Ids, kinds: Codes, gaps: Codes) -> Spans:
        """Where they stand with no punctuation inside, and without cutting a compound."""
        found = _find(self._ids, self._filter, self._longest, stems, kinds, gaps)
        return Spans(*np.array(found, np.int32).reshape(-1, 2).T.copy())


@cache
def fixed_phrases() -> Phrases:
    """Keywords and names of subjects that the word lists would cut, such as "value at risk"."""
    with FIXED_PHRASES_FILE.open("rb") as file:
        return Phrases(np.load(file), LONGEST_FIXED)


@cache
def patent_phrases(language: Language) -> Phrases:
    return Phrases(np.unique(term_ids(language.patent_phrases, language.code)), LONGEST_FIXED)


@subroutine
def _filter_bits(ids: Any, size: int) -> tuple[Any, Any]:
    """An id's place in the filter, and its two bits there. NumPy runs this too, on many ids."""
    return (ids >> 12) & (size - 1), 1 << (ids & 63) | 1 << (ids >> 6 & 63)


@lean_subroutine
def _holds(ids: Ids, wanted: int) -> bool:
    low, size = 0, len(ids)
    while size > 1:
        half = size >> 1
        low += half * (ids[np.uint64(low + half)] <= wanted)
        size -= half
    return bool(ids[low] == wanted)


@kernel
def _find(ids: Ids, bloom: Ids, longest: int, stems: Ids, kinds: Codes, gaps: Codes) -> list[int]:
    found = [0][:0]
    for start in range(np.uint64(len(stems) if longest else 0)):
        term_id = 0
        for last in range(start, start + np.uint64(longest)):
            term_id, end = extend(term_id, stems[last]), last + np.uint64(1)
            gap = gaps[end]
            place, bits = _filter_bits(term_id, len(bloom))
            if bloom[np.uint64(place)] & bits == bits:
                cuts = gaps[start] == _HYPHEN or (gap == _HYPHEN and kinds[end] != Kind.TAIL.value)
                if not cuts and _holds(ids, term_id):
                    found.append(int(np.int64(start)))
                    found.append(int(np.int64(end)))
            if gap > _HYPHEN:
                break
    return found

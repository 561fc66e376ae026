"""Finding listed phrases in a text, whatever kinds of words they hold."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from features.hashing import extend, mask_for
from features.kernels import Codes, Column, Ids, kernel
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
        # A bit for each id rules out nearly every other span without a search.
        self._bits = np.zeros(mask_for(4 * len(ids)) + 1, np.uint8)
        places = (ids >> 3) & (len(self._bits) - 1)
        np.bitwise_or.at(self._bits, places, (1 << (ids & 7)).astype(np.uint8))

    def find(self, stems: Ids, kinds: Codes, gaps: Codes) -> Spans:
        """Where they stand with no punctuation inside, and without cutting a compound."""
        found = _find(self._ids, self._bits, self._longest, stems, kinds, gaps)
        return Spans(*np.array(found, np.int32).reshape(-1, 2).T.copy())


@cache
def fixed_phrases() -> Phrases:
    """Keywords and names of subjects that the word lists would cut, such as "value at risk"."""
    with FIXED_PHRASES_FILE.open("rb") as file:
        return Phrases(np.load(file), LONGEST_FIXED)


@cache
def patent_phrases(language: Language) -> Phrases:
    return Phrases(np.unique(term_ids(language.patent_phrases, language.code)), LONGEST_FIXED)


@kernel
def _find(ids: Ids, bits: Codes, longest: int, stems: Ids, kinds: Codes, gaps: Codes) -> list[int]:
    found, mask = [0][:0], len(bits) - 1
    for start in range(len(stems) if longest else 0):
        term_id = 0
        for end in range(start + 1, start + longest + 1):
            term_id = extend(term_id, stems[np.uint32(end - 1)])
            gap = gaps[np.uint32(end)]
            if bits[np.uint64((term_id >> 3) & mask)] >> (term_id & 7) & 1:
                cuts = gaps[start] == _HYPHEN or (gap == _HYPHEN and kinds[end] != Kind.TAIL.value)
                if not cuts and ids[np.searchsorted(ids[:-1], term_id)] == term_id:
                    found.append(start)
                    found.append(end)
            if gap > _HYPHEN:
                break
    return found

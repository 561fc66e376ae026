"""Patterns for the ends of words, tried on many words at once."""

from dataclasses import dataclass
from functools import cached_property
from operator import methodcaller

import numpy as np
import regex
from numpy.typing import NDArray

# Two, so that a pattern which takes any character cannot reach into the word before.
_BETWEEN = "\n\n"


class Lines:
    """Words as one text."""

    def __init__(self, words: list[str]) -> None:
        self.text = _BETWEEN.join(["", *words, ""])
        self.lengths = np.fromiter(map(len, words), np.int64, len(words))
        self.ends = (self.lengths + len(_BETWEEN)).cumsum()


@dataclass(frozen=True)
class Ending:
    pattern: str  # verbose, and anchored with "$"; empty if no word has this ending

    @cached_property
    def _after_a_word(self) -> "regex.Pattern[str]":
        # `re` would try every letter as a start. `regex` can read backwards from a word's end.
        return regex.compile(rf"(?mx) \n\n (?<= (?:{self.pattern}) \n\n)")

    def fits(self, word: str) -> bool:
        return bool(self.found_in(Lines([word]))[0])

    def found_in(self, words: Lines) -> NDArray[np.bool_]:
        found = np.zeros(len(words.ends), np.bool_)
        if self.pattern:
            matches = self._after_a_word.finditer(words.text, len(_BETWEEN))
            found[words.ends.searchsorted(list(map(methodcaller("start"), matches)))] = True
        return found

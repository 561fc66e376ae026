"""Finding the function words that give a language away, without making a string of each word."""

from functools import cache

import numpy as np

from features.hashing import extend, find_slot, mask_for
from features.kernels import Column, Ids, Rows, code_points, kernel
from features.language_files import LANGUAGE_FILES

_LANGUAGE_OF_WORD = {
    word: code for code, file in LANGUAGE_FILES.items() for word in file["own_words"].split()
}
_CODES = list(_LANGUAGE_OF_WORD.values())
_LAST_SPACE = 0x3000
_IS_SPACE = np.strings.isspace(np.arange(_LAST_SPACE + 2, dtype=np.uint32).view("U1"))


def own_words(text: str) -> list[str]:
    """The language of each distinct one that stands between spaces."""
    return [_CODES[row] for row in _rows(text, *_table()).tolist()]


@cache
def _table() -> tuple[Rows, Ids]:
    slots = np.full(mask_for(8 * len(_CODES)) + 1, -1, np.int32)
    known = np.zeros(len(_CODES), np.int64)
    _rows(" ".join(_LANGUAGE_OF_WORD), slots, known, True)
    return slots, known


def _rows(text: str, slots: Rows, known: Ids, learns: bool = False) -> Rows:
    return _find(code_points(f"{text.lower()} "), _IS_SPACE, slots, known, learns)


@kernel
def _find(text: Column, is_space: Column, slots: Rows, known: Ids, learns: bool) -> Rows:
    """The distinct rows of `known` that the text has. If it `learns`, its words fill the table."""
    hashes, words, hashed = np.empty(len(text) + 1, np.int64), np.uint64(0), 0
    for character in text:
        ends = is_space[np.uint32(min(character, _LAST_SPACE + 1))]
        hashes[words] = hashed
        words += np.uint64(ends)
        hashed = extend(hashed, character) * (not ends)
    rows, count = np.empty(len(known) + 1, np.int32), 0
    is_new = np.ones(len(known) + 1, np.bool_)
    is_new[0] = False  # for all other words
    for word in range(words):
        slot = find_slot(slots, len(slots) - 1, known, hashes[word])
        if learns:
            slots[slot], known[word] = word, hashes[word]
        rows[count], place = slots[slot], np.uint32(slots[slot] + 1)
        count += is_new[place]
        is_new[place] = False
    return rows[:count]

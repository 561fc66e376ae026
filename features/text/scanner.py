"""Cutting text into words, and noting what stands between them."""

from enum import IntEnum
from typing import Any

import numpy as np

from features.kernels import Codes, Column, Rows, kernel, lean_subroutine


class Gap(IntEnum):
    """What stands before a word. A term runs across the first two only."""

    SPACE = 0
    HYPHEN = 1
    PAUSE = 2
    SYMBOL = 3
    BRACKET = 4
    SENTENCE = 5


class Case(IntEnum):
    LOWER = 0
    CAPITALISED = 1
    ACRONYM = 2  # a capital after the first character: "SVM", "mRNA", "3D"


# Classes of characters. Those up to _MARK make up words.
_LOWER, _UPPER, _DIGIT, _MARK = range(4)
_SPACE, _NEWLINE, _HYPHEN, _APOSTROPHE, _DOT, _PAUSE, _BRACKET, _END, _SYMBOL = range(4, 13)
LAST_ALPHANUMERIC = _DIGIT
_PLANE = 0x10000
_unsigned = np.uint64  # Numba checks every other index for being negative
_FIRST_UNSPACED_SCRIPT = 0x2E80
_AT, _SLASH, _COLON, _PLUS, _HASH, _BACKSLASH, _AMPERSAND, _COMMA = map(ord, "@/:+#\\&,")


def _character_tables() -> tuple[Codes, Column]:
    characters = np.arange(_PLANE, dtype=np.uint32).view("U1")
    classes = np.full(_PLANE, _SYMBOL, np.uint8)
    classes[np.strings.isalpha(characters)] = _LOWER
    classes[np.strings.isupper(characters) & np.strings.isalpha(characters)] = _UPPER
    classes[np.strings.isdecimal(characters)] = _DIGIT
    classes[_FIRST_UNSPACED_SCRIPT:0xFB00] = _SYMBOL
    classes[np.strings.isspace(characters)] = _SPACE
    classes[0x300:0x370] = _MARK
    for members, label in (
        ("₀₁₂₃₄₅₆₇₈₉", _DIGIT),
        ("\xad\u200b\u200c\u200d\u2060\ufeff_", _MARK),
        ("\n\f\u2028\u2029", _NEWLINE),
        ("-‐‑–", _HYPHEN),
        ("'’ʼ\x92", _APOSTROPHE),
        (".", _DOT),
        (',;:)]"“”‘«»—/\t', _PAUSE),
        ("([", _BRACKET),
        ("!?…•", _END),
    ):
        classes[[ord(member) for member in members]] = label
    lower = np.arange(_PLANE, dtype=np.uint16)
    capitals = np.flatnonzero(classes == _UPPER)
    lower[capitals] = [ord(chr(capital).lower()[0]) for capital in capitals.tolist()]
    lower[ord("₀") : ord("₉") + 1] = np.arange(ord("0"), ord("9") + 1)
    return classes, lower


CLASSES, LOWER_CASE = _character_tables()
# Text must end in this, so that the scanner can look ahead without bounds checks.
PADDING = "\n\n\n\n"


@lean_subroutine
def _read(
    text: Column, classes: Codes, lower_case: Column, start: int, stop: int
) -> tuple[Any, Any, Any]:
    """The end, hash and case of the letters from `start`, or of all up to a `stop` but 0."""
    first, end = _unsigned(start), _unsigned(start + 1)
    hashed, capitals = np.int64(lower_case[text[first]]), False
    while end < _unsigned(stop) if stop else classes[end] <= _MARK:
        hashed = hashed * 0x100000001B3 + lower_case[text[end]]
        capitals |= classes[end] == _UPPER
        end += _unsigned(1)
    case = Case.ACRONYM.value if capitals else np.int64(classes[first] == _UPPER)
    return np.int64(end), hashed, case


@lean_subroutine
def _word_end(text: Column, classes: Codes, start: int, end: int, elides: bool) -> int:
    """Where the word ends, given that "802.11ax", "H.264", "C++" and "Kamp's" are one each."""
    while True:
        while classes[end] <= _MARK:
            end += 1
        last, here, following = classes[end - 1], classes[end], classes[end + 1]
        if here == _DOT:
            version = following == _DIGIT and (last == _DIGIT or end - start == 1)
            dotted = following == _LOWER or (last == following == classes[end + 2] == _UPPER)
            if not (version or dotted):
                return end
        elif here == _APOSTROPHE and following <= _UPPER:
            if elides and (end - start == 1 or text[end - 1] == ord("u")):  # "l'eau", "qu'il"
                return end + 1
        elif (text[end] == _AMPERSAND and last == following == _UPPER) or (
            text[end] == _COMMA and last == following == _DIGIT
        ):
            pass  # "R&D", "2,4-D"
        elif last <= _DIGIT and classes[start] <= _UPPER and text[end] in (_PLUS, _HASH):
            end_of_signs = end + 2 if text[end + 1] == _PLUS else end + 1
            return end_of_signs if classes[end_of_signs] > _MARK else end
        else:
            return end
        end += 1


@lean_subroutine
def _gap(text: Column, classes: Codes, start: int, end: int, lines_break: bool) -> int:
    """The kind of the gap from `start` to `end`, which has a word on either side."""
    if end - start == 1:
        abbreviations = classes[end] == _UPPER and _UPPER <= classes[start - 1] <= _DIGIT
        if classes[start] == _HYPHEN or (text[start] == _SLASH and abbreviations):
            return Gap.HYPHEN.value
    if end - start == 2 and classes[start] == _DOT and classes[end] == _LOWER:
        genus = classes[start - 1] == _UPPER and _MARK < classes[start - 2] != _DOT
        if genus and classes[start + 1] <= _NEWLINE:  # "E. coli"
            return Gap.SPACE.value
    gap, lines = Gap.SPACE.value, 0
    for position in range(start, end):
        here = classes[position]
        if here == _NEWLINE:
            lines += 1
            if lines > 1 or (lines_break and classes[end] != _LOWER):
                return Gap.SENTENCE.value
        elif here in (_DOT, _END):
            return Gap.SENTENCE.value
        elif here == _BRACKET:
            gap = Gap.BRACKET.value
        elif here == _SYMBOL:
            gap = max(gap, Gap.SYMBOL.value)
        elif here > _SPACE:
            gap = max(gap, Gap.PAUSE.value)
    return gap


@kernel
def scan(
    text: Column,
    class_table: Codes,
    lower_case: Column,
    section_ends: Column,
    lines_break: Column,
    elides: bool,
) -> tuple[Rows, Rows, Codes, Codes, Column, Rows]:
    """Each word's start, end, gap, case and hash, and where each section's words end."""
    classes = np.empty(len(text), np.uint8)
    for position in range(len(text)):
        classes[position] = class_table[_unsigned(min(text[position], _PLANE - 1))]
    room = len(text) // 2 + 1
    starts, ends = np.empty(room, np.int32), np.empty(room, np.int32)
    gaps, cases = np.empty(room, np.uint8), np.empty(room, np.uint8)
    hashes = np.empty(room, np.int64)
    word_ends = np.empty(len(section_ends), np.int32)
    count = position = 0
    for section in range(len(section_ends)):
        first = count
        skipped, after_space = False, -1  # the latter is past the last word and one space
        while position < section_ends[section]:
            if classes[_unsigned(position)] > _DIGIT:
                position += 1
                continue
            start = position
            end, hashed, case = _read(text, classes, lower_case, start, 0)
            row = _unsigned(count)
            if start == after_space and classes[_unsigned(end)] == _SPACE:  # as most words are
                starts[row], ends[row], cases[row], hashes[row] = start, end, case, hashed
                gaps[row] = Gap.SPACE.value
                position = after_space = end + 1
                count += 1
                continue
            if classes[_unsigned(end)] != _SPACE:
                whole = _word_end(text, classes, start, end, elides)
                if whole > end:
                    end, hashed, case = _read(text, classes, lower_case, start, whole)
                linked = text[end] == _COLON and text[end + 1] == _SLASH
                if text[end] == _SLASH:
                    for inner in range(start, end):
                        linked |= classes[inner] == _DOT
                if linked or text[end] == _AT:
                    # An address: drop all of it, back to the last space and on to the next.
                    while start > 0 and classes[start - 1] not in (_SPACE, _NEWLINE):
                        start -= 1
                    while count > first and starts[count - 1] >= start:
                        count -= 1
                    while classes[position] not in (_SPACE, _NEWLINE):
                        position += 1
                    skipped = True
                    continue
            position = end
            if text[start - 1] == _BACKSLASH:
                skipped = True
                continue
            if count == first:
                gaps[row] = Gap.SENTENCE.value
            elif skipped:
                gaps[row] = Gap.SYMBOL.value
            elif start == after_space:
                gaps[row] = Gap.SPACE.value
            else:
                gaps[row] = _gap(text, classes, ends[count - 1], start, lines_break[section])
            skipped, after_space = False, end + 1 if classes[_unsigned(end)] == _SPACE else -1
            starts[row], ends[row], cases[row], hashes[row] = start, end, case, hashed
            count += 1
        word_ends[section] = count
    return starts[:count], ends[:count], gaps[:count], cases[:count], hashes[:count], word_ends

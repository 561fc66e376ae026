"""Acronyms that a document defines, as in "support vector machine (SVM)"."""

from typing import NamedTuple

import numpy as np

from features.compiled import Codes, Rows
from features.language import Kind
from features.scanner import Case, Gap
from features.words import Words

LONGEST_ACRONYM = 10
_CLOSERS = (")", "]", ",", ";")


class Definitions(NamedTuple):
    """The long form runs from word `long_form` up to `acronym`, and that up to `end`."""

    long_form: Rows
    acronym: Rows
    end: Rows


def find_definitions(words: Words, kinds: Codes) -> Definitions:
    found = []
    bracketed = (words.gap == Gap.BRACKET.value) & (words.case == Case.ACRONYM.value)
    for acronym in np.flatnonzero(bracketed).tolist():
        end = acronym + 1
        if end < len(words.gap) and words.gap[end] == Gap.HYPHEN.value:
            end += 1
        if not words.text.startswith(_CLOSERS, words.end[end - 1]):
            continue
        letters = [c for c in words.spelling(acronym, end - 1).removesuffix("s") if c.isalnum()]
        if 2 <= len(letters) <= LONGEST_ACRONYM:
            long_form = _long_form(words, kinds, acronym, "".join(letters).lower())
            if long_form is not None:
                found.append((long_form, acronym, end))
    return Definitions(*np.ascontiguousarray(np.array(found, np.int32).reshape(-1, 3).T))


def _long_form(words: Words, kinds: Codes, acronym: int, letters: str) -> int | None:
    """The first word of the phrase that the letters abbreviate, by its initials if they fit."""
    earliest = max(0, acronym - len(letters) - 3)
    window = slice(earliest, acronym)
    columns = (words.start, words.end, words.gap, kinds)
    rows = list(zip(*(column[window].tolist() for column in columns), strict=True))
    initials = all_initials = phrase = ""
    loose, hyphenated = None, False
    for first in reversed(range(earliest, acronym)):
        start, end, gap, kind = rows[first - earliest]
        word = words.text[start:end].lower()
        phrase, all_initials = word + phrase, word[0] + all_initials
        if kind < Kind.ARTICLE or hyphenated:
            initials = word[0] + initials
            if letters in (initials, all_initials):
                return first
            if loose is None and gap != Gap.HYPHEN and _abbreviates(letters, phrase):
                loose = first
        elif kind > Kind.LINK and gap != Gap.HYPHEN:
            break
        if gap > Gap.HYPHEN:
            break
        hyphenated = gap == Gap.HYPHEN
    return loose


def _abbreviates(letters: str, phrase: str) -> bool:
    remaining = iter(phrase)
    fits = phrase[0] == letters[0] and len(phrase) > len(letters) + 2
    return fits and all(letter in remaining for letter in letters)

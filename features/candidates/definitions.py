"""Acronyms that a document defines, as in "support vector machine (SVM)"."""

from typing import NamedTuple

import numpy as np

from features.kernels import Codes, Column, Rows, kernel, lean_subroutine
from features.language import Kind
from features.text.scanner import CLASSES, LAST_ALPHANUMERIC, LOWER_CASE, Case, Gap
from features.text.words import Words

MOST_LETTERS = 10
_CLOSERS = tuple(map(ord, ")],;"))
_PLURAL = ord("s")
_HYPHEN = Gap.HYPHEN.value


class Definitions(NamedTuple):
    """The long form runs from word `long_form` up to `acronym`, and that up to `end`."""

    long_form: Rows
    acronym: Rows
    end: Rows


def find_definitions(words: Words, gaps: Codes, kinds: Codes) -> Definitions:
    """`gaps` has a row for the end too."""
    columns = words.start, words.end, gaps, words.case, kinds
    return Definitions(*_definitions(words.characters, CLASSES, LOWER_CASE, *columns))


@kernel
def _definitions(
    text: Column,
    classes: Codes,
    lower_case: Column,
    starts: Rows,
    ends: Rows,
    gaps: Codes,
    cases: Codes,
    kinds: Codes,
) -> tuple[Rows, Rows, Rows]:
    found, count = np.empty((3, len(cases)), np.int32), 0
    letters = np.empty(MOST_LETTERS + 1, lower_case.dtype)
    for acronym in range(len(cases)):
        if gaps[acronym] != Gap.BRACKET.value or cases[acronym] != Case.ACRONYM.value:
            continue
        last = acronym + (gaps[acronym + 1] == _HYPHEN)
        if text[ends[last]] not in _CLOSERS:
            continue
        size = 0
        for character in text[starts[acronym] : ends[last] - (text[ends[last] - 1] == _PLURAL)]:
            if classes[character] <= LAST_ALPHANUMERIC and size < len(letters):
                letters[size] = lower_case[character]
                size += 1
        if 2 <= size <= MOST_LETTERS:
            first = _long_form(text, lower_case, starts, ends, gaps, kinds, acronym, letters[:size])
            found[0, count], found[1, count], found[2, count] = first, acronym, last + 1
            count += first >= 0
    return found[0, :count].copy(), found[1, :count].copy(), found[2, :count].copy()


@lean_subroutine
def _long_form(
    text: Column,
    lower_case: Column,
    starts: Rows,
    ends: Rows,
    gaps: Codes,
    kinds: Codes,
    acronym: int,
    letters: Column,
) -> int:
    """The first word of the phrase that the letters abbreviate, by its initials if they fit."""
    # Going backwards: the letters left for the initials of all words, and of the content words.
    for_all = for_content = len(letters)
    loose, hyphenated = -1, False
    for first in range(acronym - 1, max(0, acronym - len(letters) - 3) - 1, -1):
        initial, gap = lower_case[text[starts[first]]], gaps[first]
        for_all = for_all - 1 if for_all > 0 and letters[for_all - 1] == initial else -1
        if kinds[first] < Kind.ARTICLE.value or hyphenated:
            fits = for_content > 0 and letters[for_content - 1] == initial
            for_content = for_content - 1 if fits else -1
            if for_all == 0 or for_content == 0:
                return first
            may_start = loose < 0 and gap != _HYPHEN and initial == letters[0]
            phrase = starts[first:acronym], ends[first:acronym]
            if may_start and _abbreviates(letters, text, lower_case, *phrase):
                loose = first
        elif kinds[first] > Kind.LINK.value and gap != _HYPHEN:
            break
        if gap > _HYPHEN:
            break
        hyphenated = gap == _HYPHEN
    return loose


@lean_subroutine
def _abbreviates(
    letters: Column, text: Column, lower_case: Column, starts: Rows, ends: Rows
) -> bool:
    """Whether these words hold the letters in order, and a few more."""
    matched = size = 0
    for word in range(len(starts)):
        for character in text[starts[word] : ends[word]]:
            matched += matched < len(letters) and lower_case[character] == letters[matched]
            size += 1
    return matched == len(letters) and size > len(letters) + 2

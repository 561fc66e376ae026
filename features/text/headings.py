"""Finding the headings of a text: the marked ones, else the lines that look like headings."""

import re
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from features.kernels import Codes, Column, Rows, kernel, lean_subroutine
from features.language import LANGUAGES
from features.text.cleaning import matches_at

LONGEST_HEADING = 90
# A line of prose is at least this long, however the text is wrapped.
SHORTEST_PROSE = 50


class Zone(IntEnum):
    TITLE = 0
    ABSTRACT = 1
    INTRODUCTION = 2
    HEADING = 3
    BODY = 4
    CONCLUSION = 5
    REFERENCES = 6
    FRONT = 7  # authors, addresses, subject codes, acknowledgements


class Heading(NamedTuple):
    start: int
    end: int
    text: str  # without its number
    zone: Zone | None  # the zone that it names, if it is a customary one
    certain: bool  # it is marked or numbered


_NAMED_ZONE = re.compile(
    "|".join(
        f"(?P<{zone.upper()}>{'|'.join(each.headings[zone] for each in LANGUAGES.values())})"
        for zone in LANGUAGES["en"].headings
    )
)
_MARKED = re.compile(r"(?<=\n)#{1,6}[ \t]+(?:(?:\d[\d.]{0,9}|[IVX]{1,4}\.|[A-H]\.)[ \t]+)?([^\n]+)")
_NEWLINE, _SPACE, _DOT = map(ord, "\n .")
_NUMERAL, _CAPITAL, _LOWER, _PUNCTUATION, _ROMAN = (1 << bit for bit in range(5))


def _byte_classes() -> Codes:
    classes = np.zeros(256, np.uint8)
    for byte, character in enumerate(map(chr, range(256))):
        classes[byte] = (
            _NUMERAL * (character in "0123456789")
            | _CAPITAL * character.isupper()
            | _LOWER * character.islower()
            | _PUNCTUATION * (character in ".,;=()[]")
            | _ROMAN * (character in "IVXABCDEFGH")
        )
    return classes


_CLASSES = _byte_classes()


def named_zone(heading: str) -> Zone | None:
    named = _NAMED_ZONE.fullmatch(heading.strip("#: \t").lower())
    return named and Zone[named.lastgroup or ""]


def find_headings(text: str) -> list[Heading]:
    """The text must start with a line feed."""
    marked = list(matches_at("#", _MARKED, text))
    # A stray "# comment" in a listing does not make a text marked up.
    if len(marked) * 20_000 > len(text) and any(match[1][0].isupper() for match in marked):
        return [Heading(m.start() - 1, m.end(), m[1], named_zone(m[1]), True) for m in marked]
    if text.find("\n", 1) < 0:
        return []
    headings = []
    characters = np.frombuffer(f"{text}\n.".encode("latin-1", "replace"), np.uint8)
    (feeds,) = (characters == _NEWLINE).nonzero()
    for start, first, last, end, set_off in _short_lines(characters, _CLASSES, feeds).tolist():
        line = text[first:last]
        if (zone := named_zone(line)) is not None or set_off:
            headings.append(Heading(start, end, line, zone, bool(text[start:first].strip())))
    return headings


@lean_subroutine
def _after_number(text: Codes, classes: Codes, start: int) -> int:
    """Past a section number such as "2.1", "IV." or "B.", if there is one."""
    end = start
    if classes[text[start]] & _NUMERAL:
        while classes[text[end]] & _NUMERAL or text[end] == _DOT:
            end += 1
        is_number = end - start < 3 or _DOT in (text[start + 1], text[start + 2])
    else:
        while classes[text[end]] & _ROMAN:
            end += 1
        is_number = end > start and text[end] == _DOT
        end += is_number
    if not is_number or text[end] != _SPACE:
        return start
    while text[end] == _SPACE:
        end += 1
    return end


@kernel
def _short_lines(text: Codes, classes: Codes, feeds: Column) -> Rows:
    """The short lines that start with a capital and have no punctuation inside.

    For each: where it starts, where its words start and end, where it ends, and whether it is
    set off from the prose, unlike a line of a wrapped sentence.
    """
    count = len(feeds)
    lines, found = np.empty((count, 5), np.int32), 0
    after_sentence = True
    for line in range(count - 1):
        start, end = feeds[line], feeds[line + 1]
        indent, last = start + 1, end
        while text[indent] == _SPACE:
            indent += 1
        while last > indent and text[last - 1] == _SPACE:
            last -= 1
        follows_sentence, after_sentence = after_sentence, last <= indent or text[last - 1] == _DOT
        first = _after_number(text, classes, indent)
        ends_open = text[last - 1] not in (_DOT, ord(":"), ord("-"))
        last -= not ends_open
        if not (3 < last - first <= LONGEST_HEADING and classes[text[first]] & _CAPITAL):
            continue
        inside = 0
        for position in range(first, last):
            inside |= classes[text[position]]
        following = line + 1
        while following < count - 1 and feeds[following + 1] == feeds[following] + 1:
            following += 1
        opening = classes[text[feeds[following] + 1]]
        if inside & _PUNCTUATION or opening & _LOWER:
            continue
        room = feeds[min(following + 1, count - 1)] - feeds[following]
        before_prose = room > max(SHORTEST_PROSE, 1.5 * (last - first))
        lines[found, 0], lines[found, 1], lines[found, 2], lines[found, 3] = start, first, last, end
        lines[found, 4] = ends_open and (first > indent or (follows_sentence and before_prose))
        found += 1
    return lines[:found]

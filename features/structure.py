"""Step 1: find a document's title, abstract, introduction, headings, conclusion and references."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from features.document import Document
from features.language import LANGUAGES

LONGEST_TITLE = 250
# What stands in for the abstract of a text that has none, and the most that one may run to.
OPENING_CHARACTERS = 1500
LONGEST_ABSTRACT = 4000
LONGEST_FRONT = 5000


class Zone(IntEnum):
    TITLE = 0
    ABSTRACT = 1
    INTRODUCTION = 2
    HEADING = 3
    BODY = 4
    CONCLUSION = 5
    REFERENCES = 6
    FRONT = 7  # authors, addresses, subject codes, acknowledgements


class Section(NamedTuple):
    zone: Zone
    text: str


class Heading(NamedTuple):
    match: re.Match[str]
    zone: Zone | None  # the zone that it names, if it is a customary one


_NUMBER = r"(?:(?:\d{1,2}(?:\.\d{1,2}){0,3}\.?|[IVX]{1,4}\.|[A-H]\.)[ \t]+)"
_MARKED_HEADING = re.compile(rf"\n#{{1,6}}[ \t]+{_NUMBER}?([^\n]+)")
# A short line that starts with a capital and has no punctuation, before another line that does.
_PLAIN_HEADING = re.compile(
    rf"\n *+{_NUMBER}?([A-ZÀ-Þ][^\n.,;=()\[\]]{{3,90}}+)(?:\.[ \t]*)?(?=\n\s*+[^a-z])"
)
_NAMED_ZONE = re.compile(
    "|".join(
        f"(?P<{zone.upper()}>{'|'.join(each.headings[zone] for each in LANGUAGES.values())})"
        for zone in LANGUAGES["en"].headings
    ),
    re.IGNORECASE,
)
_INLINE_ABSTRACT = re.compile(
    r"\n(abstract|résumé|zusammenfassung) ?[.:—–-]+ *(?=\w)", re.IGNORECASE
)
_SENTENCE_END = re.compile(r"[.!?]\s|\n\n")
_RUNS_ON = re.compile(
    r"(?:[:,-]|\b(?:a|an|and|by|for|from|in|of|on|the|to|using|via|with))\s*$", re.I
)


def sections(document: Document) -> list[Section]:
    """All of the document's text in reading order, but for headings such as "Introduction"."""
    text = document.text.strip()
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    title = document.title
    if not title and not document.abstract:
        title, text = _split_title(text)
    body = list(_body_sections(text, has_abstract=bool(document.abstract))) if text else []
    found = [Section(Zone.TITLE, _calm(title)), Section(Zone.ABSTRACT, _calm(document.abstract))]
    if document.claims:
        # Independent claims state the invention, as an introduction states a paper's subject.
        independent = set(document.independent_claims)
        found += [
            Section(Zone.INTRODUCTION if claim in independent else Zone.BODY, _calm(claim))
            for claim in document.claims
        ]
    return [section for section in found + body if section.text]


def _calm(text: str) -> str:
    """Text in all capitals says nothing about names or acronyms."""
    return text.lower() if text.isupper() and (" " in text or len(text) > 6) else text


def _split_title(text: str) -> tuple[str, str]:
    first, _, rest = text.partition("\n")
    if not rest or len(first) > LONGEST_TITLE or _NAMED_ZONE.fullmatch(first.strip("# :")):
        return "", text
    second, _, after = rest.partition("\n")
    if rest[0].islower() or _RUNS_ON.search(first):
        # Either a title on two lines, or a wrapped paragraph.
        is_title = len(second) <= len(first) * 1.3 and not (after[:1].islower() or "." in second)
        return (f"{first} {second}", after) if is_title and after else ("", text)
    return first.lstrip("# "), rest


def _body_sections(text: str, has_abstract: bool) -> Iterator[Section]:
    text = f"\n{text}"
    if not has_abstract:
        head = _INLINE_ABSTRACT.sub(r"\n\1\n", text[:LONGEST_FRONT], count=1)
        text = head + text[LONGEST_FRONT:]
    headings = list(_headings(text))
    abstract_at = next((h.start() for h, zone in headings if zone is Zone.ABSTRACT), len(text) + 1)
    abstract_follows = abstract_at < min(LONGEST_FRONT, len(text))
    abstract_end = _end_of_structured_abstract(headings, abstract_at)
    zone = Zone.FRONT if abstract_follows else Zone.BODY if has_abstract else Zone.ABSTRACT
    room = LONGEST_ABSTRACT if len(text) < LONGEST_ABSTRACT else OPENING_CHARACTERS
    position = 0
    for heading, named in headings:
        if abstract_at < heading.start() < abstract_end:
            continue
        if named is None and not _may_end(zone, heading, heading.start() - position):
            continue
        yield from _bounded(zone, text[position : heading.start()], room)
        position, room = heading.end(), LONGEST_ABSTRACT
        if named is None:
            yield Section(Zone.HEADING, _calm(heading[1]))
        late_summary = named is Zone.ABSTRACT and heading.start() > LONGEST_FRONT
        zone = Zone.CONCLUSION if late_summary else Zone.BODY if named is None else named
    yield from _bounded(zone, text[position:], room)


def _may_end(zone: Zone, heading: re.Match[str], characters: int) -> bool:
    """Authors' names and cited titles look like headings too."""
    if heading.re is _MARKED_HEADING:
        return True
    if zone is Zone.FRONT:
        return heading[0].lstrip()[0].isdigit()
    return zone is not Zone.REFERENCES and (zone is not Zone.ABSTRACT or characters > 200)


def _end_of_structured_abstract(headings: list[Heading], abstract_at: int) -> int:
    """An abstract that opens with a heading of its own runs to the end of its own conclusion."""
    inner = [each for each in headings if 0 <= each.match.start() - abstract_at < LONGEST_ABSTRACT]
    if len(inner) < 3 or inner[1].match.start() - inner[0].match.end() > 2:
        return 0
    return next((each.match.end() for each in inner if each.zone is Zone.CONCLUSION), 0)


def _headings(text: str) -> Iterator[Heading]:
    marked = list(_MARKED_HEADING.finditer(text)) if "\n#" in text else []
    # A stray "# comment" in a listing does not make a text marked up.
    is_marked = len(marked) * 20_000 > len(text) and any(h[1][0].isupper() for h in marked)
    for heading in marked if is_marked else _PLAIN_HEADING.finditer(text):
        if named := _NAMED_ZONE.fullmatch(heading[1].strip(" \t:")):
            yield Heading(heading, Zone[named.lastgroup or ""])
        elif is_marked or _stands_alone(text, heading):
            yield Heading(heading, None)


def _stands_alone(text: str, heading: re.Match[str]) -> bool:
    """Whether a short line is set off from the prose, unlike a line of a wrapped sentence."""
    if heading[0].rstrip().endswith((".", ":", "-")):
        return False
    numbered = heading[0].lstrip()[0].isdigit()
    before = text[max(0, heading.start() - 2) : heading.start()].rstrip(" ")
    next_line_end = text.find("\n", heading.end() + 2)
    before_prose = not 0 <= next_line_end < heading.end() + 1.5 * len(heading[0]) + 20
    return numbered or (before_prose and (not before or before[-1] in ".\n0123456789"))


def _bounded(zone: Zone, text: str, room: int) -> Iterator[Section]:
    """An abstract or a front whose end is not marked must not swallow the body."""
    limit = {Zone.ABSTRACT: room, Zone.FRONT: LONGEST_FRONT}.get(zone, len(text))
    if len(text) > limit and (end := _SENTENCE_END.search(text, min(limit, OPENING_CHARACTERS))):
        yield Section(zone, text[: end.end()])
        yield Section(Zone.BODY, text[end.end() :])
    else:
        yield Section(zone, _calm(text.strip()))

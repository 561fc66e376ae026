"""Step 1: find a document's title, abstract, introduction, headings, conclusion and references."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from features.document import Document
from features.language_files import in_any_language
from features.text.cleaning import without_markup
from features.text.headings import Heading, Zone, find_headings, named_zone
from features.text.notices import without_labels, without_notices

LONGEST_TITLE = 250
# What stands in for the abstract of a text that has none, and the most that one may run to.
OPENING_CHARACTERS = 1500
SHORTEST_ABSTRACT = 200
LONGEST_ABSTRACT = 4000
LONGEST_FRONT = 5000


class Section(NamedTuple):
    zone: Zone
    text: str


_INLINE_ABSTRACT = re.compile(
    rf"\n({in_any_language('inline_abstract_label')}) ?[.:—–-]+ *(?=\w)", re.IGNORECASE
)
_SENTENCE_END = re.compile(r"[.!?]\s|\n\n")
_RUNS_ON = re.compile(rf"(?:[:,-]|\b{in_any_language('runs_on')})\s*$", re.IGNORECASE)


def sections(document: Document) -> list[Section]:
    """All of the document's text in reading order, but for headings such as "Introduction"."""
    text = without_notices(without_markup(document.text).strip())
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    title, abstract = without_markup(document.title), without_markup(document.abstract)
    if not title and not abstract:
        title, text = _split_title(text)
    body = list(_body_sections(text, has_abstract=bool(document.abstract))) if text else []
    found = [Section(Zone.TITLE, _calm(title)), _section(Zone.ABSTRACT, abstract)]
    if document.claims:
        # Independent claims state the invention, as an introduction states a paper's subject.
        independent = set(document.independent_claims)
        found += [
            Section(Zone.INTRODUCTION if claim in independent else Zone.BODY, _calm(claim))
            for claim in document.claims
        ]
    return [section for section in found + body if section.text]


def title_of(document: Document) -> str:
    """Its own, else the one that its text starts with."""
    if document.title or document.abstract:
        return document.title
    return " ".join(_split_title(document.text[:LONGEST_FRONT].strip())[0].split())


def _section(zone: Zone, text: str) -> Section:
    text = text.strip()
    if text and zone is Zone.ABSTRACT:
        text = without_labels(without_notices(text))
    return Section(zone, _calm(text))


def _calm(text: str) -> str:
    """Text in all capitals says nothing about names or acronyms."""
    return text.lower() if text.isupper() and (" " in text or len(text) > 6) else text


def _last_word(line: str) -> int:
    return line.rstrip().rfind(" ") + 1


def _split_title(text: str) -> tuple[str, str]:
    first, _, rest = text.partition("\n")
    if not rest or len(first) > LONGEST_TITLE or named_zone(first):
        return "", text
    if rest[0].islower() or _RUNS_ON.search(first, _last_word(first)):
        second, _, after = rest.partition("\n")
        # Either a title on two lines, or a wrapped paragraph.
        is_title = len(second) <= LONGEST_TITLE // 2 and not (after[:1].islower() or "." in second)
        return (f"{first} {second}", after) if is_title and after else ("", text)
    return first.lstrip("# "), rest


def _body_sections(text: str, has_abstract: bool) -> Iterator[Section]:
    text = f"\n{text}"
    if not has_abstract and (inline := _INLINE_ABSTRACT.search(text, 0, LONGEST_FRONT)):
        text = f"{text[: inline.start()]}\n{inline[1].title()}\n{text[inline.end() :]}"
    headings = find_headings(text)
    if not headings and len(text) < LONGEST_ABSTRACT:
        yield _section(Zone.BODY if has_abstract else Zone.ABSTRACT, text)
        return
    abstract_at = next((each.start for each in headings if each.zone is Zone.ABSTRACT), len(text))
    abstract_end = _end_of_structured_abstract(headings, abstract_at)
    abstract_follows = abstract_at < min(LONGEST_FRONT, len(text))
    zone = Zone.FRONT if abstract_follows else Zone.BODY if has_abstract else Zone.ABSTRACT
    room = LONGEST_ABSTRACT if len(text) < LONGEST_ABSTRACT else OPENING_CHARACTERS
    position = 0
    for start, end, heading, named, certain in headings:
        # Authors' names and cited titles look like headings too.
        in_list = zone is Zone.REFERENCES or (zone is Zone.FRONT and not certain)
        too_soon = zone is Zone.ABSTRACT and not certain and start - position < SHORTEST_ABSTRACT
        if abstract_at < start < abstract_end or (named is None and (in_list or too_soon)):
            continue
        yield from _bounded(zone, text[position:start], room)
        position, room = end, LONGEST_ABSTRACT
        if named is None:
            yield Section(Zone.HEADING, _calm(heading))
        late_summary = named is Zone.ABSTRACT and start > LONGEST_FRONT
        zone = Zone.CONCLUSION if late_summary else Zone.BODY if named is None else named
    yield from _bounded(zone, text[position:], room)


def _end_of_structured_abstract(headings: list[Heading], abstract_at: int) -> int:
    """An abstract that opens with a heading of its own runs to the end of its own conclusion."""
    inner = [each for each in headings if 0 <= each.start - abstract_at < LONGEST_ABSTRACT]
    if len(inner) < 3 or inner[1].start - inner[0].end > 2:
        return 0
    return next((each.end for each in inner if each.zone is Zone.CONCLUSION), 0)


def _bounded(zone: Zone, text: str, room: int) -> Iterator[Section]:
    """An abstract or a front whose end is not marked must not swallow the body."""
    limit = room if zone is Zone.ABSTRACT else LONGEST_FRONT if zone is Zone.FRONT else len(text)
    if len(text) > limit and (end := _SENTENCE_END.search(text, min(limit, OPENING_CHARACTERS))):
        yield _section(zone, text[: end.end()])
        yield Section(Zone.BODY, text[end.end() :])
    else:
        yield _section(zone, text)

"""A PDF's front matter: its keyword list, and where its abstract starts."""

import re
from dataclasses import replace
from itertools import takewhile

from indexer.readers.keywords import LABEL, keywords_in, split_keywords
from indexer.readers.outline import ABSTRACT, FORMALITIES, IMPRINT
from indexer.readers.pdf.paragraphs import Paragraph, is_named_heading

FRONT_PAGES = 3
_WORDS_OF_AN_ABSTRACT = 30
_FIRST_SECTION = re.compile(r"(?:I\.|1\.?) +[A-Z][^,]{3,100}$")
_SUBJECT_CODES = re.compile(r"(?:\d{4} )?(?:JEL|PACS|MSC|AMS|Mathematics Subject)\b")


def take_keywords(paragraphs: list[Paragraph]) -> tuple[str, ...]:
    """Remove the keyword list from the paragraphs, and return it."""
    for index, paragraph in enumerate(paragraphs):
        label = LABEL.match(paragraph.lines[0].text)
        if paragraph.page >= FRONT_PAGES or not label or paragraph.text[0].islower():
            continue
        beside = label.string[label.end() :]
        end = index + (1 if beside or len(paragraph.lines) > 1 else 2)
        below = [line.text for part in paragraphs[index:end] for line in part.lines][1:]
        listed = "\n".join((beside, *takewhile(lambda text: not _SUBJECT_CODES.match(text), below)))
        if not beside and len(split_keywords(listed)) == 1:
            listed = _one_a_line(listed.strip())
        if keywords := keywords_in(paragraph.body.join(listed)):
            del paragraphs[index:end]
            return keywords
    return ()


def _one_a_line(lines: str) -> str:
    """Where keywords start with capitals, a line that does not is the rest of one."""
    return re.sub(r"\n(?![a-z])" if lines[0].isupper() else r"(?<!-)\n", "; ", lines)


def from_the_abstract(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Leave out the authors and their addresses, and give the abstract a heading of its own."""
    front = [paragraph for paragraph in paragraphs if paragraph.page < FRONT_PAGES]
    opening = next((i for i, part in enumerate(front) if _opens_the_body(part)), None)
    start = _start_of_abstract(front, opening)
    skipped = (opening or 0) if start is None else start
    kept = [part for part in paragraphs[:skipped] if _is_running_text(part, 12)]
    if start is None:
        return kept + paragraphs[skipped:]
    first = paragraphs[start]
    heading = replace(first, lines=[replace(first.lines[0], text="Abstract")])
    if label := ABSTRACT.match(first.lines[0].text):
        remainder = replace(first.lines[0], text=first.lines[0].text[label.end() :])
        first = replace(first, lines=[line for line in (remainder, *first.lines[1:]) if line.text])
    return [*kept, heading, *([first] if first.lines else []), *paragraphs[start + 1 :]]


def is_prose(text: str) -> bool:
    words = text.split()
    return 2 * sum(word[0].islower() and len(word) > 1 for word in words) >= len(words) >= 5


def _start_of_abstract(front: list[Paragraph], opening: int | None) -> int | None:
    """At its label. Without one, it is the first long paragraph, if it is not yet the body."""
    for index, paragraph in enumerate(front):
        if _is_abstract(paragraph.text) and (
            opening is None or index < opening or not paragraph.page
        ):
            return index
    for index, paragraph in enumerate(front[:opening]):
        if _is_running_text(paragraph, _WORDS_OF_AN_ABSTRACT):
            like_body = paragraph.in_body_size and paragraph.lines[-1].font == paragraph.body.font
            return None if opening is None and like_body else index
    return None


def _is_abstract(text: str) -> bool:
    return bool(ABSTRACT.match(text)) and not text[0].islower()


def _opens_the_body(paragraph: Paragraph) -> bool:
    text = paragraph.text
    if is_named_heading(text):
        return not (_is_abstract(text) or FORMALITIES.match(text))
    # An address has a number too, but it is small or in the body's font.
    prominent = paragraph.size > 0.85 * paragraph.body.size and not paragraph.in_body_font
    return bool(_FIRST_SECTION.match(text)) and (text.isupper() or prominent)


def _is_running_text(paragraph: Paragraph, words: int) -> bool:
    text = paragraph.text
    return len(text.split()) >= words and is_prose(text) and not IMPRINT.search(text[:300])

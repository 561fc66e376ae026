"""A PDF's paragraphs sorted into abstract, keywords, headings, body and noise."""

import re
from collections.abc import Iterator
from dataclasses import replace

from features.document import Document
from indexer.readers.keywords import LABEL, keywords_in, split_keywords
from indexer.readers.outline import ABSTRACT, FORMALITIES, REFERENCES, Block, assemble
from indexer.readers.pdf.paragraphs import NUMBERED, Paragraph, is_named_heading
from indexer.readers.pdf.title import find_title

_CAPTION = re.compile(r"(?:Fig(?:ure)?|Tab(?:le|leau|elle)?|Abb(?:ildung)?)\.? ?[\dIVX]", re.I)
_IMPRINT = re.compile(
    r"©|\w@\w|creative ?commons|all rights reserved|permission to make digital|correspond\w+ "
    r"(?:author|to)|\b(?:doi|issn|isbn)\b|^\W*(?:copyright|received|accepted|published|citation"
    r"|(?:academic )?editor|(?:edited|reviewed) by|correspondence|(?:how )?to cite|cite this"
    r"|manuscript received|article history)\b",
    re.IGNORECASE,
)
_COPYRIGHT_TAIL = re.compile(r"(?<=\.) (?:©|Ó|Copyright|\(c\)) ?(?:© )?\d{4}.{0,300}$")
_FRONT_PAGES = 3
_WORDS_OF_AN_ABSTRACT = 40
_LONGEST_HEADING = 16


def document_of(paragraphs: list[Paragraph], declared_title: str) -> Document:
    title = find_title(paragraphs, declared_title)
    rest = [paragraph for paragraph in paragraphs if not any(paragraph is part for part in title)]
    keywords = _take_keywords(rest)
    document = assemble(
        " ".join(part.text for part in title).rstrip("*∗†‡⋆☆✩ "),
        _blocks(_from_the_abstract(rest)),
    )
    return replace(document, keywords=keywords)


def _take_keywords(paragraphs: list[Paragraph]) -> tuple[str, ...]:
    for index, paragraph in enumerate(paragraphs):
        label = LABEL.match(paragraph.text)
        if paragraph.page >= _FRONT_PAGES or not label or paragraph.text[0].islower():
            continue
        listed = paragraph.text[label.end() :]
        end = index + 1 if listed else index + 2
        if not listed and end <= len(paragraphs):
            below = paragraphs[index + 1]
            one_a_line = len(split_keywords(below.text)) == 1
            listed = _one_a_line(below) if one_a_line else below.text
        if keywords := keywords_in(listed):
            del paragraphs[index:end]
            return keywords
    return ()


def _one_a_line(paragraph: Paragraph) -> str:
    lines = "\n".join(line.text for line in paragraph.lines)
    wrapped = r"\n(?![a-z])" if lines[0].isupper() else r"(?<!-)\n"
    return paragraph.body.join(re.sub(wrapped, "; ", lines))


def _from_the_abstract(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Leave out the authors and their addresses, and give the abstract a heading."""
    front = [paragraph for paragraph in paragraphs if paragraph.page < _FRONT_PAGES]
    opening = next((i for i, part in enumerate(front) if _opens_the_body(part.text)), None)
    start = next((i for i, part in enumerate(front[:opening]) if _is_abstract(part.text)), None)
    if start is None and opening is not None:
        long = (i for i, part in enumerate(front[:opening]) if _is_long_prose(part))
        start = next(long, None)
    if start is None:
        before = [part for part in paragraphs[: opening or 0] if _is_prose(part.text)]
        return before + paragraphs[opening or 0 :]
    first = paragraphs[start]
    heading = replace(first, lines=[replace(first.lines[0], text="Abstract")])
    if label := ABSTRACT.match(first.lines[0].text):
        remainder = replace(first.lines[0], text=first.lines[0].text[label.end() :])
        first = replace(first, lines=[line for line in (remainder, *first.lines[1:]) if line.text])
    before = [part for part in paragraphs[:start] if _is_long_prose(part)]
    return [*before, heading, *([first] if first.lines else []), *paragraphs[start + 1 :]]


def _is_abstract(text: str) -> bool:
    return bool(ABSTRACT.match(text)) and not text[0].islower()


def _opens_the_body(text: str) -> bool:
    return is_named_heading(text) and not (_is_abstract(text) or FORMALITIES.match(text))


def _is_prose(text: str) -> bool:
    words = text.split()
    return 2 * sum(word[0].islower() and len(word) > 1 for word in words) >= len(words) >= 5


def _is_long_prose(paragraph: Paragraph) -> bool:
    text = _COPYRIGHT_TAIL.sub("", paragraph.text)
    long = len(text.split()) >= _WORDS_OF_AN_ABSTRACT
    return long and _is_prose(text) and not _IMPRINT.search(text)


def _blocks(paragraphs: list[Paragraph]) -> list[Block]:
    blocks: list[Block] = []
    open_paragraphs: dict[int, int] = {}  # By size: a footnote does not continue the body.
    for paragraph, block in _classified(paragraphs):
        size = round(paragraph.size)
        index = open_paragraphs.get(size)
        if block.is_heading:
            open_paragraphs.clear()
        elif index is not None and _runs_on(blocks[index].text, block.text):
            blocks[index] = Block(paragraph.body.join(f"{blocks[index].text}\n{block.text}"))
            continue
        elif not _CAPTION.match(block.text):
            open_paragraphs[size] = len(blocks)
        blocks.append(block)
    return blocks


def _runs_on(before: str, after: str) -> bool:
    """Across a column's end, a page's end or a figure."""
    return after[0].islower() and not before.endswith((".", "?", "!", ":"))


def _classified(paragraphs: list[Paragraph]) -> Iterator[tuple[Paragraph, Block]]:
    in_references = False
    for index, paragraph in enumerate(paragraphs):
        text = _COPYRIGHT_TAIL.sub("", paragraph.text)
        if _is_heading(paragraph, paragraphs[index + 1 : index + 4], in_references):
            in_references = bool(REFERENCES.fullmatch(text))
            yield paragraph, Block(text, is_heading=True)
        elif in_references or not _is_noise(paragraph, text):
            yield paragraph, Block(text)


def _is_heading(paragraph: Paragraph, following: list[Paragraph], in_references: bool) -> bool:
    text = paragraph.text
    if is_named_heading(text):
        # A table's column may be called "Reference" or "Results".
        return paragraph.size >= 0.95 * paragraph.body.size or not _is_singular_cell(paragraph)
    if not _is_short_phrase(paragraph) or paragraph.size < 0.88 * paragraph.body.size:
        return False
    larger = paragraph.size > 1.06 * paragraph.body.size
    capitals = text.isupper() and len(text) > 6
    if not (larger or capitals or not paragraph.in_body_font):
        return False
    if NUMBERED.match(text) and not in_references:
        return True
    opens_body = (part.in_body_size and _is_prose(part.text) for part in following[:2])
    return (larger or capitals) if in_references else any(opens_body)


def _is_singular_cell(paragraph: Paragraph) -> bool:
    return paragraph.page > 0 and paragraph.text.lower() in ("reference", "summary", "methods")


def _is_short_phrase(paragraph: Paragraph) -> bool:
    text = paragraph.text
    wordy = sum(map(str.isalpha, text)) > max(3, 0.6 * len(text))
    short = len(text.split()) <= _LONGEST_HEADING and len(paragraph.lines) <= 3
    closed = text.endswith((",", ";")) or (text.endswith(".") and not NUMBERED.match(text))
    tabular = any(line.cells > 2 for line in paragraph.lines)
    return wordy and short and not (closed or tabular or text[0].islower() or _CAPTION.match(text))


def _is_noise(paragraph: Paragraph, text: str) -> bool:
    """A publisher's notices, the cells of a table, the labels in a figure, a displayed formula."""
    small = paragraph.size < paragraph.body.size and not paragraph.in_body_size
    notice = _IMPRINT.search(text) or FORMALITIES.match(text)
    if notice and (small or len(paragraph.lines) <= 2) and paragraph.page < _FRONT_PAGES:
        return True
    if _CAPTION.match(text):
        return False
    tabular = sum(line.cells > 1 for line in paragraph.lines) > len(paragraph.lines) / 2
    if sum(map(str.isalpha, text)) < len(text) / 2:
        return True
    return small and (tabular or not (_is_prose(text) or text[0].islower()))

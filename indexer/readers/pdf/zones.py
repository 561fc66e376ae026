"""A PDF's paragraphs sorted into abstract, keywords, headings, body and noise."""

import re
from collections.abc import Iterator
from dataclasses import replace

from features.document import Document
from features.language_files import in_any_language
from indexer.readers.outline import FORMALITIES, IMPRINT, REFERENCES, Block, assemble
from indexer.readers.pdf.front import FRONT_PAGES, from_the_abstract, is_prose, take_keywords
from indexer.readers.pdf.paragraphs import NUMBERED, Paragraph, is_named_heading
from indexer.readers.pdf.title import find_title

_CAPTION = re.compile(rf"{in_any_language('caption_label')}\.? ?[\dIVX]", re.I)
# Old fonts give the sign as any character, or as none.
_COPYRIGHT_TAIL = re.compile(r"(?<=\.) (?:©|\S{0,3} ?\d{4} (?:Elsevier|Published by)).{0,300}$")
_TITLE_NOTE = re.compile(r"(?: \[[^]]*\]|[*∗†‡⋆☆✩ ]+)$")
_FIRST_REFERENCE = re.compile(r"(?:\[1\]|1\.) (?:[A-Z]\. ?[A-Z]|[A-Z]\w+, [A-Z]\.)")
_SHORTEST_ABSTRACT = 150
_LONGEST_HEADING = 16


def document_of(paragraphs: list[Paragraph], declared_title: str) -> Document:
    title = find_title(paragraphs, declared_title)
    rest = [paragraph for paragraph in paragraphs if not any(paragraph is part for part in title)]
    keywords = take_keywords(rest)
    document = assemble(
        _TITLE_NOTE.sub("", " ".join(part.text for part in title)),
        _blocks(from_the_abstract(rest)),
    )
    return replace(document, keywords=keywords)


def _blocks(paragraphs: list[Paragraph]) -> list[Block]:
    blocks: list[Block] = []
    open_paragraphs: dict[int, int] = {}  # By size: a footnote does not continue the body.
    for paragraph, block in _classified(paragraphs):
        size = round(paragraph.size)
        index = open_paragraphs.get(size)
        if block.is_heading:
            open_paragraphs.clear()
        elif index is not None and _runs_on(blocks[index].text, block.text):
            start, space, last_word = blocks[index].text.rpartition(" ")
            blocks[index] = Block(start + space + paragraph.body.join(f"{last_word}\n{block.text}"))
            continue
        elif not _CAPTION.match(block.text):
            open_paragraphs[size] = len(blocks)
        blocks.append(block)
    return blocks


def _runs_on(before: str, after: str) -> bool:
    """Across a column's end, a page's end or a figure."""
    return after[0].islower() and not before.endswith((".", "?", "!", ":"))


def _classified(paragraphs: list[Paragraph]) -> Iterator[tuple[Paragraph, Block]]:
    heading, last_text = "", None
    unheaded = _unheaded_references(paragraphs)
    for index, paragraph in enumerate(paragraphs):
        text = _COPYRIGHT_TAIL.sub("", paragraph.text)
        if paragraph is unheaded:
            heading = "References"
            yield paragraph, Block(heading, is_heading=True)
        in_references = bool(REFERENCES.fullmatch(heading))
        opens_abstract = heading == "Abstract" and last_text is None
        if _is_heading(paragraph, paragraphs[index + 1 : index + 3], in_references):
            heading, last_text = text, None
            yield paragraph, Block(heading, is_heading=True)
        elif in_references or opens_abstract or not _is_noise(paragraph, text):
            if heading == "Abstract" and last_text and _ends_abstract(last_text, paragraph):
                heading = ""
                yield paragraph, Block(heading, is_heading=True)
            last_text = paragraph
            yield paragraph, Block(text)


def _ends_abstract(last: Paragraph, paragraph: Paragraph) -> bool:
    """Where no heading follows the abstract, a change of type ends it."""
    other_type = (
        abs(last.size - paragraph.size) > 0.4 or last.in_body_font != paragraph.in_body_font
    )
    return other_type and len(last.text) > _SHORTEST_ABSTRACT


def _unheaded_references(paragraphs: list[Paragraph]) -> Paragraph | None:
    """Physics journals start the list with no heading."""
    if any(REFERENCES.fullmatch(paragraph.text) for paragraph in paragraphs):
        return None
    return next((part for part in paragraphs if _FIRST_REFERENCE.match(part.text)), None)


def _is_heading(paragraph: Paragraph, following: list[Paragraph], in_references: bool) -> bool:
    text = paragraph.text
    if is_named_heading(text):
        # A table's column may be called "Reference" or "Results".
        return paragraph.size >= 0.95 * paragraph.body.size or not _is_singular_cell(paragraph)
    if not _is_short_phrase(paragraph) or paragraph.size < 0.8 * paragraph.body.size:
        return False
    larger = paragraph.size > 1.06 * paragraph.body.size
    capitals = text.isupper() and len(text) > 6
    if not (larger or capitals or not paragraph.in_body_font):
        return False
    if NUMBERED.match(text) and not in_references:
        return True
    opens_body = (part.in_body_size and is_prose(part.text) for part in following)
    return (larger or capitals) if in_references else any(opens_body)


def _is_singular_cell(paragraph: Paragraph) -> bool:
    return paragraph.page > 0 and paragraph.text.lower() in ("reference", "summary", "methods")


def _is_short_phrase(paragraph: Paragraph) -> bool:
    text = paragraph.text
    if len(paragraph.lines) > 3 or len(text.split()) > _LONGEST_HEADING:
        return False
    wordy = sum(map(str.isalpha, text)) > max(3, 0.6 * len(text))
    closed = text.endswith((",", ";")) or (text.endswith(".") and not NUMBERED.match(text))
    tabular = any(line.cells > 2 for line in paragraph.lines)
    opens = text[0].isupper() or text[0].isdigit()
    if not (wordy and opens) or closed or tabular:
        return False
    return not (_CAPTION.match(text) or IMPRINT.search(text) or "://" in text)


def _is_notice(paragraph: Paragraph, text: str, small: bool) -> bool:
    label, colon, _ = text.partition(":")
    if colon and FORMALITIES.fullmatch(label):
        return True
    aside = small or (len(paragraph.lines) <= 2 and not paragraph.page)
    return aside and bool(IMPRINT.search(text) or FORMALITIES.match(text))


def _is_noise(paragraph: Paragraph, text: str) -> bool:
    """A publisher's notices, the cells of a table, the labels in a figure, a displayed formula."""
    small = paragraph.size < paragraph.body.size and not paragraph.in_body_size
    if paragraph.page < FRONT_PAGES and _is_notice(paragraph, text, small):
        return True
    if _CAPTION.match(text):
        return False
    tabular = sum(line.cells > 1 for line in paragraph.lines) > len(paragraph.lines) / 2
    if sum(map(str.isalpha, text)) < len(text) / 2 or paragraph.size < 0.65 * paragraph.body.size:
        return True
    return small and (tabular or not (is_prose(text) or text[0].islower()))

"""A Word manuscript's title, headings and paragraphs."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any

import docx
from docx.oxml.ns import qn

from features.document import Document
from features.language_files import in_any_language
from indexer.errors import InputError
from indexer.readers.keywords import split_keywords
from indexer.readers.outline import ABSTRACT, REFERENCES, Block, assemble
from indexer.readers.records import finished

_LONGEST_HEADING = 120
_LONGEST_TITLE = 300
_FRONT_BLOCKS = 40
# Word keeps the names of its own styles in English, whatever the language that it shows them in.
_HEADING_STYLE = re.compile(r"heading ?\d")
_SECTION = re.compile(rf"(?:\d+\.? .*|{in_any_language('section_label')})", re.IGNORECASE)
_SHOWN = "./descendant::w:r[not(ancestor::w:txbxContent or ancestor::w:moveFrom)]"


def document_from_docx(data: bytes) -> Document:
    try:
        manuscript = docx.Document(io.BytesIO(data))
    except (KeyError, ValueError, SyntaxError) as error:
        raise InputError(f"It cannot be read as a Word file ({error}). Save it again.") from None
    paragraphs = list(_paragraphs(manuscript))
    blocks = [block for _, block in paragraphs]
    title = _title(paragraphs[:_FRONT_BLOCKS], manuscript.core_properties.title)
    body = [block for block in blocks if block.text != title]
    # What stands above the abstract is the title page.
    front = enumerate(takewhile(lambda block: not _opens_body(block), body[:_FRONT_BLOCKS]))
    start = next((n for n, block in front if ABSTRACT.fullmatch(block.text)), 0)
    listed = [block for block in body[:start] if _is_prose(block.text) or ":" in block.text]
    document = finished(assemble(title, listed + body[start:]))
    return replace(
        document, keywords=document.keywords or split_keywords(manuscript.core_properties.keywords)
    )


def _is_prose(text: str) -> bool:
    """Unlike names and addresses, it is long, or a sentence mostly in lower case."""
    words = text.split()
    is_sentence = text.endswith(".") and 3 * sum(map(str.islower, words)) > 2 * len(words)
    return is_sentence or len(text) > _LONGEST_TITLE


def _opens_body(block: Block) -> bool:
    """A "Summary" after such a heading is a conclusion."""
    return block.is_heading and bool(_SECTION.fullmatch(block.text))


def _paragraphs(manuscript: Any) -> Iterator[tuple[str, Block]]:
    """Each with the name of its style. Tables and deleted text are left out."""
    styles = {style.style_id: (style.name or "").lower() for style in manuscript.styles}
    for paragraph in manuscript.element.body.xpath(
        ".//w:p[not(ancestor::w:tbl or ancestor::w:txbxContent)]"
    ):
        runs = [run for run in paragraph.xpath(_SHOWN) if run.text]
        text = " ".join("".join(run.text for run in runs).split())
        style = styles.get(paragraph.style, "")
        if not text or style.startswith("toc"):
            continue
        if label := ABSTRACT.match(text) if style != "title" else None:
            yield "", Block("Abstract", is_heading=True)
            text, runs = text[label.end() :], []
        elif style == "abstract":
            yield "", Block("Abstract", is_heading=True)
        if text:
            yield style, Block(text, _is_heading(text, style, runs))


def _is_heading(text: str, style: str, runs: list[Any]) -> bool:
    """Many authors make a heading by setting a short line in bold."""
    if _HEADING_STYLE.match(style) or REFERENCES.fullmatch(text):
        return True
    is_bold = bool(runs) and all(_is_bold(run) for run in runs if run.text.strip())
    return is_bold and len(text) <= _LONGEST_HEADING and not text.endswith(".")


def _is_bold(run: Any) -> bool:
    bold = run.find(f"{qn('w:rPr')}/{qn('w:b')}")
    return bold is not None and bool(bold.val)


def _title(front: list[tuple[str, Block]], stated: str) -> str:
    """The stated one is often a template's, so it counts only if the text has it too."""
    styled = [block.text for style, block in front if style == "title"]
    shown = [block.text for _, block in front if block.text == stated.strip()]
    first = [
        block.text
        for _, block in front[:1]
        if len(block.text) <= _LONGEST_TITLE and not ABSTRACT.fullmatch(block.text)
    ]
    return next(iter(styled + shown + first), "")

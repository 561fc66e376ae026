"""From headings and paragraphs to a Document's abstract, body and cited titles."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import filterfalse

from features.document import Document
from features.language_files import LANGUAGE_FILES, in_any_language
from indexer.readers.keywords import LABEL
from indexer.readers.references import cited_titles

HEADING = "# "
_NUMBER = r"(?:(?:\d+|[IVX]+)[.)]? *\|? *)?"
ABSTRACT = re.compile(
    rf"(?i:{in_any_language('abstract_label')})"
    r"(?:\s*(?:[:.—–]|-(?![a-z]))\s*|\s*$| *\n\s*|\s+(?=[A-Z]\w* [a-z]))"
)
REFERENCES = re.compile(rf"{_NUMBER}{in_any_language('references_label')}\W*", re.IGNORECASE)
FORMALITIES = re.compile(
    rf"{_NUMBER}{in_any_language('formality_label')}\b.{{0,30}}", re.IGNORECASE
)
IMPRINT = re.compile(rf"©|\w@\w|\b(?:doi|is[sb]n)\b|{in_any_language('imprint')}", re.IGNORECASE)
_PART_OF_ABSTRACT = re.compile(rf"({in_any_language('abstract_part')})\b.{{0,25}}", re.IGNORECASE)
_CONCLUSION = re.compile("|".join(f["headings"]["conclusion"] for f in LANGUAGE_FILES.values()))
_LONGEST_ABSTRACT = 4000
_LONGEST_FORMALITY = 2000
_LONGEST_UNDATED_REFERENCE = 400
_YEAR = re.compile(r"\b(?:1[89]|20)\d\d")


@dataclass(frozen=True, slots=True)
class Block:
    text: str
    is_heading: bool = False


@dataclass(frozen=True, slots=True)
class _Section:
    heading: str
    paragraphs: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        heading = [HEADING + self.heading] if self.heading else []
        return "\n\n".join(heading + self.paragraphs)


def assemble(title: str, blocks: Iterable[Block], *, formalities: bool = False) -> Document:
    """`formalities` keeps the acknowledgements, the funding and the like."""
    sections = list(_sections(blocks))
    abstract = _take_abstract(sections)
    body, cited = list[str](), list[str]()
    for section in sections:
        if REFERENCES.fullmatch(section.heading):
            # What follows the list with no heading, such as an appendix, stays in the body.
            body += filter(_is_no_reference, section.paragraphs)
            cited += cited_titles("\n".join(filterfalse(_is_no_reference, section.paragraphs)))
        elif formalities or not _is_formality(section):
            body.append(section.text)
    text = with_references("\n\n".join(filter(None, body)), cited)
    return Document(title=title, abstract=abstract, text=text)


def with_references(body: str, titles: Iterable[str]) -> str:
    listed = "\n".join(filter(None, titles))
    return f"{body}\n\n{HEADING}References\n\n{listed}".lstrip() if listed else body


def without_abstract_label(abstract: str) -> str:
    label = ABSTRACT.match(abstract)
    return abstract[label.end() :] if label else abstract


def _sections(blocks: Iterable[Block]) -> Iterator[_Section]:
    section = _Section("")
    for block in blocks:
        if block.is_heading:
            yield section
            section = _Section(block.text)
        elif block.text:
            section.paragraphs.append(block.text)
    yield section


def _is_no_reference(paragraph: str) -> bool:
    return len(paragraph) > _LONGEST_UNDATED_REFERENCE and not _YEAR.search(paragraph)


def _is_formality(section: _Section) -> bool:
    short = len(section.text) < _LONGEST_FORMALITY
    return short and bool(FORMALITIES.fullmatch(section.heading))


def _take_abstract(sections: list[_Section]) -> str:
    before = 0
    for index, section in enumerate(sections):
        if before > _LONGEST_ABSTRACT:  # a "Summary" this late is a conclusion
            break
        if ABSTRACT.fullmatch(section.heading):
            end = _end_of_abstract(sections, index)
            paragraphs = [text for part in sections[index:end] for text in part.paragraphs]
            count = _paragraphs_of_abstract(paragraphs)
            sections[index:end] = [_Section("", paragraphs[count:])]
            return "\n\n".join(paragraphs[:count])
        before += len(section.text)
    return ""


def _end_of_abstract(sections: list[_Section], start: int) -> int:
    """A structured abstract has headings of its own, up to its conclusion."""
    end, seen = start + 1, set[str]()
    while not sections[start].paragraphs and end < len(sections):
        part = _PART_OF_ABSTRACT.fullmatch(sections[end].heading)
        if not part or part[1].lower() in seen or any(map(_CONCLUSION.fullmatch, seen)):
            break
        seen.add(part[1].lower())
        end += 1
    return end


def _paragraphs_of_abstract(paragraphs: list[str]) -> int:
    """Some journals start the body with no heading."""
    length = 0
    for count, paragraph in enumerate(paragraphs):
        length += len(paragraph)
        if count and (length > _LONGEST_ABSTRACT or LABEL.match(paragraph)):
            return count
    return len(paragraphs)

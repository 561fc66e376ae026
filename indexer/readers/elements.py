"""Parsing XML safely, and turning its elements into a Document's text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from html.entities import html5
from typing import Any, TypeAlias

from lxml import etree

from features.language_files import language_code
from indexer.errors import InputError
from indexer.readers.outline import HEADING

Element: TypeAlias = etree._Element

SAFE: dict[str, Any] = {
    "load_dtd": False,
    "no_network": True,
    "resolve_entities": "internal",
    "remove_comments": True,
    "remove_pis": True,
}
_ENTITY = re.compile(rb"&(?!(?:lt|gt|amp|quot|apos);)([A-Za-z][\w.-]{0,60});")
_DECLARED = re.compile(rb"<!ENTITY\s+(\S+)\s+[\"']")
# HTML knows all the ISO entity sets that these DTDs use, but for the Greek of "&agr;".
_GREEK_NAMES = "a b g d e z ee th i k l m n x o p r s t u ph kh ps oh"
_GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξοπρστυφχψω", strict=True))
_ENTITIES = {
    **html5,
    **{f"{name}gr;": letter for name, letter in _GREEK.items()},
    **{f"{name.upper()}gr;": letter.upper() for name, letter in _GREEK.items()},
}
_BREAK = "\u2029"


def parse(data: bytes, encoding: str | None = None) -> Element:
    """No DTD is loaded, so the characters that it would have named are put in beforehand."""
    if _ENTITY.search(data):
        declared = set(_DECLARED.findall(data))
        data = _ENTITY.sub(lambda use: use[0] if use[1] in declared else _numeric(use[1]), data)
    try:
        return etree.fromstring(data.lstrip(), etree.XMLParser(encoding=encoding, **SAFE))
    except etree.XMLSyntaxError as error:
        raise not_well_formed(error) from None


def not_well_formed(error: etree.XMLSyntaxError) -> InputError:
    return InputError(f"The XML is not well-formed ({error.msg}). Correct it, or export it again.")


def _numeric(entity: bytes) -> bytes:
    characters = _ENTITIES.get(f"{entity.decode().removeprefix('b.')};", " ")
    return b"".join(b"&#%d;" % ord(character) for character in characters)


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def language_of(element: Element | None) -> str:
    if element is None:
        return ""
    declared = element.get("{http://www.w3.org/XML/1998/namespace}lang") or element.get("lang")
    return language_code(declared or "")


def in_language(elements: Iterable[Element], language: str) -> list[Element]:
    return [element for element in elements if language_of(element) in ("", language)]


def erase(element: Element) -> None:
    """Empty the element, and keep the text that follows it."""
    element.text = None
    del element[:]


def line(element: Element | None) -> str:
    return "" if element is None else " ".join(_characters(element).split())


def _characters(element: Element) -> str:
    # Space between MathML's tags is layout: "MgB" and "2" are one word.
    for formula in element.iter("{*}math"):
        for part in formula.iter():
            part.text = part.text and part.text.strip(" \t\r\n")
            if part is not formula:
                part.tail = part.tail and part.tail.strip(" \t\r\n")
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


@dataclass(frozen=True)
class Markup:
    """What a format's elements are to a reader, as tag names between spaces."""

    headings: str
    blocks: str
    spaced: str  # Inline, yet never a part of the word before: a citation, a sentence.
    dropped: str

    def text(self, element: Element | None, heading: str = HEADING) -> str:
        """The element's paragraphs and headings. This changes the element: call it once."""
        if element is None:
            return ""
        for dropped in element.iterdescendants(*_tags(self.dropped)):
            dropped.tail = _BREAK + (dropped.tail or "")
        etree.strip_elements(element, *_tags(self.dropped), with_tail=False)
        for tags, before, after in (
            (self.spaced, " ", ""),
            (self.blocks, _BREAK, _BREAK),
            (self.headings, _BREAK + heading, _BREAK),
        ):
            for found in element.iterdescendants(*_tags(tags)):
                found.text = before + (found.text or "")
                if after:
                    found.tail = after + (found.tail or "")
        lines = (" ".join(part.split()) for part in _characters(element).split(_BREAK))
        return "\n\n".join(part for part in lines if part not in ("", heading.strip()))


def _tags(names: str) -> list[str]:
    return [f"{{*}}{name}" for name in names.split()]

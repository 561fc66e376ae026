"""Bibliographic XML, a record at a time: PubMed, EndNote, MODS, Atom and OAI-PMH's Dublin Core."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any
from unicodedata import normalize

from lxml import etree

from indexer.errors import InputError
from indexer.readers.elements import SAFE, Element, line, name_of, not_well_formed
from indexer.readers.input import Item, Source

_NAMESPACES = {
    "oai": "http://www.openarchives.org/OAI/2.0/",
    "atom": "http://www.w3.org/2005/Atom",
    "mods": "http://www.loc.gov/mods/v3",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
}
_OAI = f"{{{_NAMESPACES['oai']}}}"
_FORMATS = {
    "PubmedArticle": "pubmed_xml",
    "PubmedBookArticle": "pubmed_xml",
    "record": "endnote_xml",
    f"{_OAI}record": "oai_dc",
    f"{{{_NAMESPACES['atom']}}}entry": "atom",
    f"{{{_NAMESPACES['mods']}}}mods": "mods",
}


def read(source: Source) -> Iterator[Item]:
    # Where an OAI-PMH reply holds MODS, those records are read, and not their wrappers.
    is_mods = _NAMESPACES["mods"].encode() in source.head
    tags = [tag for tag in _FORMATS if not (is_mods and tag.startswith(_OAI))] + [f"{_OAI}error"]
    try:
        for _, element in etree.iterparse(source.stream, tag=tags, **SAFE):
            if name_of(element) == "error":
                raise InputError(f"The server answered {element.get('code')}: {line(element)}")
            if element.find(f"{_OAI}header[@status='deleted']") is None:
                position, lookup = f"line {element.sourceline}", partial(_values, element)
                yield from source.records(position, {}, _FORMATS[element.tag], lookup=lookup)
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise not_well_formed(error) from None


def _values(record: Element, path: str) -> list[str]:
    return [normalize("NFC", line(element)) for element in _compiled(path)(record)]


@cache
def _compiled(path: str) -> Any:
    return etree.XPath(path, namespaces=_NAMESPACES)

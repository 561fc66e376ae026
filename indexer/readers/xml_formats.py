"""Finding the articles and patents in parsed XML, and reading each by its format."""

from collections.abc import Callable, Iterator

from features.document import Document
from indexer.errors import InputError
from indexer.readers import jats, patents, tei
from indexer.readers.elements import Element, name_of, parse

_FORMATS: dict[str, Callable[[Element], Document]] = {
    "TEI": tei.document,
    "biblFull": tei.document,
    "article": jats.document,
    **dict.fromkeys(patents.OFFICES, patents.document),
}


def document_from_xml(xml: str) -> Document:
    """The document that a field holds."""
    return document_from_element(records_in(parse(xml.encode(), "utf-8"))[0])


def document_from_element(record: Element) -> Document:
    return _FORMATS[name_of(record)](record)


def records_in(root: Element) -> list[Element]:
    if records := list(_outermost(root)):
        return records
    raise InputError(
        f"XML whose root is <{name_of(root)}> is not TEI, JATS or a patent from the USPTO, the EPO "
        "or MAREC. Convert it to one of these, or to JSON Lines."
    )


def _outermost(element: Element) -> Iterator[Element]:
    name = name_of(element)
    if name == "TEI":
        yield from tei.records(element)
    elif element.tag in patents.OFFICES or (name == "article" and jats.is_article(element)):
        yield element
    else:
        for child in element:
            yield from _outermost(child)

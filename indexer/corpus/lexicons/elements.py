"""A large XML file, a record at a time."""

from collections.abc import Iterator
from typing import IO

from lxml import etree

from indexer.errors import InputError
from indexer.readers.markup import SAFE


def root_of(stream: IO[bytes]) -> etree._Element:
    """The root element, with its attributes; its children are not all read."""
    return next(_events(stream, "start"))


def elements(stream: IO[bytes]) -> Iterator[etree._Element]:
    """The children of the root, each dropped from memory when the next one is asked for."""
    for element in _events(stream, "end"):
        parent = element.getparent()
        if parent is not None and parent.getparent() is None:
            yield element
            element.clear()
            del parent[: parent.index(element)]


def _events(stream: IO[bytes], event: str) -> Iterator[etree._Element]:
    try:
        for _, element in etree.iterparse(stream, (event,), **SAFE):
            yield element
    except etree.XMLSyntaxError as error:
        raise InputError(f"The XML is cut short or damaged ({error.msg}).") from None

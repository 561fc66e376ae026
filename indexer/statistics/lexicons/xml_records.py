"""A large XML file, a record at a time."""

from collections.abc import Iterator
from typing import IO, Any

from lxml import etree

from indexer.errors import InputError
from indexer.readers.elements import SAFE
from indexer.readers.streams import Counted

MAX_RECORD_BYTES = 50_000_000


class _Records(Counted):
    """Refuses a record too large to hold in memory. `elements` resets `count` after each."""

    def readinto(self, buffer: Any) -> int:
        if self.count > MAX_RECORD_BYTES:
            raise InputError(
                f"One of its records is over the limit of {MAX_RECORD_BYTES // 10**6} MB. "
                "Remove that record, or export the file again."
            )
        return super().readinto(buffer)


def root_of(stream: IO[bytes]) -> etree._Element:
    """The root element, with its attributes; its children are not all read."""
    return next(_events(_Records(stream), "start"))


def elements(stream: IO[bytes]) -> Iterator[etree._Element]:
    """The children of the root, each dropped from memory when the next one is asked for."""
    records = _Records(stream)
    for element in _events(records, "end"):
        parent = element.getparent()
        if parent is not None and parent.getparent() is None:
            records.count = 0
            yield element
            element.clear()
            del parent[: parent.index(element)]


def _events(stream: _Records, event: str) -> Iterator[etree._Element]:
    try:
        for _, element in etree.iterparse(stream, (event,), **SAFE):
            yield element
    except etree.XMLSyntaxError as error:
        raise InputError(f"The XML is cut short or damaged ({error.msg}).") from None

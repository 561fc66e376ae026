"""Plain text. Its title and headings are found later, by their look."""

from collections.abc import Iterator

from features.document import MAX_CHARACTERS, Document
from indexer.readers.records import finished
from indexer.readers.source import Item, Source
from indexer.readers.streams import decode

MAX_TEXT_BYTES = 4 * MAX_CHARACTERS


def read(source: Source) -> Iterator[Item]:
    yield finished(Document(text=decode(source.read(MAX_TEXT_BYTES)).strip()))

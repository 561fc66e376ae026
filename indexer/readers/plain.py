"""Plain text. Its title and headings are found later, by their look."""

from collections.abc import Iterator

from features.document import Document
from indexer.readers.input import MAX_TEXT_BYTES, Item, Source
from indexer.readers.records import finished
from indexer.readers.streams import decode


def read(source: Source) -> Iterator[Item]:
    lines = decode(source.read(MAX_TEXT_BYTES)).strip().split("\n")
    yield finished(Document(text="\n".join(line.rstrip(" \t") for line in lines)))

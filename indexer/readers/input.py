"""One file being read, and what a reader makes of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import IO, Any

from features.document import MAX_CHARACTERS, Document
from indexer.errors import InputError
from indexer.readers import streams
from indexer.readers.fields import Fields
from indexer.readers.records import document_from_record, values_at

# For what is held in memory whole: one document with its markup or images, a table, a JSON array.
MAX_BYTES = 50 * MAX_CHARACTERS
MAX_TEXT_BYTES = 4 * MAX_CHARACTERS
_SPLIT = "Split it, or save a collection as JSON Lines."


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A file or record that gave no document. `position` is empty if the whole file failed."""

    source: str
    position: str
    reason: str

    def __str__(self) -> str:
        return f"{', '.join(filter(None, (self.source, self.position)))}: {self.reason}"


Item = Document | Unreadable


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    stream: IO[bytes]
    head: bytes
    fields: Fields
    grobid_url: str | None

    def read(self, limit: int = MAX_BYTES) -> bytes:
        return streams.read_whole(self.stream, limit, _SPLIT)

    def record(self, position: str, record: Mapping[str, Any]) -> Item:
        try:
            return document_from_record(record, self.fields)
        except InputError as error:
            for path in self.fields.paths["id"]:
                position += "".join(f", id {id!r}" for id in values_at(record, path))
            return Unreadable(self.name, position, str(error))


def too_large(limit: int) -> InputError:
    return streams.too_large(limit, _SPLIT)

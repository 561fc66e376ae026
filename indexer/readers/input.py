"""One file being read, and what a reader makes of it."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from shlex import quote
from typing import IO, Any

from features.document import MAX_CHARACTERS, Document
from indexer.errors import InputError
from indexer.readers import streams
from indexer.readers.fields import Fields
from indexer.readers.records import document_from_record, suited, values_at
from indexer.readers.sources import Lookup, Record, translated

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

    def records(
        self,
        position: str,
        record: Record,
        format: str,
        columns: Container[str] = (),
        lookup: Lookup | None = None,
        may_be_empty: bool = False,
    ) -> Iterator[Item]:
        """The record's document, or why there is none. One such as an attachment gives nothing."""
        fields = suited(self.fields, record)
        try:
            if (ours := translated(record, format, fields, columns, lookup)) is None:
                return
            record, document = ours, document_from_record(ours, fields)
            if not (document.characters or document.keywords or may_be_empty):
                raise InputError(no_text(fields.preferred or fields, document.extra))
        except InputError as error:
            for path in fields.paths["id"]:
                position += "".join(f", id {id!r}" for id in values_at(record, path))
            yield Unreadable(self.name, position, str(error))
        else:
            yield document


def no_text(fields: Fields, others: Mapping[str, Any]) -> str:
    """With the option that would read the longest text that the record does have."""
    texts = dict(_texts(others))
    cause = f"It has no text in {' or '.join(fields.text_paths)}."
    if not texts:
        return cause
    longest = max(texts, key=lambda path: len(texts[path]))
    listed = ", ".join(map(ascii, texts))[:200]
    return f"{cause} Its fields are: {listed}. Map one, as in: --field {quote(f'text={longest}')}"


def _texts(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    for each in values_at(value, ""):
        if isinstance(each, str) and each:
            yield path, each
        for name, inner in each.items() if isinstance(each, dict) else ():
            yield from _texts(inner, f"{path}.{name}" if path else name)


def too_large(limit: int) -> InputError:
    return streams.too_large(limit, _SPLIT)

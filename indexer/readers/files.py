"""Files, folders, standard input and uploads, as one stream of documents that all have ids."""

import hashlib
import importlib
import io
import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO

from features.document import Document
from indexer.errors import InputError
from indexer.readers.fields import DEFAULT_FIELDS, Fields
from indexer.readers.formats import READERS, bare_name, reader_by_name, reader_for
from indexer.readers.input import Item, Source, Unreadable, no_text
from indexer.readers.records import record_from_document
from indexer.readers.streams import open_stream

log = logging.getLogger(__name__)

STANDARD_INPUT = "standard input"
_MOST_HELD_BACK = 100_000


def read_documents(
    paths: str | Path | Iterable[str | Path],
    fields: Fields | Mapping[str, str | Sequence[str]] = DEFAULT_FIELDS,
    grobid_url: str | None = None,
    on_error: Callable[[Unreadable], object] | None = None,
) -> Iterator[Document]:
    """The documents of a file or folder, or of several. `fields` is like {"text": "body.content"}.

    A file or record that cannot be read raises InputError, unless `on_error` is there to take it.
    """
    if not isinstance(fields, Fields):
        fields = Fields({name: (p,) if isinstance(p, str) else (*p,) for name, p in fields.items()})
    for item in read_files([paths] if isinstance(paths, str | Path) else paths, fields, grobid_url):
        if isinstance(item, Document):
            yield item
        elif on_error:
            on_error(item)
        else:
            raise InputError(str(item))


def read_files(
    paths: Iterable[str | Path], fields: Fields = DEFAULT_FIELDS, grobid_url: str | None = None
) -> Iterator[Item]:
    """Read files, folders and "-". What cannot be read is yielded too, and stops nothing."""
    named: dict[str, Path] = {}
    for path in chain.from_iterable(map(_files, map(Path, paths))):
        if isinstance(path, Unreadable):
            yield path
        elif path == Path("-"):
            yield from _with_ids(_read(STANDARD_INPUT, sys.stdin.buffer, fields, grobid_url), "")
        else:
            name = bare_name(_printable(path))
            # Two files of one name must not overwrite each other in an index.
            if named.setdefault(name, path) != path:
                name = _printable(path)
            yield from _with_ids(_read(_printable(path), path, fields, grobid_url), name)


def read_upload(
    name: str, data: bytes, fields: Fields = DEFAULT_FIELDS, grobid_url: str | None = None
) -> Iterator[Item]:
    """Read a file that is held in memory."""
    return _with_ids(_read(name, io.BytesIO(data), fields, grobid_url), bare_name(name))


def _files(path: Path) -> Iterator[Path | Unreadable]:
    if path == Path("-") or not os.path.isdir(path):  # noqa: PTH112 (Path's can raise)
        yield path
        return
    files: list[Path] = []
    refused: list[OSError] = []
    for folder, folders, names in os.walk(path, onerror=refused.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files += (Path(folder, name) for name in sorted(names) if not name.startswith("."))
    yield from (Unreadable(error.filename, "", f"{error.strerror}.") for error in refused)
    if not (known := [file for file in files if reader_by_name(file.name)]):
        yield Unreadable(_printable(path), "", f"It holds no file ending in {', '.join(READERS)}.")
    elif skipped := [file for file in files if not reader_by_name(file.name)]:
        log.warning("Skipped for its type: %s (%d in all).", skipped[0], len(skipped))
    yield from known


def _printable(path: Path) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def _read(
    name: str, origin: Path | IO[bytes], fields: Fields, grobid_url: str | None
) -> Iterator[Item]:
    try:
        with open_stream(origin) as (stream, head):
            reader = importlib.import_module(f"indexer.readers.{reader_for(name, head)}")
            source = Source(name, stream, head, fields, grobid_url)
            yield from _unless_textless(reader.read(source), source)
    except InputError as error:
        yield Unreadable(name, "", str(error))
    except Exception as error:  # Whatever one file does to a parser, the next must be read.
        log.debug("Reading %s failed.", name, exc_info=True)
        yield Unreadable(name, "", f"Reading it failed ({error!r}). Save it again, or convert it.")


def _unless_textless(items: Iterator[Item], source: Source) -> Iterator[Item]:
    """A record may be empty, but a file with no text at all has been misread or cut short."""
    empty: list[Document] = []
    for item in items:
        if isinstance(item, Unreadable) or item.characters or len(empty) == _MOST_HELD_BACK:
            yield from chain(empty, [item], items)
            return
        empty.append(item)
    raise InputError(no_text(source.fields, empty[0].extra) if empty else "It holds no record.")


def _with_ids(items: Iterator[Item], name: str) -> Iterator[Item]:
    """A file's only document is named after it. One of several is named after its content too,
    so that loading a file again adds nothing, and a new file of the same name overwrites nothing.
    """
    first = list(islice(items, 2))
    for item in chain(first, items):
        if isinstance(item, Unreadable) or item.id:
            yield item
        elif name and len(first) == 1:
            yield replace(item, id=name)
        else:
            yield replace(item, id=f"{name or 'stdin'}-{_digest(item)}")


def _digest(document: Document) -> str:
    content = repr(sorted(record_from_document(document).items())).encode()
    return hashlib.blake2b(content, digest_size=8).hexdigest()

"""XML files: one document, several in a wrapper, or several files joined end to end."""

import codecs
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from features.document import MAX_CHARACTERS
from indexer.errors import InputError
from indexer.readers.elements import parse
from indexer.readers.input import Item, Source, Unreadable, too_large
from indexer.readers.records import finished
from indexer.readers.xml_formats import document_from_element, records_in

MAX_XML_BYTES = 10 * MAX_CHARACTERS

_OLD_USPTO = {
    "the APS text format (Green Book) of grants up to 2001": rb"^(?:HHHHHT.*\n)?PATN\s+WKU",
    "the ST.32 format (PATDOC) of grants from 2001 to 2004": rb"<(?:!DOCTYPE )?PATDOC\b",
    "the PAP 1.x format of applications from 2001 to 2004": (
        rb"<(?:!DOCTYPE )?patent-application-publication\b"
    ),
}
_DECLARATION = b"<?xml "
# The weekly files carry gene sequences between the patents.
_SEQUENCE_LISTING = re.compile(rb"<(?:!DOCTYPE )?sequence-cwu\b")
_PROLOG = 400


@dataclass(frozen=True, slots=True)
class _Piece:
    """One of the files that were joined. `data` is None if it is over the limit."""

    line: int
    data: bytes | None


def read(source: Source) -> Iterator[Item]:
    for name, look in _OLD_USPTO.items():
        if re.search(look, source.head[:_PROLOG]):
            raise InputError(
                f"This is an older USPTO format, {name}. Only USPTO XML 4.x, in use since 2005, "
                "is read. Convert it to JSON Lines."
            )
    blocks: Iterator[bytes] = iter(partial(source.stream.read, 1 << 20), b"")
    encoding = None
    if not (wide := json.detect_encoding(source.head)).startswith("utf-8"):
        blocks, encoding = map(str.encode, codecs.iterdecode(blocks, wide, "replace")), "utf-8"
    pieces = _pieces(blocks)
    first = list(islice(pieces, 2))
    for number, piece in enumerate(chain(first, pieces), 1):
        position = f"document {number} at line {piece.line}" if len(first) > 1 else ""
        yield from _read_piece(source, position, piece.data, encoding)


def _read_piece(
    source: Source, position: str, data: bytes | None, encoding: str | None
) -> Iterator[Item]:
    try:
        if data is None:
            raise too_large(MAX_XML_BYTES)
        if position and _SEQUENCE_LISTING.search(data, 0, _PROLOG):
            return
        records = records_in(parse(data, encoding))
    except InputError as error:
        yield Unreadable(source.name, position, str(error))
        return
    for record in records:
        try:
            yield finished(document_from_element(record))
        except InputError as error:
            yield Unreadable(source.name, position or f"line {record.sourceline}", str(error))


def _pieces(blocks: Iterator[bytes]) -> Iterator[_Piece]:
    """Cut the stream before each XML declaration, holding one piece at a time."""
    held, searched, line, dropped_lines, oversize = bytearray(), 1, 1, 0, False
    for block in blocks:
        held += block
        while (cut := held.find(_DECLARATION, searched)) >= 0:
            searched = cut + 1
            quoted = held.rfind(b"<![CDATA[", 0, cut) > held.rfind(b"]]>", 0, cut)
            if not quoted and (oversize or held.find(b"<", 0, cut) >= 0):
                data = bytes(held[:cut]).removesuffix(codecs.BOM_UTF8)
                yield _Piece(line, None if oversize else data)
                line += dropped_lines + data.count(b"\n")
                del held[:cut]
                searched, dropped_lines, oversize = 1, 0, False
        if len(held) > MAX_XML_BYTES:
            dropped_lines += held.count(b"\n", 0, -len(_DECLARATION))
            del held[: -len(_DECLARATION)]
            oversize = True
        searched = max(1, len(held) - len(_DECLARATION) + 1)
    yield _Piece(line, None if oversize else bytes(held))

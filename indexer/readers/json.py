"""JSON Lines, a JSON array of records, or one record."""

import io
import json
import logging
import re
from collections.abc import Iterator
from typing import Any

from features.document import Document
from indexer.errors import InputError
from indexer.readers.fields import DOCUMENT_FIELDS
from indexer.readers.input import MAX_BYTES, Item, Source, Unreadable, too_large
from indexer.readers.records import mend_surrogates

log = logging.getLogger(__name__)

# Data frames write NaN for a missing value, which no engine accepts.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_SPREAD_OVER_LINES = re.compile(r'\s*(?:\[\s*(?:\{|\]\s*$)|\{(?:\s*"[^\n]*,)?[ \t]*\n(?=\s*"))')
_BETWEEN_RECORDS = re.compile(r"[\s,]*")


def read(source: Source) -> Iterator[Item]:
    textless: Document | None = None
    has_text = False
    for number, item in enumerate(_items(source)):
        if isinstance(item, Document):
            if not has_text:
                has_text, textless = bool(item.characters), item
            if has_text and number == 0:
                _warn_of_other_case(source, item)
        yield item
    if textless and not has_text and textless.extra.keys() - DOCUMENT_FIELDS:
        log.warning(
            "%s has no text in %s. Its fields are: %s. Map one, as in: --field text=FIELD",
            source.name,
            " or ".join(source.fields.text_paths),
            ", ".join(map(ascii, textless.extra))[:200],
        )


def _warn_of_other_case(source: Source, document: Document) -> None:
    """Names in JSON are exact, as in an index, so "Abstract" would be passed over in silence."""
    for written in document.extra:
        name = written.lower()
        if written != name and name in source.fields.paths.get(name, ()):
            log.warning(
                '%s: "%s" is not read, since case matters in JSON. Add: --field %s=%s',
                source.name,
                written,
                name,
                written,
            )


def _items(source: Source) -> Iterator[Item]:
    encoding = json.detect_encoding(source.head)
    text = io.TextIOWrapper(source.stream, encoding, errors="surrogateescape")
    lines = iter(lambda: text.readline(MAX_BYTES), "")
    if _SPREAD_OVER_LINES.match(source.head.decode(encoding, "replace")):
        yield from _read_whole(source, text.read(MAX_BYTES))
        return
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            yield _read_line(source, f"line {number}", line)


def _read_line(source: Source, position: str, line: str) -> Item:
    try:
        _check(line)
        record = _DECODER.decode(line.lstrip("\ufeff"))
    except InputError as error:
        return Unreadable(source.name, position, str(error))
    except (ValueError, RecursionError) as error:
        return Unreadable(source.name, position, _not_json(error))
    return _item(source, position, record)


def _read_whole(source: Source, text: str) -> Iterator[Item]:
    """Take the records one at a time, so that those before a fault are not lost."""
    _check(text)
    text = text.rstrip()
    in_array = text.lstrip().startswith("[")
    end, line, counted = text.find("[") + 1 if in_array else 0, 1, 0
    for number in range(1, len(text)):
        gap = _BETWEEN_RECORDS.match(text, end)
        start = gap.end() if gap else end
        if text[start : start + 2] == ("]" if in_array else ""):
            return
        line, counted = line + text.count("\n", counted, start), start
        position = f"record {number} at line {line}"
        try:
            record, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            yield Unreadable(source.name, position, f"{_not_json(error)} The rest was not read.")
            return
        yield _item(source, position, record)


def _check(text: str) -> None:
    if len(text) >= MAX_BYTES:
        raise too_large(MAX_BYTES)
    if mend_surrogates(text) is not text:  # each stands for a byte that could not be decoded
        raise InputError("It is not in UTF-8, as JSON must be. Save the file as UTF-8.")


def _not_json(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        cause = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
    else:
        cause = "it is nested too deeply, or holds an enormous number"
    return f"This is not valid JSON ({cause}). Correct or remove the record."


def _item(source: Source, position: str, record: Any) -> Item:
    if not isinstance(record, dict):
        reason = 'A record must be a JSON object, such as {"id": "1", "text": "..."}.'
        return Unreadable(source.name, position, reason)
    return source.record(position, record)

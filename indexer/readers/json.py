"""JSON Lines, a JSON array, one record, a service's reply, and an engine's dumps and bulks."""

import io
import json
import logging
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from features.document import Document
from indexer.errors import InputError
from indexer.readers.input import MAX_BYTES, Item, Source, Unreadable, too_large
from indexer.readers.records import mend_surrogates, values_at
from indexer.readers.sources import Record, records_in

log = logging.getLogger(__name__)

# Data frames write NaN for a missing value, which no engine accepts.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_SPREAD_OVER_LINES = re.compile(
    r'\s*(?:\[\s*(?:\{|\]\s*$)|\{(?:\s*"[^\n]*,)?[ \t\r]*\n(?=\s*")|\{\s*"[^\n]*[\[{]\s*\n)'
)
_BULK_ACTIONS = {"index", "create", "update", "delete"}
_BULK_PARAMETER = re.compile(
    r"_\w+|routing|version\w*|if_\w+|pipeline|require_\w+|retry_on_conflict"
)
MAX_DEPTH = 100
_BETWEEN_RECORDS = re.compile(r"[\s,]*")


def read(source: Source) -> Iterator[Item]:
    items = _items(source)
    for first in islice(items, 1):
        if isinstance(first, Document):
            _warn_of_other_case(source, first)
        yield first
    yield from items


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
    action: Record = {}
    for position, value in _values(source):
        if isinstance(value, InputError):
            action = {}
            yield Unreadable(source.name, position, str(value))
        elif not action and _is_bulk_action(value):
            action = {} if "delete" in value else value
        else:
            yield from _documents(source, position, _as_hit(action, value) if action else value)
            action = {}


def _is_bulk_action(value: Any) -> bool:
    if not (isinstance(value, dict) and len(value) == 1 and value.keys() <= _BULK_ACTIONS):
        return False
    (target,) = value.values()
    return isinstance(target, dict) and all(map(_BULK_PARAMETER.fullmatch, target))


def _as_hit(action: Record, value: Any) -> Record:
    ((operation, target),) = action.items()
    is_update = operation == "update" and isinstance(value, dict)
    return {**target, "_source": value.get("doc", value) if is_update else value}


def _documents(source: Source, position: str, record: Any) -> Iterator[Item]:
    """Those of a record, a hit, or a reply that holds several."""
    if not isinstance(record, dict):
        reason = 'A record must be a JSON object, such as {"id": "1", "text": "..."}.'
        yield Unreadable(source.name, position, reason)
        return
    paths = source.fields.text_paths
    names_text = any(path in record or values_at(record, path) for path in paths)
    if not names_text and isinstance(record.get("_source"), dict):
        yield from _documents(source, position, _source_of(record))
    elif (held := _records_held(record, paths, names_text)) is not None:
        for number, each in enumerate(held, 1):
            place = f"{position}, item {number}" if len(held) > 1 else position
            yield from _documents(source, place, each)
    else:
        yield from source.records(position, record, "json", may_be_empty=names_text)


def _records_held(record: Record, paths: Sequence[str], names_text: bool) -> list[Record] | None:
    """A list of records may have a title of its own, and a document may have "results"."""
    if not names_text:
        return records_in(record)
    if any(path != "title" and values_at(record, path) for path in paths):
        return None
    held = records_in(record)
    return held if held and all("title" in each for each in held) else None


def _source_of(hit: Record) -> Record:
    """`_id` is what kept the documents apart, so it is the id, and any other is kept beside it."""
    record = dict(hit["_source"])
    if "_id" in hit and str(record.setdefault("id", hit["_id"])) != str(hit["_id"]):
        record |= {"id": hit["_id"], "source_id": record["id"]}
    return record


def _values(source: Source) -> Iterator[tuple[str, Any]]:
    """Each JSON value with its position, or the InputError that stands for it."""
    encoding = json.detect_encoding(source.head)
    text = io.TextIOWrapper(source.stream, encoding, errors="surrogateescape")
    lines = iter(lambda: text.readline(MAX_BYTES), "")
    if _SPREAD_OVER_LINES.match(source.head.decode(encoding, "replace").replace("\r", "\n")):
        yield from _read_whole(text.read(MAX_BYTES))
        return
    for number, line in enumerate(lines, 1):
        if not line.isspace():
            yield f"line {number}", _read_line(line)


def _read_line(line: str) -> Any:
    try:
        _check(line)
        return _unless_too_deep(_DECODER.decode(line.lstrip("\ufeff")), line)
    except InputError as error:
        return error
    except (ValueError, RecursionError) as error:
        return InputError(_not_json(error))


def _unless_too_deep(value: Any, text: str) -> Any:
    """What parses may still be too deep for all that handles it later."""
    level = [value] if text.count("[") + text.count("{") > MAX_DEPTH else []
    for _ in range(MAX_DEPTH):
        inner = (
            v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)
        )
        if not (level := list(chain.from_iterable(inner))):
            return value
    return InputError(f"It is nested over {MAX_DEPTH} deep. Correct or remove the record.")


def _read_whole(text: str) -> Iterator[tuple[str, Any]]:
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
            yield position, InputError(f"{_not_json(error)} The rest was not read.")
            return
        yield position, _unless_too_deep(record, text[start:end])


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

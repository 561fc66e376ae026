"""A document's `_source` as the text that its owner wrote, of which we change only our own key.

Parsing it and writing it out again would re-spell numbers: `1.10` in a keyword field is not `1.1`.
"""

import json
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from indexer.cluster.transport import encode
from indexer.stored.keyterms import FIELD, is_our_key

_decode = json.JSONDecoder().raw_decode
_SPACE = r"[ \t\r\n]*"
_NEXT_MEMBER = re.compile(rf'{_SPACE}(?:[{{,]{_SPACE}(?=")|(?P<last>(?:\{{{_SPACE})?\}}))')
_COLON = re.compile(f"{_SPACE}:{_SPACE}")
_BLANK = re.compile(_SPACE)
_INDEXES_TEXT = re.compile("keyword|text|date|wildcard|flattened|search_as|completion|version")


class _Member(NamedTuple):
    """A key and its value, with their offsets."""

    name: str
    value: Any
    start: int
    name_end: int
    end: int


def _members(text: str, position: int) -> Iterator[_Member]:
    """Those of the object at `position`. Raises ValueError unless it is plain JSON."""
    while not (opening := _expect(_NEXT_MEMBER, text, position))["last"]:
        name, name_end = _decode(text, opening.end())
        value, position = _decode(text, _expect(_COLON, text, name_end).end())
        yield _Member(name, value, opening.end(), name_end, position)


def _expect(pattern: re.Pattern[str], text: str, position: int) -> re.Match[str]:
    if match := pattern.match(text, position):
        return match
    raise ValueError(f"not plain JSON at byte {position}")


def _bytewise(data: bytes) -> str:
    """One character a byte, so that offsets in the text are offsets in the data."""
    return data.decode("latin-1")


def documents_in(reply: bytes) -> Iterator[dict[str, Any]]:
    """The documents of a multi-get, each with the bytes of its `_source`. Raises ValueError."""
    text = _bytewise(reply)
    position = text.index("[") + 1
    while position < len(text) and text[position] == "{":
        document = {}
        for member in _members(text, position):
            position = _expect(_BLANK, text, member.end).end()
            is_source = member.name == "_source"
            document[member.name] = (
                reply[member.name_end + 1 : position] if is_source else member.value
            )
        yield document
        position += len("},")


def with_object(source: bytes, keyterms: Mapping[str, Any] | None) -> bytes:
    """The source with this as our only key, or with None without any. The rest is untouched."""
    members = list(_members(_bytewise(source), 0))
    inside = source.index(b"{") + 1
    first, last = (members[0].start, members[-1].end) if members else (inside, inside)
    kept: list[bytes] = []
    for before, member in zip([None, *members], members, strict=False):
        if not is_our_key(member.name):
            # Each but the first brings the comma and the spacing before it.
            kept.append(source[before.end if before and kept else member.start : member.end])
    if keyterms is not None:
        kept.append(b'%b"%b":%b' % (b"," * bool(kept), FIELD.encode(), encode(keyterms)))
    return b"".join([source[:first], *kept, source[last:]])


def harm_of_update(source: bytes) -> str:
    """What the engine's own partial update would do wrong to this source, if anything."""
    respelled: list[str] = []

    def check(number: str) -> None:
        if number != _as_the_engine_writes(number):
            respelled.append(number)

    parsed = json.loads(_bytewise(source), parse_float=check, parse_int=check)
    if respelled:
        return f"re-spell its number {respelled[0]} as {_as_the_engine_writes(respelled[0])}"
    if flat := [name for name in parsed if is_our_key(name) and name != FIELD]:
        return f'leave its key "{flat[0]}" behind'
    return ""


def _as_the_engine_writes(number: str) -> str:
    """As Java does: a double has the fewest digits that tell it apart, and at least one decimal."""
    if number.lstrip("-").isdecimal():
        return str(int(number))
    value = float(number)
    if not value or 1e-3 <= abs(value) < 1e7:
        return repr(value)
    digits, _, exponent = f"{Decimal(repr(value)).normalize():E}".partition("E")
    return f"{digits if '.' in digits else digits + '.0'}E{exponent.removeprefix('+')}"


def decimal_indexed_as_text(value: Any, mapping: Mapping[str, Any], path: str = "") -> str:
    """The path of any decimal whose spelling counts, as it does in a keyword or date field."""
    if isinstance(value, float):
        uses = (mapping, *mapping.get("fields", {}).values())
        as_text = any(_INDEXES_TEXT.search(use.get("type", "")) for use in uses)
        return path if as_text or "copy_to" in mapping else ""
    if isinstance(value, list):
        found = (decimal_indexed_as_text(each, mapping, path) for each in value)
    elif isinstance(value, dict):
        found = (
            decimal_indexed_as_text(each, _child(mapping, name), f"{path}.{name}".lstrip("."))
            for name, each in value.items()
        )
    else:
        return ""
    return next(filter(None, found), "")


def _child(mapping: Mapping[str, Any], dotted: str) -> Mapping[str, Any]:
    for name in dotted.split("."):
        if mapping.get("type") != "flattened":
            mapping = mapping.get("properties", {}).get(name, {})
    return mapping

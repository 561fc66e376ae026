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
_SOURCE = '"_source":'
# Any letter of a key may be written as an escape.
_MAY_NAME_OURS = re.compile(rb'"%b|\\u00[67]' % FIELD.encode())
_INDEXES_TEXT = re.compile("keyword|text|date|wildcard|flattened|search_as|completion|version")


class _Member(NamedTuple):
    """A key and its value, with their offsets."""

    name: str
    start: int
    end: int


def _members(text: str, position: int) -> Iterator[_Member]:
    """Those of the object at `position`. Raises ValueError unless it is plain JSON."""
    while not (opening := _expect(_NEXT_MEMBER, text, position))["last"]:
        name, name_end = _decode(text, opening.end())
        _, position = _decode(text, _expect(_COLON, text, name_end).end())
        yield _Member(name, opening.end(), position)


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
        document, end = _decode(text, position)
        if "_source" in document:
            if next(reversed(document)) != "_source":
                raise ValueError("more follows the _source")
            # No id or routing before it can hold these quotes unescaped.
            document["_source"] = reply[text.index(_SOURCE, position) + len(_SOURCE) : end - 1]
        yield document
        position = end + len(",")


def with_object(source: bytes, keyterms: Mapping[str, Any] | None) -> bytes:
    """The source with this as our only key, or with None without any. The rest is untouched."""
    if _MAY_NAME_OURS.search(source):
        source = _without_ours(source)
    if keyterms is None:
        return source
    start = source[: source.rindex(b"}")].rstrip()
    comma = b"" if start.endswith(b"{") else b","
    return b'%b%b"%b":%b%b' % (start, comma, FIELD.encode(), encode(keyterms), source[len(start) :])


def _without_ours(source: bytes) -> bytes:
    if not (members := list(_members(_bytewise(source), 0))):
        return source
    kept: list[bytes] = []
    for before, member in zip([None, *members], members, strict=False):
        if not is_our_key(member.name):
            # Each but the first brings the comma and the spacing before it.
            kept.append(source[before.end if before and kept else member.start : member.end])
    return b"".join([source[: members[0].start], *kept, source[members[-1].end :]])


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

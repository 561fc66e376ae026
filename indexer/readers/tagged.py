"""The formats that start each line with a tag: RIS, MEDLINE, Web of Science, EndNote, RefWorks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

from rispy import RisParser

from indexer.errors import InputError
from indexer.readers.input import MAX_TEXT_BYTES, Item, Source, too_large
from indexer.readers.streams import text_lines


@dataclass(frozen=True)
class _Format:
    """`opening` is a record's first line, and `line` gives a line's tag and value."""

    opening: re.Pattern[str]
    line: re.Pattern[str]
    end: str = ""


_FORMATS = {
    name: _Format(re.compile(opening), re.compile(line), end)
    for name, (opening, line, end) in {
        "ris": (r"TY\s+[-–]", r"([A-Z][A-Z\d])\s{1,3}[-–](?:\s|$)(.*)", "er"),
        "medline": (r"PMID\s*-", r"([A-Z]{2,4})\s{0,2}[-–]\s(.*)", ""),
        "eric": (r"OWN\s*- ERIC", r"([A-Z]{2,4})\s{0,2}[-–]\s(.*)", ""),
        "web_of_science": (r"PT [A-Z]\s*$", r"([A-Z][A-Z\d])(?:\s|$)(.*)", "er"),
        "endnote": (r"%0\s", r"%(\S)\s(.*)", ""),
        "refworks": (r"RT\s[A-Z]", r"([A-Z][A-Z\d])\s(.*)", ""),
    }.items()
}
# MEDLINE wraps long values, where the others list more values.
_WRAPPED = re.compile(r" *\n {4,}")


class _SameTags(dict[str, str]):
    def __missing__(self, tag: str) -> str:
        return tag

    def __contains__(self, tag: object) -> bool:
        return True


class _Parser(RisParser):  # type: ignore[misc]
    """Gives each tag's lines under the tag itself, since `sources.toml` has their meanings."""

    START_TAG = ""
    END_TAG = "end of record"

    def __init__(self, format: _Format) -> None:
        super().__init__(mapping=_SameTags(), list_tags=_SameTags(), delimiter_tags_mapping={})
        self._line = format.line

    def parse_line(self, line: str) -> tuple[str | None, str]:
        if line == self.END_TAG:
            return line, ""
        found = self._line.match(line)
        tag, value = (found[1].lower(), found[2]) if found else (None, line)
        return tag, " ".join(normalize("NFC", value).split())

    def record(self, lines: list[str]) -> dict[str, Any]:
        (record,) = self.parse_lines(iter(["", *lines, self.END_TAG]))
        held = ((tag, [*filter(None, values)]) for tag, values in record.items() if tag)
        return {tag: values[0] if len(values) == 1 else values for tag, values in held if values}


def read(source: Source) -> Iterator[Item]:
    parsers = {name: _Parser(format) for name, format in _FORMATS.items()}
    for name, number, text in _records(text_lines(source.stream, source.head)):
        lines = (_WRAPPED.sub(" ", text) if name in ("medline", "eric") else text).split("\n")
        yield from source.records(f"line {number}", parsers[name].record(lines), name)


def _records(lines: Iterator[str]) -> Iterator[tuple[str, int, str]]:
    """Each record's format, first line and text. Databases write notes between the records."""
    name, indent, start, size = "", "", 0, 0
    held: list[str] = []
    for number, line in enumerate(lines, 1):
        bare = line.lstrip("\ufeff \t")
        if not held:  # exports of several databases may have been joined
            name = next((n for n, f in _FORMATS.items() if f.opening.match(bare)), name)
        if not name:
            continue
        format = _FORMATS[name]
        # Inside a record, an indented line goes on from the one before.
        opens = format.opening.match(line.lstrip("\ufeff") if held else bare)
        ends = format.end and bare.rstrip(" -–\t\n\xa0").lower() == format.end
        if held and (opens or ends):
            yield name, start, "".join(held)
            held = []
        if opens:
            held, indent, start, size = [bare], line.removesuffix(bare), number, 0
        elif held:
            held.append(line.removeprefix(indent))
            if (size := size + len(line)) > MAX_TEXT_BYTES:
                raise too_large(MAX_TEXT_BYTES)
    if held:
        yield name, start, "".join(held)
    if held and _FORMATS[name].end:
        raise InputError(f"It ends inside the record at line {start}. Export or copy it again.")

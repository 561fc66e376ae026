"""A vocabulary as a table: a row for each concept, or for each label."""

import csv
import io
import logging
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO, NamedTuple

from features.language_files import language_code
from indexer.errors import InputError
from indexer.readers.formats import reader_for
from indexer.readers.input import MAX_BYTES
from indexer.readers.office import read_workbook
from indexer.readers.streams import decode, read_whole
from indexer.readers.table import DELIMITERS, Row, read_rows
from indexer.statistics.lexicons.terminologies import Says, Statement

log = logging.getLogger(__name__)

_SAMPLE = 30_000
_ROWS_ABOVE_HEADER = 30
_URI = re.compile(r"<[^\s<>]+>|(?:\w+://|urn:)\S+|\w+:[\w.-]+")
_SEVERAL = re.compile(r"[|;\n]")
_NO = frozenset(("", "0", "false", "no", "n", "-"))
# Each may be followed by a language, as in "label_en" or "prefLabel@de".
_HEADINGS = {
    Says.CODE: "(?:concept|subject|term)?(?:uri|iri|url|id|identifier)|code|notation",
    Says.PREFERRED: "(?:pref|preferred)?(?:label|term|name)|descriptor|heading|subject|concept",
    Says.ALTERNATIVE: "(?:alt|alternative|alternate|hidden)(?:label|term|name)?s?|synonyms?"
    "|alias(?:es)?|uf|usedfor",
    Says.BROADER: "(?:broader|parents?)(?:uri|id|term|concept|label)?s?|bt",
    Says.NARROWER: "narrower(?:uri|id|term|concept)?s?|children|nt",
    Says.RELATED: "related(?:uri|id|term|concept)?s?|rt",
    Says.DEPRECATED: "(?:is)?(?:deprecated|obsolete)",
    Says.REPLACED_BY: "(?:is)?replacedby",
}
_WITH_LANGUAGE = re.compile(r"(.*?)[\W_]+([a-z]{2}(?:-[a-z]{2})?|english|french|german)\W*")
_LINKS = (Says.BROADER, Says.NARROWER, Says.RELATED, Says.REPLACED_BY)


class _Column(NamedTuple):
    number: int
    says: Says
    language: str = ""


class _Layout(NamedTuple):
    delimiter: str
    # The first line that holds a concept.
    start: int
    uri: int
    columns: list[_Column]
    # The column that gives each row's language.
    language: int | None = None
    header: list[str] | None = None


def read_table(stream: IO[bytes]) -> Iterator[Statement]:
    """A link names its concept by URI, code or preferred label."""
    text, layout = _table_in(read_whole(stream, MAX_BYTES))
    if unread := _unread_columns(layout):
        log.warning("These columns are not read: %s.", ", ".join(unread))
    # Scripts write tabs and quote nothing.
    quoted = layout.delimiter != "\t" or not any(row.fault for row in read_rows(text, "\t"))
    found = [
        statement
        for row in read_rows(text, layout.delimiter, quoted)
        if row.line >= layout.start and row.cells != layout.header
        for statement in _statements(row, layout)
    ]
    uris = {each.subject for each in found}
    by_label = {each.value: each.subject for each in found if each.says is Says.PREFERRED}
    for each in found:
        is_by_label = each.says in _LINKS and each.value not in uris
        yield each._replace(value=by_label.get(each.value, each.value)) if is_by_label else each


def is_workbook(head: bytes) -> bool:
    return reader_for("table.csv", head[:8]) == "office"


def _table_in(data: bytes) -> tuple[str, _Layout]:
    """Of a workbook, the first sheet that holds one."""
    if not data.strip():
        raise InputError("It is empty.")
    sheets = (_as_text(rows) for _, rows in read_workbook(data))
    first = ""
    for text in sheets if is_workbook(data) else [decode(data)]:
        if layout := _layout(text[:_SAMPLE]):
            return text, layout
        first = first or text.strip().partition("\n")[0][:100]
    raise InputError(
        f'It is not SKOS, OBO or MeSH XML, and a table needs the columns "uri" and "label". '
        f"It begins {first!r}."
    )


def _as_text(rows: list[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def _unread_columns(layout: _Layout) -> list[str]:
    read = {layout.uri, layout.language, *(column.number for column in layout.columns)}
    return [f'"{name}"' for n, name in enumerate(layout.header or ()) if name and n not in read]


def _statements(row: Row, layout: _Layout) -> Iterator[Statement]:
    if row.fault:
        raise InputError(f"Line {row.line}: {row.fault}")
    cells = dict(enumerate(row.cells))
    uri = cells.get(layout.uri, "").strip("<>")
    filled = [column for column in layout.columns if cells.get(column.number)]
    if uri.startswith("#") or (not filled and not _URI.fullmatch(uri)):
        return  # a note, a total or an empty row
    if not uri or not filled:
        raise InputError(f"Line {row.line} has no {'label' if uri else 'URI'}. Give it one.")
    width = len(layout.header or "..") if layout.header or layout.delimiter == "," else None
    if width and any(row.cells[width:]):
        raise InputError(
            f"Line {row.line} has more than {width} cells. "
            "Put quotation marks around text that holds the separator, and name every column."
        )
    stated = "" if layout.language is None else language_code(cells.get(layout.language, ""))
    for number, says, language in filled:
        cell = cells[number]
        if says is Says.DEPRECATED and cell.lower() in _NO:
            continue
        for value in [cell] if says is Says.PREFERRED else _SEVERAL.split(cell):
            value = value.strip().strip("<>") if says in _LINKS else value
            yield Statement(uri, says, value, language or stated)


def _layout(start: str) -> _Layout | None:
    """By the header that names the most columns, else by the first row that begins with a URI."""
    tried = [
        (delimiter, row)
        for delimiter in DELIMITERS
        for row in islice(read_rows(start, delimiter), _ROWS_ABOVE_HEADER)
        if len(row.cells) > 1
    ]
    if headed := [layout for each in tried if (layout := _headed(*each))]:
        return max(headed, key=lambda layout: (-layout.start, len(layout.columns)))
    for delimiter, row in sorted(tried, key=lambda each: each[1].line):
        is_uri = [bool(_URI.fullmatch(cell)) for cell in row.cells[:2]]
        if sum(is_uri) == 1 and all(row.cells[:2]):
            uri = is_uri.index(True)
            columns = [_Column(1 - uri, Says.PREFERRED), _Column(2, Says.CODE)]
            return _Layout(delimiter, row.line, uri, columns)
    return None


def _headed(delimiter: str, row: Row) -> _Layout | None:
    headings = [cell.lower() for cell in row.cells]
    columns = [column for n, heading in enumerate(headings) if (column := _column(n, heading))]
    codes = [column for column in columns if column.says is Says.CODE]
    if not codes or all(column.says is not Says.PREFERRED for column in columns):
        return None
    uri = next((c for c in codes if re.search("ur[il]|iri", headings[c.number])), codes[0])
    language = next((n for n, name in enumerate(headings) if name in ("language", "lang")), None)
    columns.remove(uri)
    return _Layout(delimiter, row.line + 1, uri.number, columns, language, row.cells)


def _column(number: int, heading: str) -> _Column | None:
    readings = [(heading, "")]
    if match := _WITH_LANGUAGE.fullmatch(heading):
        readings.append((match[1], language_code(match[2])))
    for name, language in readings:
        plain = re.sub(r"^\w+:(?=\w)|[\W_]", "", name)
        for says, pattern in _HEADINGS.items():
            if re.fullmatch(pattern, plain):
                return _Column(number, says, language)
    return None

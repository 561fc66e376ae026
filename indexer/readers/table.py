"""Tables, as bibliographic databases, reference managers and spreadsheets save them."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from features.language_files import column_names
from indexer.errors import InputError
from indexer.readers.dates import numeric_date_reader
from indexer.readers.fields import DATE_FIELDS, DOCUMENT_FIELDS, TEXT_FIELDS, Fields
from indexer.readers.input import MAX_BYTES, Item, Source, Unreadable
from indexer.readers.sources import names_for
from indexer.readers.streams import decode

log = logging.getLogger(__name__)

DELIMITERS = "\t;,|"
_LINE = re.compile(r".*\n|.+")
_ROWS_IN_CELL = re.compile(r"\n[^\n]*\t")
_SAMPLE = 30_000
_ROWS_ABOVE_HEADER = 30
_NO_VALUE = frozenset(("", "[No abstract available]", "#N/A", "N/A", "NA", "NULL"))
# Keeps a spreadsheet from taking the text for a number or a date.
_AS_TEXT = re.compile(r'^="(.*)"$')


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]
    fault: str = ""


@dataclass(frozen=True, slots=True)
class _Header:
    row: Row
    columns: list[str]
    delimiter: str = ""


def read(source: Source) -> Iterator[Item]:
    """CSV and TSV.

    The header settles the delimiter. Dialect detectors go by the cells, and so take the commas of
    prose for delimiters.
    """
    text = decode(source.read())
    tried = (
        _Header(row, _columns(row.cells, source.fields), delimiter)
        for delimiter in DELIMITERS
        for row in islice(read_rows(text[:_SAMPLE], delimiter), _ROWS_ABOVE_HEADER)
    )
    header = _best(tried, source.fields)
    if header is None:
        raise _no_header(text.strip().partition("\n")[0], source.fields)
    rows = read_rows(
        text, header.delimiter, not _quotes_are_text(text, header), len(header.columns)
    )
    yield from _items(source, header, list(rows), "line")


def read_sheets(source: Source, sheets: Iterable[tuple[str, list[list[str]]]]) -> Iterator[Item]:
    """Every sheet that has a header. Others hold the query, or notes."""
    first, has_header = "", False
    for name, cells in sheets:
        rows = [Row(number, row) for number, row in enumerate(cells, 1)]
        first = first or next((", ".join(filter(None, row)) for row in cells if any(row)), "")
        tried = (_Header(r, _columns(r.cells, source.fields)) for r in rows[:_ROWS_ABOVE_HEADER])
        if header := _best(tried, source.fields):
            has_header = True
            yield from _items(source, header, rows, f'sheet "{name}", row')
    if not has_header:
        raise _no_header(first, source.fields)


def _items(source: Source, header: _Header, rows: list[Row], unit: str) -> Iterator[Item]:
    rows = [row for row in rows if row.line > header.row.line and row.cells != header.row.cells]
    date_names = names_for("table", DATE_FIELDS).union(DATE_FIELDS)
    date_names.update(path for name in DATE_FIELDS for path in source.fields.paths[name])
    dated = {n for n, name in enumerate(header.columns) if name in date_names}
    as_date = numeric_date_reader(r.cells[n] for r in rows for n in dated if n < len(r.cells))
    columns = frozenset(header.columns)
    for row in rows:
        position = f"{unit} {row.line}"
        cells = _without_unnamed_funding(row.cells, header.columns)
        if fault := row.fault or overflow(cells, header.columns):
            yield Unreadable(source.name, position, fault)
            continue
        record = {
            name: as_date(cell) if n in dated else cell
            for n, (name, cell) in enumerate(zip(header.columns, cells, strict=False))
            if cell not in _NO_VALUE
        }
        for item in source.records(position, record, "table", columns, may_be_empty=True):
            if isinstance(item, Unreadable) or item.characters or item.keywords:
                yield item
            elif record:  # a total, a row of units, a note under the table
                log.warning("%s, %s: skipped, as it has no text.", source.name, position)


def read_rows(text: str, delimiter: str, quoted: bool = True, width: int = 0) -> Iterator[Row]:
    csv.field_size_limit(MAX_BYTES)
    last = ""

    def lines() -> Iterator[str]:
        nonlocal last
        for line in _LINE.finditer(text):
            yield (last := line[0])

    reader = csv.reader(
        lines(),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    while True:
        line = reader.line_num + 1
        try:
            yield Row(line, _tidy(next(reader)))
        except csv.Error as error:
            is_one_line = reader.line_num == line and "expected after" in str(error)
            cells = _with_bare_quotes(last, delimiter) if is_one_line else []
            if cells and len(cells) == width:
                yield Row(line, cells)
            else:
                fault = f"Quotation marks do not pair up by line {reader.line_num}. Correct them."
                yield Row(line, [], fault)
        except StopIteration:
            return


def _with_bare_quotes(line: str, delimiter: str) -> list[str]:
    """IEEE Xplore does not double the quotation marks inside a cell."""
    between = re.escape(delimiter)
    cell = rf'(?:^|{between})(?:"(.*?)"(?={between}|$)|([^{between}]*))'
    return _tidy(quoted or plain for quoted, plain in re.findall(cell, line.rstrip("\n")))


def _tidy(cells: Iterable[str]) -> list[str]:
    return [_AS_TEXT.sub(r"\1", cell) if cell[:1] == "=" else cell.strip() for cell in cells]


def _best(tried: Iterable[_Header], fields: Fields) -> _Header | None:
    """The row that names the most fields. Titles and notes may stand above it."""
    texts = names_for("table", set(TEXT_FIELDS) - fields.mapped.keys()).union(fields.text_paths)
    known = names_for("table", (*DOCUMENT_FIELDS, "year")).union(fields.source_paths)
    found = (one for one in tried if not texts.isdisjoint(one.columns))
    return max(found, key=lambda h: (len(known.intersection(h.columns)), -h.row.line), default=None)


def _no_header(first: str, fields: Fields) -> InputError:
    if not first:
        return InputError("The table is empty. Export it again.")
    return InputError(
        f"No column is called {' or '.join(fields.text_paths)}. The table begins {first[:200]!r}. "
        "Rename a column, or map one, as in: --field text=COLUMN"
    )


def _quotes_are_text(text: str, header: _Header) -> bool:
    """Web of Science, and many scripts, write whole rows with tabs and quote nothing."""
    if header.delimiter != "\t":
        return False
    # A stray quotation mark fails a row, or joins several into one cell.
    if not any(
        row.fault or any(map(_ROWS_IN_CELL.search, row.cells)) for row in read_rows(text, "\t")
    ):
        return False
    rows = islice(read_rows(text, "\t", quoted=False), header.row.line, None)
    return all(len(row.cells) >= len(header.columns) for row in rows if row.cells)


def _columns(header: Sequence[str], fields: Fields) -> list[str]:
    """Each column's name in the record: a path that the user has mapped, or a safe field name."""
    columns: list[str] = []
    for number, cell in enumerate(header, 1):
        name = _plain(cell) or "column"
        columns.append(f"{name}_{number}" if name in columns or not cell else name)
    for path in fields.source_paths:
        for name in (_plain(path), *column_names(path)):
            if name in columns and (name == path or name not in fields.source_paths):
                columns[columns.index(name)] = path
                break
    return columns


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def _without_unnamed_funding(cells: list[str], header: list[str]) -> list[str]:
    """Scopus gives some rows more "Funding Text" cells than its header names."""
    funding = [n for n, name in enumerate(header) if name.startswith("funding_text_")]
    if not funding or (surplus := len(cells) - len(header)) <= 0:
        return cells
    start, end = funding[-1], funding[-1] + surplus + 1
    return [*cells[:start], " ".join(cells[start:end]).strip(), *cells[end:]]


def overflow(cells: list[str], header: list[str]) -> str:
    if not any(cells[len(header) :]):
        return ""
    return (
        f"The row has {len(cells)} cells, and the header {len(header)}. "
        "Put quotation marks around text that holds the separator."
    )

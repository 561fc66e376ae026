"""CSV and TSV, as bibliographic databases, reference managers and spreadsheets save them."""

import csv
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from features.language_files import column_names
from indexer.errors import InputError
from indexer.readers.fields import Fields
from indexer.readers.input import MAX_BYTES, Item, Source, Unreadable
from indexer.readers.streams import decode

log = logging.getLogger(__name__)

_DELIMITERS = "\t;,|"
_LINE = re.compile(r".*\n|.+")
_SAMPLE = 30_000
_ROWS_ABOVE_HEADER = 30
# Other names for our fields, best first: those of Scopus, Web of Science (in full and as tags),
# Zotero, PubMed, IEEE Xplore and Lens. The language files have more.
_OTHER_NAMES = {
    "id": "eid key ut ut_unique_wos_id pmid display_key publication_number",
    "title": "document_title article_title ti",
    "abstract": "abstract_note ab",
    "text": "full_text fulltext body content description",
    "keywords": "author_keywords key_words manual_tags de",
    "classes": "ipc ipcr_classifications",
    "date": "publication_date year publication_year py",
    "filing_date": "application_date",
    "priority_date": "earliest_priority_date",
    "language": "language_of_original_document la",
}
_NO_VALUE = frozenset(("", "[No abstract available]", "#N/A", "N/A", "NA", "NULL"))


@dataclass(frozen=True, slots=True)
class _Row:
    line: int
    cells: list[str]
    fault: str = ""


@dataclass(frozen=True, slots=True)
class _Header:
    delimiter: str
    row: _Row
    columns: list[str]


def read(source: Source) -> Iterator[Item]:
    text = decode(source.read())
    header = _header(text[:_SAMPLE], source.fields)
    content = {*source.fields.text_paths, *source.fields.paths["keywords"]}
    for row in _rows(text, header.delimiter, quoted=not _quotes_are_text(text, header)):
        if row.line <= header.row.line or row.cells == header.row.cells:
            continue
        cells = zip(header.columns, row.cells, strict=False)
        record = {name: cell for name, cell in cells if cell not in _NO_VALUE}
        if fault := row.fault or _overflow(row.cells, header.columns):
            yield Unreadable(source.name, f"line {row.line}", fault)
        elif not content.isdisjoint(record):
            yield source.record(f"line {row.line}", record)
        elif record:  # a total, a row of units, a note under the table
            log.warning("%s, line %d: skipped, as it has no text.", source.name, row.line)


def _rows(text: str, delimiter: str, quoted: bool = True) -> Iterator[_Row]:
    csv.field_size_limit(MAX_BYTES)
    reader = csv.reader(
        (line[0] for line in _LINE.finditer(text)),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    while True:
        line = reader.line_num + 1
        try:
            yield _Row(line, [cell.strip() for cell in next(reader)])
        except csv.Error:
            last = reader.line_num
            yield _Row(line, [], f"Quotation marks do not pair up by line {last}. Correct them.")
        except StopIteration:
            return


def _header(start: str, fields: Fields) -> _Header:
    """The row and the delimiter that name the most fields. Titles and notes may stand above it.

    Dialect detectors go by the cells, and so take the commas of prose for delimiters.
    """
    tried = [
        _Header(delimiter, row, _columns(row.cells, fields))
        for delimiter in _DELIMITERS
        for row in islice(_rows(start, delimiter), _ROWS_ABOVE_HEADER)
    ]
    if found := [one for one in tried if not set(fields.text_paths).isdisjoint(one.columns)]:
        known = set(fields.source_paths)
        return max(found, key=lambda one: (len(known.intersection(one.columns)), -one.row.line))
    first = start.strip().partition("\n")[0][:200]
    if not first:
        raise InputError("The table is empty. Export it again.")
    raise InputError(
        f"No column is called {' or '.join(fields.text_paths)}. The table begins {first!r}. "
        "Rename a column, or map one, as in: --field text=COLUMN"
    )


def _quotes_are_text(text: str, header: _Header) -> bool:
    """Web of Science, and many scripts, write whole rows with tabs and quote nothing."""
    if header.delimiter != "\t" or not any(row.fault for row in _rows(text, "\t")):
        return False
    rows = islice(_rows(text, "\t", quoted=False), header.row.line, None)
    return all(len(row.cells) >= len(header.columns) for row in rows if row.cells)


def _columns(header: list[str], fields: Fields) -> list[str]:
    """Each column's name in the record: a path that `fields` reads, or else a safe field name."""
    columns: list[str] = []
    for number, cell in enumerate(header, 1):
        name = _plain(cell) or "column"
        columns.append(f"{name}_{number}" if name in columns or not cell else name)
    for path in fields.source_paths:
        for name in (_plain(path), *_OTHER_NAMES.get(path, "").split(), *column_names(path)):
            if name in columns and (name == path or name not in fields.source_paths):
                columns[columns.index(name)] = path
                break
    return columns


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")


def _overflow(cells: list[str], header: list[str]) -> str:
    if not any(cells[len(header) :]):
        return ""
    return (
        f"The row has {len(cells)} cells, and the header {len(header)}. "
        "Put quotation marks around text that holds the separator."
    )

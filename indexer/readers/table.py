"""CSV and TSV, as bibliographic databases, reference managers and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import clevercsv

from indexer.errors import InputError
from indexer.readers.fields import Fields
from indexer.readers.source import MAX_BYTES, Item, Source, Unreadable
from indexer.readers.streams import decode

_SAMPLE = 30_000
_ROWS_ABOVE_HEADER = 30
# Other names for our fields, best first: those of Scopus, Web of Science (in full and as tags),
# Zotero, PubMed, IEEE Xplore and Lens, and plain French and German.
_OTHER_NAMES = {
    "id": "eid key ut ut_unique_wos_id pmid display_key publication_number",
    "title": "document_title article_title ti titre titel",
    "abstract": "abstract_note ab résumé zusammenfassung",
    "text": "full_text fulltext body content description texte",
    "keywords": "author_keywords key_words manual_tags de mots_clés schlagwörter",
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


def read(source: Source) -> Iterator[Item]:
    rows = _rows(decode(source.read()))
    header = _header(rows, source.fields)
    columns = _columns(header, source.fields)
    for row in rows:
        if fault := row.fault or _overflow(row.cells, header):
            yield Unreadable(source.name, f"line {row.line}", fault)
        elif any(row.cells) and row.cells != header:
            cells = zip(columns, row.cells, strict=False)
            record = {name: cell for name, cell in cells if cell not in _NO_VALUE}
            yield source.record(f"line {row.line}", record)


def _rows(text: str) -> Iterator[_Row]:
    csv.field_size_limit(MAX_BYTES)
    sample = text[:_SAMPLE]
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    # Web of Science quotes nothing, so its quotation marks are text.
    unquoted = dialect and dialect.delimiter == "\t" and '"' in sample and not dialect.quotechar
    reader = csv.reader(
        io.StringIO(text),
        delimiter=(dialect and dialect.delimiter) or "\t",
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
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


def _header(rows: Iterator[_Row], fields: Fields) -> list[str]:
    """The first row that names a column of text. Titles and notes may stand above it."""
    widest: list[str] = []
    for row in islice(rows, _ROWS_ABOVE_HEADER):
        if not set(fields.text_paths).isdisjoint(_columns(row.cells, fields)):
            return row.cells
        widest = max(widest, row.cells, key=len)
    raise InputError(
        f"No column is called {' or '.join(fields.text_paths)}. The table begins: "
        f"{', '.join(widest)[:200]}. Rename a column, or map one, as in: --field text=COLUMN"
    )


def _columns(header: list[str], fields: Fields) -> list[str]:
    """Each column's name in the record: a path that `fields` reads, or else a safe field name."""
    columns: list[str] = []
    for number, cell in enumerate(header, 1):
        name = _plain(cell) or "column"
        columns.append(f"{name}_{number}" if name in columns or not cell else name)
    for path in fields.source_paths:
        for name in (_plain(path), *_OTHER_NAMES.get(path, "").split()):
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

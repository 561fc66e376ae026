"""A table with columns of known names, as CSV or a workbook, whatever a spreadsheet made of it."""

from collections.abc import Collection, Iterable, Iterator

from indexer.errors import InputError
from indexer.readers.formats import reader_for
from indexer.readers.office import read_workbook
from indexer.readers.streams import decode
from indexer.readers.table import DELIMITERS, Row, overflow, read_rows


def read_columns(data: bytes, needed: Collection[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's position, and its cells by their headings in lower case."""
    is_found = False
    for unit, rows in _tables(data):
        headings = ([cell.lower() for cell in row.cells] for row in rows)
        if not (header := next((cells for cells in headings if {*needed} <= {*cells}), None)):
            continue
        is_found = True
        for row in rows:
            if fault := row.fault or overflow(row.cells, header):
                raise InputError(f"In {unit} {row.line}: {fault}")
            if [cell.lower() for cell in row.cells] != header:
                yield f"{unit} {row.line}", dict(zip(header, row.cells, strict=False))
    if not is_found:
        names = " and ".join(f'"{name}"' for name in needed)
        raise InputError(f"It has no header with the columns {names}. Put them back.")


def _tables(data: bytes) -> Iterable[tuple[str, Iterator[Row]]]:
    if reader_for("table.csv", data[:8]) == "office":
        return (
            (f'sheet "{name}", row', (Row(number, row) for number, row in enumerate(cells, 1)))
            for name, cells in read_workbook(data)
        )
    text = decode(data)
    return (("line", read_rows(text, delimiter)) for delimiter in DELIMITERS)

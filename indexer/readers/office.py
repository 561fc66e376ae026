"""Spreadsheets and Word manuscripts, told apart by what they hold and not by their names."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import date
from typing import Any

from indexer.errors import InputError
from indexer.readers import table
from indexer.readers.input import MAX_BYTES, Item, Source
from indexer.readers.streams import too_large

# A sheet is held as a rectangle, however few of its cells are filled.
MAX_CELLS = 20_000_000
_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d+)"[^>/]*>')
_WORD_97 = "WordDocument".encode("utf-16-le")
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")


def read(source: Source) -> Iterator[Item]:
    data = source.read()
    if data.startswith(b"PK"):
        if _checked_kind(data) == "word":
            from indexer.readers.word import document_from_docx

            yield document_from_docx(data)
            return
    elif _ENCRYPTED in data:
        raise InputError("It is locked with a password. Save it again without one.")
    elif _WORD_97 in data:
        raise InputError("This is Word's old format (.doc). Save it as .docx.")
    yield from table.read_sheets(source, _sheets(data))


def read_workbook(data: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    """Each sheet's name and rows, once its size has been checked."""
    if data.startswith(b"PK"):
        _checked_kind(data)
    return _sheets(data)


def _checked_kind(data: bytes) -> str:
    """Gives "word" or "xl". Reading each part also shows that its stated size is true."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        kinds = {name.partition("/")[0] for name in archive.namelist()} & {"word", "xl"}
        if not kinds:
            raise InputError(
                "Of zip files, only .docx and .xlsx are read. Unpack it, or save it as one."
            )
        if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
            raise too_large(MAX_BYTES, "That is its size when unpacked. Split it.")
        for part in archive.infolist():
            _check_cells(archive.read(part))
    except (zipfile.BadZipFile, RuntimeError, NotImplementedError) as error:
        raise InputError(f"It is damaged or cut short ({error}). Copy it again.") from None
    return min(kinds)


def _check_cells(sheet: bytes) -> None:
    columns, rows = set[bytes](), 0
    for cell in _CELL.finditer(sheet):
        columns.add(cell[1])
        rows = max(rows, int(cell[2]))
    width = 0
    for letter in max(columns, key=lambda name: (len(name), name), default=b""):
        width = 26 * width + letter - ord("A") + 1
    if rows * width > MAX_CELLS:
        raise InputError(
            f"A sheet spans {rows * width:,} cells, and the limit is {MAX_CELLS:,}. "
            "Delete stray cells, or save it as CSV."
        )


def _sheets(data: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in workbook.sheet_names:
            rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            yield name, [list(map(_text, row)) for row in rows]
    except CalamineError as error:
        raise InputError(f"It cannot be read as a spreadsheet ({error}). Save it as CSV.") from None


def _text(cell: Any) -> str:
    if isinstance(cell, date):
        return cell.isoformat()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()

"""Plain text. Its title and headings are found later, by their look."""

import re
from collections.abc import Iterator

from features.document import Document
from indexer.errors import InputError
from indexer.readers.input import MAX_TEXT_BYTES, Item, Source
from indexer.readers.records import finished
from indexer.readers.streams import decode

# Read as prose, these would give their tags as terms, and a whole library as one document.
_LIBRARY = "Export the records as CSV."
_MANUSCRIPT = "Give its PDF, or convert it to Markdown."
_NOT_PROSE = (
    ("RIS", re.compile(r"^TY  - [A-Z]+$", re.MULTILINE), _LIBRARY),
    ("MEDLINE", re.compile(r"\APMID- \d"), _LIBRARY),
    ("Web of Science's tagged text", re.compile(r"\AFN .*\nVR \d"), _LIBRARY),
    ("BibTeX", re.compile(r"\A(?:%.*\n|\n)*@\w+ ?\{"), _LIBRARY),
    ("LaTeX", re.compile(r"\A(?:%.*\n|\n)*\\documentclass\b"), _MANUSCRIPT),
    ("RTF", re.compile(r"\A\{\\rtf"), _MANUSCRIPT),
)
_OPENING = 4_000


def read(source: Source) -> Iterator[Item]:
    lines = decode(source.read(MAX_TEXT_BYTES)).strip().split("\n")
    text = "\n".join(line.rstrip(" \t") for line in lines)
    for name, look, way_out in _NOT_PROSE:
        if look.search(text, 0, _OPENING):
            raise InputError(f"This is {name}, which cannot be read. {way_out}")
    yield finished(Document(text=text))

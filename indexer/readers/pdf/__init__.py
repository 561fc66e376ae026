"""PDF: words, then lines in reading order, then paragraphs, then zones. Or GROBID, if it is set."""

from collections.abc import Iterator

from indexer.errors import InputError
from indexer.readers.input import Item, Source
from indexer.readers.pdf import grobid
from indexer.readers.pdf.lines import lines_in_order
from indexer.readers.pdf.paragraphs import paragraphs_of
from indexer.readers.pdf.words import read_pages
from indexer.readers.pdf.zones import document_of
from indexer.readers.records import finished


def read(source: Source) -> Iterator[Item]:
    data = source.read()
    # With GROBID too, which cannot say that a file is locked or a scan.
    pdf = read_pages(data)
    lines = lines_in_order(pdf.pages)
    if not any(character.isalpha() for line in lines for character in line.text):
        raise InputError(
            "The PDF has no text: it is probably a scan. Run it through OCR, such as ocrmypdf."
        )
    if source.grobid_url:
        yield finished(grobid.convert(data, source.grobid_url))
    else:
        yield finished(document_of(paragraphs_of(lines), pdf.title))

"""A PDF's structure from a GROBID server."""

import urllib3

from features.document import Document
from indexer.errors import InputError
from indexer.readers.xml_formats import document_from_xml
from indexer.retry import Transient, retry

# GROBID asks for this pause when all its workers are busy.
BUSY_PAUSE = 5.0
_PATIENCE = 120.0
_TIMEOUT = urllib3.Timeout(connect=10, read=300)
_WITHOUT = "or unset the GROBID URL to read PDFs without it"


def convert(pdf: bytes, url: str) -> Document:
    reply = retry(lambda: _post(pdf, url), _PATIENCE, pause=BUSY_PAUSE)
    if reply.status == 204:
        raise InputError(f"GROBID found no article in this PDF. Check the file, {_WITHOUT}.")
    if reply.status != 200:
        suspect = "file" if reply.status == 500 else "URL"
        raise InputError(f"GROBID answered HTTP {reply.status}. Check the {suspect}, {_WITHOUT}.")
    try:
        return document_from_xml(reply.data.decode(errors="replace"))
    except InputError:
        raise InputError(f"GROBID's answer is not TEI. Check the URL, {_WITHOUT}.") from None


def _post(pdf: bytes, url: str) -> urllib3.BaseHTTPResponse:
    try:
        reply = urllib3.request(
            "POST",
            f"{url.rstrip('/')}/api/processFulltextDocument",
            # Consolidation would send the article's metadata to CrossRef.
            fields={
                "input": ("input.pdf", pdf, "application/pdf"),
                "consolidateHeader": "0",
                "consolidateCitations": "0",
                "consolidateFunders": "0",
            },
            timeout=_TIMEOUT,
            retries=False,
        )
    except urllib3.exceptions.HTTPError as error:
        cause = type(error).__name__
        raise InputError(f"GROBID did not answer ({cause}). Start it, {_WITHOUT}.") from None
    if reply.status == 503:
        raise Transient(InputError(f"GROBID stayed busy. Try again later, {_WITHOUT}."))
    return reply

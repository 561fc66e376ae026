"""Which reader a file needs, by its name and its first bytes."""

import json
import re
from pathlib import PurePath

# Each value is a module of this package with a `read(source)`.
READERS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json"),
    **dict.fromkeys((".xml", ".nxml", ".tei", ".jats"), "xml"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "table"),
    **dict.fromkeys((".txt", ".text"), "plain"),
    ".pdf": "pdf",
}
_EXTENSIONS = re.compile(
    rf"(?<=.)(?:\.(?:gz|bz2|grobid|{'|'.join(suffix[1:] for suffix in READERS)}))+$", re.IGNORECASE
)
_COLUMN = r'"?(?:document |article )?(?:title|abstract|text)"?'
_BY_CONTENT = {
    "html": re.compile(r"\s*(?:<[?!][^>]*>\s*)*<(?:!doctype html|html|head|body)\b", re.IGNORECASE),
    "xml": re.compile(
        r"\s*<(?:\?xml|!DOCTYPE|TEI|tei|article|[\w-]*patent)|(?:HHHHHT.*\n)?PATN\s+WKU"
    ),
    "json": re.compile(r'\s*(?:\[\s*)?\{\s*"'),
    "table": re.compile(
        rf"(?:{_COLUMN}[,;\t]|[^\n]*[,;\t]{_COLUMN}(?:[,;\t]|\r?\n))(?! )", re.IGNORECASE
    ),
}


def reader_by_name(name: str) -> str | None:
    return READERS.get(PurePath(name.lower().removesuffix(".gz").removesuffix(".bz2")).suffix)


def reader_for(name: str, head: bytes) -> str:
    """The name decides, unless it says little: exports of every kind are saved as .txt."""
    if head.lstrip().startswith(b"%PDF-"):
        return "pdf"
    named = reader_by_name(name)
    if named not in (None, "plain"):
        return named
    start = head.decode(json.detect_encoding(head), "replace")
    return next((reader for reader, look in _BY_CONTENT.items() if look.match(start)), "plain")


def bare_name(name: str) -> str:
    """The file's name less its extensions. The dots of "2020.acl-main.207.pdf" are its own."""
    path = PurePath(name)
    bare = _EXTENSIONS.sub("", path.name)
    return path.stem if bare == path.name and path.suffix[1:].isalpha() else bare

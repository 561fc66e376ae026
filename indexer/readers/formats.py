"""Which reader a file needs, by its name and its first bytes."""

import json
import re
from pathlib import PurePath

from features.language_files import column_names
from indexer.errors import InputError

# Each value is a module of this package with a `read(source)`.
READERS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json"),
    **dict.fromkeys((".xml", ".nxml", ".tei", ".jats"), "xml"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "table"),
    **dict.fromkeys((".txt", ".text"), "plain"),
    **dict.fromkeys((".ris", ".nbib", ".medline", ".ciw", ".isi", ".enw"), "tagged"),
    **dict.fromkeys((".bib", ".bibtex"), "bibtex"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".docx"), "office"),
    ".pdf": "pdf",
}
_EXTENSIONS = re.compile(
    rf"(?<=.)(?:\.(?:gz|bz2|grobid|{'|'.join(suffix[1:] for suffix in READERS)}))+$", re.IGNORECASE
)
_BY_FIRST_BYTES = {b"%PDF-": "pdf", b"PK\x03\x04": "office", b"\xd0\xcf\x11\xe0": "office"}
_NAMES = "|".join(["title|abstract|text|ti|ab", *column_names("title"), *column_names("abstract")])
_COLUMN = rf'"?(?:document |article |item |dc\.|patent_)?(?:{_NAMES})(?:\[\w*\])?"?'
# Databases write a few lines of their own above the records.
_BY_CONTENT = {
    "html": re.compile(r"\s*(?:<[?!][^>]*>\s*)*<(?:!doctype html|html|head|body)\b", re.IGNORECASE),
    "xml": re.compile(
        r"\s*<(?:\?xml|!DOCTYPE|TEI|tei|article|[\w-]*patent|Pubmed|[\w:-]+\s+xmlns|([\w:-]+)>\s*<)"
        r"|(?:HHHHHT.*\n)?PATN\s+WKU"
    ),
    "json": re.compile(r'\s*(?:\[\s*)?\{\s*"'),
    "tagged": re.compile(
        r"(?:.*\n){0,30}?\s*(?:TY\s+-\s+[A-Za-z]+\s*\n|PMID- *\d|OWN - ERIC|FN .*\nVR \d"
        r"|PT [A-Z]\s*\n[A-Z]{2} |%0 .*\n%|RT [A-Z].*\n[A-Z][A-Z\d] )"
    ),
    "bibtex": re.compile(r'(?:.*\n)*?\s*@\w+ *[{(]\s*(?:[^\n=]*,\s*)?[\w-]+\s*=\s*[{"\w]'),
    "table": re.compile(
        rf"(?:.*\n){{0,30}}?(?:{_COLUMN}[,;|\t](?! ).*[,;|\t](?! )|.*[,;|\t]{_COLUMN}[,;|\t](?! ))"
        rf"|(?:{_COLUMN}[,;|\t]|[^\n]*[,;|\t]{_COLUMN}(?:[,;|\t]|\n))(?! )"
        r"|(?:[^\t\n]+\t){3}[^\n]*\n(?:[^\t\n]*\t){3}",
        re.IGNORECASE,
    ),
}
# An OAI-PMH reply may hold whole articles instead, in TEI or JATS.
_XML_EXPORT = re.compile(
    r"<Pubmed(?:Book)?Article|<(?:\w+:)?OAI-PMH\b(?s:.*)(?:oai_dc|<error\b)|<xml>\s*<records>"
    r"|<(?:\w+:)?mods(?:Collection)?\s[^>]*loc\.gov/mods/v3|<feed\s[^>]*w3\.org/2005/Atom"
)
# Read as prose, these would give their markup as terms, and a whole library as one document.
_LIBRARY = "Export the records as RIS or CSV."
_MANUSCRIPT = "Give its PDF, or convert it to .docx or Markdown."
_REFUSED = (
    (
        "MARC",
        r"\A\d{5}[a-z]{2}.{13}45..|^=?LDR  ?\S|www\.loc\.gov/MARC21/slim(?s:.*)leader>",
        _LIBRARY,
    ),
    ("Scopus's plain text", r"\AScopus\nEXPORT DATE", _LIBRARY),
    (
        "PubMed's summary or abstract text",
        r"\A\s*1[.:] (?s:.*?)\bPMID: \d+(?s:.*?)\n\n2[.:] ",
        'In PubMed, save the records in the format "PubMed".',
    ),
    ("a tagged format that is not known", r"(?:^[A-Z][A-Z\d]{1,3} {0,2}- .*\n){4}", _LIBRARY),
    (
        "LaTeX",
        r"\A(?:[ \t]*(?:%.*)?\n)*\\[a-zA-Z]+[\[{*=\n]",
        _MANUSCRIPT,
    ),
    ("RTF", r"\A\{\\rtf", _MANUSCRIPT),
)


def reader_by_name(name: str) -> str | None:
    return READERS.get(PurePath(name.lower().removesuffix(".gz").removesuffix(".bz2")).suffix)


def reader_for(name: str, head: bytes) -> str:
    """The name decides, unless it says little: exports of every kind are saved as .txt or .xls."""
    if found := next(
        (r for mark, r in _BY_FIRST_BYTES.items() if head.lstrip().startswith(mark)), None
    ):
        return found
    start = re.sub(r"\r\n?", "\n", head.decode(json.detect_encoding(head), "replace"))
    reader = reader_by_name(name)
    if reader in (None, "plain", "office"):
        is_workbook = ".xls" in name.lower()
        fitting = (r for r, look in _BY_CONTENT.items() if look.match(start))
        reader = next(fitting, "table" if is_workbook else "plain")
        if is_workbook and (reader in ("html", "xml") or start.lstrip().startswith("<")):
            raise InputError(
                "This is a web page or XML under a workbook's name. "
                "Open it in a spreadsheet program, and save it as .xlsx or CSV."
            )
    if reader == "xml" and _XML_EXPORT.search(start):
        return "xml_exports"
    for format, look, way_out in _REFUSED if reader in ("plain", "xml") else ():
        if (reader == "plain" or format == "MARC") and re.search(look, start, re.MULTILINE):
            raise InputError(f"This is {format}, which cannot be read. {way_out}")
    return reader


def bare_name(name: str) -> str:
    """The file's name less its extensions. The dots of "2020.acl-main.207.pdf" are its own."""
    path = PurePath(name)
    bare = _EXTENSIONS.sub("", path.name)
    return path.stem if bare == path.name and path.suffix[1:].isalpha() else bare

"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator

from bibtexparser.entrypoint import parse_string
from bibtexparser.library import Library
from bibtexparser.middlewares import RemoveEnclosingMiddleware, ResolveStringReferencesMiddleware
from bibtexparser.model import Entry, ParsingFailedBlock
from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

from indexer.readers.input import Item, Source, Unreadable
from indexer.readers.streams import decode

# Each failed entry is reported once, by us.
logging.getLogger("bibtexparser").setLevel(logging.ERROR)
logging.getLogger("pylatexenc").setLevel(logging.ERROR)

_PROSE = {"title", "abstract", "keywords", "author_keywords", "keywords-plus", "author", "journal"}
# pylatexenc would drop these with their text.
_KEPT = ("texttt", "textsf", "textup", "textmd", "textnormal", "mbox", "hbox", "TeX", "LaTeX")
_MACROS = get_default_latex_context_db()
_MACROS.add_context_category(
    "kept",
    [MacroTextSpec(name, name if "TeX" in name else None, discard=False) for name in _KEPT],
    prepend=True,
)
_SPACES = {"between-macro-and-chars": True, "between-latex-constructs": True}
_TO_TEXT = LatexNodes2Text(_MACROS, math_mode="verbatim", strict_latex_spaces=_SPACES)
_NEXT_FIELD = re.compile(r'[}"][^{}"\n]*\n\s*[\w-]{3,}\s*=\s*[{"]')
_HAS_TEX = re.compile(r"[\\{]")
# Databases do not escape these.
_BARE = re.compile(r"(?<!\\)[%&#]")


def read(source: Source) -> Iterator[Item]:
    library = parse_string(decode(source.read()), parse_stack=[])
    # Databases give two papers one key, and a field twice. Neither is a reason to lose a record.
    blocks = [getattr(block, "ignore_error_block", None) or block for block in library.blocks]
    for block in blocks:
        position = f"line {(block.start_line or 0) + 1}"
        if isinstance(block, ParsingFailedBlock) or _lacks_a_comma(block):
            reason = "This entry's braces, commas or quotation marks are wrong. Correct them."
            yield Unreadable(source.name, position, reason)
        elif isinstance(block, Entry):
            record = _record(block, Library([*library.strings, block]))
            yield from source.records(position, record, "bibtex")


def _lacks_a_comma(block: object) -> bool:
    """The parser then takes the next field for a part of this one."""
    return isinstance(block, Entry) and any(_NEXT_FIELD.search(f.value) for f in block.fields)


def _record(entry: Entry, library: Library) -> dict[str, str]:
    for step in (ResolveStringReferencesMiddleware(), RemoveEnclosingMiddleware()):
        library = step.transform(library)
    values = ((field.key.lower(), " ".join(str(field.value).split())) for field in entry.fields)
    record = {name: _plain(value) if name in _PROSE else value for name, value in values if value}
    return {"citation_key": entry.key, **record}


def _plain(tex: str) -> str:
    if not _HAS_TEX.search(tex):
        return tex
    return " ".join(_TO_TEXT.latex_to_text(_BARE.sub(r"\\\g<0>", tex)).split())

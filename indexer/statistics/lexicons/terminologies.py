"""The terms of SKOS, OBO, MeSH and plain-list files."""

import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from lxml import etree

from features.language_files import language_code
from indexer.errors import InputError
from indexer.readers.elements import language_of
from indexer.readers.input import MAX_BYTES
from indexer.readers.streams import decode, read_whole
from indexer.statistics.lexicons.xml_records import elements

_SKOS = "http://www.w3.org/2004/02/skos/core#"
_SKOS_LABELS = {
    *(f"{_SKOS}{kind}Label" for kind in ("pref", "alt", "hidden")),
    "http://www.w3.org/2008/05/skos-xl#literalForm",
}
_OBO_STANZA = re.compile(r"^[ \t]*\[(\w+)\][ \t]*$", re.MULTILINE)
_OBO_NAME = re.compile(r"^[ \t]*name:[ \t]*((?:\\.|[^\n\\!])+)", re.MULTILINE)
_OBO_SYNONYM = re.compile(r'^[ \t]*\w*synonym:[ \t]*"((?:\\.|[^\n\\"])*)"', re.MULTILINE)
_OBO_OBSOLETE = re.compile(r"^[ \t]*is_obsolete:[ \t]*true", re.MULTILINE)
_TWO_COLUMNS = re.compile(r'[^\s,;](?:[ \t]*[\t;|]|,)[ \t",;]*[^\s",;]')
# Chemical names and inverted headings hold commas too, but not every one of them.
_TABLE_SHARE = 0.9


class LexiconTerm(NamedTuple):
    text: str
    language: str = ""


def skos_xml_terms(stream: IO[bytes]) -> Iterator[LexiconTerm]:
    """Not with pyoxigraph: it reads only UTF-8, and accepts cut-off files and entity bombs."""
    for resource in elements(stream):
        for node in resource.iter(etree.Element):
            if _iri(node.tag) in _SKOS_LABELS and node.text:
                yield LexiconTerm(node.text, _language(node))
            for name, value in node.items():
                if _iri(name) in _SKOS_LABELS:
                    yield LexiconTerm(str(value), _language(node))


def _iri(name: object) -> str:
    return str(name).removeprefix("{").replace("}", "")


def _language(node: etree._Element) -> str:
    return next(filter(None, map(language_of, (node, *node.iterancestors()))), "")


def skos_turtle_terms(stream: IO[bytes]) -> Iterator[LexiconTerm]:
    """N-Triples are Turtle too."""
    from pyoxigraph import Literal, RdfFormat, parse

    try:
        for quad in parse(stream, RdfFormat.TURTLE, base_iri="urn:lexicon:", lenient=True):
            if quad.predicate.value in _SKOS_LABELS and isinstance(quad.object, Literal):
                yield LexiconTerm(quad.object.value, language_code(quad.object.language or ""))
    except SyntaxError as error:
        raise InputError(f"The Turtle is cut short or damaged ({error.msg}).") from None


def mesh_terms(stream: IO[bytes]) -> Iterator[LexiconTerm]:
    """Headings and entry terms. The other strings of a record name other records."""
    for record in elements(stream):
        language = language_code(record.getroottree().getroot().get("LanguageCode", ""))
        for string in (*record.iterfind("*/String"), *record.iterfind(".//Term/String")):
            yield LexiconTerm(string.text or "", language)


def obo_terms(stream: IO[bytes]) -> Iterator[LexiconTerm]:
    text = decode(read_whole(stream, MAX_BYTES))
    _, *parts = _OBO_STANZA.split(text)
    # OBO has no closing mark, but every line ends in a line break, and a term has a name.
    nameless = parts[-2:-1] == ["Term"] and not _OBO_NAME.search(parts[-1])
    if not text.rstrip(" \t").endswith("\n") or (nameless and not _OBO_OBSOLETE.search(parts[-1])):
        raise InputError(
            "The OBO file stops inside a line or a term, so it seems to be cut short. "
            "If it is whole, end it with a line break."
        )
    for kind, stanza in zip(parts[::2], parts[1::2], strict=True):
        if kind == "Term" and not _OBO_OBSOLETE.search(stanza):
            names = [name.partition(" {")[0] for name in _OBO_NAME.findall(stanza)]
            for escaped in names + _OBO_SYNONYM.findall(stanza):
                yield LexiconTerm(re.sub(r"\\(.)", r"\1", escaped))


def listed_terms(stream: IO[bytes]) -> Iterator[LexiconTerm]:
    lines = map(str.strip, decode(read_whole(stream, MAX_BYTES)).splitlines())
    terms = [line for line in lines if line and not line.startswith("#")]
    rows = [term for term in terms if _TWO_COLUMNS.search(term)]
    if len(rows) > 1 and len(rows) >= _TABLE_SHARE * (len(terms) - 1):
        raise InputError(
            f'Its lines have several columns, as in "{rows[0][:60]}". '
            "Save the terms alone, one a line."
        )
    return map(LexiconTerm, terms)

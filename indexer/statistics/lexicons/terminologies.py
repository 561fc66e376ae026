"""What SKOS, OBO, MeSH and plain-list files say: their terms, and how their concepts are linked."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import count
from typing import IO, NamedTuple
from urllib.parse import urljoin

from lxml import etree

from features.language_files import language_code
from indexer.errors import InputError
from indexer.readers.elements import language_of
from indexer.readers.input import MAX_BYTES
from indexer.readers.streams import decode, read_whole
from indexer.statistics.lexicons.xml_records import elements


class Says(Enum):
    """What a statement's value is to its subject."""

    PREFERRED = auto()
    ALTERNATIVE = auto()
    # SKOS-XL makes a resource of each label, and that has the text as its literal form.
    PREFERRED_RESOURCE = auto()
    ALTERNATIVE_RESOURCE = auto()
    LITERAL_FORM = auto()
    # A term for more than this concept.
    WIDER_TERM = auto()
    # What is left of a deprecated concept's labels.
    FORMER_LABEL = auto()
    # Another identifier, as "GO:0008150".
    CODE = auto()
    BROADER = auto()
    NARROWER = auto()
    RELATED = auto()
    DEPRECATED = auto()
    REPLACED_BY = auto()
    # The subject has labels, but is a scheme or a group of concepts.
    NO_CONCEPT = auto()


TERMS = frozenset((Says.PREFERRED, Says.ALTERNATIVE, Says.LITERAL_FORM, Says.WIDER_TERM))


class Statement(NamedTuple):
    subject: str
    says: Says
    value: str = ""
    language: str = ""


_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
_PREDICATES = {
    f"{_SKOS}prefLabel": Says.PREFERRED,
    f"{_SKOS}altLabel": Says.ALTERNATIVE,
    f"{_SKOS}hiddenLabel": Says.ALTERNATIVE,
    f"{_SKOS}broader": Says.BROADER,
    f"{_SKOS}narrower": Says.NARROWER,
    f"{_SKOS}related": Says.RELATED,
    f"{_SKOS_XL}prefLabel": Says.PREFERRED_RESOURCE,
    f"{_SKOS_XL}altLabel": Says.ALTERNATIVE_RESOURCE,
    f"{_SKOS_XL}hiddenLabel": Says.ALTERNATIVE_RESOURCE,
    f"{_SKOS_XL}literalForm": Says.LITERAL_FORM,
    "http://www.w3.org/2000/01/rdf-schema#label": Says.FORMER_LABEL,
    "http://www.w3.org/2002/07/owl#deprecated": Says.DEPRECATED,
    "http://purl.org/dc/terms/isReplacedBy": Says.REPLACED_BY,
    f"{_RDF}type": Says.NO_CONCEPT,
}
_NO_CONCEPTS = {f"{_SKOS}{name}" for name in ("ConceptScheme", "Collection", "OrderedCollection")}
# Stands in for the file's own address, which would tie a URI to one machine.
_BASE = "file:///vocabulary/"

_MESH = "http://id.nlm.nih.gov/mesh/"
_OBO = "http://purl.obolibrary.org/obo/"
_OBO_STANZA = re.compile(r"^[ \t]*\[(\w+)\][ \t]*$", re.MULTILINE)
_OBO_NAME = re.compile(r"^[ \t]*name:[ \t]*((?:\\.|[^\n\\!])+)", re.MULTILINE)
_OBO_SYNONYM = re.compile(r'^[ \t]*(\w*)synonym:[ \t]*"((?:\\.|[^\n\\"])*)" *(\w*)', re.MULTILINE)
_OBO_OBSOLETE = re.compile(r"^[ \t]*is_obsolete:[ \t]*true", re.MULTILINE)
_OBO_LINK = re.compile(
    r"^[ \t]*(id|alt_id|is_a|replaced_by|relationship(?=: *part_of )):(?: *part_of)?[ \t]*(\S+)",
    re.MULTILINE,
)
_OBO_TAGS = {"id": Says.CODE, "alt_id": Says.CODE, "replaced_by": Says.REPLACED_BY}
_TWO_COLUMNS = re.compile(r'[^\s,;](?:[ \t]*[\t;|]|,)[ \t",;]*[^\s",;]')
# Chemical names and inverted headings hold commas too, but not every one of them.
_TABLE_SHARE = 0.9


def _skos(subject: str, predicate: str, value: str, language: str) -> Iterator[Statement]:
    says = _PREDICATES.get(predicate)
    if says is Says.DEPRECATED and value.strip().lower() not in ("true", "1"):
        return
    if says and (says is not Says.NO_CONCEPT or value in _NO_CONCEPTS):
        yield Statement(subject.removeprefix(_BASE), says, value.removeprefix(_BASE), language)


def read_skos_xml(stream: IO[bytes]) -> Iterator[Statement]:
    """Not with pyoxigraph: it reads only UTF-8, and accepts cut-off files and entity bombs."""
    unnamed = count()
    for resource in elements(stream):
        yield from _described(resource, _name(resource, "about") or f"_:{next(unnamed)}", unnamed)


def _described(node: etree._Element, subject: str, unnamed: Iterator[int]) -> Iterator[Statement]:
    yield from _skos(subject, f"{_RDF}type", _iri(node.tag), "")
    for name, value in node.items():
        if _iri(name) in _PREDICATES:
            yield from _skos(subject, _iri(name), str(value), _language(node))
    for link in node.iterchildren(etree.Element):
        predicate = _iri(link.tag)
        is_own_object = link.get(f"{{{_RDF}}}parseType") == "Resource"
        for inner in [link] if is_own_object else link.iterchildren(etree.Element):
            inner_name = _name(inner, "about") or f"_:{next(unnamed)}"
            yield from _skos(subject, predicate, inner_name, "")
            yield from _described(inner, inner_name, unnamed)
        if predicate in _PREDICATES and (target := _name(link, "resource")):
            yield from _skos(subject, predicate, target, "")
        elif predicate in _PREDICATES and link.text and link.text.strip():
            yield from _skos(subject, predicate, link.text, _language(link))


def _name(node: etree._Element, attribute: str) -> str:
    """The resource that a node is about, or that a link leads to."""
    name = node.get(f"{{{_RDF}}}{attribute}")
    if name is None and attribute == "about" and (fragment := node.get(f"{{{_RDF}}}ID")):
        name = f"#{fragment}"
    if name is None:
        return f"_:node-{local}" if (local := node.get(f"{{{_RDF}}}nodeID")) else ""
    return name if ":" in name else urljoin(node.base or "", name)


def _iri(name: object) -> str:
    return str(name).removeprefix("{").replace("}", "")


def _language(node: etree._Element) -> str:
    return next(filter(None, map(language_of, (node, *node.iterancestors()))), "")


def read_skos_turtle(stream: IO[bytes]) -> Iterator[Statement]:
    """N-Triples are Turtle too."""
    from pyoxigraph import RdfFormat, parse

    def name(term: object) -> str:
        return str(getattr(term, "value", ""))

    try:
        for quad in parse(stream, RdfFormat.TURTLE, base_iri=_BASE, lenient=True):
            if (predicate := quad.predicate.value) in _PREDICATES:
                language = language_code(getattr(quad.object, "language", None) or "")
                yield from _skos(name(quad.subject), predicate, name(quad.object), language)
    except SyntaxError as error:
        raise InputError(f"The Turtle is cut short or damaged ({error.msg}).") from None


def read_mesh(stream: IO[bytes]) -> Iterator[Statement]:
    """Its terms are headings and entry terms. The other strings of a record name other records."""
    for record in elements(stream):
        language = language_code(record.getroottree().getroot().get("LanguageCode", ""))
        code = next(((n.text or "").strip() for n in record if str(n.tag).endswith("UI")), "")
        uri = code and _MESH + code
        yield Statement(uri, Says.CODE, code)
        for string in record.iterfind("*/String"):
            yield Statement(uri, Says.PREFERRED, string.text or "", language)
        for string in record.iterfind(".//Term/String"):
            yield Statement(uri, Says.ALTERNATIVE, string.text or "", language)
        for place in record.iterfind("TreeNumberList/TreeNumber"):
            number = (place.text or "").strip()
            yield Statement(uri, Says.CODE, number)
            if "." in number:
                yield Statement(uri, Says.BROADER, number.rpartition(".")[0])
        for other in record.iterfind("SeeRelatedList//DescriptorUI"):
            yield Statement(uri, Says.RELATED, other.text or "")


def read_obo(stream: IO[bytes]) -> Iterator[Statement]:
    text = decode(read_whole(stream, MAX_BYTES))
    _, *parts = _OBO_STANZA.split(text)
    # OBO has no closing mark, but a term has a name, and most lines show where they end.
    nameless = parts[-2:-1] == ["Term"] and not _OBO_NAME.search(parts[-1])
    if not _ends_whole(text) or (nameless and not _OBO_OBSOLETE.search(parts[-1])):
        raise InputError(
            "The OBO file stops inside a line or a term, so it seems to be cut short. "
            "If it is whole, end it with a line break."
        )
    for kind, stanza in zip(parts[::2], parts[1::2], strict=True):
        if kind == "Term":
            yield from _obo_term(stanza)


def _ends_whole(text: str) -> bool:
    last = text.rpartition("\n")[2].strip()
    is_sound_link = (link := _OBO_LINK.match(last)) and f"id: {link[2]}\n" in text
    return bool(is_sound_link) or not last or last.endswith(("]", "}", ": true")) or " ! " in last


def _obo_term(stanza: str) -> Iterator[Statement]:
    links = _OBO_LINK.findall(stanza)
    code = next((value for tag, value in links if tag == "id"), "")
    uri = code if "://" in code or not code else _OBO + code.replace(":", "_")
    for tag, value in links:
        yield Statement(uri, _OBO_TAGS.get(tag, Says.BROADER), value)
    labels = [(Says.PREFERRED, name.partition(" {")[0]) for name in _OBO_NAME.findall(stanza)]
    for old_scope, synonym, scope in _OBO_SYNONYM.findall(stanza):
        is_wider = scope == "BROAD" or old_scope == "broad_"
        labels.append((Says.WIDER_TERM if is_wider else Says.ALTERNATIVE, synonym))
    if _OBO_OBSOLETE.search(stanza):
        yield Statement(uri, Says.DEPRECATED)
        labels = [(Says.FORMER_LABEL, text.removeprefix("obsolete ")) for _, text in labels]
    for says, escaped in labels:
        yield Statement(uri, says, re.sub(r"\\(.)", r"\1", escaped))


def read_list(stream: IO[bytes]) -> Iterator[Statement]:
    lines = map(str.strip, decode(read_whole(stream, MAX_BYTES)).splitlines())
    terms = [line for line in lines if line and not line.startswith("#")]
    rows = [term for term in terms if _TWO_COLUMNS.search(term)]
    if len(rows) > 1 and len(rows) >= _TABLE_SHARE * (len(terms) - 1):
        raise InputError(
            f'Its lines have several columns, as in "{rows[0][:60]}". '
            "Save the terms alone, one a line."
        )
    return (Statement("", Says.PREFERRED, term) for term in terms)

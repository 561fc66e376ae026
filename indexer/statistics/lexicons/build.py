"""From a file of any lexicon format, known by its content, to a Lexicon."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple, TypeVar

import numpy as np

from features.language import LANGUAGES
from features.statistics.lexicon import Lexicon
from features.text.words import term_ids
from indexer.errors import InputError
from indexer.readers.elements import language_of, name_of
from indexer.readers.streams import open_stream
from indexer.statistics.lexicons import terminologies, wikipedia
from indexer.statistics.lexicons.terminologies import TERMS, Statement
from indexer.statistics.lexicons.xml_records import root_of

Item = TypeVar("Item")
Report = Callable[[int, int | None], None]

WIKIPEDIA = "Wikipedia anchors"
READERS: dict[str, Callable[[IO[bytes]], Iterator[Statement]]] = {
    "SKOS": terminologies.read_skos_xml,
    "SKOS (Turtle)": terminologies.read_skos_turtle,
    "MeSH": terminologies.read_mesh,
    "OBO": terminologies.read_obo,
    "list": terminologies.read_list,
}
_KIND_BY_ROOT = {
    "RDF": "SKOS",
    "mediawiki": WIKIPEDIA,
    **{f"{name}RecordSet": "MeSH" for name in ("Descriptor", "Qualifier", "Supplemental")},
}
_KIND_BY_START = {
    "SKOS (Turtle)": (
        r"(?:#.*\s+)*+(?:@(?:prefix|base)\s|(?i:prefix)\s+\S*:\s*<|(?:<\w+:/\S*>|_:\S+)\s+<)"
    ),
    "XML": r"<[?!]|<[\w.-]+(?::[\w.-]+)?(?:[\s/]|>(?!\t))",
    "JSON": r'(?:\[\s*)?(?:\{\s*)?"[^"\n]*"\s*:|\[\s*"',
    "OBO": r"(?s:.*\n)?[ \t]*(?:format-version:|\[(?:Term|Typedef)\][ \t]*\r?\n)",
}
_FORMATS = "Give SKOS (RDF/XML or Turtle), OBO, MeSH XML, a MediaWiki dump or a list of terms."
# Thesauri tell senses apart in brackets, which no text repeats: "Mercury (planet)".
QUALIFIER = re.compile(r" \([^()]*\)$")
_BATCH = 20_000


class Built(NamedTuple):
    kind: str
    lexicon: Lexicon


def build_lexicon(path: Path, language: str, report: Report = lambda done, total: None) -> Built:
    """`language` is that of the terms for which the file states none."""
    try:
        kind = kind_of(path)
        if kind != WIKIPEDIA and kind not in READERS:
            raise InputError(f"It is {kind}. {_FORMATS}")
        if kind == WIKIPEDIA:
            lexicon = wikipedia.keyphraseness(
                lambda: read_file(path, wikipedia.articles, report), _dump_language(path, language)
            )
        else:
            lexicon = _terminology(read_file(path, READERS[kind], report), _supported(language))
        if not len(lexicon):
            raise InputError(f"Read as {kind}, it has no terms in a supported language. {_FORMATS}")
    except InputError as error:
        raise InputError(f"{path}: {error}\nNothing was imported.") from None
    except MemoryError:
        raise InputError(
            f"{path}: It does not fit in memory. Split it.\nNothing was imported."
        ) from None
    return Built(kind, lexicon)


def kind_of(path: Path) -> str:
    """A key of READERS, or else what the file is instead."""
    if path.exists() and not path.is_file():
        raise InputError("It is a folder or a pipe. Give a file.")
    with open_stream(path) as (stream, head):
        if head.startswith(b"PK\x03\x04"):
            raise InputError("It is a zip file. Unpack it first.")
        start = head.decode(json.detect_encoding(head), "replace").lstrip()
        kind = next((k for k, look in _KIND_BY_START.items() if re.match(look, start)), "list")
        if kind == "XML":
            root = name_of(root_of(stream))
            kind = _KIND_BY_ROOT.get(root, f"XML with the root <{root}>")
    return kind


def _dump_language(path: Path, default: str) -> str:
    with open_stream(path) as (stream, _):
        declared = language_of(root_of(stream))
    return _supported(declared or default)


def _supported(language: str) -> str:
    if language not in LANGUAGES:
        raise InputError(f'Its language is "{language}", and not one of {", ".join(LANGUAGES)}.')
    return language


def read_file(
    path: Path, read: Callable[[IO[bytes]], Iterable[Item]], report: Report
) -> Iterator[Item]:
    with open_stream(path) as (stream, _):
        for done, item in enumerate(read(stream)):
            if not done % 100:
                report(done, None)
            yield item


def _terminology(statements: Iterator[Statement], default_language: str) -> Lexicon:
    terms = (statement for statement in statements if statement.says in TERMS)
    ids = [np.empty(0, np.int64)]
    while batch := list(islice(terms, _BATCH)):
        for language in LANGUAGES:
            own = (term.value for term in batch if (term.language or default_language) == language)
            ids.append(term_ids([QUALIFIER.sub("", text.strip()) for text in own], language))
    return Lexicon.of_terms(np.concatenate(ids))

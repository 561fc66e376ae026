"""How search results and topic descriptions are printed."""

import re
import textwrap
from collections.abc import Iterable
from enum import StrEnum
from itertools import zip_longest
from typing import TYPE_CHECKING
from urllib.parse import quote

from indexer.cli.output import heading, print_json, print_table, say

if TYPE_CHECKING:
    from features.document import Document
    from indexer.retrieval.highlights import Fragment
    from indexer.retrieval.results import Hit, Results
    from indexer.retrieval.topics import Topic

_INDENT = " " * 5
_WIDTH = 100


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    TREC = "trec"
    QUERY = "query"

    @property
    def default_top(self) -> int:
        return 100 if self is Format.TREC else 10

    @property
    def shows_passages(self) -> bool:
        return self in (Format.TABLE, Format.JSON)


def print_results(asked: "Document", results: "Results", format: Format) -> None:
    if format is Format.JSON:
        print_json({"id": asked.id, **results.to_json()})
    elif format is Format.QUERY:
        print_json({"query": results.query})
    elif format is Format.TREC:
        for hit in results.hits:
            topic = _trec_id(asked.id or "1")
            say(f"{topic} Q0 {_trec_id(hit.id)} {hit.rank} {hit.score:.6f} keyterms")
    else:
        if asked.id:
            say(heading(asked.id, asked.title or textwrap.shorten(asked.text[:500], 80)))
        print_hits(results)


def print_hits(results: "Results") -> None:
    matches = f"{results.total:,} match{'es' * (results.total != 1)}"
    if not results.hits:
        say(f"No hits on this page, of {matches}." if results.total else "No matches.")
        return
    say(f"Hits {results.hits[0].rank} to {results.hits[-1].rank} of {matches}\n")
    for hit in results.hits:
        _print_hit(hit)
    if results.feedback:
        say(textwrap.fill(f"Key-terms of the best hits: {', '.join(results.feedback)}", _WIDTH))


def print_topic(topic: "Topic") -> None:
    say(heading(topic.id, topic.title))
    if topic.classes:
        say(f"Classes: {', '.join(topic.classes)}")
    if topic.before:
        say(f"Prior art is from before {topic.before} (its {topic.before_is.replace('_', ' ')}).")
    terms = [(term.term, f"{term.score:.3f}") for term in topic.terms]
    words = [(word.word, word.weight) for word in topic.words]
    rows = zip_longest(terms, words, fillvalue=("", ""))
    print_table(["key-term", "score", "word", "weight"], [(*term, *word) for term, word in rows])
    say()


def _print_hit(hit: "Hit") -> None:
    details = filter(None, (hit.id, hit.date, " ".join(hit.classes[:4]), f"score {hit.score:.2f}"))
    shared = f"Shared key-terms: {', '.join(hit.shared)}" if hit.shared else ""
    first = f"{hit.rank:>3}. "
    for line in filter(None, (hit.title, " | ".join(details), _marked(hit.passage), shared)):
        plain = " ".join(line.split())
        say(textwrap.fill(plain, _WIDTH, initial_indent=first, subsequent_indent=_INDENT))
        first = _INDENT
    say()


def _marked(spans: "Iterable[Fragment]") -> str:
    return "".join(f"«{s.text}»" if s.marked else s.text for s in spans).replace("» «", " ")


def _trec_id(id: str) -> str:
    """A run's columns are parted by white space, so an id's own is percent-encoded."""
    return re.sub(r"\s", lambda space: quote(space[0]), id)

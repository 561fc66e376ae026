"""How search results and topic descriptions are printed."""

import re
import textwrap
from collections.abc import Iterable
from enum import StrEnum
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from indexer.cli.output import heading, print_json, print_table, printable, say

if TYPE_CHECKING:
    from features.document import Document
    from indexer.retrieval.chart import Chart
    from indexer.retrieval.claims import Feature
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
    CSV = "csv"

    @property
    def default_top(self) -> int:
        return 100 if self is Format.TREC else 10

    @property
    def shows_passages(self) -> bool:
        return self in (Format.TABLE, Format.JSON, Format.CSV)


class Answer(NamedTuple):
    """`lines` are those of the run to print: it has one for each copy too."""

    results: "Results"
    chart: "Chart | None" = None
    lines: slice = slice(0, None)


def print_answer(asked: "Document", answer: Answer, format: Format, is_first: bool) -> None:
    results, chart, lines = answer
    if format is Format.JSON:
        print_json({"id": asked.id, **results.to_json(), **(chart.to_json() if chart else {})})
    elif format is Format.CSV:
        from indexer.retrieval.exports import chart_csv, hits_csv

        text = chart_csv(chart, asked.id) if chart else hits_csv(results.hits, asked.id)
        print(printable(text if is_first else text.partition("\n")[2]), end="")
    elif format is Format.QUERY:
        print_json({"query": results.query})
    elif format is Format.TREC:
        first = results.hits[0].rank if results.hits else 1
        for rank, (id, score) in list(enumerate(results.run().items(), first))[lines]:
            say(f"{_trec_id(asked.id or '1')} Q0 {_trec_id(id)} {rank} {score:.6f} keyterms")
    else:
        if asked.id:
            say(heading(asked.id, asked.title or textwrap.shorten(asked.text[:500], 80)))
        print_hits(results)
        if chart:
            _print_chart(chart)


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
    if topic.before and not topic.any_date:
        say(f"Prior art is from before {topic.before} (its {topic.before_is.replace('_', ' ')}).")
    for feature in topic.features:
        _print_feature(feature)
    terms = [(term.term, f"{term.score:.3f}") for term in topic.terms]
    words = [(word.word, word.weight) for word in topic.words]
    rows = zip_longest(terms, words, fillvalue=("", ""))
    print_table(["key-term", "score", "word", "weight"], [(*term, *word) for term, word in rows])
    say()


def _print_hit(hit: "Hit") -> None:
    details = filter(None, (hit.id, hit.date, " ".join(hit.classes[:4]), f"score {hit.score:.2f}"))
    shared = f"Shared key-terms: {', '.join(hit.shared)}" if hit.shared else ""
    timing = hit.timing.mark and f"{hit.timing.mark.upper()}{hit.filed and f' (filed {hit.filed})'}"
    named = (f"{c.id}{c.timing.mark and f' ({c.timing.mark})'}" for c in hit.copies)
    copies = f"Copies: {', '.join(named)}" if hit.copies else ""
    first = f"{hit.rank:>3}. "
    lines = (hit.title, " | ".join(details), timing, _marked(hit.passage), shared, copies)
    for line in filter(None, lines):
        _print_wrapped(first, line)
        first = _INDENT
    say()


def _print_chart(chart: "Chart") -> None:
    say("\nClaim chart")
    for row in chart.rows:
        say()
        _print_feature(row.feature)
        for hit, found in zip(chart.hits, row.passages, strict=True):
            lacks = f" Lacks: {', '.join(found.missing)}." if found and found.missing else ""
            said = f", {found.place}: {_marked(found.spans)}{lacks}" if found else ": none"
            _print_wrapped(f"{_INDENT}{hit.rank:>3}. ", f"{hit.id}{said}")


def _print_feature(feature: "Feature") -> None:
    new = " [characterising]" if feature.characterising else ""
    _print_wrapped(f"{feature.label:>3}  ", f"{feature.text}{new}")


def _print_wrapped(first: str, line: str) -> None:
    plain = " ".join(line.split())
    say(textwrap.fill(plain, _WIDTH, initial_indent=first, subsequent_indent=" " * len(first)))


def _marked(spans: "Iterable[Fragment]") -> str:
    return "".join(f"«{s.text}»" if s.marked else s.text for s in spans).replace("» «", " ")


def _trec_id(id: str) -> str:
    """A run's columns are parted by white space, so an id's own is percent-encoded."""
    return re.sub(r"\s", lambda space: quote(space[0]), id)

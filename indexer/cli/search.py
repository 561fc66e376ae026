"""`keyterms search`, `topic` and `similar`."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.hits import Answer, Format, print_answer, print_topic
from indexer.cli.inputs import Usable
from indexer.cli.options import FieldOption, IndexArgument, StyleOption, open_index, with_settings
from indexer.cli.output import note, print_json, say
from indexer.errors import InputError, UsageError

if TYPE_CHECKING:
    from features.document import Document
    from indexer.retrieval.boolean import SearchStrings
    from indexer.retrieval.searcher import Searcher
    from indexer.retrieval.topics import Topic
    from indexer.settings import Settings

app = typer.Typer()


class TopicFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    QUERY = "query"
    BOOLEAN = "boolean"


class Database(StrEnum):
    ESPACENET = "espacenet"
    LENS = "lens"


Files = Annotated[list[Path] | None, typer.Argument(metavar="FILE", help="Files or folders.")]
Ids = Annotated[
    list[str] | None, typer.Option("--id", metavar="ID", help="A document of the index.")
]
Top = Annotated[
    int | None,
    typer.Option("--top", min=1, metavar="N", help="Hits to list (default 10; 100 for trec)."),
]
Page = Annotated[int, typer.Option(min=1, metavar="N", help="Which page of --top hits to list.")]
Terms = Annotated[
    list[str] | None,
    typer.Option("--term", metavar="TERM", help="Only hits with this key-term. Repeat for all."),
]
Classes = Annotated[
    list[str] | None,
    typer.Option("--class", metavar="CLASS", help="Only hits in or under it. Repeat for any."),
]
Since = Annotated[str, typer.Option(metavar="DATE", help="From this year, month or day.")]
Until = Annotated[str, typer.Option(metavar="DATE", help="To this year, month or day, included.")]
Claim = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="This claim, with those it depends on.")
]
Boost = Annotated[
    list[str] | None, typer.Option(metavar="TERM", help="Make it count most. May be repeated.")
]
Drop = Annotated[
    list[str] | None, typer.Option(metavar="TERM", help="Take it out. May be repeated.")
]
Add = Annotated[
    list[str] | None, typer.Option(metavar="TERM", help="Search for it too. May be repeated.")
]
Before = Annotated[
    str, typer.Option(metavar="DATE", help="The priority date, in place of the document's own.")
]
AnyDate = Annotated[bool, typer.Option("--any-date", help="Lift the cut-off date.")]
FormatOption = Annotated[
    Format, typer.Option(help="json is a line for each search; query is the engine's query.")
]


@app.command()
@with_settings
def search(
    settings: "Settings",
    index: IndexArgument,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="Plain words, in quotes.")] = "",
    queries: Annotated[
        Path | None, typer.Option(metavar="FILE", help='A batch: {"id", "text"} on each line.')
    ] = None,
    term: Terms = None,
    classes: Classes = None,
    since: Since = "",
    until: Until = "",
    hits: Top = None,
    page: Page = 1,
    format: FormatOption = Format.TABLE,
) -> None:
    """Search an index, ranking by its documents' words and key-terms."""
    from features.document import Document
    from indexer.retrieval.filters import Filters

    filters = Filters(tuple(term or ()), tuple(classes or ()), since, until)
    if queries and query:
        raise UsageError("Give a QUERY or --queries FILE, not both.")
    if not (queries or query.strip() or filters):
        raise UsageError("The query is empty. Give words to search for, a filter, or --queries.")
    searcher = open_index(index, settings).searcher()
    top = hits or format.default_top

    def answer(asked: Document) -> Answer:
        text = " ".join((asked.title, asked.abstract, asked.text, *asked.keywords)).strip()
        if queries and not text:
            raise InputError('It has no "text" to search for.')
        found = searcher.search(
            text, filters, top=top, offset=(page - 1) * top, highlight=format.shows_passages
        )
        return Answer(found)

    batch = Usable(settings, [queries] if queries else [], None)
    _each(batch, [] if queries else [Document(text=query)], _printer(answer, format))


@app.command()
@with_settings
def similar(
    settings: "Settings",
    index: IndexArgument,
    files: Files = None,
    ids: Ids = None,
    claim: Claim = None,
    boost: Boost = None,
    drop: Drop = None,
    add: Add = None,
    before: Before = "",
    any_date: AnyDate = False,
    term: Terms = None,
    classes: Classes = None,
    since: Since = "",
    until: Until = "",
    hits: Top = None,
    page: Page = 1,
    chart: Annotated[
        bool, typer.Option("--chart", help="Each feature's best passage in each hit.")
    ] = False,
    format: FormatOption = Format.TABLE,
    style: StyleOption = None,
    field: FieldOption = None,
) -> None:
    """Find prior art or related work for files, printed topics, or documents of the index.

    Hits were published before the document's priority date, else its filing date, else its date.
    Applications that were filed before it and published after it are listed too, and marked.
    The document, its family and the ids in its "exclude" field are left out.
    """
    from indexer.retrieval.chart import chart_of
    from indexer.retrieval.filters import Filters
    from indexer.retrieval.steering import Steering

    filters = Filters(tuple(term or ()), tuple(classes or ()), since, until)
    steering = Steering(claim, boost or (), drop or (), add or (), before, any_date)
    if chart and not format.shows_passages:
        raise UsageError(f"A chart has no {format} format. Choose table, json or csv.")
    _require_documents(files, ids)
    searcher = open_index(index, settings).searcher()
    top = hits or format.default_top

    def answer(document: "Document") -> Answer:
        wanted = _with_words(searcher.topic(document, steering))
        if format is Format.TREC:
            found = searcher.similar(wanted, filters, top=page * top, highlight=False)
            return Answer(found, lines=slice((page - 1) * top, page * top))
        found = searcher.similar(
            wanted, filters, top=top, offset=(page - 1) * top, highlight=format.shows_passages
        )
        return Answer(found, chart_of(searcher.collection, wanted, found.hits) if chart else None)

    _each(
        Usable(settings, files or [], field, index),
        _indexed(searcher, ids),
        _printer(answer, format),
    )


@app.command()
@with_settings
def topic(
    settings: "Settings",
    files: Files = None,
    index: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use this index's statistics and fields.")
    ] = None,
    ids: Ids = None,
    claim: Claim = None,
    boost: Boost = None,
    drop: Drop = None,
    add: Add = None,
    before: Before = "",
    any_date: AnyDate = False,
    format: Annotated[
        TopicFormat, typer.Option(help="json, query and boolean are a line for each document.")
    ] = TopicFormat.TABLE,
    database: Annotated[
        Database, typer.Option(help="Whose syntax a boolean string has.")
    ] = Database.ESPACENET,
    style: StyleOption = None,
    field: FieldOption = None,
) -> None:
    """Describe what documents are about, as weighted key-terms and words, or as a ready query.

    A boolean string is for a patent database. With --index, it gains that collection's synonyms.
    """
    from indexer.retrieval.boolean import search_strings
    from indexer.retrieval.collection import Layout
    from indexer.retrieval.description import describe_topic
    from indexer.retrieval.engine_query import engine_query
    from indexer.retrieval.steering import Steering
    from indexer.statistics.extractors import extractor_for

    _require_documents(files, ids)
    steering = Steering(claim, boost or (), drop or (), add or (), before, any_date)
    indexed: Iterable[Document] = ()
    strings_of: Callable[[Topic], SearchStrings] = search_strings
    scope = None
    if index:
        opened = open_index(index, settings)
        searcher, strings_of = opened.searcher(), opened.search_strings
        layout, extractor = searcher.collection.layout, searcher.extractor
        indexed, scope = _indexed(searcher, ids), searcher.collection.scope
    elif ids:
        raise UsageError("--id names a document of an index. Add --index NAME.")
    else:
        layout, extractor = Layout(), extractor_for(settings)

    def show(document: "Document") -> None:
        described = _with_words(describe_topic(document, extractor, steering))
        if format is TopicFormat.TABLE:
            print_topic(described)
        elif format is TopicFormat.JSON:
            print_json(described.to_json())
        elif format is TopicFormat.BOOLEAN:
            strings = strings_of(described)
            say(strings.lens if database is Database.LENS else strings.espacenet)
            for text in strings.notes:
                note(text)
        else:
            print_json({"query": engine_query(layout, described, [scope] if scope else [])})

    _each(Usable(settings, files or [], field, index), indexed, show)


def _require_documents(files: list[Path] | None, ids: list[str] | None) -> None:
    if not (files or ids):
        raise UsageError("No document is given. Name a file, or an indexed document with --id.")


def _with_words(topic: "Topic") -> "Topic":
    if not topic.words:
        raise InputError("It has no words that could describe it.")
    return topic


def _indexed(searcher: "Searcher", ids: list[str] | None) -> "Iterable[Document]":
    return (searcher.collection.get(id).document for id in ids or ())


def _printer(
    answer: "Callable[[Document], Answer]", format: Format
) -> "Callable[[Document], None]":
    told: set[str] = set()
    done: set[str] = set()

    def show(document: "Document") -> None:
        if format is Format.TREC and document.id in done:
            raise InputError("An earlier one has this id, and a run needs each once. Rename it.")
        results = (answered := answer(document)).results
        print_answer(document, answered, format, is_first=not done)
        done.add(document.id)
        for text in results.notes:
            # What is said of the index is said once in a batch.
            if text not in told or not results.hits:
                note(f"{document.id}: {text}" if document.id and not results.hits else text)
            told.add(text)

    return show


def _each(files: Usable, more: "Iterable[Document]", show: "Callable[[Document], None]") -> None:
    """One that fails is reported, and the rest are still done."""
    for document in chain(files, more):
        try:
            show(document)
        except InputError as error:
            note(f"{document.id or 'Error'}: {error}")
            files.failed += 1
    files.exit_if_any_failed()

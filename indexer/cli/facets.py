"""`keyterms facets`: the labels of an index, or of the documents that match a query."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import IndexArgument, open_index, with_settings
from indexer.cli.output import documents, note, print_csv, print_json, print_table

if TYPE_CHECKING:
    from indexer.settings import Settings
    from indexer.subjects.tree import SubjectCount

app = typer.Typer()


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


@app.command()
@with_settings
def facets(
    settings: "Settings",
    index: IndexArgument,
    query: Annotated[
        str, typer.Argument(metavar="QUERY", help="Words, in quotes, that each document must hold.")
    ] = "",
    label: Annotated[
        list[str] | None,
        typer.Option("--label", metavar="LABEL", help="Drill down to this label. Repeatable."),
    ] = None,
    subject: Annotated[
        list[str] | None,
        typer.Option(
            "--subject", metavar="SUBJECT", help="Drill down to this URI or label. Repeatable."
        ),
    ] = None,
    distinctive: Annotated[
        bool, typer.Option("--distinctive", help="Rank by what sets these documents apart.")
    ] = False,
    related: Annotated[
        str, typer.Option(metavar="LABEL", help="The labels that go with this one.")
    ] = "",
    prefix: Annotated[
        str, typer.Option(metavar="TEXT", help="Type-ahead: a word or an acronym starts so.")
    ] = "",
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many values.")] = 20,
    output: Annotated[Format, typer.Option("--format")] = Format.TABLE,
) -> None:
    """Count the labels and subjects of an index, or of the documents that match a query."""
    page = open_index(index, settings).facets(
        query,
        labels=label or (),
        subjects=subject or (),
        related=related,
        distinctive=distinctive,
        prefix=prefix,
        top=top,
    )
    rows = [(value.label, value.count) for value in page.values]
    if output is Format.JSON:
        print_json(page.to_json())
    elif output is Format.CSV:
        print_csv(["label", "count"], rows)
    elif rows:
        print_table(["Label", "Documents"], rows, title=documents(page.total))
    else:
        note(f"No labels to show for the {documents(page.total)} selected.")
    if output is Format.TABLE and page.subjects:
        print_table(["Subject", "Documents"], _indented(page.subjects))


def _indented(tree: "Sequence[SubjectCount]", depth: int = 0) -> Iterator[tuple[str, int]]:
    for subject in tree:
        yield "· " * depth + subject.label, subject.count
        yield from _indented(subject.narrower, depth + 1)

"""`keyterms facets`: the labels of an index, or of the documents that match a query."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import IndexArgument, open_index, with_settings
from indexer.cli.output import documents, note, print_csv, print_json, print_table

if TYPE_CHECKING:
    from indexer.settings import Settings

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
    """Count the labels of an index, or of the documents that match a query."""
    page = open_index(index, settings).facets(
        query, labels=label or (), related=related, distinctive=distinctive, prefix=prefix, top=top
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

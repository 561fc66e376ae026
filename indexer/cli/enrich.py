"""`enrich` and `template`: key-terms for documents before they are indexed."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import (
    IndexArgument,
    LabelsOption,
    LanguageOption,
    ModelOption,
    StyleOption,
    TopOption,
    open_index,
    with_settings,
)
from indexer.cli.output import note
from indexer.errors import InputError

if TYPE_CHECKING:
    from indexer.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def enrich(
    settings: "Settings",
    index: IndexArgument,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help='JSON Lines (default: "-", the standard input).'),
    ] = None,
    top: TopOption = None,
    labels: LabelsOption = None,
    style: StyleOption = None,
    model: ModelOption = None,
    language: LanguageOption = None,
) -> None:
    """Print JSON Lines again, each with the `keyterms` object that `run` would write.

    Nothing else of a line changes. One that cannot be enriched is reported, and printed as it is.
    The body of a `_bulk` request will do too.
    """
    opened, failed = open_index(index, settings), 0

    def report(problem: str) -> None:
        nonlocal failed
        failed += 1
        note(problem)

    def enriched(file: Path) -> Iterator[bytes]:
        from indexer.readers.streams import open_stream

        # Looking into a pipe for its packing would hold back the first lines.
        piped = nullcontext((sys.stdin.buffer, b""))
        try:
            with piped if str(file) == "-" else open_stream(file) as (stream, _):
                yield from opened.enrich_lines(stream, lambda text: report(f"{file}, {text}"))
        except InputError as error:
            report(f"{file}: {error}")

    for file in files or [Path("-")]:
        for lines in enriched(file):
            sys.stdout.buffer.write(lines)
            sys.stdout.buffer.flush()
    if failed:
        raise typer.Exit(1)


@app.command()
def template() -> None:
    """Print a component template that makes any new index ready for the `keyterms` object."""
    from indexer.index import component_template

    print(component_template())

"""`keyterms vocabulary`: the thesaurus from which an index's documents get their subjects."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import IndexArgument, JsonOption, open_index, with_settings
from indexer.cli.output import note, print_json, print_table, progress, say

if TYPE_CHECKING:
    from indexer.settings import Settings
    from indexer.subjects.vocabulary import Summary

app = typer.Typer(
    name="vocabulary", help="Give an index a controlled vocabulary.", no_args_is_help=True
)


@app.command("set")
@with_settings
def set_(
    settings: "Settings",
    index: IndexArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="It may be in gzip or bzip2.")],
    language: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="The language to show subjects in (default: en)."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Set SKOS, OBO, MeSH XML or a table of URIs and labels, in place of any before it."""
    with progress("Reading") as report:
        summary = open_index(index, settings).set_vocabulary(
            file, language=language, progress=report
        )
    _print(summary, as_json)
    note(f"To give the documents their subjects: keyterms run {index}")


@app.command()
@with_settings
def show(settings: "Settings", index: IndexArgument, as_json: JsonOption = False) -> None:
    """Describe the vocabulary, and say how many examples the index has learned from."""
    if summary := open_index(index, settings).vocabulary():
        _print(summary, as_json)
    elif as_json:
        print_json(None)
    else:
        note(f'"{index}" has no vocabulary. Give it one with: keyterms vocabulary set {index} FILE')


@app.command()
@with_settings
def remove(settings: "Settings", index: IndexArgument) -> None:
    """Remove the vocabulary. The next run takes the subjects out of the documents."""
    open_index(index, settings).remove_vocabulary()
    say(f"Removed. To take the subjects out of the documents: keyterms run {index}")


def _print(summary: "Summary", as_json: bool) -> None:
    if as_json:
        print_json(summary.to_json())
        return
    print_table([summary.file, summary.kind], summary.facts().items())

"""`keyterms load`: files into an index."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import FieldOption, FilesArgument, open_index, with_settings
from indexer.cli.output import documents, note, progress, say
from indexer.errors import UsageError

if TYPE_CHECKING:
    from indexer.index import Index
    from indexer.settings import Settings

app = typer.Typer()


@app.command()
@with_settings
def load(
    settings: "Settings",
    index: Annotated[str, typer.Argument(metavar="INDEX", help="The index to load into.")],
    files: FilesArgument,
    field: FieldOption = None,
) -> None:
    """Load files or folders into an index, creating it if it is new.

    A document replaces the one that has its id, so loading a file twice adds nothing.
    """
    # `load *.pdf` would make an index named after the first file, and leave that file out.
    if Path(index).suffix and Path(index).is_file():
        raise UsageError(
            f'"{index}" is a file. Name the index first, as in: keyterms load papers {index}'
        )
    if not load_files(open_index(index, settings), files, field):
        raise typer.Exit(1)


def load_files(index: "Index", files: list[Path], field: list[str] | None) -> bool:
    """Whether every document was loaded."""
    from indexer.stored.load import UNINDEXED

    with progress("Loading") as report:
        totals = index.load(files, fields=field, on_failure=note, progress=report)
    say(f'Loaded {documents(totals.loaded)} into "{index.name}".')
    if totals.replaced:
        say(f"{totals.replaced:,} of them replaced a document with the same id.")
    if totals.set_aside:
        say(f'{totals.set_aside:,} had values that the index cannot take, kept in "{UNINDEXED}".')
    if totals.failed:
        note(
            f"{totals.failed:,} could not be loaded. Correct what is listed above, and load again."
        )
    return not totals.failed

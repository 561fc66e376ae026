"""`keyterms load`: files into an index."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import FieldOption, FilesArgument, with_settings
from indexer.cli.output import documents, note, progress, say
from indexer.errors import InputError, UsageError

if TYPE_CHECKING:
    from indexer.cluster import Cluster
    from indexer.settings import Settings
    from indexer.stored.load import Loaded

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
    from indexer.cluster import connect

    # `load *.pdf` would make an index named after the first file, and leave that file out.
    if Path(index).suffix and Path(index).is_file():
        raise UsageError(
            f'"{index}" is a file. Name the index first, as in: keyterms load papers {index}'
        )
    if load_files(connect(settings), index, files, field or []).failed:
        raise typer.Exit(1)


def load_files(cluster: "Cluster", index: str, files: list[Path], field: list[str]) -> "Loaded":
    from indexer.readers import Fields, read_files
    from indexer.stored.load import UNINDEXED, load_documents

    items = read_files(files, Fields.parse(field), cluster.settings.grobid_url)
    with progress("Loading") as report:
        totals = load_documents(cluster, index, items, note, report)
    if not totals.loaded:
        raise InputError(f'Nothing was loaded into "{index}": the input has no usable document.')
    say(f'Loaded {documents(totals.loaded)} into "{index}".')
    if totals.replaced:
        say(f"{totals.replaced:,} of them replaced a document with the same id.")
    if totals.set_aside:
        say(f'{totals.set_aside:,} had values that the index cannot take, kept in "{UNINDEXED}".')
    if totals.failed:
        note(
            f"{totals.failed:,} could not be loaded. Correct what is listed above, and load again."
        )
    return totals

"""`keyterms demo`: the main commands one after another, each shown as it would be typed."""

import hashlib
import inspect
import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.engine import start_local_node
from indexer.cli.facets import facets
from indexer.cli.load import load_files
from indexer.cli.options import FieldOption, open_index, with_settings
from indexer.cli.output import note, say
from indexer.cli.run import run
from indexer.cli.search import search

if TYPE_CHECKING:
    from indexer.settings import Settings

app = typer.Typer()

EXAMPLES = Path(__file__).parents[1] / "examples.jsonl"


@app.command()
@with_settings
def demo(
    settings: "Settings",
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help="Your own files or folders, in place of the examples."),
    ] = None,
    field: FieldOption = None,
) -> None:
    """Load 40 invented documents, give them key-terms, and show facets and a search.

    It starts the local node unless a cluster is given.
    """
    is_local = not (settings.url or settings.cloud_id)
    if is_local:
        _show("engine", "start")
        say(start_local_node(settings))
    index = _index_for(settings, files)
    _show("load", index, *map(os.path.relpath, files or [EXAMPLES]))
    if not files:
        note("The examples are invented: these studies and patents do not exist.")
    failed = not load_files(open_index(index, settings), files or [EXAMPLES], field)
    _show("run", index)
    try:
        inspect.unwrap(run)(settings, index)
    except typer.Exit:
        failed = True
    _browse(settings, index)
    _say_what_next(settings, index, is_local)
    if failed:
        raise typer.Exit(1)


def _index_for(settings: "Settings", files: list[Path] | None) -> str:
    """Each set of files gets its own index, so that no demo mixes with another or deletes it."""
    name = f"{settings.state_prefix}-demo"
    if not files:
        return name
    paths = b"\0".join(sorted(bytes(file.resolve()) for file in files))
    return f"{name}-{hashlib.sha256(paths).hexdigest()[:6]}"


def _browse(settings: "Settings", index: str) -> None:
    _show("facets", index, "--top", "10")
    inspect.unwrap(facets)(settings, index, top=10)
    for commonest in open_index(index, settings).facets(top=1).values:
        _show("search", index, commonest.label, "--top", "3")
        inspect.unwrap(search)(settings, index, commonest.label, hits=3)


def _say_what_next(settings: "Settings", index: str, is_local: bool) -> None:
    if is_local:
        say(f"\nThe local node goes on running until: {_typed('engine', 'stop')}")
    say("\nTo explore this index in the admin UI, run:\n")
    say(f"    {_typed('serve', *(['--url', settings.url] if settings.url else []))}\n")
    say(f'Then open the address that it prints, and choose "{index}".')


def _show(*arguments: str) -> None:
    say(f"\n$ {_typed(*arguments)}")
    sys.stdout.flush()


def _typed(*arguments: str) -> str:
    """After `make demo` the command is in a virtual environment that is not on the PATH."""
    installed = Path(sys.executable).with_name("keyterms")
    on_path = shutil.which("keyterms") or not installed.exists()
    return shlex.join(["keyterms" if on_path else os.path.relpath(installed), *arguments])

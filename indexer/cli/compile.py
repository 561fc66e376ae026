"""`compile`."""

from typing import TYPE_CHECKING

import typer

from indexer.cli.options import with_local_settings
from indexer.cli.output import note
from indexer.errors import KeytermsError

if TYPE_CHECKING:
    from indexer.settings import Settings

app = typer.Typer()


@app.command("compile")
@with_local_settings
def compile_kernels(settings: "Settings") -> None:
    """Compile everything now that would be compiled on first use, as in an image build."""
    from indexer.compilation import compile_all

    if not compile_all():
        raise KeytermsError("Compiling failed, for the reason above.")
    note("Compiled.")

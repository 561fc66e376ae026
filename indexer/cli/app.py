"""The `keyterms` command: its subcommands, and how failures reach the user."""

import io
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from indexer.cli.output import log_to_stderr, note
from indexer.errors import KeytermsError
from indexer.parallel import tune_process

# In the order of `--help`.
COMMAND_MODULES = (
    "demo",
    "extract",
    "load",
    "run",
    "enrich",
    "health",
    "facets",
    "curate",
    "vocabulary",
    "search",
    "compare",
    "serve",
    "models",
    "engine",
    "compile",
    "stats",
    "hal",
    "lexicon",
)


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                # Typer ends quietly on a closed pipe, but only if it shows before the exit.
                sys.stdout.flush()
        except KeytermsError as error:
            note(f"Error: {error}")
            raise typer.Exit(error.exit_code) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            note(f"Error: {place}{error.strerror or error}")
            raise typer.Exit(1) from None


app = typer.Typer(
    name="keyterms",
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    # Rich's help takes longer to import than all the rest, and its tracebacks can show secrets.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _name in COMMAND_MODULES:
    app.add_typer(import_module(f"indexer.cli.{_name}").app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"keyterms {version('keyterms')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Key-terms for the articles and patents in an Elasticsearch or OpenSearch index.

    To see it work, run: keyterms demo
    """
    log_to_stderr()


def main() -> None:
    tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Results are UTF-8 whatever the locale, as JSON must be.
        sys.stdout.reconfigure(encoding="utf-8")
    app(prog_name="keyterms")

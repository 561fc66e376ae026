"""`keyterms hal`: author keywords from the HAL archive."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import with_settings
from indexer.cli.output import progress, say
from indexer.errors import UsageError

if TYPE_CHECKING:
    from indexer.settings import Settings

app = typer.Typer(name="hal", help="Import author keywords from HAL.", no_args_is_help=True)


@app.command("import")
@with_settings
def import_(
    settings: "Settings",
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help="Saved replies. With none, the API is asked."),
    ] = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="The keywords' language (default: en).")
    ] = None,
    domain: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE", help="Only this domain, as info or sdv.bbm. Repeatable."),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Ask the API for N records at most.")
    ] = None,
    restart: Annotated[
        bool, typer.Option("--restart", help="Discard an unfinished harvest.")
    ] = False,
    hal_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The search API, or a portal's part of it.")
    ] = None,
) -> None:
    """Add HAL's keywords to the statistics of every index. A stopped harvest resumes."""
    from indexer.index import Resources

    if files and (limit or restart or hal_url):
        raise UsageError("--limit, --restart and --hal-url are for the API. Give them or files.")
    with progress("Harvesting") as report:
        imported = Resources(settings).import_hal(
            files or (), domains=domain or (), limit=limit, restart=restart, progress=report
        )
    say(f"Imported the keywords of {imported.with_keywords:,} of {imported.read:,} records.")


@app.command()
@with_settings
def status(settings: "Settings") -> None:
    """Say how many HAL records the cluster holds."""
    from indexer.index import Resources

    say(f"The cluster holds {Resources(settings).count_hal():,} HAL records.")


@app.command()
@with_settings
def remove(settings: "Settings") -> None:
    """Remove all HAL records from the cluster."""
    from indexer.index import Resources

    say(f"Removed {Resources(settings).remove_hal():,} HAL records.")

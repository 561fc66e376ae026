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
    from indexer.cluster import connect
    from indexer.statistics.hal import import_from_api, import_from_files
    from indexer.statistics.hal.replies import HalScope

    if files and (limit or restart or hal_url):
        raise UsageError("--limit, --restart and --hal-url are for the API. Give them or files.")
    scope = HalScope(settings.language or "en", tuple(domain or ()))
    if files:
        imported = import_from_files(connect(settings), scope, files)
    else:
        with progress("Harvesting") as report:
            imported = import_from_api(connect(settings), scope, limit, restart, report)
    say(f"Imported the keywords of {imported.with_keywords:,} of {imported.read:,} records.")


@app.command()
@with_settings
def status(settings: "Settings") -> None:
    """Say how many HAL records the cluster holds."""
    from indexer.cluster import connect
    from indexer.statistics.hal import SOURCE
    from indexer.statistics.records import count_keyword_records

    say(f"The cluster holds {count_keyword_records(connect(settings), SOURCE):,} HAL records.")


@app.command()
@with_settings
def remove(settings: "Settings") -> None:
    """Remove all HAL records from the cluster."""
    from indexer.cluster import connect
    from indexer.statistics.hal import SOURCE
    from indexer.statistics.records import delete_keyword_records

    say(f"Removed {delete_keyword_records(connect(settings), SOURCE):,} HAL records.")

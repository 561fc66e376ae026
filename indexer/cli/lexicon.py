"""`keyterms lexicon`: the user's own terminologies, and Wikipedia keyphraseness."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import JsonOption, with_settings
from indexer.cli.output import note, print_json, print_table, progress, say
from indexer.errors import ClusterError

if TYPE_CHECKING:
    from indexer.settings import Settings

app = typer.Typer(
    name="lexicon", help="Import terminologies and Wikipedia keyphraseness.", no_args_is_help=True
)


@app.command("import")
@with_settings
def import_(
    settings: "Settings",
    file: Annotated[Path, typer.Argument(metavar="FILE", help="It may be in gzip or bzip2.")],
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="Its name (default: the file's)."),
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="The language of terms that state none (default: en)."),
    ] = None,
    shared: Annotated[
        bool, typer.Option("--shared", help="Also store it in the cluster, for every worker.")
    ] = False,
) -> None:
    """Import SKOS, OBO, MeSH XML, a list with a term a line, or a MediaWiki dump."""
    from indexer.index import Resources
    from indexer.statistics.lexicons.build import WIKIPEDIA

    with progress("Reading") as report:
        entry = Resources(settings).import_lexicon(file, name=name, shared=shared, progress=report)
    say(f'Imported {entry.size:,} terms as "{entry.name}" ({entry.kind}).')
    if entry.kind == WIKIPEDIA:
        note("The packaged model was trained without Wikipedia. To use it, run: keyterms train")


@app.command("list")
@with_settings
def list_(settings: "Settings", as_json: JsonOption = False) -> None:
    """List the lexicons on this machine and in the cluster."""
    from indexer.index import Resources

    resources, cluster = Resources(settings), None
    with suppress(ClusterError):  # None is set, and the local node is not running.
        cluster = resources.cluster
    rows = [asdict(entry) | {"place": place} for entry, place in resources.lexicons(bool(cluster))]
    if as_json:
        print_json(rows)
    elif rows:
        print_table(["Name", "Kind", "Terms", "Place"], [list(row.values()) for row in rows])
    else:
        note("No lexicon is imported. Add one with: keyterms lexicon import FILE")


@app.command()
@with_settings
def remove(
    settings: "Settings",
    name: Annotated[str, typer.Argument(metavar="NAME")],
    shared: Annotated[
        bool, typer.Option("--shared", help="Also remove it from the cluster.")
    ] = False,
) -> None:
    """Remove an imported lexicon."""
    from indexer.index import Resources

    Resources(settings).remove_lexicon(name, shared)
    say(f'Removed "{name}" from this machine{" and the cluster" if shared else ""}.')

"""`stats`."""

from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import FieldOption, IndexArgument, JsonOption, open_index, with_settings
from indexer.cli.output import print_json, print_table
from indexer.cli.run import phases, stopping_on_signals
from indexer.errors import KeytermsError

if TYPE_CHECKING:
    from indexer.settings import Settings
    from indexer.statistics.snapshots import Snapshot

app = typer.Typer()


@app.command()
@with_settings
def stats(
    settings: "Settings",
    index: IndexArgument,
    show: Annotated[bool, typer.Option("--show", help="Only show the current snapshot.")] = False,
    field: FieldOption = None,
    as_json: JsonOption = False,
) -> None:
    """Count an index's statistics now, and freeze them as a new snapshot.

    Nothing is written to the index. Old documents get the benefit from `run --full`.
    """
    opened = open_index(index, settings)
    if show:
        snapshot = opened.statistics()
    else:
        with stopping_on_signals() as cancel, phases() as report:
            snapshot = opened.count_statistics(fields=field, progress=report, cancel=cancel)
    if snapshot is None:
        raise KeytermsError(f'"{index}" has no snapshot. To take one: keyterms stats {index}')
    print_json(snapshot.to_json()) if as_json else _print(index, snapshot)


def _print(index: str, snapshot: "Snapshot") -> None:
    rows = snapshot.facts().items()
    print_table(("", "count"), rows, f'Snapshot {snapshot.version} of "{index}", {snapshot.taken}')

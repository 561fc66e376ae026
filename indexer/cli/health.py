"""`doctor`, `failures` and `runs`."""

import threading
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import FieldOption, IndexArgument, JsonOption, with_settings
from indexer.cli.output import note, print_json, print_table, say
from indexer.cli.run import IntoOption, chosen_job, conclude, phases, stopping_on_signals

if TYPE_CHECKING:
    from indexer.settings import Settings

app = typer.Typer()

OptionalIndex = Annotated[
    str | None, typer.Argument(metavar="INDEX", help="An index, alias or pattern.")
]
LimitOption = Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="Rows at most.")]


@app.command()
@with_settings
def doctor(
    settings: "Settings",
    index: OptionalIndex = None,
    into: IntoOption = None,
    field: FieldOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check the connection, privileges, mapping and fields, and say what to fix."""
    from indexer.sync.doctor import examine

    findings = list(examine(settings, index, lambda c, name: chosen_job(c, name, field, into)))
    for finding in findings:
        if as_json:
            print_json(asdict(finding))
        else:
            text = finding.text.replace("\n", "\n" + " " * 21)
            say(f"{finding.verdict:8} {finding.subject:11} {text}")
    if any(finding.verdict == "problem" for finding in findings):
        raise typer.Exit(1)


@app.command()
@with_settings
def failures(
    settings: "Settings",
    index: IndexArgument,
    retry: Annotated[bool, typer.Option("--retry", help="Try them again.")] = False,
    limit: LimitOption = 100,
    as_json: JsonOption = False,
) -> None:
    """List the documents that could not be given key-terms, or try them again."""
    from indexer.cluster import connect
    from indexer.stored.shards import resolve_indices
    from indexer.sync.failures import count_failures, list_failures

    cancel = threading.Event()
    cluster = connect(settings, cancel)
    job = chosen_job(cluster, index, None)
    if retry:
        from indexer.sync.run import retry_failures

        with stopping_on_signals(cancel), phases() as report:
            done = retry_failures(settings, cluster, job, report, cancel)
        conclude(cluster, done, as_json)
        return
    found = list_failures(cluster, index, limit)
    if not found:
        resolve_indices(cluster, job)  # a mistyped name is not an index without failures
    if as_json:
        for failure in found:
            print_json(failure.to_json())
    elif found:
        print_table(("index", "id", "reason", "time"), [[*f.to_json().values()] for f in found])
    note(f"Failures on record: {count_failures(cluster, index):,}.")


@app.command()
@with_settings
def runs(
    settings: "Settings",
    index: OptionalIndex = None,
    limit: LimitOption = 20,
    as_json: JsonOption = False,
) -> None:
    """Show the history of runs, newest first."""
    from indexer.cluster import connect
    from indexer.sync.history import list_runs

    found = [run.to_json() for run in list_runs(connect(settings), index, limit)]
    columns = ("started", "index", "mode", "status", "read", "written", "failed", "error")
    if as_json:
        for run in found:
            print_json(run)
    elif found:
        print_table(columns, [[run[column] for column in columns] for run in found])
    else:
        note("No run is on record.")

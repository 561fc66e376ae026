"""`doctor`, `failures` and `runs`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import (
    FieldOption,
    IndexArgument,
    IntoOption,
    JsonOption,
    open_index,
    with_settings,
)
from indexer.cli.output import note, print_json, print_table, say
from indexer.cli.run import conclude, phases, stopping_on_signals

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
    from indexer.index import check_cluster

    if index:
        findings = open_index(index, settings).doctor(fields=field, into=into)
    else:
        findings = check_cluster(settings)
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
    opened = open_index(index, settings)
    if retry:
        with stopping_on_signals() as cancel, phases() as report:
            done = opened.retry(progress=report, cancel=cancel)
        conclude(opened, done, as_json)
        return
    found = opened.failures(limit)
    if as_json:
        for failure in found:
            print_json(failure.to_json())
    elif found:
        print_table(("index", "id", "reason", "time"), [[*f.to_json().values()] for f in found])
    note(f"Failures on record: {opened.count_failures():,}.")


@app.command()
@with_settings
def runs(
    settings: "Settings",
    index: OptionalIndex = None,
    limit: LimitOption = 20,
    as_json: JsonOption = False,
) -> None:
    """Show the history of runs, newest first."""
    from indexer.index import all_runs

    history = open_index(index, settings).runs(limit) if index else all_runs(settings, limit)
    found = [run.to_json() for run in history]
    columns = ("started", "index", "mode", "status", "read", "written", "failed", "error")
    if as_json:
        for run in found:
            print_json(run)
    elif found:
        print_table(columns, [[run[column] for column in columns] for run in found])
    else:
        note("No run is on record.")

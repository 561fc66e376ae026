"""`run` and `undo`."""

import json
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import (
    FieldOption,
    IndexArgument,
    IntoOption,
    JsonOption,
    LabelsOption,
    LanguageOption,
    ModelOption,
    StyleOption,
    TopOption,
    open_index,
    with_settings,
)
from indexer.cli.output import documents, note, print_json, print_table, progress, say
from indexer.errors import KeytermsError, UsageError

if TYPE_CHECKING:
    from indexer.index import Index
    from indexer.settings import Settings
    from indexer.stored.jobs import Job
    from indexer.sync.history import Run
    from indexer.sync.pipeline import Progress
    from indexer.sync.preview import Preview

app = typer.Typer()


def _flag(name: str, help: str) -> typer.models.OptionInfo:
    return typer.Option(name, help=help)  # type: ignore[no-any-return]


@app.command()
@with_settings
def run(
    settings: "Settings",
    index: IndexArgument,
    dry_run: Annotated[bool, _flag("--dry-run", "Show what would be done; write nothing.")] = False,
    watch: Annotated[bool, _flag("--watch", "Go on following the index's changes.")] = False,
    full: Annotated[bool, _flag("--full", "Extract again for unchanged documents too.")] = False,
    into: IntoOption = None,
    field: FieldOption = None,
    like: Annotated[
        str | None,
        typer.Option(
            metavar="INDEX",
            help="Take its fields, statistics, labels, rules and vocabulary.",
        ),
    ] = None,
    as_json: JsonOption = False,
    top: TopOption = None,
    labels: LabelsOption = None,
    style: StyleOption = None,
    model: ModelOption = None,
    language: LanguageOption = None,
    rate: Annotated[
        float | None, typer.Option(metavar="N", help="Documents a second at most.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Batches at once (default: cores + 1).")
    ] = None,
    dask: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask scheduler.")
    ] = None,
) -> None:
    """Give an index's new and changed documents their key-terms.

    --field and --into are remembered for later runs, until `undo`.
    """
    if dry_run and watch:
        raise UsageError(
            "--dry-run writes nothing, so there is nothing to watch. Give one of them."
        )
    opened = open_index(index, settings)
    if dry_run:
        job = opened.job(field, into, like)
        shown = opened.preview(fields=job.fields, into=job.into, like=like)
        print_json(shown.to_json()) if as_json else _print_preview(job, shown)
        return
    with stopping_on_signals() as cancel, phases() as report:
        done = opened.run(
            fields=field,
            into=into,
            like=like,
            full=full,
            watch=watch,
            dask=dask,
            progress=report,
            cancel=cancel,
        )
    conclude(opened, done, as_json)


@app.command()
@with_settings
def undo(settings: "Settings", index: IndexArgument) -> None:
    """Remove an index's key-terms, and all that is kept about it, curation rules included."""
    with progress("Removing") as report:
        removed = open_index(index, settings).undo(progress=report)
    say(f'Removed the key-terms of {documents(removed)}, and the state kept for "{index}".')


@contextmanager
def stopping_on_signals() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM sets the event. A second ends the process, which is safe too."""
    cancel, numbers = threading.Event(), (signal.SIGINT, signal.SIGTERM)

    def stop(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        # A handler runs in the main thread, which may be holding the event's own lock.
        threading.Thread(target=cancel.set).start()

    if threading.current_thread() is not threading.main_thread():
        yield cancel
        return
    before = [signal.signal(number, stop) for number in numbers]
    try:
        yield cancel
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


@contextmanager
def phases() -> Iterator[Callable[["Progress"], None]]:
    """Shows the progress of one phase after another."""
    with ExitStack() as stack:
        shown: dict[str, Callable[[int, int | None], None]] = {}

        def report(state: "Progress") -> None:
            if state.phase not in shown:
                stack.close()
                shown.clear()
                shown[state.phase] = stack.enter_context(progress(state.phase.capitalize()))
            shown[state.phase](state.done, state.total)

        yield report


def conclude(index: "Index", done: "Run", as_json: bool) -> None:
    """Print a run's outcome, and exit with 1 unless it was whole and clean."""
    counts, coverage = done.counts, None
    if done.status == "finished":
        with suppress(KeytermsError):  # the run's own outcome still holds
            coverage = index.coverage()
    if as_json:
        print_json(done.to_json() | {"coverage": coverage and vars(coverage)})
    else:
        say(
            f"Read {documents(counts.read)}: {counts.written:,} written, "
            f"{counts.unchanged:,} unchanged, {counts.failed:,} failed."
        )
    if coverage and coverage.reasons:
        note(coverage.describe())
    cut_short = done.status == "stopped" and done.mode != "watch"
    if cut_short:
        note(f"Stopped. To go on from here: keyterms run {done.index}")
    elif coverage and coverage.failed:
        note(
            f"Failures on record: {coverage.failed:,}. To list them: keyterms failures {done.index}"
        )
    if done.error:
        note(f"Not every index was finished.\n{done.error}")
    if counts.failed or cut_short or done.error:
        raise typer.Exit(1)


def _print_preview(job: "Job", shown: "Preview") -> None:
    say(f'Dry run on {shown.read:,} of the {shown.documents:,} documents of "{job.index}".\n')
    if shown.changed:
        verb = "would be created, with this mapping beside the documents' own fields"
        verb = verb if job.into else "would get this mapping"
        say(f"{', '.join(shown.changed)} {verb}:")
        say(f"{json.dumps(shown.mapping)}\n")
    else:
        say("No mapping would change.\n")
    rows = [(sample.id, sample.title[:60], "; ".join(sample.terms[:8])) for sample in shown.samples]
    print_table(("id", "title", "key-terms"), rows, "Sample documents")
    say()
    print_table(("label", "documents"), shown.facets, "Top facet values")
    for failure in shown.failures:
        say(f'Would fail: "{failure.id}": {failure.reason}')
    for warning in shown.warnings:
        say(warning)
    say("\nNothing was written.")

"""Results to standard output; notes, logs and progress to standard error.

Whatever passes through here stays text: no markup is read in it, and no escape code gets out.
"""

import json
import logging
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from indexer.spreadsheet import to_csv
from indexer.wording import counted

# Control characters but the line feed and tab, overrides of direction, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SECONDS_BETWEEN_LOG_LINES = 10
# Wide enough that no row is folded when a program reads the table.
_PIPE_WIDTH = 10_000

Report = Callable[[int, int | None], None]


def printable(text: object) -> str:
    return _UNPRINTABLE.sub("\ufffd", str(text).replace("\r\n", "\n"))


def say(text: object = "") -> None:
    """A line of the result."""
    print(printable(text))


def note(text: object) -> None:
    """A line for the person watching."""
    print(printable(text), file=sys.stderr)


def heading(id: str, title: str) -> str:
    return " ".join(": ".join(filter(None, (id, title))).split())


def documents(count: int) -> str:
    return counted(count, "document")


def json_line(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=False)
    if line.isprintable():
        return line
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", line)


def print_json(value: Any) -> None:
    print(json_line(value))


def print_csv(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(printable(to_csv(headers, rows)), end="")


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Columns of numbers are aligned to the right, and floats get three decimals."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, header in enumerate(headers):
        numeric = bool(rows) and all(isinstance(row[column], int | float) for row in rows)
        table.add_column(
            Text(_cell(header)), justify="right" if numeric else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row))
    console = Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH)
    with console.capture() as captured:
        if title:
            console.print(Text(_cell(title), style="bold"))
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def _cell(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else printable(" ".join(str(value).split()))


@contextmanager
def progress(description: str) -> Iterator[Report]:
    """Gives `report(done, total)`: a bar on a terminal, and an occasional line in a log."""
    if not sys.stderr.isatty():
        yield _line_reporter(description)
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(printable(description), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _line_reporter(description: str) -> Report:
    last = time.monotonic()

    def report(done: int, total: int | None) -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LOG_LINES:
            last = time.monotonic()
            note(f"{description}: {done:,}" + (f" of {total:,}" if total else ""))

    return report


class _NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(self.format(record))


_HANDLER = _NoteHandler()


def log_to_stderr() -> None:
    logger = logging.getLogger("indexer")
    logger.setLevel(logging.INFO)
    logger.addHandler(_HANDLER)

"""Template filters: numbers and times as people read them."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from indexer.admin.advice import for_a_page
from indexer.sync.history import Run
from indexer.wording import counted

_UNITS = (("d", 86_400), ("h", 3_600), ("min", 60))


def number(value: float) -> str:
    return f"{value:,.0f}"


def rate(value: float) -> str:
    """A first run on a few documents is mostly compiling, and would round to 0."""
    return number(value) if value >= 1 else f"{value:.2f}"


def duration(seconds: float) -> str:
    for unit, size in _UNITS:
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 1 else "< 1 s"


def relative(moment: datetime) -> str:
    ahead = (moment - datetime.now(UTC)).total_seconds()
    if abs(ahead) < 1:
        return "now"
    return f"in {duration(ahead)}" if ahead > 0 else f"{duration(-ahead)} ago"


def clock(moment: datetime, timezone: str = "UTC") -> str:
    local = moment.astimezone(ZoneInfo(timezone))
    return local.strftime(f"%a {local.day} %b %Y, %H:%M{':%S' if local.second else ''} %Z")


def seconds_of(run: Run) -> float:
    return ((run.finished or run.updated) - run.started).total_seconds()


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each
    for each in (number, rate, counted, duration, relative, clock, seconds_of, for_a_page)
}

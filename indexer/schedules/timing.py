"""When a schedule fires: at an interval, or by a cron expression in a time zone.

APScheduler's own cron trigger numbers weekdays from Monday, and wants the day of the month and the
weekday both to match. cronsim follows Debian's cron, changes of the clocks included.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from indexer.errors import UsageError

SHORTEST = timedelta(seconds=5)
LONGEST = timedelta(days=366)

_SPELLINGS = {
    "second": "s sec secs",
    "minute": "m min mins",
    "hour": "h hr hrs hourly",
    "day": "d daily",
    "week": "w wk wks weekly",
    "month": "mo monthly",
    "year": "y yr yearly annually",
}
_UNITS = {
    word: unit for unit, more in _SPELLINGS.items() for word in f"{unit} {unit}s {more}".split()
}
_MONTHS = {"month": 1, "year": 12}
_INTERVAL = re.compile(r"(?:every\s+)?(\d{1,8}(?:\.\d{1,3})?)?\s*([a-z]+)")
_CRON_FIELDS = 5
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def _months_on(start: datetime, months: int) -> datetime:
    """The same day of a later month, or the 28th, which every month has."""
    year, month = divmod(12 * start.year + start.month - 1 + months, 12)
    return start.replace(year, month + 1, min(start.day, 28))


@dataclass(frozen=True)
class Timing:
    """Either `every` ("15 minutes", "6h") or `cron`. An interval is only shown in the zone."""

    every: str = ""
    cron: str = ""
    timezone: str = "UTC"

    def __post_init__(self) -> None:
        if bool(self.every) == bool(self.cron):
            raise UsageError("Give either an interval or a cron expression.")
        if self.timezone not in time_zones():
            raise UsageError(
                f'"{self.timezone}" is not a time zone. Give one like Europe/Paris or UTC.'
            )
        if next(self.times_after(datetime.now(UTC)), None) is None:
            raise UsageError(f'"{self.cron}" never comes round. Check its day and month.')

    def times_after(self, moment: datetime, start: datetime | None = None) -> Iterator[datetime]:
        """In UTC. An interval counts from `start`, so that late runs do not make it drift."""
        if self.cron:
            times = self._cron(moment.astimezone(ZoneInfo(self.timezone)))
            # In the hour that the clocks repeat, cronsim may name a time of its first passing.
            return (time for time in (local.astimezone(UTC) for local in times) if time > moment)
        amount, unit = self._interval()
        start = start or moment
        if unit in _MONTHS:
            months = int(amount) * _MONTHS[unit]
            return (time for n in count() if (time := _months_on(start, n * months)) > moment)
        step = timedelta(**{f"{unit}s": amount})
        return (start + n * step for n in count((moment - start) // step + 1))

    def describe(self) -> str:
        if self.cron:
            return self._cron(datetime.now(UTC)).explain()
        amount, unit = self._interval()
        return f"Every {unit}" if amount == 1 else f"Every {amount:,.12g} {unit}s"

    def _interval(self) -> tuple[float, str]:
        found = _INTERVAL.fullmatch(self.every.strip().lower())
        amount, unit = (float(found[1] or 1), _UNITS.get(found[2])) if found else (0.0, None)
        if not unit or (unit in _MONTHS and amount % 1):
            raise UsageError(
                f'"{self.every}" is not an interval that can be read. '
                'Write it like "15 minutes", "6h", "1 day" or "1 month".'
            )
        if unit in _MONTHS:
            is_in_range = 1 <= amount * _MONTHS[unit] <= _MONTHS["year"]
        else:
            is_in_range = SHORTEST <= timedelta(**{f"{unit}s": amount}) <= LONGEST
        if is_in_range:
            return amount, unit
        raise UsageError(
            f'"{self.every}" is not an interval of {SHORTEST.seconds} seconds to a year. Give one.'
        )

    def _cron(self, start: datetime) -> CronSim:
        expression = _NICKNAMES.get(self.cron.strip().lower(), self.cron)
        try:
            if len(expression.split()) != _CRON_FIELDS:
                raise CronSimError("Wrong number of fields")
            return CronSim(expression, start)
        except (CronSimError, ValueError) as error:
            raise UsageError(
                f'"{self.cron}" is not a cron expression: {str(error).lower()}. '
                'Give minute, hour, day of month, month and weekday, as in "30 2 * * 1-5".'
            ) from None

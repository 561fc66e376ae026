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

_UNITS = {"s": "second", "m": "minute", "h": "hour", "d": "day", "w": "week"}
_INTERVAL = re.compile(
    r"(\d{1,8}) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h|hours?|d|days?|w|weeks?)"
)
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
        step, start = timedelta(**{f"{unit}s": amount}), start or moment
        return (start + n * step for n in count((moment - start) // step + 1))

    def describe(self) -> str:
        if self.cron:
            return self._cron(datetime.now(UTC)).explain()
        amount, unit = self._interval()
        return f"Every {unit}" if amount == 1 else f"Every {amount:,} {unit}s"

    def _interval(self) -> tuple[int, str]:
        if found := _INTERVAL.fullmatch(self.every.strip().lower()):
            amount, unit = int(found[1]), _UNITS[found[2][0]]
            if SHORTEST <= timedelta(**{f"{unit}s": amount}) <= LONGEST:
                return amount, unit
        raise UsageError(
            f'"{self.every}" is not an interval of {SHORTEST.seconds} seconds to a year. '
            'Write it like "15 minutes", "6h" or "1 day".'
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

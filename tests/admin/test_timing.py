from datetime import UTC, datetime
from itertools import islice
from zoneinfo import ZoneInfo

import pytest

from indexer.errors import UsageError
from indexer.schedules.timing import Timing

PARIS = ZoneInfo("Europe/Paris")
MONDAY = datetime(2026, 6, 1, tzinfo=UTC)


def times(timing, after, count=3, **options):
    following = islice(timing.times_after(after.astimezone(UTC), **options), count)
    return [f"{time.astimezone(ZoneInfo(timing.timezone)):%a %d %H:%M}" for time in following]


@pytest.mark.parametrize(
    ("cron", "expected"),
    [
        ("0 3 * * 0", ["Sun 07 03:00", "Sun 14 03:00", "Sun 21 03:00"]),
        ("0 3 * * 7", ["Sun 07 03:00", "Sun 14 03:00", "Sun 21 03:00"]),
        ("0 3 * * 1", ["Mon 01 03:00", "Mon 08 03:00", "Mon 15 03:00"]),
        ("0 3 * * 5-7", ["Fri 05 03:00", "Sat 06 03:00", "Sun 07 03:00"]),
        ("0 3 10 * fri", ["Fri 05 03:00", "Wed 10 03:00", "Fri 12 03:00"]),
        ("0 3 */2 * fri", ["Fri 05 03:00", "Fri 19 03:00", "Fri 03 03:00"]),
        ("@weekly", ["Sun 07 00:00", "Sun 14 00:00", "Sun 21 00:00"]),
    ],
)
def test_cron_means_what_it_means_in_cron(cron, expected):
    assert times(Timing(cron=cron), MONDAY) == expected


def test_a_nightly_time_comes_once_on_the_nights_that_the_clocks_change():
    nightly = Timing(cron="30 2 * * *", timezone="Europe/Paris")
    spring = datetime(2026, 3, 28, 12, tzinfo=PARIS)
    assert times(nightly, spring, 2) == ["Sun 29 03:00", "Mon 30 02:30"]
    autumn = datetime(2026, 10, 24, 12, tzinfo=PARIS)
    assert times(nightly, autumn, 2) == ["Sun 25 02:30", "Mon 26 02:30"]
    in_the_repeated_hour = datetime(2026, 10, 25, 2, 10, tzinfo=PARIS, fold=1)
    assert times(nightly, in_the_repeated_hour, 1) == ["Mon 26 02:30"]


def test_an_interval_keeps_its_beat_after_a_late_run():
    late = MONDAY.replace(hour=13, minute=7)
    assert times(Timing(every="6h"), late, 2, start=MONDAY) == ["Mon 01 18:00", "Tue 02 00:00"]


def test_an_interval_is_read_as_people_write_it():
    assert times(Timing(every="1 month"), MONDAY, 2) == ["Wed 01 00:00", "Sat 01 00:00"]
    described = [Timing(every=text).describe() for text in ("monthly", "every 1.5 hrs", "1 year")]
    assert described == ["Every month", "Every 1.5 hours", "Every year"]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({}, "either an interval or a cron"),
        ({"every": "1h", "cron": "* * * * *"}, "either an interval or a cron"),
        ({"every": "0 minutes"}, "not an interval"),
        ({"every": "13 months"}, "not an interval of 5 seconds to a year"),
        ({"every": "1 moon"}, "not an interval that can be read"),
        ({"every": "99999999 weeks"}, "not an interval"),
        ({"cron": "61 * * * *"}, "bad minute"),
        ({"cron": "* * * * * *"}, "number of fields"),
        ({"cron": "0 0 30 2 *"}, "bad day-of-month"),
        ({"cron": "0 0 */20 2 1#2"}, "never comes round"),
        ({"cron": "0 0 * * *", "timezone": "../etc/passwd"}, "not a time zone"),
    ],
)
def test_a_wrong_timing_is_refused_with_the_reason(given, said):
    with pytest.raises(UsageError, match=said):
        Timing(**given)

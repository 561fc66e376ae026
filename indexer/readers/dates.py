"""Dates as people write them, in ISO 8601."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, timedelta

from features.language_files import LANGUAGE_FILES

_LONGEST = 60
_ISO = re.compile(r"\d{4}(?:-\d\d(?:-\d\d(?:T.*)?)?)?")
_NUMERIC = re.compile(r"(\d\d?)/(\d\d?)/(\d\d|\d{4})")
_WHOLE_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d\.\d\d\.\d{4}|\d{8}")
_TIME = re.compile(r"[ ,T]+\d{1,2}:\d\d.*")
_ISO_WITH_SPACE = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d\S*")
_PARTS = re.compile(r"(\d+)(?:st|nd|rd|th|er)?|([^\W\d_]{3,})")
_MONTHS = zip(*(file["months"].split() for file in LANGUAGE_FILES.values()), strict=True)
_MONTH = re.compile("|".join(f"({'|'.join(names)})" for names in _MONTHS), re.IGNORECASE)


def iso_date(written: str) -> str:
    """The date in ISO form, or as it was written where it is ambiguous (01/02/2024) or no date."""
    if not 0 < len(written) <= _LONGEST or _ISO.fullmatch(written):
        return written
    if _ISO_WITH_SPACE.fullmatch(written):
        return written.replace(" ", "T")
    if written.isdecimal() and len(written) in (12, 13):  # the engines' epoch_millis
        return datetime.fromtimestamp(int(written) / 1000, UTC).isoformat(timespec="milliseconds")
    if written.isdecimal() and len(written) == 5:  # a spreadsheet's count of days
        return (date(1899, 12, 30) + timedelta(int(written))).isoformat()
    try:
        return _from_parts(_TIME.sub("", written))
    except (ValueError, OverflowError):
        return written


def is_iso(written: str) -> bool:
    return bool(_ISO.fullmatch(written))


def numeric_date_reader(column: Iterable[str]) -> Callable[[str], str]:
    """Reads "03/04/13" in the order that the table's other dates show, if they show just one.

    Of several dates in a cell it gives the earliest.
    """
    dates = [found.groups() for cell in column if (found := _NUMERIC.fullmatch(cell))]
    day_first, month_first = (any(int(date[n]) > 12 for date in dates) for n in (0, 1))

    def read(cell: str) -> str:
        if len(several := cell.split()) > 1 and all(map(_WHOLE_DATE.fullmatch, several)):
            return min(map(iso_date, several))
        if day_first == month_first or not (found := _NUMERIC.fullmatch(cell)):
            return cell
        day, month, year = map(int, found.group(*((1, 2, 3) if day_first else (2, 1, 3))))
        if year < 100:
            year += 2000 if 2000 + year <= date.today().year + 1 else 1900
        try:
            return date(year, month, day).isoformat()
        except ValueError:
            return cell

    return read


def _from_parts(written: str) -> str:
    if written.isdecimal():
        return date.fromisoformat(written).isoformat()
    parts = _PARTS.findall(written)
    numbers = [number for number, _ in parts if number]
    named = [month.lastindex for _, word in parts if (month := _MONTH.match(word))]
    (year,) = (number for number in numbers if len(number) == 4)
    rest = [int(number) for number in numbers if len(number) != 4]
    if named:
        rest.insert(0, named[0] or 0)
    elif len(rest) == 2 and numbers[0] != year:
        if rest[0] > 12 or "." in written:  # nobody writes the month first with full stops
            rest.reverse()
        elif rest[1] <= 12 and rest[0] != rest[1]:
            raise ValueError("either number could be the month")
    if len(rest) == 1:
        return date(int(year), rest[0], 1).isoformat()[:7]
    month_number, day = rest
    return date(int(year), month_number, day).isoformat()

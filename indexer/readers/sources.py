"""A database's record under our field names, by the table in `sources.toml`."""

import re
import tomllib
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any
from unicodedata import normalize

from indexer.errors import InputError
from indexer.readers.dates import is_iso, iso_date
from indexer.readers.fields import DOCUMENT_FIELDS, TEXT_FIELDS, Fields
from indexer.readers.keywords import listed_keywords
from indexer.readers.records import values_at
from indexer.readers.values import READINGS

Record = dict[str, Any]
Lookup = Callable[[str], list[Any]]

_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
_THOUSANDS = re.compile(r"(?<=^\d)[,. ](?=\d{3}$)")


@dataclass(frozen=True)
class _Name:
    """Where a source keeps a value, and how that is read."""

    paths: tuple[str, ...]
    reading: str

    @classmethod
    def parse(cls, written: str) -> "_Name":
        paths, _, reading = written.partition(" | ")
        return cls(tuple(paths.split(" + ")), reading)

    def values(self, lookup: Lookup) -> list[Any]:
        found = [value for path in self.paths for value in lookup(path) if value != ""]
        try:
            return READINGS[self.reading](found) if found and self.reading else found
        except (AttributeError, KeyError, TypeError):
            raise InputError(
                f'Its "{self.paths[0]}" is not in the form that its source gives.'
            ) from None


@dataclass(frozen=True)
class _Source:
    has: tuple[str, ...]
    records: str
    skip: Mapping[str, list[str]]
    names: Mapping[str, tuple[_Name, ...]]

    def fits(self, record: Mapping[str, Any], columns: Container[str]) -> bool:
        return all(name in columns or _holds(record, name) for name in self.has)


def _holds(record: Mapping[str, Any], name: str) -> bool:
    path, equals, value = name.partition("=")
    if equals:
        return value in values_at(record, path)
    outer, _, last = path.rpartition(".")
    holders = values_at(record, outer) if outer else [record]
    return any(isinstance(holder, dict) and last in holder for holder in holders)


@cache
def _sources(format: str) -> list[_Source]:
    table = tomllib.loads(files(__package__).joinpath("sources.toml").read_text("utf-8"))
    return [
        _Source(
            has=tuple(row.pop("has", ())),
            records=row.pop("records", ""),
            skip=row.pop("skip", {}),
            names={field: tuple(map(_Name.parse, names)) for field, names in row.items()},
        )
        for row in table.values()
        if format in values_at(row.pop("format"), "")
    ]


def names_for(format: str, fields: Container[str]) -> set[str]:
    """Every name that a source of this format has for one of these fields."""
    return {
        path
        for source in _sources(format)
        for field, names in source.names.items()
        if field in fields
        for name in names
        for path in name.paths
    }


def records_in(reply: Record) -> list[Any] | None:
    """The records that a service's JSON reply holds. None if it is no such reply."""
    for source in _sources("json"):
        if source.records and source.fits(reply, ()):
            held = values_at(reply, source.records)
            return held if all(isinstance(record, dict) for record in held) else None
    return None


def translated(
    record: Record,
    format: str,
    fields: Fields,
    columns: Container[str] = (),
    lookup: Lookup | None = None,
) -> Record | None:
    """The record with our names beside the rest of its own. None for one that is no document.

    What the user has mapped stays as it is. A table's `columns` include those that are empty here.
    """
    sources = [s for s in _sources(format) if not s.records and s.fits(record, columns)]
    if not sources:
        return record
    if any(record.get(name) in marks for s in sources for name, marks in s.skip.items()):
        return None
    taken = {path for name, paths in fields.mapped.items() if name != "id" for path in paths}
    mapped = {*fields.mapped, *(path for paths in fields.mapped.values() for path in paths)}
    read = lookup or (lambda path: [] if path in taken else values_at(record, path))
    chosen = {field: names for s in reversed(sources) for field, names in s.names.items()}
    # To Web of Science, "id" means index terms. Unless a source says so, a name of ours is ours.
    claimed = {p.partition(".")[0] for names in chosen.values() for n in names for p in n.paths}
    used, ours = claimed.intersection(DOCUMENT_FIELDS), {}
    for field, names in chosen.items():
        if field == "year" or field in mapped or (record.get(field) and field not in claimed):
            continue
        found = _date(names, chosen, read) if field == "date" else _first(names, read)
        if found:
            name, values = found
            ours[field] = _joined(field, values)
            if field in TEXT_FIELDS or not (name.reading or field == "publication_number"):
                used.update(name.paths)
    return {name: v for name, v in record.items() if name not in used or name in mapped} | ours


def _present(names: Iterable[_Name], read: Lookup) -> Iterator[tuple[_Name, list[Any]]]:
    return ((name, values) for name in names if (values := name.values(read)))


def _first(names: Iterable[_Name], read: Lookup) -> tuple[_Name, list[Any]] | None:
    return next(_present(names, read), None)


def _date(
    names: Iterable[_Name], chosen: Mapping[str, tuple[_Name, ...]], read: Lookup
) -> tuple[_Name, list[Any]] | None:
    """Beside the date of publication, exports hold those of downloads, and days with no year."""
    given = _first(chosen.get("year", ()), read)
    if not (given and (year := _YEAR.search(_plain_digits(str(given[1][0]))))):
        return _first(names, read)
    for name, values in _present(names, read):
        for written in [" ".join(map(str, values))] if len(name.paths) > 1 else map(str, values):
            date = iso_date(written if _YEAR.search(written) else f"{year[0]} {written}")
            if is_iso(date) and date.startswith(year[0]):
                return name, [date]
    return given[0], [year[0]]


def _plain_digits(year: str) -> str:
    """A spreadsheet may take a year for a number, and write "2,019"."""
    return _THOUSANDS.sub("", normalize("NFKC", year))


def _joined(field: str, values: list[Any]) -> Any:
    """The tagged formats give a wrapped value a line at a time."""
    if field in ("title", "abstract") and all(isinstance(value, str) for value in values):
        return " ".join(filter(None, values))
    if field in ("keywords", "index_terms"):
        return list(listed_keywords(list(map(str, values))))
    return values[0] if len(values) == 1 or field in ("id", "doi", "journal") else values

"""Which paths of a record feed which fields of a Document."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from indexer.errors import UsageError

TEXT_FIELDS = ("title", "abstract", "text", "claims")
DATE_FIELDS = ("date", "filing_date", "priority_date")
DOCUMENT_FIELDS = ("id", *TEXT_FIELDS, "keywords", "classes", *DATE_FIELDS, "language")
XML_FIELDS = ("tei", "jats")


@dataclass(frozen=True)
class Fields:
    """The user's own mapping. A field that it leaves out is read from the path of its name.

    "tei" and "jats" name paths that hold a whole document as XML.
    """

    mapped: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # An index's saved fields, which are read in place of these from a record in its shape.
    preferred: "Fields | None" = None

    def __post_init__(self) -> None:
        for name in self.mapped:
            if name not in DOCUMENT_FIELDS + XML_FIELDS:
                raise UsageError(
                    f'"{name}" is not a field that can be mapped. '
                    f"Choose from: {', '.join(DOCUMENT_FIELDS + XML_FIELDS)}."
                )

    @classmethod
    def parse(cls, options: Iterable[str]) -> Self:
        """Read `--field` values: "text=body.content", "text=a,b", or "keywords=" for none."""
        mapped: dict[str, tuple[str, ...]] = {}
        for option in options:
            name, equals, paths = (part.strip() for part in option.partition("="))
            if not equals:
                raise UsageError(
                    f'"{option}" is not a field mapping. Write it like: --field text=body.content'
                )
            given = filter(None, map(str.strip, paths.split(",")))
            mapped[name] = (*mapped.get(name, ()), *given)
        return cls(mapped)

    @classmethod
    def from_json(cls, data: Mapping[str, Iterable[str]]) -> Self:
        return cls({name: tuple(paths) for name, paths in data.items()})

    def to_json(self) -> dict[str, Any]:
        return {name: list(paths) for name, paths in sorted(self.mapped.items())}

    @cached_property
    def xml_paths(self) -> tuple[str, ...]:
        return tuple(path for name in XML_FIELDS for path in self.mapped.get(name, ()))

    @cached_property
    def paths(self) -> Mapping[str, tuple[str, ...]]:
        """The paths of every Document field. A path that is mapped feeds no field by default."""
        taken = {path for name, paths in self.mapped.items() if name != "id" for path in paths}
        return {
            name: self.mapped.get(name, () if name in taken else (name,))
            for name in DOCUMENT_FIELDS
        }

    @cached_property
    def text_paths(self) -> tuple[str, ...]:
        """The paths that key-terms are drawn from."""
        return (*(path for name in TEXT_FIELDS for path in self.paths[name]), *self.xml_paths)

    @cached_property
    def source_paths(self) -> tuple[str, ...]:
        """Every path that is read: what to ask of `_source`."""
        paths = (path for paths in self.paths.values() for path in paths)
        return tuple(dict.fromkeys((*paths, *self.xml_paths)))


DEFAULT_FIELDS = Fields()

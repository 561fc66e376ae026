"""A document's key-terms with their labels, as they are stored in the `keyterms` object."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from features.keys import KeyTerm

_EQUALS = " = "


@dataclass(frozen=True, slots=True)
class Alias:
    """An acronym that a document defines, and the label of its long form before curation."""

    acronym: str
    label: str

    def __str__(self) -> str:
        return f"{self.acronym}{_EQUALS}{self.label}"

    @classmethod
    def parse(cls, stored: str) -> Alias:
        acronym, _, label = stored.partition(_EQUALS)
        return cls(acronym, label)


@dataclass(frozen=True, slots=True)
class LabelledTerms:
    """Where rules changed anything, `rules` has their numbers and `uncurated` the original.

    `hidden` has the labels that are kept out of the facet, and are still searched.
    """

    terms: Sequence[KeyTerm]
    labels: Sequence[str]
    aliases: Sequence[Alias]
    rules: Sequence[int] = ()
    uncurated: LabelledTerms | None = None
    hidden: Sequence[str] = ()

    def to_json(self) -> dict[str, Any]:
        """Every key is always given: a partial update keeps one that it omits."""
        return {
            **self._values(),
            "hidden": list(self.hidden),
            "rules": list(self.rules),
            "uncurated": self.uncurated._values() if self.uncurated else None,
        }

    def _values(self) -> dict[str, Any]:
        return {
            "terms": [term.to_json() for term in self.terms],
            "labels": list(self.labels),
            "aliases": [str(alias) for alias in self.aliases],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> LabelledTerms:
        return cls(
            terms=[KeyTerm(t["term"], t["key"], t["score"]) for t in stored.get("terms", ())],
            labels=stored.get("labels", []),
            aliases=[Alias.parse(alias) for alias in stored.get("aliases", ())],
            rules=stored.get("rules", []),
            uncurated=cls.from_json(stored["uncurated"]) if stored.get("uncurated") else None,
            hidden=stored.get("hidden", []),
        )

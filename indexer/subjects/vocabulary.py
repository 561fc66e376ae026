"""A controlled vocabulary: concepts with their labels and links, as arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from features.hashing import text_ids
from features.kernels import Column
from features.statistics.tables import Table
from features.text.cleaning import tidy
from indexer.archive import Arrays

_TEXTS = ("uris", "names", "labels", "codes")


@dataclass(frozen=True)
class Summary:
    """What `vocabulary show` prints."""

    file: str
    kind: str
    concepts: int
    labels: int
    languages: list[str]
    # The language in which subjects are shown.
    language: str
    deprecated: int
    # Links to a broader concept that were left out.
    missing_parents: int
    cyclic_links: int
    # The documents with subjects among their keywords that the last run learned from.
    examples: int = 0

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def facts(self) -> dict[str, int | str]:
        """As people are shown them."""
        return {
            "Concepts": self.concepts,
            "Labels": self.labels,
            "Languages": ", ".join(self.languages) or "not stated",
            "Shown in": self.language,
            "Deprecated concepts": self.deprecated,
            "Links to missing parents, left out": self.missing_parents,
            "Links that closed a cycle, left out": self.cyclic_links,
            "Examples learned from": self.examples,
        }


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A concept is known by its number. Deprecated ones have none, and `broader` has no cycle."""

    uris: list[str]
    # The label that each concept is shown by.
    names: list[str]
    # A concept's labels follow one another, the preferred ones first.
    labels: list[str]
    label_concepts: Column
    label_languages: Column
    label_is_preferred: Column
    # Other identifiers, those of replaced concepts among them.
    codes: list[str]
    code_concepts: Column
    # Pairs of concepts: a child and its parent, and two that are related.
    broader_pairs: Column
    related_pairs: Column

    def __len__(self) -> int:
        return len(self.uris)

    @cached_property
    def broader(self) -> Any:
        return links(self.broader_pairs, len(self))

    @cached_property
    def narrower(self) -> Any:
        return links(self.broader_pairs[:, ::-1], len(self))

    @cached_property
    def related(self) -> Any:
        return links(np.vstack([self.related_pairs, self.related_pairs[:, ::-1]]), len(self))

    def parents(self, concept: int) -> list[int]:
        start, end = self.broader.indptr[concept : concept + 2]
        return list(self.broader.indices[start:end].tolist())

    def with_ancestors(self, concepts: Iterable[int]) -> list[int]:
        """The nearest come first."""
        found = list(dict.fromkeys(concepts))
        seen = set(found)
        for concept in found:
            new = [parent for parent in self.parents(concept) if parent not in seen]
            seen.update(new)
            found += new
        return found

    def find(self, names: Sequence[str]) -> Column:
        """The concept that has each URI, code or label in any language, or -1."""
        return self._by_name.look_up(_name_ids(names))[0].astype(np.int64) - 1

    @cached_property
    def _by_name(self) -> Table:
        """A name that several concepts have goes to the one for which it is preferred."""
        order = np.argsort(~self.label_is_preferred, kind="stable")
        named = [_name_ids(self.uris), _name_ids(self.labels)[order], _name_ids(self.codes)]
        concepts = np.hstack([np.arange(len(self)), self.label_concepts[order], self.code_concepts])
        ids, firsts = np.unique(np.hstack(named), return_index=True)
        return Table(ids, concepts[firsts, None].astype(np.float32) + 1)

    def to_arrays(self) -> Arrays:
        own = {name: getattr(self, name) for name in self.__dataclass_fields__}
        lines = {name: "".join(f"{text}\n" for text in own[name]).encode() for name in _TEXTS}
        return own | {name: np.frombuffer(text, np.uint8) for name, text in lines.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        texts = {name: arrays[name].tobytes().decode().split("\n")[:-1] for name in _TEXTS}
        fields: dict[str, Any] = {**arrays, **texts}
        return cls(**fields)


def links(pairs: Column, size: int) -> Any:
    """A square matrix with a 1 for each pair."""
    matrix = csr_array((np.ones(len(pairs), np.float32), tuple(pairs.T)), (size, size))
    matrix.data[:] = 1
    return matrix


def _name_ids(names: Iterable[str]) -> Column:
    plain = (tidy(name).strip("<>").casefold() for name in names)
    return text_ids(name.replace("https://", "http://") for name in plain)

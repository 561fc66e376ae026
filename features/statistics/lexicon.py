"""Terminologies, and Wikipedia's keyphraseness."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from features.kernels import Column, Ids
from features.statistics.tables import Table


@dataclass(frozen=True)
class Lexicon:
    terms: Table
    anchors: Table  # the share of articles holding a phrase in which it is a link's anchor

    @classmethod
    def of_terms(cls, ids: Ids) -> "Lexicon":
        ids = np.unique(ids[ids != 0])
        return cls(Table(ids, np.ones((len(ids), 1), np.float32)), Table.empty(1))

    @classmethod
    def of_anchors(cls, ids: Ids, keyphraseness: Column) -> "Lexicon":
        """A phrase given twice keeps its higher value."""
        return cls(Table.empty(1), Table.of(ids, keyphraseness[:, None], np.maximum))

    @classmethod
    def merge(cls, lexicons: Iterable["Lexicon"]) -> "Lexicon":
        parts = [cls(Table.empty(1), Table.empty(1)), *lexicons]
        terms = Table.combine((part.terms for part in parts), np.maximum)
        return cls(terms, Table.combine((part.anchors for part in parts), np.maximum))

    def __len__(self) -> int:
        return len(self.terms) + len(self.anchors)

    def to_arrays(self) -> dict[str, Column]:
        return self.terms.to_arrays("terminology") | self.anchors.to_arrays("anchors")

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Lexicon":
        return cls(Table.from_arrays(arrays, "terminology"), Table.from_arrays(arrays, "anchors"))

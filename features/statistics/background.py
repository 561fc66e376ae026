"""The counts of one language that ship with a model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntFlag
from typing import Any

import numpy as np

from features.kernels import Column
from features.statistics import KEYWORDS, Statistics
from features.statistics.tables import CompactTable, Table
from features.statistics.topicality import Topical
from features.statistics.usage import Usage

# The background's phrases have more columns than a collection's.
STANDING_WHOLE, LISTED, PROMINENT = range(KEYWORDS + 1, KEYWORDS + 4)
PHRASE_COLUMNS = PROMINENT + 1


class Listed(IntFlag):
    SUBJECT = 1  # a subject heading or topic of a thesaurus, and what users import
    NAME = 2  # of a thing: Gene Ontology, ChEBI, WordNet's nouns
    ARTICLE = 4  # of an encyclopedia


@dataclass(frozen=True)
class Background:
    statistics: Statistics
    usage: Table
    topicality: Table

    @classmethod
    def empty(cls) -> "Background":
        statistics = Statistics(0, Table.empty(PHRASE_COLUMNS), Table.empty(1))
        return cls(statistics, Table.empty(2 * len(Usage)), Table.empty(len(Topical)))

    def to_arrays(self, prefix: str) -> dict[str, Column]:
        arrays = self.statistics.to_arrays(prefix)
        # Most phrases are rare, and have the same counts as many others. Each row is stored once.
        values = np.ascontiguousarray(arrays[f"{prefix}phrases.values"])
        whole_rows = values.view(f"V{values.itemsize * PHRASE_COLUMNS}").ravel()
        _, firsts, rows = np.unique(whole_rows, return_index=True, return_inverse=True)
        arrays[f"{prefix}phrases.values"] = values[firsts]
        arrays[f"{prefix}phrases.rows"] = rows.astype(np.min_scalar_type(len(firsts)))
        arrays |= self.usage.to_arrays(f"{prefix}usage")
        return arrays | self.topicality.to_arrays(f"{prefix}topicality")

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], prefix: str) -> "Background":
        statistics = Statistics.from_arrays(arrays, prefix)
        distinct = statistics.phrases
        phrases = CompactTable(distinct.ids, distinct.values, arrays[f"{prefix}phrases.rows"])
        tables = (Table.from_arrays(arrays, prefix + name) for name in ("usage", "topicality"))
        return cls(replace(statistics, phrases=phrases), *tables)

"""What a sample of an index shows: how common each concept is, and how its examples are indexed.

An example is a document whose keywords name concepts of the vocabulary.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, vstack

from features.kernels import Column, Floats
from features.statistics.tables import Table
from indexer.archive import Arrays
from indexer.subjects.reading import Reading

# A document is compared by this many of its stems.
KEPT_STEMS = 300


@dataclass(frozen=True, eq=False)
class Sample:
    documents: int
    # For each concept: the documents that mention it, the examples that do, and those examples
    # that also have it as a subject.
    mentioned: Column
    offered: Column
    chosen: Column
    # For each stem that two documents use: its number, counted from 1, and its IDF.
    stems: Table
    # A row for each example: its subjects, and the weights of its stems.
    subjects: Any
    vectors: Any

    @classmethod
    def of(cls, readings: Sequence[Reading], assigned: Sequence[list[int]], concepts: int) -> Self:
        """`assigned` has the subjects of each document that was read."""
        mentioned, offered, chosen = np.zeros((3, concepts), np.float32)
        stems = _stem_table(readings, len(assigned))
        subjects = [csr_array((0, concepts), dtype=np.float32)]
        vectors = [csr_array((0, len(stems)), dtype=np.float32)]
        for reading in readings:
            own = as_matrix([assigned[position] for position in reading.positions], concepts)
            is_example = np.diff(own.indptr) > 0
            document, concept = np.divmod(reading.cells, concepts)
            np.add.at(mentioned, concept, 1)
            np.add.at(offered, concept, is_example[document])
            np.add.at(chosen, concept, values_at(own, reading.cells))
            subjects.append(own[is_example])
            vectors.append(_vectors(reading, stems)[is_example])
        stacked = vstack(subjects, "csr"), vstack(vectors, "csr")
        return cls(len(assigned), mentioned, offered, chosen, stems, *stacked)

    def without_examples(self) -> Self:
        """For where they are too few to learn from."""
        empty = self.of([], [], len(self.mentioned))
        return replace(empty, documents=self.documents, mentioned=self.mentioned)

    @property
    def examples(self) -> int:
        return int(self.subjects.shape[0])

    @cached_property
    def assigned(self) -> Floats:
        """For each concept: the examples that have it as a subject."""
        return np.asarray(self.subjects.sum(axis=0), np.float32)

    def similarities(self, reading: Reading) -> Floats:
        """The cosine of each document with each example."""
        return np.asarray((_vectors(reading, self.stems) @ self._by_stem).toarray(), np.float32)

    @cached_property
    def _by_stem(self) -> Any:
        return self.vectors.T.tocsr()

    def to_arrays(self) -> Arrays:
        counts = np.vstack([self.mentioned, self.offered, self.chosen])
        arrays = {"documents": np.array(self.documents), "counts": counts}
        for name, matrix in (("subjects", self.subjects), ("vectors", self.vectors)):
            arrays |= {f"{name}.{part}": np.asarray(getattr(matrix, part)) for part in _CSR}
        return arrays | self.stems.to_arrays("stems")

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        def matrix(name: str) -> Any:
            *parts, shape = (arrays[f"{name}.{part}"] for part in _CSR)
            return csr_array(tuple(parts), tuple(shape))

        mentioned, offered, chosen = arrays["counts"]
        rest = Table.from_arrays(arrays, "stems"), matrix("subjects"), matrix("vectors")
        return cls(int(arrays["documents"]), mentioned, offered, chosen, *rest)


_CSR = ("data", "indices", "indptr", "shape")


def as_matrix(rows: Sequence[list[int]], columns: int) -> Any:
    """With a 1 in the columns that each row lists."""
    indices = np.array([column for row in rows for column in sorted(row)], np.int32)
    bounds = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(indices), np.float32), indices, bounds), (len(rows), columns))


def cells_of(matrix: Any) -> Column:
    """Those of a sparse matrix's entries, as `row * columns + column`."""
    rows = np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))
    cells: Column = rows * matrix.shape[1] + matrix.indices
    return cells


def values_at(matrix: Any, cells: Column) -> Floats:
    """A sparse matrix's values in these cells, which are ascending."""
    values, own = np.zeros(len(cells), np.float32), cells_of(matrix)
    if len(cells):
        places = np.minimum(cells.searchsorted(own), len(cells) - 1)
        found = cells[places] == own
        values[places[found]] = matrix.data[found]
    return values


def ranks(groups: Column, values: Column) -> Column:
    """Each value's place in its group, from 0 for the highest. `groups` is ascending."""
    order = np.lexsort((-values, groups))
    places = np.empty(len(values), np.int64)
    places[order] = np.arange(len(values)) - groups.searchsorted(groups)
    return places


def _stem_table(readings: Sequence[Reading], documents: int) -> Table:
    used = np.hstack([np.empty(0, np.int64), *(reading.stems.id for reading in readings)])
    ids, counts = np.unique(used, return_counts=True)
    ids, counts = ids[counts > 1], counts[counts > 1]
    columns = np.arange(1, len(ids) + 1), np.log((documents + 1) / counts)
    return Table(ids, np.column_stack(columns).astype(np.float32))


def _vectors(reading: Reading, table: Table) -> Any:
    stems, size = reading.stems, len(reading.positions)
    number, idf = table.look_up(stems.id)
    weight = np.sqrt(stems.count + 4 * stems.in_opening) * idf
    kept = (number > 0) & (ranks(stems.document, weight) < KEPT_STEMS)
    document, weight = stems.document[kept], weight[kept]
    weight /= np.sqrt(np.bincount(document, weight**2, size))[document]
    bounds = document.searchsorted(np.arange(size + 1))
    return csr_array((weight, number[kept].astype(np.int32) - 1, bounds), (size, len(table)))

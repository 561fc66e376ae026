"""An index's examples: the documents whose keywords name concepts of its vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, vstack

from features.kernels import Floats
from indexer.archive import Arrays
from indexer.neighbours.search import Bags, Vectors
from indexer.subjects.cells import values_at
from indexer.subjects.reading import Reading
from indexer.subjects.regression import Regression, mention_vectors

# A document is compared by this many of its stems.
KEPT_STEMS = 300
_CSR = ("data", "indices", "indptr", "shape")


@dataclass(frozen=True, eq=False)
class Examples:
    # A row for each example.
    subjects: Any
    vectors: Vectors
    regression: Regression
    # For each concept, over the examples that mention it: their number, those that have it as a
    # subject, and how many would by the packaged trees.
    offered: Floats
    chosen: Floats
    expected: Floats

    @classmethod
    def of(cls, readings: Sequence[Reading], subjects: Any, scores: Sequence[Floats]) -> Self:
        """`scores` has those of the packaged trees for each reading's cells."""
        offered, chosen, expected = np.zeros((3, subjects.shape[1]), np.float32)
        for reading, own in zip(readings, scores, strict=True):
            concept = reading.cells % subjects.shape[1]
            np.add.at(offered, concept, 1)
            np.add.at(chosen, concept, values_at(subjects[reading.positions], reading.cells))
            np.add.at(expected, concept, own)
        ids, counts, _ = map(np.hstack, zip(*(reading.bags for reading in readings), strict=True))
        sizes = np.hstack([np.diff(reading.bags.ends, prepend=0) for reading in readings])
        vectors = Vectors.of(Bags(ids, counts, sizes.cumsum(dtype=np.int32)), KEPT_STEMS)
        rows = [position for reading in readings for position in reading.positions]
        mentions = [
            mention_vectors(reading.cells, own, (len(reading.positions), subjects.shape[1]))
            for reading, own in zip(readings, scores, strict=True)
        ]
        regression = Regression.of(vstack(mentions, "csr"))
        return cls(subjects[rows], vectors, regression, offered, chosen, expected)

    def __len__(self) -> int:
        return self.vectors.size

    @cached_property
    def assigned(self) -> Floats:
        """For each concept: the examples that have it as a subject."""
        return np.asarray(self.subjects.sum(axis=0), np.float32)

    @cached_property
    def holders(self) -> Any:
        """A row for each concept, with the regression's examples that have it as a subject."""
        return self.subjects[: len(self.regression.inverse)].T.tocsr()

    def to_arrays(self) -> Arrays:
        matrices = {"subjects": self.subjects, "mentions": self.regression.vectors}
        arrays = {f"{n}.{p}": np.asarray(getattr(m, p)) for n, m in matrices.items() for p in _CSR}
        arrays["counts"] = np.vstack([self.offered, self.chosen, self.expected])
        return arrays | {"inverse": self.regression.inverse, **self.vectors.to_arrays("vectors")}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        def matrix(name: str) -> Any:
            *parts, shape = (arrays[f"{name}.{part}"] for part in _CSR)
            return csr_array(tuple(parts), tuple(shape))

        regression = Regression(matrix("mentions"), arrays["inverse"])
        vectors = Vectors.from_arrays(arrays, "vectors")
        return cls(matrix("subjects"), vectors, regression, *arrays["counts"])

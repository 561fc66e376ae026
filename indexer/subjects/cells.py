"""Tables with a row for each document and a column for each concept, most of whose cells are empty.

A cell is known by its number: `row * columns + column`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from features.kernels import Column, Floats


def as_matrix(rows: Sequence[list[int]], columns: int) -> Any:
    """With a 1 in the columns that each row lists."""
    indices = np.array([column for row in rows for column in sorted(row)], np.int32)
    bounds = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(indices), np.float32), indices, bounds), (len(rows), columns))


def cells_of(matrix: Any) -> Column:
    """Those that a sparse matrix has entries in."""
    rows = np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))
    cells: Column = rows * matrix.shape[1] + matrix.indices
    return cells


def values_at(matrix: Any, cells: Column) -> Floats:
    """A sparse matrix's values in these cells, which are ascending."""
    values, rows = np.zeros(len(cells), np.float32), rows_in(cells, cells_of(matrix))
    values[rows[rows >= 0]] = matrix.data[rows >= 0]
    return values


def ranks(groups: Column, values: Column) -> Column:
    """Each value's place in its group, from 0 for the highest. `groups` is ascending."""
    order = np.lexsort((-values, groups))
    places = np.empty(len(values), np.int64)
    places[order] = np.arange(len(values)) - groups.searchsorted(groups)
    return places


def rows_in(ascending: Column, wanted: Column) -> Column:
    """-1 for a value that is not there."""
    rows = ascending.searchsorted(wanted)
    return np.where(np.append(ascending, -1)[rows] == wanted, rows, -1)

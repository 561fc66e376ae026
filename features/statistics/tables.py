"""Numbers looked up by id."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from features.kernels import Column, Floats, Ids, Rows, kernel, subroutine

_BLOCK = 256
_OWN_ROWS = np.empty(0, np.int32)
_unsigned = np.uint64  # Numba checks every other index for being negative


@dataclass(frozen=True)
class Table:
    ids: Ids  # ascending
    values: Column  # a row for each id

    @classmethod
    def empty(cls, columns: int) -> "Table":
        return cls(np.empty(0, np.int64), np.empty((0, columns), np.float32))

    @classmethod
    def of(cls, ids: Ids, values: Column, how: np.ufunc = np.add) -> "Table":
        """Rows with the same id are made one."""
        if not len(ids):
            return cls.empty(values.shape[1])
        order = np.argsort(ids)
        ids = ids[order]
        firsts = np.flatnonzero(np.append(True, ids[1:] != ids[:-1]))
        return cls(ids[firsts], how.reduceat(values[order], firsts, dtype=np.float32))

    @classmethod
    def combine(cls, tables: Iterable["Table"], how: np.ufunc = np.add) -> "Table":
        ids, values = zip(*((table.ids, table.values) for table in tables), strict=True)
        return cls.of(np.concatenate(ids), np.concatenate(values), how)

    def __len__(self) -> int:
        return len(self.ids)

    def where(self, kept: Column) -> "Table":
        return Table(self.ids[kept], self.values[kept])

    def look_up(self, ids: Ids) -> Floats:
        """One array a column, with zeros for the ids that are not here."""
        values, value_rows = self._stored()
        if not len(self.ids):
            return np.zeros((values.shape[1], len(ids)), np.float32)
        return _look_up(self.ids, *self._buckets, values, value_rows, np.ascontiguousarray(ids))

    def _stored(self) -> tuple[Column, Rows]:
        return self.values, _OWN_ROWS

    def row(self, wanted: int) -> Column | None:
        place = self.ids.searchsorted(wanted)
        return self.values[place] if place < len(self) and self.ids[place] == wanted else None

    @cached_property
    def _buckets(self) -> tuple[Rows, int]:
        bits = len(self).bit_length()
        return _bucket_starts(self.ids, bits), bits

    def to_arrays(self, name: str) -> dict[str, Column]:
        """In the smallest type that loses nothing."""
        values = self.values
        if values.size and np.array_equal(values, np.abs(values).round()):
            values = values.astype(np.min_scalar_type(int(values.max())))
        elif values.max(initial=0) < 6e4 and np.array_equal(values, values.astype(np.float16)):
            values = values.astype(np.float16)
        return {f"{name}.ids": self.ids, f"{name}.values": values}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], name: str) -> "Table":
        return cls(arrays[f"{name}.ids"], arrays[f"{name}.values"].astype(np.float32))


class CompactTable(Table):
    """One whose ids share few distinct rows. A look-up reads only those."""

    def __init__(self, ids: Ids, distinct: Column, rows: Column) -> None:
        self._distinct, self._rows = distinct, rows.astype(np.int32)
        vars(self)["ids"] = ids

    @cached_property
    def values(self) -> Column:
        return self._distinct.take(self._rows, axis=0)

    def _stored(self) -> tuple[Column, Rows]:
        return self._distinct, self._rows


@subroutine
def _bucket(term_id: int, bits: int) -> int:
    return (term_id >> (64 - bits)) + (1 << (bits - 1))


@kernel
def _bucket_starts(ids: Ids, bits: int) -> Rows:
    starts = np.zeros(1 << bits, np.int32)
    for term_id in ids:
        starts[_bucket(term_id, bits)] += 1
    before = 0
    for bucket in range(len(starts)):
        starts[bucket], before = min(before, len(ids) - 1), before + starts[bucket]
    return starts


@kernel
def _look_up(
    ids: Ids, buckets: Rows, bits: int, values: Floats, value_rows: Rows, wanted: Ids
) -> Floats:
    """Ids are hashes, so their top bits say nearly where they stand.

    Each step is a loop of its own with few branches, so that its cache misses overlap.
    """
    rows, last = np.empty(len(wanted), np.uint32), len(ids) - 1
    for place in range(len(wanted)):
        rows[place] = buckets[_unsigned(_bucket(wanted[place], bits))]
    for _ in range(2):
        for place in range(len(wanted)):
            rows[place] += (ids[rows[place]] < wanted[place]) & (rows[place] < last)
    present, count = np.empty(len(wanted), np.uint32), 0
    for place in range(len(wanted)):
        row = rows[place]
        while (ids[row] < wanted[place]) & (row < last):
            row = np.uint32(row + 1)
        present[_unsigned(count)], rows[_unsigned(count)] = place, row
        count += ids[row] == wanted[place]
    for hit in range(count if len(value_rows) else 0):
        rows[hit] = value_rows[rows[hit]]
    found = np.zeros((values.shape[1], len(wanted)), np.float32)
    for begin in range(0, count, _BLOCK):
        for column in range(values.shape[1]):
            source, target = values[:, column], found[column]
            for hit in range(_unsigned(begin), _unsigned(min(begin + _BLOCK, count))):
                target[present[hit]] = source[rows[hit]]
    return found

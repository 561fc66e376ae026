"""The kernel that sends rows down a forest, hundreds at a time.

Following one row from node to node is a chain of dependent loads. Instead each node's test is put
to a whole block of rows, as comparisons of bytes that the compiler turns into vector instructions.
"""

from typing import NamedTuple

import numpy as np

from features.kernels import Column, Floats, Rows, kernel, lean_subroutine, on_stack

# Rows that are binned together, and that go down a tree together. Each fills a few registers.
_BINNED, _BLOCK = 64, 256


class Plan(NamedTuple):
    """A forest as the kernel reads it. A row's bin is the number of edges below its value."""

    edges: Floats  # each feature's distinct thresholds, ascending
    edge_bounds: Rows
    tests: Column  # for each node: feature, highest bin to go left, first leaf, leaves on its left
    test_bounds: Rows
    leaves: Floats

    @classmethod
    def of(cls, features: int, splits: Column, thresholds: Floats, values: Floats) -> "Plan":
        """From complete trees in heap order, whose padding has infinite thresholds."""
        tree, node = np.nonzero(np.isfinite(thresholds))
        feature, threshold = splits[tree, node], thresholds[tree, node]
        edges, bins = [], np.empty(len(node), np.int64)
        for number in range(features):
            own, bins[feature == number] = np.unique(
                threshold[feature == number], return_inverse=True
            )
            edges.append(own)
        inner = splits.shape[1]
        level = np.log2(node + 1).astype(np.int64)
        width = (inner + 1) >> level
        tests = np.column_stack((feature, bins, (node + 1 - (1 << level)) * width, width // 2))
        return cls(
            np.concatenate([np.empty(0, np.float32), *edges]),
            np.cumsum([0, *map(len, edges)], dtype=np.int32),
            tests.astype(np.min_scalar_type(max(inner, tests.max(initial=0) + 1))),
            tree.searchsorted(np.arange(len(splits) + 1)).astype(np.int32),
            np.ascontiguousarray(values[:, inner:]),
        )


@lean_subroutine
def _bin(values: Floats, edges: Floats, like: Rows, bins: Column) -> None:
    block, below = on_stack(values, _BINNED), on_stack(like, _BINNED)
    for begin in range(0, len(values), _BINNED):
        rest, own = values[begin : begin + _BINNED], bins[begin:]
        for row in range(_BINNED):
            block[row], below[row] = rest[row] if row < len(rest) else np.float32(0), 0
        for edge in range(len(edges)):
            for row in range(_BINNED):
                below[row] = np.int32(edge + 1) if block[row] > edges[edge] else below[row]
        for row in range(_BINNED):
            own[row] = below[row]


@kernel
def walk(
    columns: Floats,
    edges: Floats,
    edge_bounds: Rows,
    tests: Column,
    test_bounds: Rows,
    leaves: Floats,
    bias: float,
) -> Floats:
    totals = np.empty(columns.shape[1], np.float32)
    bins = np.zeros((len(columns), len(totals) + _BLOCK), tests.dtype)
    for feature in range(len(columns)):
        own = edges[edge_bounds[feature] : edge_bounds[feature + 1]]
        _bin(columns[feature], own, edge_bounds, bins[feature])
    leaf = on_stack(tests, _BLOCK)
    for begin in range(0, len(totals), _BLOCK):
        sums = totals[begin : begin + _BLOCK]
        sums[:] = bias
        for tree in range(len(leaves)):
            # A row waits at the first leaf under its node, so going left is staying put.
            for row in range(_BLOCK):
                leaf[row] = 0
            for test in range(np.uint32(test_bounds[tree]), np.uint32(test_bounds[tree + 1])):
                tested, highest = tests[test, 0], tests[test, 1]
                first, step = tests[test, 2], tests[test, 3]
                for row in range(_BLOCK):
                    is_higher = bins[tested, np.uint64(begin + row)] > highest
                    goes_right = (leaf[row] == first) & is_higher
                    leaf[row] += step if goes_right else np.uint8(0)
            for row in range(len(sums)):
                sums[row] += leaves[tree, leaf[row]]
    return totals

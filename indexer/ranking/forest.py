"""Step 4: decision trees, as they are stored and explained."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from features.kernels import Column, Floats
from indexer.ranking.walk import Plan, walk


class Tree(NamedTuple):
    """A fitted tree by node. A row goes left when its feature is at most the threshold."""

    feature: Column
    threshold: Column
    left: Column  # 0 or less at a leaf
    right: Column
    value: Column  # read at leaves only
    samples: Column


@dataclass(frozen=True)
class Forest:
    """Complete trees in heap order. Their values add up."""

    features: tuple[str, ...]
    splits: Column  # for each tree and inner node: the feature's number
    thresholds: Floats
    values: Floats  # for each tree and node, leaves last: the mean of the leaves below
    bias: float

    @classmethod
    def of(cls, features: Sequence[str], trees: Sequence[Tree], bias: float) -> "Forest":
        """Only the features that some tree tests are kept."""
        depth = max((_depth(tree) for tree in trees), default=0)
        inner = 2**depth - 1
        splits = np.zeros((len(trees), inner), np.uint8)
        thresholds = np.full((len(trees), inner), np.inf, np.float32)
        values = np.zeros((len(trees), 2 * inner + 1), np.float32)
        for number, tree in enumerate(trees):
            _lay_out(tree, 0, 0, splits[number], thresholds[number], values[number])
        used, splits = np.unique(splits, return_inverse=True)
        splits = splits.reshape(thresholds.shape).astype(np.uint8)
        return cls(tuple(features[each] for each in used), splits, thresholds, values, bias)

    def predict(self, columns: Floats) -> Floats:
        """`columns` has one row for each of `features`."""
        return walk(columns, *self._plan, self.bias)

    @cached_property
    def _plan(self) -> Plan:
        return Plan.of(len(self.features), self.splits, self.thresholds, self.values)

    def contributions(self, row: Floats) -> Column:
        """How far each feature moved one candidate's value, over the nodes on its paths."""
        moved = np.zeros(len(self.features))
        trees = np.arange(len(self.splits))
        node = np.zeros(len(trees), np.int64)
        for _ in range(self.splits.shape[1].bit_length()):
            feature = self.splits[trees, node]
            child = 2 * node + 1 + (row[feature] > self.thresholds[trees, node])
            np.add.at(moved, feature, self.values[trees, child] - self.values[trees, node])
            node = child
        return moved

    def to_arrays(self, name: str) -> dict[str, Column]:
        fields = self.__dataclass_fields__
        return {f"{name}.{field}": np.asarray(getattr(self, field)) for field in fields}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], name: str) -> "Forest":
        features, splits, thresholds, values, bias = (
            arrays[f"{name}.{field}"] for field in cls.__dataclass_fields__
        )
        return cls(tuple(features.tolist()), splits, thresholds, values, float(bias))


def _depth(tree: Tree, node: int = 0) -> int:
    if tree.left[node] <= 0:
        return 0
    return 1 + max(_depth(tree, tree.left[node]), _depth(tree, tree.right[node]))


def _lay_out(
    tree: Tree, node: int, slot: int, splits: Column, thresholds: Floats, values: Floats
) -> None:
    if tree.left[node] <= 0:
        # An early leaf has an infinite threshold, so the walk keeps left.
        while slot < len(values):
            values[slot] = tree.value[node]
            slot = 2 * slot + 1
        return
    threshold = np.float32(tree.threshold[node])
    if threshold > tree.threshold[node]:
        threshold = np.nextafter(threshold, np.float32(-np.inf))
    splits[slot], thresholds[slot] = tree.feature[node], threshold
    children = [tree.left[node], tree.right[node]]
    for offset, child in enumerate(children, 1):
        _lay_out(tree, child, 2 * slot + offset, splits, thresholds, values)
    values[slot] = np.average(values[2 * slot + 1 : 2 * slot + 3], weights=tree.samples[children])

"""Step 5: the small neural network that scores the finalists."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from features.kernels import Column, Floats, kernel, lean_subroutine, on_stack

_BLOCK = 64
_PATH_STEPS = 32


@dataclass(frozen=True)
class Network:
    """Two hidden layers of rectified units. A layer has a row a unit, with its bias last."""

    features: tuple[str, ...]
    highest: Floats  # in training: it is not trusted beyond that
    scales: Floats
    typical: Floats  # the mean of each input in training
    first: Floats
    second: Floats
    output: Floats

    def predict(self, columns: Floats) -> Floats:
        """The log-odds. `columns` has one row for each of `features`."""
        inputs = compressed(columns, self.highest, self.scales)
        return _forward(inputs, self.first, self.second, self.output)

    def contributions(self, row: Floats) -> Column:
        """How far each feature moved one term from a typical finalist: integrated gradients."""
        change = compressed(row[:, None], self.highest, self.scales)[:, 0] - self.typical
        path = self.typical + np.outer((np.arange(_PATH_STEPS) + 0.5) / _PATH_STEPS, change)
        first, second = self.first[:, :-1], self.second[:, :-1]
        hidden = np.maximum(path @ first.T + self.first[:, -1], 0)
        slopes = (hidden @ second.T + self.second[:, -1] > 0) * self.output[0, :-1]
        moved: Column = ((slopes @ second * (hidden > 0)) @ first).mean(axis=0) * change
        return moved

    def to_arrays(self, name: str) -> dict[str, Column]:
        fields = self.__dataclass_fields__
        return {f"{name}.{field}": np.asarray(getattr(self, field)) for field in fields}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], name: str) -> "Network":
        features, *rest = (arrays[f"{name}.{field}"] for field in cls.__dataclass_fields__)
        return cls(tuple(features.tolist()), *rest)


def compressed(columns: Floats, highest: Floats, scales: Floats) -> Floats:
    """Counts and shares have long tails, so the network reads their logarithms."""
    inputs = _scaled(np.ascontiguousarray(columns), highest, scales)
    return np.log(inputs, out=inputs)


@kernel
def _scaled(columns: Floats, highest: Floats, scales: Floats) -> Floats:
    scaled = np.empty(columns.shape, np.float32)
    for feature in range(len(columns)):
        most, scale = highest[feature], scales[feature]
        for row in range(columns.shape[1]):
            clipped = min(max(columns[feature, row], np.float32(0)), most)
            scaled[feature, row] = clipped / scale + np.float32(1)
    return scaled


@lean_subroutine
def _layer(inputs: Floats, weights: Floats, least: float, outputs: Floats) -> None:
    sums = on_stack(inputs, _BLOCK)
    for unit in range(len(weights)):
        for row in range(_BLOCK):
            sums[row] = weights[unit, len(inputs)]
        for source in range(len(inputs)):
            weight = weights[unit, source]
            for row in range(_BLOCK):
                sums[row] += weight * inputs[source, row]
        for row in range(_BLOCK):
            outputs[unit, row] = max(sums[row], np.float32(least))


@kernel
def _forward(inputs: Floats, first: Floats, second: Floats, output: Floats) -> Floats:
    """Unlike a BLAS product, this uses one thread, and gives a row the same sum in any batch."""
    logits, block = (
        np.empty(inputs.shape[1], np.float32),
        np.zeros((len(inputs), _BLOCK), np.float32),
    )
    one, two = (
        np.empty((len(first), _BLOCK), np.float32),
        np.empty((len(second), _BLOCK), np.float32),
    )
    last = np.empty((1, _BLOCK), np.float32)
    for begin in range(0, len(logits), _BLOCK):
        size = min(_BLOCK, len(logits) - begin)
        for source in range(len(inputs)):
            for row in range(np.uint32(size)):
                block[source, row] = inputs[source, np.uint32(begin + row)]
        _layer(block, first, 0.0, one)
        _layer(one, second, 0.0, two)
        _layer(two, output, -np.inf, last)
        logits[begin : begin + size] = last[0, :size]
    return logits

"""Fitting the second pass with scikit-learn, and reading it into Networks."""

from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor

from features.kernels import Column, Floats
from indexer.ranking.model import logistic
from indexer.ranking.network import Network, compressed
from indexer.training.trees import Examples

# Networks that start from other weights make other errors, so their mean is better than each.
NETWORKS = 4
UNITS, PENALTY = (64, 16), 0.05
DISTILLED_UNITS, DISTILLED_PENALTY = (48, 16), 0.005
# One for each pass over the examples.
LEARNING_RATES = (3e-3, 3e-3, 2e-3, 1e-3, 5e-4, 1e-4)
LARGEST_BATCH, FEWEST_BATCHES = 1024, 400
# Of a feature's values above zero, this share is below its scale.
SCALE_QUANTILE = 0.3
SAMPLE = 50_000


class _Inputs(NamedTuple):
    """The examples as scikit-learn reads them, and how they were scaled."""

    features: tuple[str, ...]
    highest: Floats
    scales: Floats
    typical: Floats
    spread: Floats
    rows: Floats


def fit_networks(examples: Examples, distil: bool = False) -> tuple[Network, ...]:
    """Networks whose values add up to the log-odds. With `distil`, one that imitates their sum."""
    inputs, networks = _inputs(examples), []
    for seed in range(NETWORKS):
        classifier = MLPClassifier(hidden_layer_sizes=UNITS, alpha=PENALTY, random_state=seed)
        _fit(classifier, inputs.rows, examples.chosen, examples.weights, classes=[False, True])
        networks.append(_network(classifier, inputs, 1 / NETWORKS))
    if not distil:
        return tuple(networks)
    pieces = examples.pieces(inputs.features, SAMPLE)
    logits = np.concatenate([sum(each.predict(piece) for each in networks) for piece in pieces])
    # An error in the log-odds matters most where the chance is near one half.
    weights = examples.weights * (logistic(logits) * logistic(-logits) + 0.003)
    imitator = MLPRegressor(
        hidden_layer_sizes=DISTILLED_UNITS, alpha=DISTILLED_PENALTY, random_state=0
    )
    _fit(imitator, inputs.rows, logits, weights, repeats=3)
    return (_network(imitator, inputs, 1),)


def _inputs(examples: Examples) -> _Inputs:
    """A feature that never varies is left out, since its weights would stay random."""
    highest = examples.columns.max(axis=1)
    varies = highest > examples.columns.min(axis=1)
    names, highest = tuple(compress(examples.features, varies)), highest[varies]
    sample = examples.columns[varies, :: len(examples.chosen) // SAMPLE + 1]
    scales = np.array(
        [
            np.quantile(np.append(row[row > 0], top), SCALE_QUANTILE)
            for row, top in zip(sample, highest, strict=True)
        ],
        np.float32,
    )
    sample = compressed(sample, highest, scales)
    typical, spread = sample.mean(axis=1), sample.std(axis=1) + 0.05
    rows = np.empty((len(examples.chosen), len(names)), np.float32)
    for number, piece in enumerate(examples.pieces(names, SAMPLE)):
        standard = (compressed(piece, highest, scales).T - typical) / spread
        rows[number * SAMPLE : (number + 1) * SAMPLE] = standard
    return _Inputs(names, highest, scales, typical, spread, rows)


def _fit(
    estimator: Any, rows: Floats, targets: Column, weights: Column, repeats: int = 1, **options: Any
) -> None:
    batch = int(np.clip(len(rows) // FEWEST_BATCHES, 8, LARGEST_BATCH))
    estimator.set_params(batch_size=batch, learning_rate_init=LEARNING_RATES[0])
    weights = (weights / weights.mean()).astype(np.float32)
    for number, rate in enumerate(np.repeat(LEARNING_RATES, repeats).tolist()):
        if number:
            estimator._optimizer.learning_rate_init = rate  # Adam has no public schedule
        estimator.partial_fit(rows, targets, sample_weight=weights, **options)


def _network(fitted: Any, inputs: _Inputs, share: float) -> Network:
    fitted.coefs_[0] /= inputs.spread[:, None]
    fitted.intercepts_[0] -= inputs.typical @ fitted.coefs_[0]
    first, second, output = (
        np.ascontiguousarray(np.vstack(layer).T, np.float32)
        for layer in zip(fitted.coefs_, fitted.intercepts_, strict=True)
    )
    # The penalty takes unused weights towards zero, and such tiny numbers are slow to multiply.
    for layer in (first, second, output):
        layer[np.abs(layer) < 1e-7] = 0
    scaling = inputs.features, inputs.highest, inputs.scales, inputs.typical
    return Network(*scaling, first, second, output * np.float32(share))

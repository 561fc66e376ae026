"""Fitting the second pass with scikit-learn, and reading it into a Network."""

from itertools import compress

import numpy as np
from sklearn.neural_network import MLPClassifier

from indexer.ranking.network import Network, compressed
from indexer.training.trees import Examples

UNITS = (64, 16)
# One for each pass over the examples.
LEARNING_RATES = (3e-3, 3e-3, 2e-3, 1e-3, 5e-4, 1e-4)
PENALTY = 0.05
LARGEST_BATCH, FEWEST_BATCHES = 1024, 400
# Of a feature's values above zero, this share is below its scale.
SCALE_QUANTILE = 0.3
SAMPLE = 50_000


def fit_network(examples: Examples) -> Network:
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
    for begin in range(0, len(rows), SAMPLE):  # in pieces, so that there is only one copy
        piece = compressed(examples.columns[varies, begin : begin + SAMPLE], highest, scales)
        rows[begin : begin + SAMPLE] = (piece.T - typical) / spread

    batch = int(np.clip(len(rows) // FEWEST_BATCHES, 8, LARGEST_BATCH))
    fitted = MLPClassifier(UNITS, alpha=PENALTY, batch_size=batch, random_state=0)
    fitted.set_params(learning_rate_init=LEARNING_RATES[0])
    weights = (examples.weights / examples.weights.mean()).astype(np.float32)
    for number, rate in enumerate(LEARNING_RATES):
        if number:
            fitted._optimizer.learning_rate_init = rate  # Adam has no public schedule
        fitted.partial_fit(rows, examples.chosen, sample_weight=weights, classes=[False, True])

    fitted.coefs_[0] /= spread[:, None]
    fitted.intercepts_[0] -= typical @ fitted.coefs_[0]
    first, second, output = (
        np.ascontiguousarray(np.vstack(layer).T, np.float32)
        for layer in zip(fitted.coefs_, fitted.intercepts_, strict=True)
    )
    # The penalty takes unused weights towards zero, and such tiny numbers are slow to multiply.
    for layer in (first, second, output):
        layer[np.abs(layer) < 1e-7] = 0
    return Network(names, highest, scales, typical, first, second, output)

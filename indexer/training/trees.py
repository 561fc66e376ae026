"""Fitting trees with scikit-learn, and reading them into a Forest."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import (
    BaggingClassifier,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from sklearn.tree import DecisionTreeClassifier

from features.kernels import Column, Floats
from indexer.ranking.forest import Forest, Tree
from indexer.ranking.model import logistic

# An imported terminology or a new keyword can then only raise a term.
RISING = ("in_terminology", "keywordness", "keyphraseness", "wikipedia_keyphraseness")
CORRECTION_STEPS = 5


class Examples(NamedTuple):
    features: Sequence[str]
    columns: Floats  # a row for each feature
    chosen: Column
    weights: Column

    def of(self, names: Sequence[str]) -> Floats:
        return self.columns.take([self.features.index(name) for name in names], axis=0)

    def pieces(self, names: Sequence[str], size: int) -> Iterator[Floats]:
        """Their columns for `size` examples at a time, which spares a copy of them all."""
        rows = [self.features.index(name) for name in names]
        for begin in range(0, len(self.chosen), size):
            yield self.columns[rows, begin : begin + size]

    def thinned(self, kept_share: float | Column, seed: int = 0) -> "Examples":
        """With a share of the rejected candidates, weighted to stand for them all."""
        share = np.where(self.chosen, 1, kept_share)
        kept = np.random.default_rng(seed).random(len(share)) < share
        weights = (self.weights / share)[kept]
        return Examples(self.features, self.columns[:, kept], self.chosen[kept], weights)

    @classmethod
    def join(cls, examples: Iterable["Examples"]) -> "Examples":
        parts = list(examples)
        columns, chosen, weights = (np.hstack(each) for each in list(zip(*parts, strict=True))[1:])
        return cls(parts[0].features, columns, chosen, weights)


def _boosted_trees(booster: Any) -> list[Tree]:
    # scikit-learn has no public view of these trees; a test compares the two predictions.
    fields = ("feature_idx", "num_threshold", "left", "right", "value", "count")
    return [Tree(*(tree.nodes[field] for field in fields)) for (tree,) in booster._predictors]


def _boosting_options(examples: Examples, **options: Any) -> dict[str, Any]:
    rising = [int(name in RISING) for name in examples.features]
    return {"early_stopping": False, "random_state": 0, "monotonic_cst": rising, **options}


def boost(examples: Examples, **options: Any) -> Forest:
    """Gradient boosting; the forest gives log-odds."""
    booster = HistGradientBoostingClassifier(**_boosting_options(examples, **options))
    booster.fit(examples.columns.T, examples.chosen, sample_weight=examples.weights)
    bias = booster._baseline_prediction.item()
    return Forest.of(examples.features, _boosted_trees(booster), bias)


def correct(examples: Examples, logits: Floats, **options: Any) -> Forest:
    """Trees to add to existing log-odds, by a few Newton steps."""
    trees: list[Tree] = []
    bias = 0.0
    for _ in range(CORRECTION_STEPS):
        chance = logistic(logits).clip(0.02, 0.98)
        curvature = chance * (1 - chance)
        booster = HistGradientBoostingRegressor(**_boosting_options(examples, **options))
        step = (examples.chosen - logistic(logits)) / curvature
        booster.fit(examples.columns.T, step, sample_weight=curvature * examples.weights)
        trees += _boosted_trees(booster)
        bias += booster._baseline_prediction.item()
        logits = logits + booster.predict(examples.columns.T)
    return Forest.of(examples.features, trees, bias)


def bag(examples: Examples, trees: int, **options: Any) -> Forest:
    """Bagged trees; the forest gives probabilities."""
    bagger = BaggingClassifier(DecisionTreeClassifier(**options), trees, random_state=0, n_jobs=-1)
    bagger.fit(examples.columns.T, examples.chosen)
    fitted = []
    for estimator, features in zip(bagger.estimators_, bagger.estimators_features_, strict=True):
        tree = estimator.tree_
        value = tree.value[:, 0, -1] / trees
        feature = features[np.maximum(tree.feature, 0)]
        left, right = tree.children_left, tree.children_right
        fitted.append(Tree(feature, tree.threshold, left, right, value, tree.n_node_samples))
    return Forest.of(examples.features, fitted, 0.0)

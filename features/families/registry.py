"""Features by name. A stored model names its features, so a name keeps its meaning for good."""

from collections.abc import Callable

from features.candidates import Candidates
from features.families.finalists import Finalists
from features.kernels import Column
from features.statistics.context import Context

Feature = Callable[[Candidates, Context], Column]
FinalistFeature = Callable[[Finalists], Column]

FEATURES: dict[str, Feature] = {}
FINALIST_FEATURES: dict[str, FinalistFeature] = {}
RELATIVE_FEATURES: set[str] = set()


def feature(function: Feature) -> Feature:
    """The docstring is what `explain` shows."""
    FEATURES[function.__name__] = function
    return function


def relative_feature(function: Feature) -> Feature:
    """One that compares a term with all of its document's candidates, and so needs them all."""
    RELATIVE_FEATURES.add(function.__name__)
    return feature(function)


def finalist_feature(function: FinalistFeature) -> FinalistFeature:
    FINALIST_FEATURES[function.__name__] = function
    return function

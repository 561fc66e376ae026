"""Step 3: the features. Each is one expression, shared by training, extraction and `explain`."""

from features.families import boundaries, content, lexical, neighbours, positions, shape
from features.families.registry import FEATURES, NEIGHBOUR_FEATURES

__all__ = [
    "FEATURES",
    "NEIGHBOUR_FEATURES",
    "boundaries",
    "content",
    "lexical",
    "neighbours",
    "positions",
    "shape",
]

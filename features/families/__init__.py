"""Step 3: the features. Each is one expression, shared by training, extraction and `explain`."""

from features.families import boundaries, content, lexical, positions, rivals, shape
from features.families.registry import FEATURES, FINALIST_FEATURES

__all__ = [
    "FEATURES",
    "FINALIST_FEATURES",
    "boundaries",
    "content",
    "lexical",
    "positions",
    "rivals",
    "shape",
]

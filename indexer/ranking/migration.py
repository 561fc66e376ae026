"""Models of format 1, which had one background and one set of trees."""

from typing import Any

import numpy as np

from features.statistics.background import PHRASE_COLUMNS, Background
from features.style import Style
from indexer.archive import Arrays


def from_format_1(arrays: Arrays, details: dict[str, Any]) -> tuple[Arrays, dict[str, Any]]:
    """Its trees serve both styles, since they take the number of keywords wanted as a feature."""
    language = details.get("language", "en")
    phrases = arrays["phrases.values"]
    widened = {
        "phrases.values": np.pad(phrases, ((0, 0), (0, PHRASE_COLUMNS - phrases.shape[1]))),
        "phrases.rows": np.arange(len(phrases)),
    }
    old = Background.empty().to_arrays("") | dict(arrays) | widened
    prefixes = (language, *Style)
    moved = {f"{prefix}.{name}": array for prefix in prefixes for name, array in old.items()}
    stages = dict.fromkeys(Style, ["forest"] * details["forests"])
    return old | moved, details | {"stages": stages, "languages": [language]}

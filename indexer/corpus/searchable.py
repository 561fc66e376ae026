"""What `run` adds to a document's `keyterms` object so that any index can be searched alike.

The owner's analysers, date formats and class notation are not ours to choose, and an open index
cannot be given new ones. These three fields have the same form everywhere.
"""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, Protocol

from features.document import Document

# The engine weighs a word by its count, so a term is repeated once for each step of its score.
SCORE_STEP = 0.2

_PATENT_CLASS = re.compile(r"([A-HY]\d\d[A-Z])(?:0*(\d+)(?:/(\d+))?)?")
_ISO_DATE = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?(?:T.*)?")


class Scored(Protocol):
    @property
    def term(self) -> str: ...
    @property
    def score(self) -> float: ...


def term_text(terms: Sequence[Scored]) -> str:
    """The key-term language model, as text that the engine can index with its usual scoring."""
    return "; ".join(t.term for t in terms for _ in range(math.ceil(t.score / SCORE_STEP)))


def filter_fields(document: Document) -> dict[str, Any]:
    """Both are always given, since an update keeps a key that it omits."""
    return {"date": first_day(document.date), "classes": class_levels(document.classes)}


def first_day(period: str) -> str | None:
    """The first day of "2019", "2019-03" or "2019-03-07", or None if it is no such date."""
    match = _ISO_DATE.fullmatch(period)
    if not match:
        return None
    try:
        return date(*(int(part or 1) for part in match.groups())).isoformat()
    except ValueError:
        return None


def class_levels(classes: Iterable[str]) -> list[str]:
    """Each class with those above it: "D06F 17/02" gives D06F, D06F17 and D06F17/02."""
    return list(dict.fromkeys(level for name in classes for level in _levels(name)))


def _levels(name: str) -> list[str]:
    compact = "".join(name.split()).upper()
    match = _PATENT_CLASS.match(compact)
    if not match:
        return [compact] if compact else []
    subclass, group, subgroup = match.groups()
    levels = [subclass, f"{subclass}{group}", f"{subclass}{group}/{subgroup}"]
    return levels[: 1 + bool(group) + bool(subgroup)]

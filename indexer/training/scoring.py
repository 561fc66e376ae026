"""Precision, recall and F1 at k, by the protocol of SemEval-2010 Task 5."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from nltk.stem import PorterStemmer

CUTOFFS = (5, 10, 15)
RESAMPLES = 1000

# The protocol's own stemmer, and not ours, so that figures compare with published ones.
_stem = lru_cache(1 << 17)(PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS).stem)
LETTERS = re.compile("[a-z]+")

# For each gold phrase: the stems of its accepted forms.
Gold = Sequence[frozenset[str]]


def stem_phrase(phrase: str) -> str:
    return LETTERS.sub(lambda run: _stem(run[0]), " ".join(phrase.lower().split()))


@dataclass(frozen=True)
class Measure:
    """A percentage, with its 95% bootstrap interval over documents."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.1f} ({self.low:.1f}-{self.high:.1f})"


@dataclass(frozen=True)
class Scores:
    k: int
    precision: Measure
    recall: Measure
    f1: Measure


def score(golds: Sequence[Gold], predictions: Iterable[Sequence[str]], k: int) -> Scores:
    """Micro-averaged. Gold that is absent from the text counts, and precision divides by k."""
    counts = []
    for gold, terms in zip(golds, predictions, strict=True):
        top = {stem_phrase(term) for term in terms[:k]}
        counts.append((sum(not top.isdisjoint(forms) for forms in gold), len(gold)))
    table, generator = np.array(counts), np.random.default_rng(0)
    samples = [generator.integers(len(table), size=len(table)) for _ in range(RESAMPLES)]
    hits, wanted = np.array([table.sum(axis=0), *(table[s].sum(axis=0) for s in samples)]).T
    given = k * len(table)
    measures = (100 * hits / given, 100 * hits / wanted, 200 * hits / (given + wanted))
    return Scores(k, *(Measure(m[0], *np.percentile(m[1:], [2.5, 97.5])) for m in measures))

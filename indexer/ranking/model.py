"""A model: its trees, its background counts, and how they score candidates."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path
from typing import Literal

import numpy as np

from features.candidates import Candidates
from features.families import FEATURES, NEIGHBOUR_FEATURES
from features.families.finalists import Finalists
from features.families.lexical import is_full_text
from features.families.neighbours import co_occurrence
from features.kernels import Column, Floats
from features.statistics import Statistics
from features.statistics.context import Background, Context
from features.statistics.lexicon import Lexicon
from features.statistics.tables import Table
from indexer import archive
from indexer.errors import FormatError, InputError
from indexer.ranking.forest import Forest

FORMAT_VERSION = 1
PACKAGED = "default.model"
# The paper's post-ranking divides co-occurrence by this.
HUMB_ALPHA = 0.8
# Chosen by cross-validation on SemEval's training set, and on the dev sets.
PLACES_OF_THE_AUTHOR, WANTED_BY_A_READER = 7, 15

Preset = Literal["default", "humb"]

_NO_BACKGROUND = Background.empty()
_NO_STATISTICS = Statistics.empty()


class Columns:
    """The features of one batch, each computed once."""

    def __init__(self, context: Context):
        self.context = context
        self._computed: dict[str, Floats] = {}

    def of_candidates(self, names: Sequence[str]) -> Floats:
        terms = self.context.terms
        matrix = np.empty((len(names), len(terms)), np.float32)
        for number, name in enumerate(names):
            matrix[number] = FEATURES[name](terms, self.context)
        self._computed.update(zip(names, matrix, strict=True))
        return matrix

    def of_finalists(self, names: Sequence[str], finalists: Finalists) -> Floats:
        self.of_candidates([n for n in names if n in FEATURES and n not in self._computed])
        rows, computed = finalists.rows.astype(np.intp), self._computed
        own = [
            computed[n][rows] if n in FEATURES else NEIGHBOUR_FEATURES[n](finalists) for n in names
        ]
        return np.array(own, np.float32).reshape(len(names), len(rows))


def logistic(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-logits))


@dataclass(frozen=True)
class Model:
    preset: Preset
    first: Forest  # scores every candidate
    later: tuple[Forest, ...]  # score the finalists again; their values add up
    background: Background
    learned: Statistics = _NO_STATISTICS  # of the documents that a user trained it on
    trained_on: frozenset[int] = frozenset()  # the identities of those documents
    language: str = "en"  # of the background

    def background_for(self, terms: Candidates) -> Background:
        """The background would mislead in another language."""
        return self.background if terms.language.code == self.language else _NO_BACKGROUND

    def context(self, terms: Candidates, collection: Statistics, lexicon: Lexicon) -> Context:
        return Context(terms, self.background_for(terms), collection, lexicon)

    def with_learned(self, collection: Statistics) -> Statistics:
        """The higher of each count, since the training documents may be the collection's own."""
        if not self.learned.size:
            return collection
        size = max(self.learned.size, collection.size)
        phrases = Table.combine([self.learned.phrases, collection.phrases], np.maximum)
        return Statistics(
            size, phrases, Table.combine([self.learned.pairs, collection.pairs], np.maximum)
        )

    def rank(self, columns: Columns) -> Floats:
        values = self.first.predict(columns.of_candidates(self.first.features))
        return values if self.preset == "humb" else logistic(values)

    def post_rank(self, columns: Columns, scores: Floats) -> Floats:
        """The final scores. No other candidate passes a finalist."""
        finalists = Finalists.of(columns.context, scores)
        if self.preset == "humb":
            final: Column = finalists.score + co_occurrence(finalists) / HUMB_ALPHA
        else:
            final = self._rescored(columns, finalists)
        lowest = np.ones(len(finalists.ends), np.float32)
        np.minimum.at(lowest, finalists.document, final)
        scores = np.minimum(
            scores, columns.context.terms.per_document(lowest) * (0.99 + scores / 100)
        )
        scores[finalists.rows] = final
        return scores

    def _rescored(self, columns: Columns, finalists: Finalists) -> Floats:
        """A full text's weaker places go to the terms that a thorough reader would add."""
        inputs = self.later_inputs(columns, finalists)
        scores = logistic(self.later_logits(inputs, len(finalists.rows)))
        rows = np.flatnonzero(is_full_text(columns.context.terms).take(finalists.rows))
        if not len(rows):
            return scores
        inputs = [matrix.take(rows, axis=1) for matrix in inputs]
        for forest, matrix in zip(self.later, inputs, strict=True):
            matrix[np.array(forest.features) == "keywords_wanted"] = WANTED_BY_A_READER
        by_reader = self.later_logits(inputs, len(rows))
        document = finalists.document.take(rows)
        places = np.lexsort((-scores.take(rows), document))
        weaker = places[finalists.rank.take(rows) >= PLACES_OF_THE_AUTHOR]
        reordered = weaker[np.lexsort((-by_reader[weaker], document[weaker]))]
        scores[rows[reordered]] = scores[rows[weaker]]
        return scores

    def later_inputs(self, columns: Columns, finalists: Finalists) -> list[Floats]:
        return [columns.of_finalists(forest.features, finalists) for forest in self.later]

    def later_logits(self, inputs: Sequence[Floats], rows: int) -> Floats:
        logits = np.zeros(rows, np.float32)
        for forest, matrix in zip(self.later, inputs, strict=True):
            logits += forest.predict(matrix)
        return logits

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(f"{self.preset} {len(self.background.statistics.phrases)}".encode())
        for forest in (self.first, *self.later):
            digest.update(forest.values.tobytes())
        return digest.hexdigest()[:16]

    def to_bytes(self) -> bytes:
        arrays = self.background.to_arrays() | self.learned.to_arrays("learned.")
        arrays["trained_on"] = np.array(sorted(self.trained_on), np.int64)
        forests = (self.first, *self.later)
        for number, forest in enumerate(forests):
            arrays |= forest.to_arrays(f"forest{number}")
        details: dict[str, str | int] = {"preset": self.preset, "forests": len(forests)}
        if self.language != "en":
            details["language"] = self.language
        return archive.pack("model", FORMAT_VERSION, arrays, **details)

    @classmethod
    def from_bytes(cls, data: bytes, source: str) -> "Model":
        arrays, details = archive.unpack("model", FORMAT_VERSION, data, source)
        forests = [Forest.from_arrays(arrays, f"forest{n}") for n in range(details["forests"])]
        needed = {name for forest in forests for name in forest.features}
        if unknown := needed - FEATURES.keys() - NEIGHBOUR_FEATURES.keys():
            raise FormatError(
                f"{source} needs features that this release lacks: {', '.join(sorted(unknown))}. "
                "Upgrade keyterms."
            )
        return cls(
            details["preset"],
            forests[0],
            tuple(forests[1:]),
            Background.from_arrays(arrays),
            Statistics.from_arrays(arrays, "learned."),
            frozenset(arrays["trained_on"].tolist()),
            details.get("language", "en"),
        )

    def save(self, path: str | Path) -> None:
        archive.save(Path(path), self.to_bytes())

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        try:
            data = Path(path).read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read the model {path}: {error.strerror}.") from error
        return cls.from_bytes(data, str(path))

    @classmethod
    @cache
    def packaged(cls) -> "Model":
        return cls.from_bytes(
            (files("indexer.ranking") / PACKAGED).read_bytes(), "The packaged model"
        )

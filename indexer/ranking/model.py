"""A model: its trees and networks, its background counts, and how they score candidates."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path
from typing import IO, Literal, NamedTuple

import numpy as np

from features.candidates import Candidates
from features.families import FEATURES, FINALIST_FEATURES
from features.families.finalists import Finalists
from features.families.registry import RELATIVE_FEATURES
from features.families.rivals import co_occurrence
from features.kernels import Column, Floats
from features.statistics import Statistics
from features.statistics.background import Background
from features.statistics.context import Context
from features.statistics.lexicon import Lexicon
from features.statistics.tables import Table
from features.style import Style
from indexer import archive
from indexer.errors import FormatError, InputError, UsageError
from indexer.ranking.forest import Forest
from indexer.ranking.migration import from_format_1
from indexer.ranking.network import Network

FORMAT_VERSION = 2
PACKAGED = "default.model"
# The paper's post-ranking divides co-occurrence by this.
HUMB_ALPHA = 0.8

Preset = Literal["default", "humb"]
Stage = Forest | Network

_STAGES: dict[str, type[Stage]] = {"forest": Forest, "network": Network}
_NO_BACKGROUND = Background.empty()
_NO_STATISTICS = Statistics.empty()


class Columns:
    """The features of one batch, each computed once."""

    def __init__(self, context: Context):
        self.context = context
        self._computed: dict[str, Column] = {}

    def of_candidates(self, names: Sequence[str]) -> Floats:
        terms = self.context.terms
        matrix = np.empty((len(names), len(terms)), np.float32)
        for number, name in enumerate(names):
            matrix[number] = FEATURES[name](terms, self.context)
        self._computed.update(zip(names, matrix, strict=True))
        return matrix

    def of_finalists(self, names: Sequence[str], finalists: Finalists) -> Floats:
        """A feature that the first pass did without is computed for the finalists alone."""
        own = self.context.only(finalists.rows, finalists.ends)
        rows = finalists.rows.astype(np.intp)
        matrix = np.empty((len(names), len(rows)), np.float32)
        for number, name in enumerate(names):
            if name in FINALIST_FEATURES:
                matrix[number] = FINALIST_FEATURES[name](finalists)
            elif name in self._computed:
                matrix[number] = self._computed[name].take(rows)
            elif name in RELATIVE_FEATURES:
                matrix[number] = FEATURES[name](self.context.terms, self.context).take(rows)
            else:
                matrix[number] = FEATURES[name](own.terms, own)
        return matrix


def logistic(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-logits))


class Passes(NamedTuple):
    first: Forest  # scores every candidate
    later: tuple[Stage, ...] = ()  # score the finalists again; their values add up


@dataclass(frozen=True)
class Model:
    preset: Preset
    passes: Mapping[Style, Passes]
    backgrounds: Mapping[str, Background]  # by language
    learned: Statistics = _NO_STATISTICS  # of the documents that a user trained it on
    trained_on: frozenset[int] = frozenset()  # the identities of those documents
    style: Style = Style.AUTHOR  # the one that it scores in; this is not saved

    def in_style(self, style: str | None) -> "Model":
        if style in (None, self.style):
            return self
        if style not in self.passes:
            raise UsageError(f'"{style}" is not a style. Choose from: {", ".join(Style)}.')
        return replace(self, style=Style(style))

    @property
    def first(self) -> Forest:
        return self.passes[self.style].first

    @property
    def later(self) -> tuple[Stage, ...]:
        return self.passes[self.style].later

    def background_for(self, language: str) -> Background:
        return self.backgrounds.get(language, _NO_BACKGROUND)

    def context(self, terms: Candidates, collection: Statistics, lexicon: Lexicon) -> Context:
        background = self.background_for(terms.language.code)
        return Context(terms, background, collection, lexicon, self.style)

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
        """Score the finalists again. Any other score is held under its document's lowest one."""
        finalists = Finalists.of(columns.context, scores)
        if self.preset == "humb":
            final: Column = finalists.score + co_occurrence(finalists) / HUMB_ALPHA
        else:
            inputs = self.later_inputs(columns, finalists)
            final = logistic(self.later_logits(inputs, len(finalists.rows)))
        lowest = np.ones(len(finalists.ends), np.float32)
        np.minimum.at(lowest, finalists.document, final)
        scores = np.minimum(
            scores, columns.context.terms.per_document(lowest) * (0.99 + scores / 100)
        )
        scores[finalists.rows] = final
        return scores

    def later_inputs(self, columns: Columns, finalists: Finalists) -> list[Floats]:
        return [columns.of_finalists(stage.features, finalists) for stage in self.later]

    def later_logits(self, inputs: Sequence[Floats], rows: int) -> Floats:
        logits = np.zeros(rows, np.float32)
        for stage, matrix in zip(self.later, inputs, strict=True):
            logits += stage.predict(matrix)
        return logits

    @cached_property
    def fingerprint(self) -> str:
        sizes = [len(each.statistics.phrases) for each in self.backgrounds.values()]
        digest = hashlib.sha256(f"{self.preset} {self.style} {sizes}".encode())
        for stage in (self.first, *self.later):
            digest.update(b"".join(map(np.ndarray.tobytes, stage.to_arrays("").values())))
        return digest.hexdigest()[:16]

    def to_bytes(self) -> bytes:
        arrays = self.learned.to_arrays("learned.")
        arrays["trained_on"] = np.array(sorted(self.trained_on), np.int64)
        for language, background in self.backgrounds.items():
            arrays |= background.to_arrays(f"{language}.")
        kinds: dict[str, list[str]] = {}
        for style, (first, later) in self.passes.items():
            kinds[style] = [type(stage).__name__.lower() for stage in (first, *later)]
            for number, stage in enumerate((first, *later)):
                arrays |= stage.to_arrays(f"{style}.{kinds[style][number]}{number}")
        details = {"preset": self.preset, "stages": kinds, "languages": list(self.backgrounds)}
        return archive.pack("model", FORMAT_VERSION, arrays, **details)

    @classmethod
    def from_bytes(cls, data: bytes | IO[bytes], source: str) -> "Model":
        arrays, details = archive.unpack("model", FORMAT_VERSION, data, source)
        if "languages" not in details:
            arrays, details = from_format_1(arrays, details)
        passes = {
            Style(style): Passes(
                Forest.from_arrays(arrays, f"{style}.forest0"),
                tuple(
                    _STAGES[kind].from_arrays(arrays, f"{style}.{kind}{number}")
                    for number, kind in enumerate(kinds[1:], 1)
                ),
            )
            for style, kinds in details["stages"].items()
        }
        stages = [stage for first, later in passes.values() for stage in (first, *later)]
        needed = {name for stage in stages for name in stage.features}
        if unknown := needed - FEATURES.keys() - FINALIST_FEATURES.keys():
            raise FormatError(
                f"{source} needs features that this release lacks: {', '.join(sorted(unknown))}. "
                "Upgrade keyterms."
            )
        return cls(
            details["preset"],
            passes,
            {code: Background.from_arrays(arrays, f"{code}.") for code in details["languages"]},
            Statistics.from_arrays(arrays, "learned."),
            frozenset(arrays["trained_on"].tolist()),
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
        with (files("indexer.ranking") / PACKAGED).open("rb") as file:
            return cls.from_bytes(file, "The packaged model")

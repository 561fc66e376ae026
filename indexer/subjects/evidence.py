"""The concepts that may be a document's subjects, and the features that need no examples."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from features.kernels import Column
from features.statistics import CHOSEN, KEYWORDS, OFFERED, TERMS
from indexer.neighbours.phrases import expand
from indexer.ranking.model import Model
from indexer.subjects.cells import ranks, rows_in
from indexer.subjects.reading import Reading
from indexer.subjects.vocabulary import Vocabulary

Features = Iterator[tuple[str, Column]]

MOST_MENTIONED = 250
# Beside the index's own documents, the background counts as this many.
BACKGROUND_WEIGHT = 30


class Frequencies(NamedTuple):
    """The size of a sample of the index, and how many of its documents mention each concept."""

    documents: int
    mentioning: Column

    @classmethod
    def of(cls, readings: Sequence[Reading], concepts: int) -> Self:
        mentioning = np.zeros(concepts, np.int32)
        for reading in readings:
            np.add.at(mentioning, reading.cells % concepts, 1)
        return cls(sum(len(reading.positions) for reading in readings), mentioning)


class Evidence:
    """A row for each candidate: a document's weightiest mentions, and any `proposed` cells."""

    def __init__(
        self,
        reading: Reading,
        vocabulary: Vocabulary,
        frequencies: Frequencies,
        proposed: Column | None = None,
        model: Model | None = None,
    ) -> None:
        self._reading, self._vocabulary, self._frequencies = reading, vocabulary, frequencies
        model = model or Model.packaged()
        self._background = model.background_for(reading.labels.language).statistics
        document, concept = np.divmod(reading.cells, len(vocabulary))
        mentions = reading.mentions
        emphasis = mentions["alone"] + mentions["count"] + 4 * mentions["in_opening"]
        weight = np.log1p(emphasis / 2) * self._idf(concept, mentions["label"])
        highest = np.zeros(len(reading.positions))
        np.maximum.at(highest, document, weight)
        self._strength = weight / highest[document]
        weightiest = reading.cells[ranks(document, weight) < MOST_MENTIONED]
        self.cells = weightiest if proposed is None else np.union1d(weightiest, proposed)
        self.document, self.concept = np.divmod(self.cells, len(vocabulary))
        self._mention_rows = rows_in(reading.cells, self.cells)
        self.is_mentioned = self._mention_rows >= 0

    def features(self) -> Features:
        yield from self._of_mentions()
        yield from self._of_words()
        strength = self._of_mentioned(self._strength).clip(0)
        yield "strength", strength
        yield from self.in_context("strength", strength)
        for name in ("broader", "narrower", "related"):
            bounds = getattr(self._vocabulary, name).indptr
            yield f"{name}_links", bounds[self.concept + 1] - bounds[self.concept]

    def in_context(self, name: str, values: Column) -> Features:
        """A value's rank in its document, and its sums over the candidates linked to each one."""
        yield f"{name}_rank", ranks(self.document, values)
        for kind, (own, other) in self._links.items():
            yield f"{kind}_{name}", np.bincount(own, values[other], len(values))

    def _of_mentions(self) -> Features:
        reading, labels = self._reading, self._reading.labels
        for name, column in reading.mentions.items():
            if name != "label":
                yield name, self._of_mentioned(column)
        length = reading.lengths[self.document]
        yield "document_length", length
        yield "rate", self._of_mentioned(reading.mentions["count"]) / (length + 1)
        matched = self._of_mentioned(reading.mentions["label"])
        label = np.where(self.is_mentioned, matched, labels.of_concept[self.concept])
        yield "idf", self._idf(self.concept, label)
        counts = self._background.phrases.look_up(labels.term_id[label])
        yield "keyphraseness", (counts[CHOSEN] + 0.1) / (counts[OFFERED] + 5)
        yield "keywordness", (counts[KEYWORDS] + 0.1) / (counts[TERMS] + 5)

    def _of_words(self) -> Features:
        """The stems of the preferred label, wherever they stand."""
        reading, labels = self._reading, self._reading.labels
        label = labels.of_concept[self.concept]
        sizes = labels.stem_bounds[label + 1] - labels.stem_bounds[label]
        own, rows = expand(labels.stem_bounds[label], sizes)
        count, in_opening, early = reading.stems.look_up(self.document[own], labels.stems[rows])
        rate = np.log1p(1000 * count / (reading.lengths[self.document[own]] + 1))
        yield "label_words", sizes
        for name, values in (("rate", rate), ("early", np.log1p(early))):
            least = np.where(sizes > 0, np.inf, 0).astype(values.dtype)
            np.minimum.at(least, own, values)
            yield f"least_word_{name}", least
            yield f"mean_word_{name}", np.bincount(own, values, len(sizes)) / np.maximum(sizes, 1)
        yield "opening_words", np.bincount(own, in_opening > 0, len(sizes)) / np.maximum(sizes, 1)

    @cached_property
    def _links(self) -> dict[str, tuple[Column, Column]]:
        child, parent = self._linked(self._vocabulary.broader)
        related = self._linked(self._vocabulary.related)
        return {"broader": (child, parent), "narrower": (parent, child), "related": related}

    def _linked(self, links: Any) -> tuple[Column, Column]:
        firsts = links.indptr[self.concept]
        own, rows = expand(firsts, links.indptr[self.concept + 1] - firsts)
        wanted = self.document[own] * len(self._vocabulary) + links.indices[rows]
        other = rows_in(self.cells, wanted)
        return own[other >= 0], other[other >= 0]

    def _idf(self, concept: Column, label: Column) -> Column:
        (documents, mentioning), background = self._frequencies, self._background
        usual = background.phrases.look_up(self._reading.labels.term_id[label])[TERMS]
        share = (usual + 1) / (background.size + 1000)
        # One of the documents that mention it may be the one in hand.
        others = np.maximum(mentioning[concept] - 1, 0)
        idf = np.log((documents + BACKGROUND_WEIGHT) / (others + 0.5 + BACKGROUND_WEIGHT * share))
        return np.maximum(idf, 0) + 1

    def _of_mentioned(self, column: Column) -> Column:
        """With -1 for a candidate that the text does not mention."""
        return np.append(column, -1)[self._mention_rows]

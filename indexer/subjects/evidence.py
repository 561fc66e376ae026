"""The concepts that may be a document's subjects, and the features by which they are ranked."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from features.kernels import Column, Floats
from features.statistics import CHOSEN, KEYWORDS, OFFERED, TERMS
from indexer.ranking.model import Model
from indexer.subjects.matching import expand
from indexer.subjects.reading import Reading
from indexer.subjects.sample import Sample, cells_of, ranks, values_at
from indexer.subjects.vocabulary import Vocabulary

Features = Iterator[tuple[str, Column]]

NEIGHBOURS = 40
CLOSEST = 5
# So many of the neighbours' subjects are candidates, though the text may not mention them.
MOST_PROPOSED = 100
MOST_MENTIONED = 250
# Beside the sample, the background counts as this many documents.
BACKGROUND_WEIGHT = 30


class Evidence:
    """A row for each candidate of each document of a reading.

    `own_rows` says which of the sample's examples the documents are, where they are being learned
    from. Each is then described as if the sample did not have its subjects.
    """

    def __init__(
        self,
        reading: Reading,
        vocabulary: Vocabulary,
        sample: Sample,
        own_rows: Column | None = None,
    ) -> None:
        self._reading, self._vocabulary, self._sample = reading, vocabulary, sample
        self._background = Model.packaged().background.statistics
        self._own_rows = own_rows
        self._shape = len(reading.positions), len(vocabulary)
        document, concept = np.divmod(reading.cells, len(vocabulary))
        mentions = reading.mentions
        emphasis = mentions["alone"] + mentions["count"] + 4 * mentions["in_opening"]
        weight = np.log1p(emphasis / 2) * self._idf(concept, mentions["label"])
        self._strength = weight / _highest(document, weight)
        self.cells = reading.cells[ranks(document, weight) < MOST_MENTIONED]
        if sample.examples:
            self.cells = np.union1d(self.cells, self._proposed())
        self.document, self.concept = np.divmod(self.cells, len(vocabulary))

    def general_features(self) -> Features:
        """Those that need no examples."""
        yield from self._of_mentions()
        yield from self._of_words()
        strength = self._of_mentioned(self._strength)
        yield "strength", strength
        yield "strength_rank", ranks(self.document, strength)
        yield from self._of_links("strength", strength)
        for name in ("broader", "narrower", "related"):
            yield f"{name}_links", np.diff(getattr(self._vocabulary, name).indptr)[self.concept]

    def learned_features(self, general: Floats) -> Features:
        """`general` is each candidate's score without examples."""
        sample, concept = self._sample, self.concept
        yield "general", general
        yield "general_rank", ranks(self.document, general)
        yield from self._of_links("general", general)
        own, is_mentioned = self.own_subjects, self._mention_rows >= 0
        assigned = sample.assigned[concept] - own
        offered = sample.offered[concept] - is_mentioned * (self._own_rows is not None)
        chosen = sample.chosen[concept] - own * is_mentioned
        yield "assigned", assigned
        yield "chosen_when_mentioned", (chosen + 0.05) / (offered + 2)
        yield "assigned_per_mention", (assigned + 0.05) / (offered + 2)
        yield "unmentioned", (assigned - chosen + 0.3) / (assigned + 1)
        votes = values_at(self._votes, self.cells)
        yield "votes", votes
        yield "votes_rank", ranks(self.document, votes)
        yield "votes_per_use", votes / (assigned + 1)
        yield "closest_votes", values_at(self._voted(CLOSEST, 2), self.cells)
        yield "nearest", self._similarities.max(axis=1)[self.document]
        yield from self._of_links("votes", votes)
        # How much more alike it is to the examples with this subject than to the others.
        mean = self._similarities.mean(axis=1)[self.document]
        summed = (self._similarities @ sample.subjects)[self.document, concept]
        yield "likeness", (summed + mean) / (assigned + 1) / (mean + 1e-6)

    @cached_property
    def own_subjects(self) -> Floats:
        if self._own_rows is None:
            return np.zeros(len(self.cells), np.float32)
        return values_at(self._sample.subjects[self._own_rows], self.cells)

    def _of_mentions(self) -> Features:
        reading, labels = self._reading, self._reading.labels
        for name, column in reading.mentions.items():
            if name != "label":
                yield name, self._of_mentioned(column)
        length = reading.lengths[self.document]
        yield "document_length", length
        yield "rate", self._of_mentioned(reading.mentions["count"]) / (length + 1)
        matched = self._of_mentioned(reading.mentions["label"])
        label = np.where(matched >= 0, matched, labels.of_concept[self.concept])
        yield "idf", self._idf(self.concept, label)
        counts = self._background.phrases.look_up(labels.term_id[label])
        yield "keyphraseness", (counts[CHOSEN] + 0.1) / (counts[OFFERED] + 5)
        yield "keywordness", (counts[KEYWORDS] + 0.1) / (counts[TERMS] + 5)

    def _of_words(self) -> Features:
        """The stems of the preferred label, wherever they stand."""
        labels = self._reading.labels
        label = labels.of_concept[self.concept]
        sizes = labels.stem_bounds[label + 1] - labels.stem_bounds[label]
        own, rows = expand(labels.stem_bounds[label], sizes)
        count, in_opening = self._reading.stems.look_up(self.document[own], labels.stems[rows])
        rate = np.log1p(1000 * count / (self._reading.lengths[self.document[own]] + 1))
        rarest = np.where(sizes > 0, np.float32(np.inf), np.float32(0))
        np.minimum.at(rarest, own, rate.astype(np.float32))
        yield "label_words", sizes
        yield "rarest_word", rarest
        yield "mean_word", np.bincount(own, rate, len(sizes)) / np.maximum(sizes, 1)
        yield "opening_words", np.bincount(own, in_opening > 0, len(sizes)) / np.maximum(sizes, 1)

    def _of_links(self, name: str, values: Column) -> Features:
        """The sum of `values` over the candidates that each one is linked to."""
        for kind, (own, other) in self._links.items():
            yield f"{kind}_{name}", np.bincount(own, values[other], len(values))

    @cached_property
    def _links(self) -> dict[str, tuple[Column, Column]]:
        child, parent = self._linked(self._vocabulary.broader)
        related = self._linked(self._vocabulary.related)
        return {"broader": (child, parent), "narrower": (parent, child), "related": related}

    def _linked(self, links: Any) -> tuple[Column, Column]:
        firsts = links.indptr[self.concept]
        own, rows = expand(firsts, links.indptr[self.concept + 1] - firsts)
        other = _rows_in(self.cells, self.document[own] * self._shape[1] + links.indices[rows])
        return own[other >= 0], other[other >= 0]

    def _idf(self, concept: Column, label: Column) -> Column:
        sample, background = self._sample, self._background
        usual = background.phrases.look_up(self._reading.labels.term_id[label])[TERMS]
        share = (usual + 1) / (background.size + 1000)
        # One of the documents that mention it may be the one in hand.
        others = np.maximum(sample.mentioned[concept] - 1, 0)
        idf: Column = np.log(
            (sample.documents + BACKGROUND_WEIGHT) / (others + 0.5 + BACKGROUND_WEIGHT * share)
        )
        return np.maximum(idf, 0) + 1

    @cached_property
    def _mention_rows(self) -> Column:
        return _rows_in(self._reading.cells, self.cells)

    def _of_mentioned(self, column: Column) -> Column:
        """With -1 for a candidate that the text does not mention."""
        values: Column = np.append(column, -1)[self._mention_rows]
        return values

    @cached_property
    def _similarities(self) -> Floats:
        similarities = self._sample.similarities(self._reading)
        if self._own_rows is not None:
            similarities[np.arange(self._shape[0]), self._own_rows] = 0
        return similarities

    def _voted(self, neighbours: int, power: int) -> Any:
        """Each subject's share of the nearest examples, in which nearer ones count for more."""
        size = min(neighbours, self._sample.examples)
        rows = np.argpartition(-self._similarities, size - 1, axis=1)[:, :size]
        weights = np.take_along_axis(self._similarities, rows, axis=1) ** power
        weights /= weights.sum(axis=1, keepdims=True) + 1e-9
        bounds = np.arange(self._shape[0] + 1) * size
        nearest = csr_array((weights.ravel(), rows.ravel(), bounds), self._similarities.shape)
        return nearest @ self._sample.subjects

    @cached_property
    def _votes(self) -> Any:
        return self._voted(NEIGHBOURS, 2)

    def _proposed(self) -> Column:
        cells = cells_of(self._votes)
        best: Column = cells[ranks(cells // self._shape[1], self._votes.data) < MOST_PROPOSED]
        return best


def _highest(groups: Column, values: Column) -> Column:
    highest = np.zeros(groups.max(initial=0) + 1, values.dtype)
    np.maximum.at(highest, groups, values)
    return highest[groups]


def _rows_in(ascending: Column, wanted: Column) -> Column:
    """-1 for a value that is not there."""
    rows = ascending.searchsorted(wanted)
    return np.where(np.append(ascending, -1)[rows] == wanted, rows, -1)

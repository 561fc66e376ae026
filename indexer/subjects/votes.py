"""What the examples say of a document's subjects: its neighbours' votes, and each concept's use."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from features.kernels import Column, Floats
from indexer.neighbours.phrases import expand
from indexer.subjects.cells import cells_of, ranks, values_at
from indexer.subjects.evidence import Evidence, Features
from indexer.subjects.examples import Examples
from indexer.subjects.reading import Reading
from indexer.subjects.regression import mention_vectors

CLOSEST, NEIGHBOURS, FARTHEST = 5, 40, 150
# So many of the neighbours' subjects are candidates, though the text may not mention them.
MOST_PROPOSED = 100


class Votes:
    """`own_rows` says which of the examples the documents are, where they are being learned from.

    Each is then described as if it were not among them, as a new document would be.
    """

    def __init__(self, reading: Reading, examples: Examples, own_rows: Column | None = None):
        self._examples, self._own_rows = examples, own_rows
        rows, similarities = examples.vectors.nearest(reading.bags, FARTHEST + 1)
        is_own = rows == (-1 if own_rows is None else own_rows[:, None])
        others = np.argsort(is_own, axis=1, kind="stable")[:, :FARTHEST]
        self._rows = np.take_along_axis(rows, others, axis=1)
        self._similarities = np.take_along_axis(similarities * ~is_own, others, axis=1)
        self._votes = self._shares(NEIGHBOURS)

    def proposed(self) -> Column:
        cells, concepts = cells_of(self._votes), self._votes.shape[1]
        return cells[ranks(cells // concepts, self._votes.data) < MOST_PROPOSED]

    def own_subjects(self, evidence: Evidence) -> Floats:
        if self._own_rows is None:
            return np.zeros(len(evidence.cells), np.float32)
        return values_at(self._examples.subjects[self._own_rows], evidence.cells)

    def features(self, evidence: Evidence, general: Floats) -> Features:
        """`general` is each candidate's score by the packaged trees."""
        general = general * evidence.is_mentioned
        yield "general", general
        yield from evidence.in_context("general", general)

        examples, concept, own = self._examples, evidence.concept, self.own_subjects(evidence)
        is_counted = evidence.is_mentioned * (self._own_rows is not None)
        assigned = examples.assigned[concept] - own
        offered = examples.offered[concept] - is_counted
        chosen = examples.chosen[concept] - own * is_counted
        expected = np.maximum(examples.expected[concept] - general * is_counted, 0)
        lift = (chosen + 0.5) / (expected + 0.5)
        yield "assigned", assigned
        yield "chosen_when_mentioned", (chosen + 0.05) / (offered + 2)
        yield "assigned_per_mention", (assigned + 0.05) / (offered + 2)
        yield "assigned_per_expected", (assigned + 0.3) / (expected + 0.3)
        yield "assigned_unmentioned", (assigned - chosen + 0.3) / (assigned + 1)
        yield "lift", lift
        yield "lifted", general * lift

        votes = values_at(self._votes, evidence.cells)
        yield "votes", votes
        yield from evidence.in_context("votes", votes)
        yield "votes_per_use", votes / (assigned + 1)
        yield "closest_votes", values_at(self._shares(CLOSEST), evidence.cells)
        yield (
            "wide_votes_per_use",
            values_at(self._shares(FARTHEST), evidence.cells) / (assigned + 1),
        )
        yield "nearest", self._similarities[evidence.document, 0]
        agreed = ((general * lift).clip(0, 1) + 0.01) * (votes + 0.01)
        yield "agreed", agreed
        yield "agreed_rank", ranks(evidence.document, agreed)
        predicted = self._predicted(evidence, general)
        yield "predicted", predicted
        yield "predicted_rank", ranks(evidence.document, predicted)

    def _predicted(self, evidence: Evidence, general: Floats) -> Column:
        shape, holders = self._votes.shape, self._examples.holders
        vectors = mention_vectors(evidence.cells, general, shape)
        weights = self._examples.regression.weights(vectors, self._own_rows)
        firsts = holders.indptr[evidence.concept]
        own, rows = expand(firsts, holders.indptr[evidence.concept + 1] - firsts)
        return np.bincount(own, weights[evidence.document[own], holders.indices[rows]], len(firsts))

    def _shares(self, neighbours: int) -> Any:
        """Each subject's share of the nearest examples, in which nearer ones count for more."""
        weights = self._similarities[:, :neighbours] ** 2
        weights /= weights.sum(axis=1, keepdims=True) + 1e-9
        bounds = np.arange(len(weights) + 1) * neighbours
        parts = weights.ravel(), self._rows[:, :neighbours].ravel(), bounds
        return csr_array(parts, (len(weights), len(self._examples))) @ self._examples.subjects

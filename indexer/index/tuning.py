"""Scoring and training a model on those of an index's documents that have keywords."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from indexer.index.base import IndexBase

if TYPE_CHECKING:
    from features.document import Document
    from indexer.training import Result, Training

# All are held in memory.
MOST_DOCUMENTS = 10_000


class Tuning(IndexBase):
    def evaluate(self, limit: int = MOST_DOCUMENTS) -> list[Result]:
        """Score the model in use against the documents' own keywords, beside TF-IDF."""
        from indexer.statistics.extractors import extractor_for
        from indexer.training import evaluate
        from indexer.training.scoring import CUTOFFS

        extractor = extractor_for(self.settings, self.cluster)
        return evaluate(self._keyworded(limit), extractor.model, extractor.lexicon, CUTOFFS, True)

    def train(self, limit: int = MOST_DOCUMENTS) -> Training:
        """A model adapted to these documents, with its scores on a fifth that was held out."""
        from indexer.statistics.lexicons import imported_lexicon
        from indexer.training import train

        return train(
            self._keyworded(limit), "default", imported_lexicon(self.settings, self.cluster)
        )

    def _keyworded(self, limit: int) -> list[Document]:
        from indexer.stored.hits import read_index

        documents = read_index(self.cluster, self.name)
        return list(islice((document for document in documents if document.keywords), limit))

"""A document's subjects, as they are stored in its `keyterms` object."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from features.document import Document
from indexer.subjects.reading import Reader
from indexer.subjects.scoring import Learned, Scored, best_subjects

# A subject is strong from this score, or from this share of the document's best score.
STRONG, SHARE_OF_BEST = 0.25, 0.6
WEAKEST = 0.05


class Subject(NamedTuple):
    uri: str
    label: str
    score: float


@dataclass(frozen=True)
class SubjectAssigner:
    reader: Reader
    learned: Learned

    def subjects(self, documents: Sequence[Document], top: int) -> list[list[Subject]]:
        return [list(map(self._subject, scored[:top])) for scored in self._scored(documents, top)]

    def fields(self, documents: Sequence[Document], top: int) -> list[dict[str, Any]]:
        """For each document, its keys of the `keyterms` object."""
        return [self._fields(scored, top) for scored in self._scored(documents, top)]

    def _scored(self, documents: Sequence[Document], top: int) -> list[list[Scored]]:
        """Those that a document's own keywords name come first."""
        found = best_subjects(self.reader, self.learned, documents, top)
        return [
            [Scored(concept, 1.0) for concept in own] + [s for s in best if s.concept not in own]
            for own, best in zip(self.reader.assigned(documents), found, strict=True)
        ]

    def _fields(self, scored: list[Scored], top: int) -> dict[str, Any]:
        vocabulary = self.reader.vocabulary
        least = max(WEAKEST, min(STRONG, SHARE_OF_BEST * scored[0].score)) if scored else 0
        # However many its own keywords name, it is filed under them all.
        strong = [
            each.concept
            for place, each in enumerate(scored)
            if each.score == 1 or (each.score >= least and place < top)
        ]
        tree = vocabulary.with_ancestors(strong)
        return {
            "subjects": [self._subject(each)._asdict() for each in scored[:top]],
            "subject_labels": list(dict.fromkeys(vocabulary.names[each] for each in strong)),
            "subject_tree": list(dict.fromkeys(vocabulary.names[each] for each in tree)),
            "subject_uris": [vocabulary.uris[each] for each in tree],
        }

    def _subject(self, scored: Scored) -> Subject:
        vocabulary, concept = self.reader.vocabulary, scored.concept
        return Subject(vocabulary.uris[concept], vocabulary.names[concept], scored.score)

"""The extractor of an index: it judges terms and labels again, with the collection in view."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from features.candidates.batches import in_chunks
from features.document import Document
from features.kernels import Column
from features.keys import KeyTerm
from features.statistics import Statistics
from features.statistics.lexicon import Lexicon
from features.style import Style
from indexer import archive
from indexer.extractor import Extraction, Extractor, checked
from indexer.neighbours.candidates import Candidates
from indexer.neighbours.choice import choose_labels, rank_terms, with_keywords
from indexer.neighbours.evidence import evidence
from indexer.neighbours.profiles import by_language, own_keywords
from indexer.neighbours.sample import Sample
from indexer.ranking.explanation import Explanation, Reason
from indexer.ranking.forest import Forest
from indexer.ranking.model import Model, logistic

TREES, TREES_FORMAT = "labels.trees", 1
# However many terms are asked for, so that the labels do not depend on that.
JUDGED_TERMS = 20
_REASON = "collection", "The votes of similar documents, and how established it is as a label"


class Labelled(NamedTuple):
    extraction: Extraction
    labels: list[KeyTerm]  # best first; they need not be phrases of the text


@cache
def packaged_trees() -> Forest:
    data = (files("indexer.neighbours") / TREES).read_bytes()
    arrays, _ = archive.unpack("trees", TREES_FORMAT, data, f'The packaged "{TREES}"')
    return Forest.from_arrays(arrays, "trees")


class CollectionExtractor(Extractor):
    """`samples` has the collection's sample in each language. Without one, terms stay as found."""

    def __init__(
        self,
        model: Model | None = None,
        statistics: Statistics | None = None,
        lexicon: Lexicon | None = None,
        samples: Mapping[str, Sample] | None = None,
    ):
        super().__init__(model, statistics, lexicon)
        self.samples = samples or {}

    def analyse(
        self,
        documents: Iterable[str | Document],
        top: int = 15,
        min_score: float = 0.0,
        style: str | None = None,
    ) -> list[Extraction]:
        return [
            found._replace(terms=[term for term in found.terms if term.score >= min_score])
            for found, _ in self.label(documents, top, style=style)
        ]

    def label(
        self,
        documents: Iterable[str | Document],
        top: int = 15,
        wanted: int | None = None,
        style: str | None = None,
    ) -> list[Labelled]:
        """Each document's terms, and its `wanted` best labels or else all that are strong."""
        chunks = in_chunks(map(checked, documents))
        return [labelled for chunk in chunks for labelled in self._label(chunk, top, wanted, style)]

    def explain(
        self, document: str | Document, top: int = 15, style: str | None = None
    ) -> list[Explanation]:
        alone = {each.keyterm.key: each for each in super().explain(document, _depth(top), style)}
        return [
            _explained(term, alone.get(term.key))
            for term in self.extract(document, top, style=style)
        ]

    @cached_property
    def fingerprint(self) -> str:
        trees = packaged_trees().values.tobytes()
        return hashlib.sha256(super().fingerprint.encode() + trees).hexdigest()[:16]

    def _label(
        self, documents: Sequence[Document], top: int, wanted: int | None, style: str | None
    ) -> list[Labelled]:
        found = super().analyse(documents, _depth(top), style=style)
        terms = [each.terms for each in found]
        labels: list[list[KeyTerm]] = [[] for _ in found]
        # The trees give an author's chances, and the paper's method has a post-ranking of its own.
        as_author = (style or self.model.style) == Style.AUTHOR and self.model.preset != "humb"
        for language, positions in by_language(found):
            candidates = Candidates(
                self.samples.get(language) or Sample.empty(language),
                [documents[n] for n in positions],
                [terms[n][:JUDGED_TERMS] for n in positions],
                language,
            )
            general = self.model.background_for(language).statistics
            features = evidence(candidates, self.statistics, general)
            scores = _scores(features)
            chosen = choose_labels(candidates, features, scores, wanted)
            for n, own in zip(positions, chosen, strict=True):
                labels[n] = own
            if language in self.samples and as_author:
                for n, best in zip(positions, rank_terms(candidates, scores, top), strict=True):
                    terms[n] = _followed_by(best, terms[n][JUDGED_TERMS:])
        return [
            Labelled(
                each._replace(terms=terms[n][:top]),
                with_keywords(own_keywords(documents[n], each.language), labels[n], wanted),
            )
            for n, each in enumerate(found)
        ]


def _depth(top: int) -> int:
    return max(top, JUDGED_TERMS) if top > 0 else top


def _scores(features: Mapping[str, Column]) -> Column:
    trees = packaged_trees()
    columns = np.array([features[name] for name in trees.features], np.float32)
    return logistic(trees.predict(columns)).astype(np.float64).round(4)


def _followed_by(best: list[KeyTerm], rest: list[KeyTerm]) -> list[KeyTerm]:
    if not rest:
        return best
    keys, lowest = {term.key for term in best}, best[-1].score
    return best + [t._replace(score=min(t.score, lowest)) for t in rest if t.key not in keys]


def _explained(term: KeyTerm, alone: Explanation | None) -> Explanation:
    """`alone` is its explanation without the collection's labels, if it was a term then."""
    alone = alone or Explanation(term._replace(score=0), [], [])
    chances = np.clip([alone.keyterm.score, term.score], 0.001, 0.999)
    before, after = np.log(chances / (1 - chances)).tolist()
    moved = [Reason(*_REASON, term.score, after - before)] if after != before else []
    reasons = sorted([*alone.reasons, *moved], key=lambda reason: -abs(reason.effect))
    return replace(alone, keyterm=term, reasons=reasons)

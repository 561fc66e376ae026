"""The extractor of an index: it judges terms and labels again, with the collection in view."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from features.candidates import Candidates
from features.candidates.batches import in_chunks
from features.document import Document
from features.kernels import Floats
from features.keys import KeyTerm
from features.statistics import Statistics
from features.statistics.context import Context
from features.statistics.lexicon import Lexicon
from features.style import Style
from indexer import archive
from indexer.extractor import Extraction, Extractor, checked
from indexer.neighbours.candidates import LabelCandidates
from indexer.neighbours.choice import Judged, choose_labels, with_keywords
from indexer.neighbours.evidence import evidence
from indexer.neighbours.profiles import own_keywords
from indexer.neighbours.sample import Sample
from indexer.ranking.explanation import Explanation, Reason
from indexer.ranking.model import Columns, Model, logistic
from indexer.ranking.network import Network
from indexer.ranking.ordering import ordered
from indexer.ranking.selection import Winners, winners_of

PACKAGED, KIND, FORMAT = "labels.network", "label network", 1
_REASON = "collection", "The votes of similar documents, and how established it is as a label"


class Labelled(NamedTuple):
    extraction: Extraction
    labels: list[KeyTerm]  # best first; they need not be phrases of the text
    document: Document | None = None  # it shows which of their words are names


@cache
def packaged_network() -> Network:
    data = (files("indexer.neighbours") / PACKAGED).read_bytes()
    arrays, _ = archive.unpack(KIND, FORMAT, data, f'The packaged "{PACKAGED}"')
    return Network.from_arrays(arrays, "network")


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

    def label(
        self, documents: Iterable[str | Document], top: int = 15, wanted: int | None = None
    ) -> list[Labelled]:
        """Each document's terms, and its `wanted` best labels or else all that are strong."""
        chunks = in_chunks(map(checked, documents))
        return [labelled for chunk in chunks for labelled in self._label(chunk, top, wanted)]

    def explain(
        self, document: str | Document, top: int = 15, style: str | None = None
    ) -> list[Explanation]:
        alone = Extractor(self.model, self.statistics, self.lexicon)
        scores = {term.key: term.score for term in alone.extract(document, 4 * top, style=style)}
        explanations = super().explain(document, top, style)
        return [_with_collection(each, scores.get(each.keyterm.key, 0)) for each in explanations]

    @cached_property
    def fingerprint(self) -> str:
        weights = packaged_network().first.tobytes()
        return hashlib.sha256(super().fingerprint.encode() + weights).hexdigest()[:16]

    def _post_rank(self, model: Model, columns: Columns, first_scores: Floats) -> Floats:
        scores = model.post_rank(columns, first_scores)
        if not self._reranks(model, columns.context.terms):
            return scores
        return _as_terms(self._judge(columns.context, scores), scores)

    def _reranks(self, model: Model, terms: Candidates) -> bool:
        """The network gives an author's chances, and the paper's method post-ranks by itself."""
        as_author = model.style == Style.AUTHOR and model.preset != "humb"
        return as_author and terms.language.code in self.samples

    def _judge(self, context: Context, scores: Floats) -> Judged:
        language, network = context.terms.language.code, packaged_network()
        sample = self.samples.get(language) or Sample.empty(language)
        labels = LabelCandidates(sample, context, scores)
        features = evidence(labels)
        columns = np.array([features[name] for name in network.features], np.float32)
        return Judged(labels, features, logistic(network.predict(columns)))

    def _label(self, documents: Sequence[Document], top: int, wanted: int | None) -> list[Labelled]:
        found: dict[int, Labelled] = {}
        for positions, language, terms in self._candidates(documents, top):
            lists = self._choose(terms, top, wanted) if terms else [({}, [])] * len(positions)
            for n, (winners, labels) in zip(positions, lists, strict=True):
                part = Extraction(language, terms is not None, list(winners.values()))
                if n in found:  # its labels are in its main language
                    found[n] = found[n]._replace(extraction=found[n].extraction.plus(part, top))
                else:
                    labels = with_keywords(own_keywords(documents[n], language), labels, wanted)
                    found[n] = Labelled(part, labels, documents[n])
        return [found[n] for n in range(len(found))]

    def _choose(
        self, terms: Candidates, top: int, wanted: int | None
    ) -> Iterable[tuple[Winners, list[KeyTerm]]]:
        columns = Columns(self.model.context(terms, self.statistics, self.lexicon))
        scores = self.model.post_rank(columns, self.model.rank(columns))
        judged = self._judge(columns.context, scores)
        if self._reranks(self.model, terms):
            scores = _as_terms(judged, scores)
        rows, scores, ends = ordered(columns.context, scores, top)
        labels = choose_labels(judged, rows, wanted)
        return zip(winners_of(terms, rows, scores, ends, top), labels, strict=True)


def _as_terms(judged: Judged, scores: Floats) -> Floats:
    """The scores of all candidates. An acronym and its long form were judged as one."""
    labels, scores = judged.labels, scores.copy()
    scores[labels.context.terms.definition >= 0] = 0
    scores[labels.rows] = judged.scores[: len(labels.rows)]
    return scores


def _with_collection(explanation: Explanation, alone: float) -> Explanation:
    """`alone` is the term's score without the collection's labels."""
    score = explanation.keyterm.score
    chances = np.clip([alone, score], 0.001, 0.999)
    before, after = np.log(chances / (1 - chances)).tolist()
    moved = [Reason(*_REASON, score, after - before)] if after != before else []
    reasons = sorted([*explanation.reasons, *moved], key=lambda reason: -abs(reason.effect))
    return replace(explanation, reasons=reasons)

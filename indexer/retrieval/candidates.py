"""The hits that we rank: the topic's best matches, and those that their key-terms fetch."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Self

from indexer.cluster import Refusal
from indexer.cluster.documents import Query, count
from indexer.retrieval.collection import Collection, IndexedDocument
from indexer.retrieval.engine_query import engine_query, feedback_query, with_post_filter
from indexer.retrieval.feedback import NO_FEEDBACK, Feedback, feedback_of
from indexer.retrieval.filters import possible_prior_art
from indexer.retrieval.pool import language_among
from indexer.retrieval.topics import Topic

# Reading a hit costs more than finding it, so the first page is chosen from a small pool.
BEST_MATCHES = 38
FETCHED = 12
DEEP_POOL = 200
# The best fetched hit counts as the last match, and one with no score as this much less.
FETCHED_RANGE = 0.5


@dataclass(frozen=True)
class Candidates:
    """Hits with the engine's scores. `left_out` more were found that are no prior art."""

    entries: list[IndexedDocument]
    left_out: int
    are_all: bool


@dataclass(frozen=True)
class Matches:
    """All that `query` matches. Every request carries the filters, and so feedback obeys them."""

    collection: Collection
    topic: Topic
    query: Query
    feedback: Feedback
    total: int
    first: Candidates

    @classmethod
    def of(cls, collection: Collection, topic: Topic, filters: Sequence[Query] = ()) -> Self:
        """An n-gram or synonym analyser makes many clauses of a word, so fewer may have to do."""
        try:
            return cls._found(collection, topic, filters)
        except Refusal as refusal:
            if "clause" not in str(refusal).lower() or collection.layout.most_clauses == 1:
                raise
        layout = replace(collection.layout, most_clauses=collection.layout.most_clauses // 2)
        return cls.of(replace(collection, layout=layout), topic, filters)

    @classmethod
    def _found(cls, collection: Collection, topic: Topic, filters: Sequence[Query]) -> Self:
        """A search for the topic, then a cheap one of the key-terms alone for the feedback."""
        layout, feedback, fetched = collection.layout, NO_FEEDBACK, []
        size = BEST_MATCHES + (0 if layout.has_keyterms else FETCHED)
        best = _search(collection, engine_query(layout, topic, filters), size)
        if layout.has_keyterms:
            allowed = possible_prior_art(best, topic)
            feedback = feedback_of(allowed, topic, language_among(allowed, topic))
        query = engine_query(layout, topic, filters, feedback)
        with ThreadPoolExecutor(1) as beside:
            total = beside.submit(count, collection.cluster, collection.index, query)
            if feedback.words:
                known = [entry.document.id for entry in best]
                wider = feedback_query(layout, topic, filters, feedback, known)
                fetched = _below(best[-1].score, _search(collection, wider, FETCHED))
        found = best + fetched
        first = _candidates(collection, topic, found, len(found) >= total.result())
        return cls(collection, topic, query, feedback, total.result(), first)

    def deeper(self, size: int) -> Candidates:
        """For later pages: the best matches of the topic and the feedback together."""
        found = _search(self.collection, self.query, size)
        return _candidates(self.collection, self.topic, found, len(found) < size)


def _search(collection: Collection, query: Query, size: int) -> list[IndexedDocument]:
    scored, post_filter = with_post_filter(query)
    return collection.search(scored, size, post_filter)


def _below(ceiling: float, fetched: Sequence[IndexedDocument]) -> list[IndexedDocument]:
    """With an estimate of their scores for the topic, which did not list them."""
    best = max((entry.score for entry in fetched), default=0) or 1
    return [replace(e, score=ceiling * (1 - FETCHED_RANGE * (1 - e.score / best))) for e in fetched]


def _candidates(
    collection: Collection, topic: Topic, found: list[IndexedDocument], are_all: bool
) -> Candidates:
    kept = possible_prior_art(found, topic)
    lacking = [n < DEEP_POOL and not entry.document.abstract for n, entry in enumerate(kept)]
    return Candidates(collection.completed(kept, lacking), len(found) - len(kept), are_all)

"""Search and prior art in one index: the engine finds a pool of hits, and we put it in order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from features.document import Document
from indexer.cluster import Cluster, Refusal, connect
from indexer.cluster.documents import Query
from indexer.errors import UsageError
from indexer.labels.lookup import Lookup
from indexer.retrieval.collection import Collection, IndexedDocument
from indexer.retrieval.description import describe_topic
from indexer.retrieval.engine_query import engine_query, with_feedback
from indexer.retrieval.families import one_per_family
from indexer.retrieval.filters import (
    NO_FILTERS,
    Filters,
    filter_clauses,
    possible_prior_art,
)
from indexer.retrieval.notes import index_notes, language_notes, timing_notes
from indexer.retrieval.pool import Pool, language_among
from indexer.retrieval.rerank import combine, signals_of
from indexer.retrieval.results import Results, feedback_terms, highlighted, hits_of
from indexer.retrieval.steering import Steering
from indexer.retrieval.topics import (
    Topic,
    topic_of_query,
    with_long_forms,
    words_of_terms,
)
from indexer.settings import load_settings

if TYPE_CHECKING:
    from indexer.extractor import Extractor

POOL_SIZE = 150
# The engines' default `max_result_window`.
DEEPEST_HIT = 10_000


@dataclass(frozen=True)
class EngineHits:
    """The engine's best hits for `query`, in its own order, out of `total` matches."""

    query: Query
    entries: list[IndexedDocument]
    total: int


class Searcher:
    """Safe to share between threads. It reads the index's mapping once, when it is opened."""

    def __init__(self, collection: Collection, extractor: Extractor | None = None) -> None:
        self.collection = collection
        self._extractor = extractor

    @classmethod
    def open(
        cls,
        index: str,
        cluster: Cluster | None = None,
        extractor: Extractor | None = None,
        **settings: Any,
    ) -> Self:
        """Without a `cluster`, connects as the commands do; `url=...` and the like override."""
        return cls(Collection.open(cluster or connect(load_settings(**settings)), index), extractor)

    @property
    def extractor(self) -> Extractor:
        """Loaded on first use, since `search` needs none."""
        if self._extractor is None:
            from indexer.labels.curated import curated
            from indexer.statistics.extractors import extractor_for

            cluster, index = self.collection.cluster, self.collection.index
            self._extractor = curated(
                extractor_for(cluster.settings, cluster, index), cluster, index
            )
        return self._extractor

    def search(
        self,
        query: str,
        filters: Filters = NO_FILTERS,
        *,
        top: int = 10,
        offset: int = 0,
        highlight: bool = True,
    ) -> Results:
        """Documents that hold any of the query's words. An empty query lists all that pass."""
        topic = topic_of_query(query, self.collection.cluster.settings.language)
        if query.strip() and not topic.words:
            return _nothing("The query has only stop words or signs. Add a word for its subject.")
        if self.collection.layout.has_keyterms:
            topic = with_long_forms(topic, self._meaning)
        return self._results(topic, filters, _page(top, offset), highlight)

    def similar(
        self,
        topic: Topic | Document | str,
        filters: Filters = NO_FILTERS,
        *,
        top: int = 10,
        offset: int = 0,
        highlight: bool = True,
    ) -> Results:
        """Prior art or related work for a document, a text, or a topic such as `topic_for(id)`."""
        if not isinstance(topic, Topic):
            topic = self.topic(topic)
        if not topic.words:
            return _nothing("The document has no words to search with.")
        return self._results(topic, filters, _page(top, offset), highlight, is_document=True)

    def topic(self, document: Document | str, steering: Steering | None = None) -> Topic:
        """The topic description of a document or a text, by this index's statistics."""
        return describe_topic(document, self.extractor, steering)

    def topic_for(self, id: str) -> Topic:
        """The topic description of an indexed document."""
        return self.topic(self.collection.get(id).document)

    def _results(
        self,
        topic: Topic,
        filters: Filters,
        page: slice,
        highlight: bool,
        is_document: bool = False,
    ) -> Results:
        clauses = filter_clauses(self.collection, filters)
        size = max(page.stop, POOL_SIZE if topic.words else 0)
        while True:
            found = self.candidates(topic, clauses, size)
            ranked = _ranked(found.entries, topic) if topic.words else found.entries
            ranked = one_per_family(ranked, topic) if is_document else ranked
            if len(ranked) >= page.stop or size >= min(found.total, DEEPEST_HIT):
                break
            size = min(2 * size, DEEPEST_HIT)  # families have left the page short
        language = language_among(ranked[:POOL_SIZE], topic)
        hits = hits_of(ranked[page], topic, page.start)
        if highlight:
            hits = highlighted(hits, ranked[page], self.collection, topic, language)
        feedback = feedback_terms(ranked) if topic.words else []
        notes = [*index_notes(self.collection, filters, found.total), *timing_notes(topic, hits)]
        # A query that is too short to tell its language from passes for English.
        if is_document or topic.language != "en":
            notes += language_notes(self.collection, topic, ranked, clauses)
        return Results(
            hits=hits,
            total=found.total,
            query=with_feedback(found.query, words_of_terms(feedback, language)),
            feedback=[term.term for term in feedback],
            notes=notes,
        )

    def candidates(
        self, topic: Topic, filters: Sequence[Query] = (), size: int = POOL_SIZE
    ) -> EngineHits:
        query = engine_query(self.collection.layout, topic, filters)
        try:
            found, total = self.collection.search(query, size)
        except Refusal as refusal:
            # An n-gram or synonym analyser makes many clauses of each word.
            if "clause" not in str(refusal).lower() or len(topic.words) < 2:
                raise
            fewer = replace(topic, words=topic.words[: len(topic.words) // 2])
            return self.candidates(fewer, filters, size)
        lacking = [n < POOL_SIZE and not entry.document.abstract for n, entry in enumerate(found)]
        if topic.words:
            found = self.collection.completed(found, lacking)
        kept = possible_prior_art(found, topic)
        return EngineHits(query, kept, total - len(found) + len(kept))

    def _meaning(self, acronym: str) -> str | None:
        return Lookup(self.collection.cluster, self.collection.index).meaning(acronym)


def _ranked(found: Sequence[IndexedDocument], topic: Topic) -> list[IndexedDocument]:
    """The pool in our order with scores from 1 up, then the rest in the engine's, below 1."""
    pool, rest = found[:POOL_SIZE], found[POOL_SIZE:]
    if not pool:
        return []
    scores = combine(signals_of(Pool.of(pool, topic)))
    scores += 1 - scores.min()
    ours = [replace(entry, score=s) for entry, s in zip(pool, scores.tolist(), strict=True)]
    ours.sort(key=lambda entry: -entry.score)
    return ours + [replace(entry, score=entry.score / (1 + rest[0].score)) for entry in rest]


def _page(top: int, offset: int) -> slice:
    if top < 1 or offset < 0 or offset + top > DEEPEST_HIT:
        raise UsageError(
            f"Only hits 1 to {DEEPEST_HIT:,} can be listed, and {offset + 1:,} to "
            f"{offset + top:,} were asked for. Narrow the search with more words or a filter."
        )
    return slice(offset, offset + top)


def _nothing(why: str) -> Results:
    return Results(hits=[], total=0, query={"match_none": {}}, notes=[why])

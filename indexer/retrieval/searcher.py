"""Search and prior art in one index: the engine finds a pool of hits, and we put it in order."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from features.document import Document
from indexer.cluster import Cluster, connect
from indexer.cluster.documents import every
from indexer.errors import UsageError
from indexer.labels.lookup import Lookup
from indexer.retrieval.candidates import POOL_SIZE, Candidates, candidates
from indexer.retrieval.collection import Collection, IndexedDocument
from indexer.retrieval.description import describe_topic
from indexer.retrieval.families import one_per_family
from indexer.retrieval.filters import (
    NO_FILTERS,
    Filters,
    filter_clauses,
)
from indexer.retrieval.notes import index_notes, language_notes, timing_notes
from indexer.retrieval.own_filter import checked_filter
from indexer.retrieval.pool import Pool, language_among
from indexer.retrieval.rerank import scores_of
from indexer.retrieval.results import Results, highlighted, hits_of
from indexer.retrieval.steering import Steering
from indexer.retrieval.topics import (
    Topic,
    topic_of_query,
    with_long_forms,
)
from indexer.settings import load_settings

if TYPE_CHECKING:
    from indexer.extractor import Extractor

# The engines' default `max_result_window`.
DEEPEST_HIT = 10_000
# In words. A longer query is not looked up as a label.
LONGEST_LABEL = 8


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
        """Documents with a word of the query, or on the best hits' subject. No query lists all."""
        topic = topic_of_query(query, self.collection.cluster.settings.language)
        if query.strip() and not topic.words:
            return _nothing("The query has only stop words or signs. Add a word for its subject.")
        if self.collection.layout.has_keyterms and 0 < len(topic.words) <= LONGEST_LABEL:
            lookup = self._lookup(filters)
            topic = with_long_forms(topic, lookup.meaning)
            topic = replace(topic, labels=tuple(lookup.candidates([query]).get(query, ())))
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
        allowed = replace(self.collection, scope=every(*clauses))  # for look-ups by id
        size = max(page.stop, POOL_SIZE if topic.words else 0)
        while True:
            found = candidates(allowed, topic, clauses, size)
            ranked = _ranked(found, topic) if topic.words else found.entries
            ranked = one_per_family(ranked, topic) if is_document else ranked
            if len(ranked) >= page.stop or size >= min(found.total, DEEPEST_HIT):
                break
            size = min(2 * size, DEEPEST_HIT)  # families have left the page short
        language = language_among(ranked[:POOL_SIZE], topic)
        hits = hits_of(ranked[page], topic, page.start)
        if highlight:
            hits = highlighted(hits, ranked[page], allowed, topic, language)
        notes = [*index_notes(self.collection, filters, found.total), *timing_notes(topic, hits)]
        # A query that is too short to tell its language from passes for English.
        if is_document or topic.language != "en":
            notes += language_notes(self.collection, topic, ranked, clauses)
        return Results(
            hits=hits,
            total=found.total,
            query=found.query,
            feedback=found.feedback.terms,
            notes=notes,
        )

    def _lookup(self, filters: Filters) -> Lookup:
        cluster, index = self.collection.cluster, self.collection.index
        return Lookup(cluster, index, checked_filter(cluster, index, filters.query))


def _ranked(found: Candidates, topic: Topic) -> list[IndexedDocument]:
    """The pool in our order with scores from 1 up, then the rest in the engine's, below 1."""
    pool, rest = found.entries[:POOL_SIZE], found.entries[POOL_SIZE:]
    if not pool:
        return []
    scores = scores_of(Pool.of(pool, found.topic_scores[:POOL_SIZE], topic))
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

"""Search and prior art in one index: the engine finds a pool of hits, and we put it in order."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from features.document import Document
from indexer.cluster import Cluster, connect
from indexer.cluster.documents import count, every
from indexer.errors import UsageError
from indexer.labels.lookup import Lookup
from indexer.retrieval.candidates import Matches
from indexer.retrieval.collection import DEEPEST_HIT, Collection
from indexer.retrieval.description import describe_topic
from indexer.retrieval.engine_query import engine_query
from indexer.retrieval.families import one_per_family
from indexer.retrieval.filters import (
    NO_FILTERS,
    Filters,
    filter_clauses,
)
from indexer.retrieval.notes import index_notes, language_notes, timing_notes
from indexer.retrieval.ordering import FIRST_PAGE, ordered
from indexer.retrieval.own_filter import checked_filter
from indexer.retrieval.pool import language_among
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

# In words. The variants of a longer query are not looked up as labels, which takes three requests.
LONGEST_LABEL = 5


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
        elif self.collection.layout.has_keyterms and topic.words and query.isprintable():
            topic = replace(topic, labels=(query.strip(),))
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
        if topic.words:
            matches = Matches.of(allowed, topic, clauses)
            fold = partial(one_per_family, topic=topic) if is_document else list
            ranked, total = ordered(matches, page.stop, fold)
            query, feedback = matches.query, matches.feedback.terms
        else:
            query, feedback = engine_query(allowed.layout, topic, clauses), ()
            ranked = allowed.search(query, page.stop)
            total = count(allowed.cluster, allowed.index, query)
        language = language_among(ranked[:FIRST_PAGE], topic)
        hits = hits_of(ranked[page], topic, page.start)
        if highlight:
            hits = highlighted(hits, ranked[page], allowed, topic, language)
        notes = [*index_notes(self.collection, filters, total), *timing_notes(topic, hits)]
        # A query that is too short to tell its language from passes for English.
        if is_document or topic.language != "en":
            notes += language_notes(self.collection, topic, ranked, clauses)
        return Results(hits, total, query, feedback, notes)

    def _lookup(self, filters: Filters) -> Lookup:
        cluster, index = self.collection.cluster, self.collection.index
        return Lookup(cluster, index, checked_filter(cluster, index, filters.query))


def _page(top: int, offset: int) -> slice:
    if top < 1 or offset < 0 or offset + top > DEEPEST_HIT:
        raise UsageError(
            f"Only hits 1 to {DEEPEST_HIT:,} can be listed, and {offset + 1:,} to "
            f"{offset + top:,} were asked for. Narrow the search with more words or a filter."
        )
    return slice(offset, offset + top)


def _nothing(why: str) -> Results:
    return Results(hits=[], total=0, query={"match_none": {}}, notes=[why])

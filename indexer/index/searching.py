"""What a searcher does with an index: browse its facets, search it and find prior art."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from indexer.errors import UsageError
from indexer.index.base import IndexBase, several
from indexer.stored.jobs import job_for

if TYPE_CHECKING:
    from features.document import Document
    from indexer.extractor import Extractor
    from indexer.retrieval.boolean import SearchStrings
    from indexer.retrieval.chart import Chart
    from indexer.retrieval.comparison import Comparison
    from indexer.retrieval.facets import FacetPage
    from indexer.retrieval.filters import Filters
    from indexer.retrieval.results import Hit, Results
    from indexer.retrieval.searcher import Searcher
    from indexer.retrieval.steering import Steering
    from indexer.retrieval.topics import Topic
    from indexer.statistics.extractors import CurrentExtractor


class Searching(IndexBase):
    _extractor: CurrentExtractor | None = None

    def facets(
        self,
        query: str = "",
        *,
        labels: str | Iterable[str] = (),
        subjects: str | Iterable[str] = (),
        related: str = "",
        distinctive: bool = False,
        prefix: str = "",
        top: int = 20,
        within: Mapping[str, Any] | None = None,
    ) -> FacetPage:
        """Count the labels of the documents that hold the query's words and have all `labels`.

        `within` is a filter of the caller's own, in the engine's query DSL.
        """
        from indexer.retrieval.facets import Selection, facet_page

        selection = Selection(query, (*several(labels), *filter(None, [related])), filter=within)
        selection = replace(selection, subjects=several(subjects))
        distinctive = distinctive or bool(related)
        return facet_page(self.cluster, self.name, selection, top, distinctive, prefix)

    def extractor(self) -> Extractor:
        """The one that a run would use now, with the index's statistics and rules."""
        from indexer.labels.curated import curated
        from indexer.statistics.extractors import CurrentExtractor

        current, destination = self._extractor, job_for(self.cluster, self.name).destination
        if current is None or current.destination != destination:
            current = self._extractor = CurrentExtractor(self.settings, self.cluster, destination)
        current.check()
        return curated(current.get(), self.cluster, destination)

    def searcher(self) -> Searcher:
        """For many searches in a row: it reads the mapping and the statistics only once."""
        from indexer.retrieval.searcher import Searcher

        return Searcher.open(self.name, self.cluster)

    def search(
        self, query: str, filters: Filters | None = None, *, top: int = 10, offset: int = 0
    ) -> Results:
        """Documents that hold any of the query's words, ranked by words and key-terms."""
        from indexer.retrieval.filters import NO_FILTERS

        return self.searcher().search(query, filters or NO_FILTERS, top=top, offset=offset)

    def similar(
        self,
        topic: Topic | Document | str,
        filters: Filters | None = None,
        *,
        top: int = 10,
        offset: int = 0,
    ) -> Results:
        """Prior art or related work for a document, a text or a topic."""
        from indexer.retrieval.filters import NO_FILTERS
        from indexer.retrieval.topics import Topic

        topic = topic if isinstance(topic, Topic) else self.topic(topic)
        return self.searcher().similar(topic, filters or NO_FILTERS, top=top, offset=offset)

    def topic(self, document: Document | Topic | str, steering: Steering | None = None) -> Topic:
        """The topic description of a document or a text, by this index's statistics."""
        from indexer.retrieval.description import describe_topic

        return describe_topic(document, self.extractor(), steering)

    def topic_for(self, id: str, steering: Steering | None = None) -> Topic:
        """The topic description of a document in the index."""
        return self.topic(self.searcher().collection.get(id).document, steering)

    def chart(self, topic: Topic, hits: Sequence[Hit]) -> Chart:
        """For each feature of the topic's claim, the best passage in each hit, or None."""
        from indexer.retrieval.chart import chart_of

        return chart_of(self.searcher().collection, topic, hits)

    def search_strings(self, topic: Topic, filters: Filters | None = None) -> SearchStrings:
        """For Espacenet and the Lens, with synonyms from the documents that pass the filters."""
        from indexer.retrieval.boolean import search_strings, usage_near
        from indexer.retrieval.filters import NO_FILTERS

        usage = usage_near(self.searcher().collection, topic, filters or NO_FILTERS)
        return search_strings(topic, usage)

    def compare(
        self, queries: str | Path | None = None, qrels: str | Path | None = None
    ) -> Comparison:
        """Score BM25, BM25 with key-terms, and `search`: by judgements, else by held-out titles."""
        from indexer.readers import read_documents
        from indexer.retrieval.comparison import JudgedQuery, compare, judged_queries
        from indexer.sync.held_out import without_titles

        if queries and qrels:
            judged = judged_queries(read_documents(queries), Path(qrels))
            return compare(self.searcher(), judged, "judgements")
        if queries or qrels:
            raise UsageError("Give both --queries and --qrels, or neither.")
        with without_titles(self.settings, self.cluster, self.name) as (trial, titles):
            judged = [JudgedQuery(title, frozenset(ids)) for title, ids in titles.items()]
            searcher = type(self)(trial, self.settings, self.cluster).searcher()
            return compare(searcher, judged, "held-out titles")

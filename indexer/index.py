"""`Index`: all that can be done to one index. The commands and the admin pages call it.

Each method imports what it needs, so that a command loads no more than it uses.
"""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Self

from indexer.cluster import Cluster, connect
from indexer.errors import InputError, KeytermsError, UsageError
from indexer.parallel import place_kernels
from indexer.readers.fields import Fields
from indexer.settings import Settings, load_settings
from indexer.stored.jobs import Job, job_for, save_job

if TYPE_CHECKING:
    from features.document import Document
    from indexer.extractor import Extractor
    from indexer.labels.curation import RuleOutcome, RulePreview
    from indexer.labels.review import ReviewRow
    from indexer.labels.rules import Rule
    from indexer.readers import Unreadable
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
    from indexer.statistics.snapshots import Snapshot
    from indexer.stored.load import Loaded
    from indexer.subjects.assign import Subject
    from indexer.subjects.vocabulary import Summary
    from indexer.sync.doctor import Finding
    from indexer.sync.enrich import Enricher
    from indexer.sync.failures import Failure
    from indexer.sync.history import Run
    from indexer.sync.preview import Preview
    from indexer.sync.run import Progress
    from indexer.sync.status import Status

log = logging.getLogger(__name__)

# As {"text": "body.content"}, or as `--field` takes them: ["text=body.content"].
FieldMapping = Fields | Mapping[str, str | Sequence[str]] | Sequence[str] | None


class Index:
    """An index, alias or pattern. It need not exist yet: `load` creates it."""

    def __init__(self, name: str, settings: Settings, cluster: Cluster | None = None) -> None:
        self.name = name
        self.settings = settings
        self._cluster = cluster
        self._extractor: CurrentExtractor | None = None
        self._enricher: Enricher | None = None

    @classmethod
    def open(cls, name: str, url: str | None = None, **settings: Any) -> Self:
        """Connect as the commands do. Arguments override the variables and the settings file."""
        loaded = load_settings(url=url, **settings)
        place_kernels(loaded.home / "kernels")
        return cls(name, loaded)

    @property
    def cluster(self) -> Cluster:
        self._cluster = self._cluster or connect(self.settings)
        return self._cluster

    # Loading and running

    def load(
        self,
        items: str | Path | Iterable[str | Path | Document],
        *,
        fields: FieldMapping = None,
        on_failure: Callable[[str], None] = log.warning,
        progress: Callable[[int, int | None], None] | None = None,
    ) -> Loaded:
        """Load files, folders or Documents. Each document replaces the one that has its id."""
        from indexer.stored.load import load_documents

        documents = _read(items, _fields(fields) or Fields(), self.settings.grobid_url)
        totals = load_documents(self.cluster, self.name, documents, on_failure, progress)
        if not totals.loaded:
            raise InputError(
                f'Nothing was loaded into "{self.name}": the input has no usable document.'
            )
        return totals

    def fields(self) -> Fields:
        return job_for(self.cluster, self.name).fields

    def job(
        self, fields: FieldMapping = None, into: str | None = None, like: str | None = None
    ) -> Job:
        """The saved fields and target, with these in their place. A target stays until `undo`."""
        job = job_for(self.cluster, self.name)
        if job.into and not into:
            log.info(
                'The key-terms of "%s" go to "%s", as in its earlier runs.', self.name, job.into
            )
        job = replace(job, fields=_fields(fields) or job.fields, into=into or job.into)
        if like is None:
            return job
        from indexer.sync.rebuild import job_like

        return job_like(self.cluster, job, like, _fields(fields))

    def configure(self, *, fields: FieldMapping = None, into: str | None = None) -> Job:
        """Save the fields and target for later runs. Refuses what a run would refuse."""
        from indexer.sync.preview import preview

        job = self.job(fields, into)
        preview(self.settings, self.cluster, job, size=1)
        return save_job(self.cluster, job)

    def preview(
        self, *, fields: FieldMapping = None, into: str | None = None, like: str | None = None
    ) -> Preview:
        """What `run` would do, worked out on a sample. Nothing is written."""
        from indexer.sync.preview import preview

        model = job_for(self.cluster, like) if like else None
        return preview(self.settings, self.cluster, self.job(fields, into, like), like=model)

    def run(
        self,
        *,
        fields: FieldMapping = None,
        into: str | None = None,
        like: str | None = None,
        full: bool = False,
        watch: bool = False,
        dask: str | None = None,
        progress: Callable[[Progress], None] | None = None,
        cancel: threading.Event | None = None,
        **settings: Any,
    ) -> Run:
        """Give new and changed documents their key-terms; with `full`, all documents.

        `watch` goes on until `cancel` is set. `settings`, such as `top`, hold for this run.
        A rebuilt index takes the fields, statistics, labels and rules of the one that it is `like`.
        """
        from indexer.sync.run import run_index

        own = load_settings(**dict(self.settings) | settings) if settings else self.settings
        cluster, job = self._start(own, cancel, fields, into, like)
        model = job_for(cluster, like) if like else None
        return run_index(
            own,
            cluster,
            job,
            full=full,
            watch=watch,
            dask=dask,
            progress=progress,
            cancel=cancel,
            like=model,
        )

    def retry(
        self,
        *,
        progress: Callable[[Progress], None] | None = None,
        cancel: threading.Event | None = None,
    ) -> Run:
        """A run that first goes over the documents that have failed."""
        from indexer.sync.run import retry_failures

        cluster, job = self._start(self.settings, cancel)
        return retry_failures(self.settings, cluster, job, progress, cancel)

    def count_statistics(
        self,
        *,
        fields: FieldMapping = None,
        progress: Callable[[Progress], None] | None = None,
        cancel: threading.Event | None = None,
    ) -> Snapshot:
        """Count the statistics now, and freeze them as a new snapshot."""
        from indexer.sync.run import refresh_statistics

        cluster, job = self._start(self.settings, cancel, fields)
        if snapshot := refresh_statistics(self.settings, cluster, job, progress, cancel):
            return snapshot
        raise KeytermsError(f"Stopped before the snapshot. To take one: keyterms stats {self.name}")

    def _start(
        self,
        settings: Settings,
        cancel: threading.Event | None,
        fields: FieldMapping = None,
        into: str | None = None,
        like: str | None = None,
    ) -> tuple[Cluster, Job]:
        """A run has a connection of its own, whose retries `cancel` cuts short."""
        own = Index(self.name, settings, connect(settings, cancel))
        return own.cluster, own.job(fields, into, like)

    def undo(self, *, progress: Callable[[int, int], None] = lambda done, total: None) -> int:
        """Remove the key-terms and all state, rules included. Returns the number of documents."""
        from indexer.sync.undo import undo

        return undo(self.cluster, self.name, progress)

    # Ingest

    def enricher(self) -> Enricher:
        from indexer.sync.enrich import Enricher

        self._enricher = self._enricher or Enricher(self.settings, self.name)
        return self._enricher

    def enrich(self, source: Mapping[str, Any]) -> dict[str, Any]:
        """The `keyterms` object that a run would write into this `_source`. Raises InputError."""
        return self.enricher().one(source)

    def enrich_many(
        self, sources: Iterable[Mapping[str, Any]], on_failure: Callable[[str], None] = log.warning
    ) -> Iterator[dict[str, Any] | None]:
        """An object for each source, in order. One that cannot be used is reported, and gets None.

        It is faster than `enrich`, and reads only a batch ahead.
        """
        return self.enricher().each(sources, on_failure)

    def enrich_lines(self, stream: IO[bytes], on_failure: Callable[[str], None]) -> Iterator[bytes]:
        """JSON Lines, each with its object added. One that is reported stays as it is."""
        from indexer.sync.enrich_lines import enriched_lines

        return enriched_lines(stream, self.enricher, on_failure)

    # Health

    def doctor(self, *, fields: FieldMapping = None, into: str | None = None) -> list[Finding]:
        """Check the connection, privileges, mapping and fields. Nothing is written."""
        from indexer.sync.doctor import examine

        return list(examine(self.settings, self.name, lambda *_: self.job(fields, into)))

    def status(self) -> Status:
        from indexer.sync.status import index_status

        return index_status(self.cluster, job_for(self.cluster, self.name))

    def statistics(self) -> Snapshot | None:
        """The current snapshot of the statistics, if one has been taken."""
        from indexer.statistics.snapshots import current_snapshot

        return current_snapshot(self.cluster, self.job().destination)

    def failures(self, limit: int = 100) -> list[Failure]:
        """The documents that could not be given key-terms, newest first."""
        from indexer.stored.shards import resolve_indices
        from indexer.sync.failures import list_failures

        found = list_failures(self.cluster, self.name, limit)
        if not found:  # a mistyped name is not an index without failures
            resolve_indices(self.cluster, job_for(self.cluster, self.name))
        return found

    def count_failures(self) -> int:
        from indexer.sync.failures import count_failures

        return count_failures(self.cluster, self.name)

    def runs(self, limit: int = 20) -> list[Run]:
        """The history, newest first."""
        from indexer.sync.history import list_runs

        return list_runs(self.cluster, self.name, limit)

    # Browsing and retrieval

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

        selection = Selection(query, (*_several(labels), *filter(None, [related])), filter=within)
        selection = replace(selection, subjects=_several(subjects))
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

    # Controlled subjects

    def set_vocabulary(
        self,
        file: str | Path,
        *,
        language: str | None = None,
        progress: Callable[[int, int | None], None] = lambda done, total: None,
    ) -> Summary:
        """The next run gives every document its subjects. They are shown in `language`."""
        from indexer.subjects.build import build_vocabulary
        from indexer.subjects.store import require_stored, save_vocabulary

        built = build_vocabulary(Path(file), language, progress)
        save_vocabulary(self.cluster, self.name, *built)
        return require_stored(self.cluster, self.name).summary

    def vocabulary(self) -> Summary | None:
        from indexer.subjects.store import find_stored

        stored = find_stored(self.cluster, self.name)
        return stored.summary if stored else None

    def remove_vocabulary(self) -> None:
        """The next run takes the subjects out of the documents."""
        from indexer.subjects.store import delete_vocabulary, require_stored

        delete_vocabulary(self.cluster, require_stored(self.cluster, self.name))

    def subjects(self, document: Document | str, top: int | None = None) -> list[Subject]:
        """Those that a run would give it. There are none without a vocabulary."""
        from indexer.subjects.store import subjects_of

        return subjects_of(self.cluster, self.name, document, top or self.settings.top)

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
            searcher = Index(trial, self.settings, self.cluster).searcher()
            return compare(searcher, judged, "held-out titles")

    # Curation

    def block(self, label: str) -> RuleOutcome:
        """Take a term out of every document's labels and terms."""
        from indexer.labels.rules import Rule

        return self.add_rules([Rule("block", label)])

    def merge(self, label: str, into: str) -> RuleOutcome:
        from indexer.labels.rules import Rule

        return self.add_rules([Rule("merge", label, into)])

    def rename(self, label: str, name: str) -> RuleOutcome:
        from indexer.labels.rules import Rule

        return self.add_rules([Rule("rename", label, name)])

    def approve(self, labels: str | Iterable[str]) -> RuleOutcome:
        """Mark labels as reviewed and fit for the facet. It also brings back hidden ones."""
        from indexer.labels.review import rules_for

        return self.add_rules(rules_for("approve", _several(labels)))

    def hide(self, labels: str | Iterable[str]) -> RuleOutcome:
        """Take labels out of the facet, and leave them in search."""
        from indexer.labels.review import rules_for

        return self.add_rules(rules_for("hide", _several(labels)))

    def publish(self, *, approved_only: bool) -> RuleOutcome:
        """Choose whether the facet has the approved labels only, or all that are not hidden."""
        from indexer.labels.curation import publish

        return publish(self.cluster, self.name, approved_only)

    def add_label(self, id: str, label: str) -> RuleOutcome:
        """Give one document a label. It holds through later runs, whatever the text becomes."""
        from indexer.labels.rules import Rule

        return self.add_rules([Rule("add", label, document=id)])

    def remove_label(self, id: str, label: str) -> RuleOutcome:
        from indexer.labels.rules import Rule

        return self.add_rules([Rule("remove", label, document=id)])

    def review(
        self, status: str = "new", *, containing: str = "", top: int | None = 50, offset: int = 0
    ) -> list[ReviewRow]:
        """Labels that are new, approved or hidden, or all, commonest first."""
        from indexer.labels.curation import collection_of
        from indexer.labels.review import review

        destination = collection_of(self.cluster, self.name)
        return review(self.cluster, destination, status, containing, top, offset)

    def export_labels(self, status: str = "all") -> str:
        """The review list as CSV. Fill in its actions, and give it to `import_rules`."""
        from indexer.labels.sheet import to_sheet

        return to_sheet(self.review(status, top=None))

    def add_rules(self, rules: Sequence[Rule], *, as_written: bool = False) -> RuleOutcome:
        """Save the rules and relabel. Unless `as_written`, they take the index's own spellings."""
        from indexer.labels.curation import add_rules

        return add_rules(self.cluster, self.name, rules, as_written)

    def preview_rules(self, rules: Sequence[Rule], *, as_written: bool = False) -> RulePreview:
        """What `add_rules` would do. Nothing is written."""
        from indexer.labels.curation import preview

        return preview(self.cluster, self.name, rules, as_written)

    def rules(self) -> Sequence[Rule]:
        """In the order in which they apply, those that runs have made included."""
        from indexer.labels.curation import collection_of
        from indexer.labels.rule_store import load_rules

        return load_rules(self.cluster, collection_of(self.cluster, self.name)).rules

    def undo_rule(self, number: int) -> RuleOutcome:
        """Remove a rule, and give the documents back what it took."""
        from indexer.labels.curation import undo_rule

        return undo_rule(self.cluster, self.name, number)

    def preview_undo(self, number: int) -> RulePreview:
        """What `undo_rule` would do. Nothing is written."""
        from indexer.labels.curation import preview_undo

        return preview_undo(self.cluster, self.name, number)

    def export_rules(self) -> str:
        """The curators' rules as JSON, for `import_rules`."""
        from indexer.labels.rule_store import export_rules

        return export_rules(self.rules())

    def import_rules(self, file: str | Path) -> RuleOutcome:
        """Add exported rules, or a spreadsheet's actions, less those that the index has."""
        rules, as_written = read_rules(file)
        return self.add_rules(rules, as_written=as_written)


def check_cluster(settings: Settings) -> list[Finding]:
    """Those of `doctor`'s checks that need no index."""
    from indexer.sync.doctor import examine

    return list(examine(settings, None, job_for))


def all_runs(settings: Settings, limit: int = 20) -> list[Run]:
    """The history of every index, newest first."""
    from indexer.sync.history import list_runs

    return list_runs(connect(settings), None, limit)


def read_rules(file: str | Path) -> tuple[list[Rule], bool]:
    """The rules of a file, and whether they are to be taken as written."""
    from indexer.labels.rule_store import MAX_FILE_BYTES
    from indexer.labels.sheet import rules_in_file

    with Path(file).open("rb") as stream:
        return rules_in_file(stream.read(MAX_FILE_BYTES + 1), str(file))


def _fields(given: FieldMapping) -> Fields | None:
    if given is None or isinstance(given, Fields):
        return given
    if isinstance(given, Mapping):
        return Fields({name: _several(paths) for name, paths in given.items()})
    return Fields.parse(_several(given))


def _several(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _read(items: Any, fields: Fields, grobid_url: str | None) -> Iterator[Document | Unreadable]:
    from indexer.readers import read_files

    def is_path(item: object) -> bool:
        return isinstance(item, str | Path)

    # Paths are read together, so that two files of one name get different ids.
    for are_paths, group in groupby([items] if is_path(items) else items, is_path):
        if are_paths:
            yield from read_files(group, fields, grobid_url)
        else:
            yield from map(_with_id, group)


def _with_id(document: Document) -> Document | Unreadable:
    from indexer.readers import Unreadable

    reason = 'It has no id. Give it one, as in: Document(id="1", ...)'
    return document if document.id else Unreadable(f'"{document.title[:60]}"', "", reason)

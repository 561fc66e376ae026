"""What a search engineer does to an index: load it, run it, enrich for it and check on it."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from indexer.cluster import Cluster, connect
from indexer.errors import InputError, KeytermsError
from indexer.index.base import IndexBase, several
from indexer.readers.fields import Fields
from indexer.settings import Settings, load_settings
from indexer.stored.jobs import Job, job_for, job_serving, save_job

if TYPE_CHECKING:
    from features.document import Document
    from indexer.readers import Unreadable
    from indexer.statistics.snapshots import Snapshot
    from indexer.stored.load import Loaded
    from indexer.sync.coverage import Coverage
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


class Running(IndexBase):
    _enricher: Enricher | None = None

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

    def was_loaded(self) -> bool:
        """Whether `load` created it."""
        from indexer.stored.load import was_loaded

        return was_loaded(self.cluster, self.name)

    def delete_loaded(self) -> None:
        """Delete an index that `load` created, with all its documents. Any other is refused."""
        from indexer.stored.load import delete_loaded

        delete_loaded(self.cluster, self.name)

    def fields(self) -> Fields:
        return job_for(self.cluster, self.name).fields

    def paths(self) -> dict[str, str]:
        """Those that could be read, each with its type in the mapping."""
        from indexer.stored.field_checks import choosable_paths

        return choosable_paths(self.cluster, self.name)

    def job(
        self, fields: FieldMapping = None, into: str | None = None, like: str | None = None
    ) -> Job:
        """The saved fields and target, with these in their place. A target stays until `move`."""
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

    def move(self, into: str, *, fields: FieldMapping = None) -> Job:
        """Take the key-terms from where they are. The next run writes them `into` another index,
        or with "" into the documents. Labels, rules, vocabulary and schedules stay."""
        from indexer.sync.retarget import retarget

        former, job = self.job(), replace(self.job(fields), into=into)
        if into == former.into:
            return self.configure(fields=fields)
        self.preview_move(into, fields=fields, size=1)
        return retarget(self.cluster, former, job)

    def preview_move(self, into: str, *, fields: FieldMapping = None, size: int = 200) -> Preview:
        """What a run would do after `move`. Nothing is written."""
        from indexer.sync.preview import preview

        now = self.job(fields)
        return preview(self.settings, self.cluster, replace(now, into=into), size, now, moves=True)

    def preview(
        self, *, fields: FieldMapping = None, into: str | None = None, like: str | None = None
    ) -> Preview:
        """What `run` would do, worked out on a sample. Nothing is written."""
        from indexer.sync.preview import preview

        original = job_serving(self.cluster, like) if like else None
        return preview(self.settings, self.cluster, self.job(fields, into, like), like=original)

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
        original = job_serving(cluster, like) if like else None
        return run_index(
            own,
            cluster,
            job,
            full=full,
            watch=watch,
            dask=dask,
            progress=progress,
            cancel=cancel,
            like=original,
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
        own = type(self)(self.name, settings, connect(settings, cancel))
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

    def coverage(self) -> Coverage:
        """How many documents have key-terms, and why each of the others has none."""
        from indexer.stored.shards import resolve_indices
        from indexer.sync.coverage import coverage_of

        job = job_for(self.cluster, self.name)
        return coverage_of(self.cluster, job, resolve_indices(self.cluster, job))

    def status(self) -> Status:
        """The coverage, and how many documents the next run would read."""
        from indexer.sync.status import index_status

        return index_status(self.settings, self.cluster, job_for(self.cluster, self.name))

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


def check_cluster(settings: Settings) -> list[Finding]:
    """Those of `doctor`'s checks that need no index."""
    from indexer.sync.doctor import examine

    return list(examine(settings, None, job_for))


def all_runs(settings: Settings, limit: int = 20) -> list[Run]:
    """The history of every index, newest first."""
    from indexer.sync.history import list_runs

    return list_runs(connect(settings), None, limit)


def _fields(given: FieldMapping) -> Fields | None:
    if given is None or isinstance(given, Fields):
        return given
    if isinstance(given, Mapping):
        return Fields({name: several(paths) for name, paths in given.items()})
    return Fields.parse(several(given))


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

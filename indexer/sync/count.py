"""The first pass, which keeps the statistics records current, and the snapshots taken of them."""

import logging
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from features.document import Document
from indexer.cluster import Action, Cluster
from indexer.cluster.documents import Hit, digest, every, write
from indexer.cluster.state import StateIndex
from indexer.errors import ClusterError, InputError
from indexer.statistics import snapshots
from indexer.statistics.records import counting_method, counts_of, rank_of, record_of
from indexer.statistics.snapshots import RecordScope, Snapshot
from indexer.stored.hits import document_of
from indexer.stored.shards import Shard
from indexer.sync.context import RunContext, content, each_or_error
from indexer.sync.feed import Batch, read_batch
from indexer.sync.history import Counts
from indexer.sync.pipeline import Pipeline, Progress
from indexer.sync.plan import Plan
from indexer.sync.workers import Report, Task

log = logging.getLogger(__name__)

# With up to this many changes waiting, a watch writes first and takes its snapshot aside.
_FEW = 200
# Below this share, a second search for the sampled documents costs less than the others' text.
_SMALL_SHARE = 0.5


def count_pass(pipeline: Pipeline, plan: Plan, to_update: bool, counts: Counts) -> set[str]:
    """Give each document at or below the checkpoints the record that it should have.

    Adds to `counts`, and returns the keys of the shards in which documents may have been deleted.
    """
    context, held = pipeline.context, pipeline.held
    StateIndex(context.cluster, "statistics").refresh()
    tasks: list[tuple[Task, Shard]] = []
    for shard in plan.shards:
        share = min(held.cursor(shard).share, plan.share)
        held.put(shard, replace(held.cursor(shard), share=share))
        first = shard.key in plan.uncounted
        tasks.append((partial(count_batch, share=share, first=first, to_update=to_update), shard))
    with_deletions = set()
    for batch, report in pipeline.over_changes("counted", tasks):
        counts.add(report.counts)
        cursor = held.cursor(batch.shard).moved("counted", batch.end)
        unseen = batch.writes - report.counts.read
        # What went before a shard's first count left no record, but may have left a copy.
        left_nothing = batch.shard.key in plan.uncounted and context.destination.in_place
        if unseen > 0 and not left_nothing:
            cursor = replace(cursor, unseen=cursor.unseen + unseen)
            with_deletions.add(batch.shard.key)
        held.put(batch.shard, cursor)
    held.save()
    return with_deletions


@dataclass(frozen=True, slots=True)
class _Due:
    """A document that should have a record."""

    document: Document
    fingerprint: str


def count_batch(
    context: RunContext, batch: Batch, *, share: float, first: bool, to_update: bool
) -> Report:
    """The `first` count of a shard has no earlier records to look for."""
    ids, sampled = _read_sample(context, batch, share, to_update)
    report, method = Report(), counting_method()
    due: dict[str, _Due] = {}
    name_of = partial(digest, batch.shard.key)
    for hit in sampled:
        with suppress(InputError):  # the second pass reports it
            document = document_of(hit, context.job.fields, context.settings.language)
            report.characters += document.characters
            if document.characters:
                fingerprint = digest(method, document.keywords, content(document))
                due[name_of(hit["_id"])] = _Due(document, fingerprint)
    stored = {} if first else _stored_fingerprints(context, [*map(name_of, ids)])
    index = StateIndex(context.cluster, "statistics").create()
    changed = {name: entry for name, entry in due.items() if entry.fingerprint != stored.get(name)}
    actions = [Action("delete", index, name) for name in stored.keys() - due.keys()]
    counted = each_or_error(counts_of, [entry.document for entry in changed.values()])
    for (name, entry), counts in zip(changed.items(), counted, strict=True):
        if isinstance(counts, InputError):
            actions.append(Action("delete", index, name))
            continue
        record = record_of(batch.shard.key, rank=rank_of(entry.document.id), **counts)
        record |= {"id": entry.document.id, "fingerprint": entry.fingerprint}
        actions.append(Action("index", index, name, record))
    write(context.cluster, actions)
    # The counts are of the owner's documents, none of which this pass writes.
    report.counts = Counts(len(ids), unchanged=len(ids))
    return report


def _read_sample(
    context: RunContext, batch: Batch, share: float, to_update: bool
) -> tuple[list[str], list[Hit]]:
    """The ids of all the batch's documents, and the hits of those that are in the sample."""
    cluster, fields, is_small = context.cluster, context.job.fields, share < _SMALL_SHARE
    hits = read_batch(cluster, None if is_small else fields, batch, to_update=to_update)
    sampled = [hit for hit in hits if rank_of(hit["_id"]) < share]
    if is_small and sampled:
        query = every(batch.query, {"ids": {"values": [hit["_id"] for hit in sampled]}})
        sampled = read_batch(cluster, fields, replace(batch, query=query), to_update=False)
    return [hit["_id"] for hit in hits], sampled


def _stored_fingerprints(context: RunContext, names: list[str]) -> dict[str, str]:
    body = {
        "query": {"ids": {"values": names}},
        "size": len(names),
        "_source": False,
        "docvalue_fields": [{"field": "fingerprint"}],
    }
    # Not `find`: if the index has been deleted, the round has to start again.
    index = StateIndex(context.cluster, "statistics").create()
    hits = context.cluster.search(index, body)["hits"]["hits"]
    return {hit["_id"]: hit["fields"]["fingerprint"][0] for hit in hits}


class Snapshotter:
    """Takes a snapshot when one is due: now, or beside a watch that must not be held up."""

    def __init__(self, cluster: Cluster, full: bool, always: bool) -> None:
        self.taken: Snapshot | None = None
        self._cluster = cluster
        self._always = always
        # The share of the records that must have changed. For `--full`, once, any change will do.
        self._change = 0 if full else snapshots.CHANGE_THAT_MATTERS
        self._thread = ThreadPoolExecutor(1)
        self._under_way: Future[None] | None = None

    def update(self, pipeline: Pipeline, scope: RecordScope, waiting: int | None) -> None:
        """`waiting` is the number of changes that a watch has yet to write."""
        context, name = pipeline.context, pipeline.context.job.destination
        if waiting is not None and waiting <= _FEW and context.has_snapshot:
            if self._under_way is None or self._under_way.done():
                self._finish()
                self._under_way = self._thread.submit(self._take_aside, name, scope)
            return
        self._finish()
        if self._always or snapshots.is_outdated(self._cluster, name, scope, self._change):
            pipeline.progress(Progress("taking the snapshot"))
            self.taken = snapshots.take_snapshot(self._cluster, name, scope)
            context.update()
        self._change = snapshots.CHANGE_THAT_MATTERS

    def close(self) -> None:
        self._thread.shutdown()

    def _take_aside(self, name: str, scope: RecordScope) -> None:
        try:
            if snapshots.is_outdated(self._cluster, name, scope, snapshots.CHANGE_THAT_MATTERS):
                self.taken = snapshots.take_snapshot(self._cluster, name, scope)
        except ClusterError as error:
            log.warning("The statistics stay as they were for now: %s", error)

    def _finish(self) -> None:
        under_way, self._under_way = self._under_way, None
        if under_way:
            under_way.result()

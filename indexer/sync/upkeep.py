"""The work between passes: following deletions, and keeping the snapshot current."""

import logging
import math
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from indexer.cluster import Cluster
from indexer.corpus import snapshots
from indexer.corpus.jobs import Job, parts_of, save_job
from indexer.corpus.snapshots import Scope, Snapshot
from indexer.errors import ClusterError
from indexer.sync.cursors import Cursor
from indexer.sync.leases import delete_leases
from indexer.sync.passes import Passes
from indexer.sync.source import Shard
from indexer.sync.sweep import drop_state, sweep_copies, sweep_state

log = logging.getLogger(__name__)

# Records of deleted documents may be this share of a shard's: statistics hardly feel it.
_TOLERATED = 0.01
# A watch spends at most a tenth of its time on sweeps.
_REST = 9


def save_parts(cluster: Cluster, job: Job, shards: list[Shard]) -> None:
    """Save the job, and drop the state of indices and shard histories that are no longer its."""
    parts = {shard.part.key for shard in shards}
    former = parts_of(cluster, job.index)
    if former - parts:
        delete_leases(cluster, former - parts)
    if former:
        drop_state(cluster, former, but=[shard.key for shard in shards])
    save_job(cluster, job, parts)


class Sweeper:
    def __init__(self, exact: bool, paced: bool) -> None:
        self._exact = exact
        self._paced = paced
        self._rested = 0.0
        # When a sweep that was put off may be made.
        self.next_turn = math.inf

    def is_due(self, job: Job, shard: Shard, cursor: Cursor, documents: float) -> bool:
        """`documents` is about how many the shard holds."""
        if not shard.has_feed:
            return True
        tolerated = 0 if self._exact or job.into else _TOLERATED * documents
        return cursor.unseen > tolerated

    def sweep(self, passes: Passes, documents: float) -> None:
        job, cluster, started = passes.pipeline.bench.job, passes.cluster, time.monotonic()
        for shard in passes.shards:
            if passes.cursor(shard).unseen or not shard.has_feed:
                sweep_state(cluster, shard, "failures")
        due = [s for s in passes.shards if self.is_due(job, s, passes.cursor(s), documents)]
        self.next_turn = self._rested if due and started < self._rested else math.inf
        if not due or started < self._rested:
            return
        for shard in due:
            passes.held.check()
            if job.into:
                sweep_copies(cluster, shard, job.into)
            sweep_state(cluster, shard, "statistics")
            passes.put(shard, replace(passes.cursor(shard), unseen=0))
        if self._paced:
            self._rested = time.monotonic() + _REST * (time.monotonic() - started)


class Snapshotter:
    """Takes a snapshot when one is due: now, or beside a watch that must not be held up."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._thread = ThreadPoolExecutor(1)
        self._under_way: Future[None] | None = None
        self.taken: Snapshot | None = None

    def is_due(self, name: str, scope: Scope, change: float) -> bool:
        self.finish()
        return snapshots.is_outdated(self._cluster, name, scope, change)

    def take(self, name: str, scope: Scope) -> None:
        self.taken = snapshots.take_snapshot(self._cluster, name, scope)

    def take_aside_if_due(self, name: str, scope: Scope) -> None:
        def work() -> None:
            try:
                if snapshots.is_outdated(self._cluster, name, scope, snapshots.CHANGE_THAT_MATTERS):
                    self.take(name, scope)
            except ClusterError as error:
                log.warning("The statistics stay as they were for now: %s", error)

        if self._under_way is None or self._under_way.done():
            self.finish()
            self._under_way = self._thread.submit(work)

    def finish(self) -> None:
        under_way, self._under_way = self._under_way, None
        if under_way:
            under_way.result()

    def close(self) -> None:
        self._thread.shutdown()

"""The work between passes: following deletions, and keeping the snapshot current."""

import logging
import math
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from indexer.cluster import Cluster
from indexer.errors import ClusterError
from indexer.statistics import snapshots
from indexer.statistics.snapshots import RecordScope, Snapshot
from indexer.stored.jobs import Job, save_job, state_keys_of
from indexer.stored.shards import Shard
from indexer.sync.feed import Cursor
from indexer.sync.leases import delete_leases
from indexer.sync.left_out import Members
from indexer.sync.passes import Passes
from indexer.sync.sweep import drop_state, sweep_copies, sweep_state

log = logging.getLogger(__name__)

# Records of deleted documents may be this share of a shard's: statistics hardly feel it.
_TOLERATED = 0.01
# A watch spends at most a tenth of its time on sweeps.
_REST = 9
SLICE_SECONDS = 0.25


def save_members(cluster: Cluster, job: Job, members: Members) -> Job:
    """Save the job, and drop the state of indices and shard histories that are no longer its."""
    former = state_keys_of(cluster, job.index)
    if gone := former - members.parts.keys():
        delete_leases(cluster, gone)
    if former:
        drop_state(cluster, former, but=members.shard_keys)
    return save_job(cluster, job, members.parts)


class Sweeper:
    """A `paced` one works in slices and then rests, so that a watch stays prompt and cheap."""

    def __init__(self, exact: bool, paced: bool) -> None:
        self._exact = exact
        self._paced = paced
        self._under_way: dict[str, Iterator[int | None]] = {}
        self._spent = 0.0
        self._rested = 0.0
        # When there is sweeping to go on with.
        self.next_turn = math.inf

    def is_due(self, job: Job, shard: Shard, cursor: Cursor, documents: float) -> bool:
        """`documents` is about how many the shard holds."""
        tolerated = 0 if self._exact or job.into else _TOLERATED * documents
        return cursor.unseen - cursor.swept > tolerated or not shard.has_feed

    def sweep(self, passes: Passes, documents: float) -> None:
        job, started = passes.pipeline.bench.job, time.monotonic()
        for shard in passes.shards:
            if shard.key in passes.may_have_lost or not shard.has_feed:
                deque(sweep_state(passes.cluster, shard, "failures"), maxlen=0)
        due = [s for s in passes.shards if self.is_due(job, s, passes.cursor(s), documents)]
        self.next_turn = self._rested if due else math.inf
        if not due or started < self._rested:
            return
        finished = all(self._go_on(passes, shard, started) for shard in due)
        self._spent += time.monotonic() - started
        if finished and self._paced:
            self._rested, self._spent = time.monotonic() + _REST * self._spent, 0.0
            self.next_turn = self._rested

    def _go_on(self, passes: Passes, shard: Shard, started: float) -> bool:
        """Whether the shard's sweep is done."""
        steps = self._under_way.pop(shard.key, None) or _steps(passes, shard)
        while True:
            passes.check()
            if (swept := next(steps)) is not None:
                cursor = passes.cursor(shard)
                passes.put(shard, replace(cursor, swept=max(cursor.swept, swept)))
                return True
            if self._paced and shard.has_feed and time.monotonic() - started > SLICE_SECONDS:
                self._under_way[shard.key] = steps
                return False


def _steps(passes: Passes, shard: Shard) -> Iterator[int | None]:
    """None after each page, and at the end the cursor's new `swept`."""
    unseen, into = passes.cursor(shard).unseen, passes.pipeline.bench.job.into
    if into:
        yield from sweep_copies(passes.cluster, shard, into)
    yield from sweep_state(passes.cluster, shard, "statistics")
    yield unseen


class Snapshotter:
    """Takes a snapshot when one is due: now, or beside a watch that must not be held up."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._thread = ThreadPoolExecutor(1)
        self._under_way: Future[None] | None = None
        self.taken: Snapshot | None = None

    def is_due(self, name: str, scope: RecordScope, change: float) -> bool:
        self.finish()
        return snapshots.is_outdated(self._cluster, name, scope, change)

    def take(self, name: str, scope: RecordScope) -> None:
        self.taken = snapshots.take_snapshot(self._cluster, name, scope)

    def take_aside_if_due(self, name: str, scope: RecordScope) -> None:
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

"""The passes over the shards whose leases a run holds, each moving its cursor as batches finish."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice

from indexer.cluster import Cluster
from indexer.cluster.documents import count, equal, pages, refresh
from indexer.errors import KeytermsError
from indexer.stored.shards import Shard
from indexer.sync.count import count_batch
from indexer.sync.feed import (
    FIRST,
    Batch,
    Cursor,
    Pass,
    Recipe,
    Sizer,
    batch_of_ids,
    batches_of,
    outstanding,
)
from indexer.sync.history import Counts
from indexer.sync.leases import Holding
from indexer.sync.pipeline import Pipeline, Stopped
from indexer.sync.tasks import Report
from indexer.sync.workers import Task
from indexer.sync.write import write_batch

log = logging.getLogger(__name__)

# A pass leaves an index when this many documents have failed, and they are most of those read.
FAILURE_BUDGET = 200
_FAILURES_LOGGED = 50


@dataclass
class Passes:
    pipeline: Pipeline
    held: Holding
    shards: list[Shard]
    recipe: Recipe
    # The shards in which counting came upon what may be deletions.
    may_have_lost: set[str] = field(default_factory=set)
    _uncounted: set[str] = field(default_factory=set)

    @property
    def cluster(self) -> Cluster:
        return self.pipeline.bench.cluster

    def cursor(self, shard: Shard) -> Cursor:
        return self.held.leases[shard.index.key].cursors.get(shard.key, Cursor())

    def put(self, shard: Shard, cursor: Cursor) -> None:
        self.held.leases[shard.index.key].cursors[shard.key] = cursor

    def check(self) -> None:
        """Raise if the run may not go on."""
        if self.pipeline.cancel.is_set():
            raise Stopped
        self.held.check()

    def begin(self, full: bool, recount: bool) -> None:
        """Rewind what the recipe asks for, and forget the cursors of shards that are no more."""
        self._uncounted = {shard.key for shard in self.shards if not self.cursor(shard).counting}
        for shard in self.shards:
            cursor = replace(self.cursor(shard), counting="") if recount else self.cursor(shard)
            self.put(shard, cursor.following(self.recipe, full))
        live = {shard.key for shard in self.shards}
        for lease in self.held.leases.values():
            lease.cursors = {key: cursor for key, cursor in lease.cursors.items() if key in live}
        self.held.save()

    def count(self, to_update: bool) -> Counts:
        """Afterwards each document at or below the checkpoints has the record that it should."""
        refresh(self.cluster, self.cluster.state_index("statistics"))
        tasks: dict[str, Task] = {}
        for shard in self.shards:
            share = min(self.cursor(shard).share, self.recipe.share)
            self.put(shard, replace(self.cursor(shard), share=share))
            first = shard.key in self._uncounted
            tasks[shard.key] = partial(count_batch, share=share, first=first, to_update=to_update)
        counts = Counts()
        for batch, report in self._run("counting", "counted", tasks):
            counts.add(report.counts)
            cursor = self.cursor(batch.shard).moved("counted", batch.end)
            unseen = batch.writes - report.counts.read
            # What went before a shard's first count left no record, but may have left a copy.
            if unseen > 0 and (
                batch.shard.key not in self._uncounted or self.pipeline.bench.job.into
            ):
                cursor = replace(cursor, unseen=cursor.unseen + unseen)
                self.may_have_lost.add(batch.shard.key)
            self.put(batch.shard, cursor)
        self.held.save()
        return counts

    def write(self, total: Counts, count_unchanged: bool) -> Counts:
        """Adds to `total` as it goes."""
        method = self.pipeline.bench.method
        tasks: dict[str, Task] = {
            shard.key: partial(write_batch, method=method, forced=self.cursor(shard).forced)
            for shard in self.shards
        }
        counts, by_index = Counts(), defaultdict[str, Counts](Counts)
        for batch, report in self._run("writing", "written", tasks):
            self.put(batch.shard, self.cursor(batch.shard).moved("written", batch.end, report.own))
            counts.add(report.counts)
            _add(total, report, count_unchanged)
            own = by_index[batch.shard.index.name]
            own.add(report.counts)
            if own.failed >= max(FAILURE_BUDGET, own.read // 2 + 1) and report.failures:
                raise self._over_budget(batch.shard.index.name, own, report)
        for shard in self.shards:
            self.put(shard, replace(self.cursor(shard), forced=False))
        return counts

    def retry(self, total: Counts) -> None:
        """Go over the documents whose failures are on record."""
        index = self.cluster.state_index("failures", create=False)
        task = partial(write_batch, method=self.pipeline.bench.method, forced=False)
        failed = {s.key: count(self.cluster, index, equal("shard", s.key)) for s in self.shards}

        def work(_: Sizer) -> Iterator[tuple[Task, Batch]]:
            for shard in (shard for shard in self.shards if failed[shard.key]):
                found = pages(self.cluster, index, {"query": equal("shard", shard.key)}, FIRST)
                # One that fails again is recorded anew, and would come round after the others.
                ids = (hit["_source"]["id"] for hit in chain.from_iterable(found))
                ids_once = islice(ids, failed[shard.key])
                while batch := list(islice(ids_once, FIRST)):
                    yield task, batch_of_ids(shard, batch)

        reports = self.pipeline.reports("retrying", work, sum(failed.values()), self.held.check)
        for _, report in reports:
            _add(total, report, count_unchanged=True)

    def _run(
        self, phase: str, stage: Pass, tasks: dict[str, Task]
    ) -> Iterator[tuple[Batch, Report]]:
        def work(sizer: Sizer) -> Iterator[tuple[Task, Batch]]:
            for shard in self.shards:
                for batch in batches_of(self.cluster, shard, self.cursor(shard), stage, sizer):
                    yield tasks[shard.key], batch

        total = sum(outstanding(self.cluster, s, self.cursor(s), stage) for s in self.shards)
        return self.pipeline.reports(phase, work, total, self.held.check)

    def _over_budget(self, name: str, counts: Counts, report: Report) -> KeytermsError:
        index = self.pipeline.bench.job.index
        return KeytermsError(
            f'Stopped in "{name}", since {counts.failed:,} of {counts.read:,} documents have '
            "failed. "
            f"The last one: {report.failures[-1].reason}\n"
            f"Mend the cause, then: keyterms failures {index} --retry. "
            f"To go on past them: keyterms run {index}"
        )


def _add(total: Counts, report: Report, count_unchanged: bool) -> None:
    for failure in report.failures[: max(0, _FAILURES_LOGGED - total.failed)]:
        log.warning('Failed: "%s" in "%s": %s', failure.id, failure.index, failure.reason)
    counts = report.counts
    if not count_unchanged:
        counts = replace(counts, read=counts.read - counts.unchanged, unchanged=0)
    total.add(counts)

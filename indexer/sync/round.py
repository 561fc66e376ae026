"""A round brings a job up to its shards' checkpoints. `Rounds._steps` shows how."""

import threading
from collections.abc import Callable

from indexer.cluster.documents import may_refresh
from indexer.labels.curation import settle
from indexer.statistics.snapshots import (
    Snapshot,
    current_snapshot,
)
from indexer.stored.shards import Shard, indices_in
from indexer.subjects.learning import Learner
from indexer.sync.context import RunContext
from indexer.sync.count import Snapshotter, count_pass
from indexer.sync.history import Counts, Run
from indexer.sync.leases import Holding, holding
from indexer.sync.left_out import LeftOut, Members, members_of
from indexer.sync.pipeline import Pipeline, Progress, Stopped
from indexer.sync.plan import Planner
from indexer.sync.remembered import forget_left_over
from indexer.sync.survey import Survey
from indexer.sync.sweep import Sweeper
from indexer.sync.tracking import JobKeeper, StateTracker
from indexer.sync.workers import Workers
from indexer.sync.write import retry_pass, write_pass


class Rounds:
    """The rounds of one run. What a step remembers between rounds is kept by that step's class."""

    def __init__(
        self,
        run: Run,
        context: RunContext,
        workers: Workers,
        cancel: threading.Event,
        progress: Callable[[Progress], None],
        full: bool,
        inherits: bool = False,
    ) -> None:
        self.run, self.context, self.cancel = run, context, cancel
        self._workers, self._progress = workers, progress
        self._first = True
        # With --like, a new snapshot or automatic rule would change the facets at the swap.
        self._inherits = inherits and not full
        cluster, state = context.cluster, StateTracker()
        self.keeper = JobKeeper(cluster, context.job, state)
        self.survey = Survey(cluster, context.job, run.writes)
        self.left_out = LeftOut()
        self.sweeper = Sweeper(full or not run.writes, run.mode == "watch", cancel)
        self._planner = Planner(run, self.keeper, state, self.sweeper, rewinds=full)
        self._snapshotter = Snapshotter(cluster, full, always=not run.writes)
        self._learner = Learner(cluster, full)
        self._settler = Settler(state, full)

    def surveyed_shards(self) -> list[Shard]:
        """Step 1: the shards that may be worked on, each at its checkpoint."""
        if (job := self.keeper.job) != self.context.job:
            self.context = RunContext(self.context.settings, self.context.cluster, job)
            self.survey = Survey(self.context.cluster, job, self.run.writes)
        return self.survey.shards()

    def bring_up_to(self, shards: list[Shard]) -> Counts:
        """Gives the counts of the write pass. If one index fails, the others go on without it."""
        cluster, counts = self.context.cluster, None
        members = members_of(cluster, self.context.job, shards, self.survey)
        self.left_out.begin_round(shards, members.skipped)
        while counts is None:
            usable = self.left_out.usable(shards)
            names = [index.name for index in indices_in(usable)]
            with self.left_out.catching(names), holding(cluster, self.run.id) as held:
                counts = self._steps(held, usable, members)
        self.left_out.end_round(members.skipped)
        self._first = False
        return counts

    def _steps(self, held: Holding, shards: list[Shard], members: Members) -> Counts | None:
        """None if what was learned of the subjects calls for another plan."""
        run, first, destination = self.run, self._first, self.context.destination
        watching = run.mode == "watch" and not first
        inherits = self._inherits and not watching
        pipeline = Pipeline(self.context, self._workers, held, self.cancel, self._progress)
        # Step 2: lease the indices that have work.
        plan = self._planner.lease(
            pipeline, shards, members, refreshable=self.survey.refreshable, first=first
        )
        try:
            # Step 3: count the changed documents into the statistics records.
            counted = Counts() if run.writes else run.counts
            with_deletions = count_pass(
                pipeline, plan, run.writes and destination.in_place, counted
            )
            # Step 4: sweep away what we keep of deleted documents.
            self.sweeper.sweep(destination, held, plan.shards, plan.shard_size, with_deletions)
            # Step 5: take a snapshot of the records, if enough of them have changed.
            if not (inherits and self.context.has_snapshot):
                self._snapshotter.update(pipeline, plan.scope, counted.read if watching else None)
            if not run.writes:
                return Counts()
            if plan.shards and self._learn_subjects(shards):
                return None
            # Step 6: extract, label and write.
            destination.put_mappings(indices_in(plan.shards))
            if run.mode == "retry" and first:
                retry_pass(pipeline, plan.shards, run.counts)
            # What a later round finds unchanged in a one-off run is our own writes coming round.
            written = write_pass(pipeline, plan.shards, run.counts, watching or first)
        finally:
            self._workers.stop_processes()
        # Step 7: settle what was written.
        with self.left_out.catching([*members.indices.values()]):
            destination.keep_only(members.shard_keys)
            self._settler.settle(self.context, run.counts, self._snapshotter.taken, first, inherits)
        return written

    def _learn_subjects(self, shards: list[Shard]) -> bool:
        """Whether that has changed the method, so that every document is to be written again."""

        def report(read: int) -> None:
            if self.cancel.is_set():
                raise Stopped
            self._progress(Progress("learning the subjects", read))

        context, stored = self.context, self.context.vocabulary
        snapshot = stored and current_snapshot(context.cluster, context.job.destination)
        if snapshot and snapshot.inherited:  # a rebuilt index that is still being filled
            return False
        if not stored or not self._learner.update(context.job, stored, indices_in(shards), report):
            return False
        before = context.method
        context.update()
        return context.method != before

    def close(self) -> None:
        self._snapshotter.close()


class Settler:
    """Makes a round's writes visible, and mends those made under curation rules since changed."""

    def __init__(self, state: StateTracker, full: bool) -> None:
        self._state = state
        self._full = full
        # The run's written and failed documents when it last settled.
        self._touched = 0
        # The rules' version at that time. It holds only under the same snapshot and state indices.
        self._version: int | None = None
        self._snapshot: Snapshot | None = None
        self._uuids = ("", "")

    def settle(
        self,
        context: RunContext,
        counts: Counts,
        snapshot: Snapshot | None,
        first: bool,
        inherits: bool,
    ) -> None:
        touched = counts.written + counts.failed
        if touched <= self._touched and not first:
            return
        name = context.job.destination
        may_refresh(context.cluster, name)
        uuids = self._state.uuids["labels"], self._state.uuids["rules"]
        since = self._version if snapshot is self._snapshot and uuids == self._uuids else None
        if inherits:
            since = since or 0
        elif first:
            forget_left_over(context.cluster, context.labels.collection, self._full)
        self._version = settle(context.cluster, name, since, self._full and first)
        self._touched, self._snapshot, self._uuids = touched, snapshot, uuids

"""Starts a round: leases the indices that have work, and rewinds the cursors that must go back."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from indexer.cluster import Cluster
from indexer.cluster.documents import Interrupted, digest, refresh
from indexer.errors import KeytermsError
from indexer.labels.registry import Registry
from indexer.settings import Settings
from indexer.statistics.records import counting_method, sample_share
from indexer.statistics.snapshots import (
    RecordScope,
    has_lost_its_records,
)
from indexer.stored.jobs import saved_job
from indexer.stored.shards import (
    Shard,
    count_documents,
    indices_in,
    shards_of,
)
from indexer.sync.context import RunContext
from indexer.sync.destinations import Destination
from indexer.sync.feed import Cursor, PassInputs
from indexer.sync.history import Run
from indexer.sync.leases import Holding, Lease
from indexer.sync.left_out import Members
from indexer.sync.pipeline import Pipeline, Stopped
from indexer.sync.sweep import Sweeper
from indexer.sync.tracking import JobKeeper, StateTracker


@dataclass(frozen=True)
class Plan:
    # Those whose leases are held.
    shards: list[Shard]
    # The keys of those that have never been counted.
    uncounted: set[str]
    # The mean number of documents in a shard, and the share of them that is sampled.
    shard_size: float
    share: float
    # The records that a snapshot is taken of.
    scope: RecordScope


@dataclass
class Planner:
    run: Run
    keeper: JobKeeper
    state: StateTracker
    sweeper: Sweeper
    # Whether `--full` has yet to send the cursors back.
    rewinds: bool
    # The `writing` digest that this run last gave each shard's cursor.
    _writing: dict[str, str] = field(default_factory=dict)

    def lease(
        self,
        pipeline: Pipeline,
        shards: list[Shard],
        members: Members,
        *,
        refreshable: bool,
        first: bool,
    ) -> Plan:
        """`first` is true until the run has finished a round."""
        context, held, cluster = pipeline.context, pipeline.held, pipeline.context.cluster
        documents = count_documents(cluster, indices_in(shards))
        inputs = self._inputs(context, documents)
        scope = self._scope(members, inputs)
        recount = first and has_lost_its_records(cluster, context.job.destination, scope)
        everything = recount or self.rewinds or (first and self.run.mode == "retry")
        needed = self._needed(cluster, shards, members, everything)
        if self._acquire(pipeline, shards, needed, inputs, documents / len(shards)):
            shards = _after_waiting(context, shards, refreshable)
        ours = [shard for shard in shards if shard.index.key in held.leases]
        if ours:
            self._save_job(context, shards, members)
            # The leases' last holder may have changed the rules, the model or the target.
            before, inputs = inputs, self._inputs(context, documents)
            if inputs != before and ours != shards:
                raise Interrupted("The model or our state has changed.")
        if self.run.mode == "watch" and not first:
            self._check_not_overtaken(held, ours, inputs)
        if refreshable and self._refresh(cluster, held, ours, inputs):
            documents = count_documents(cluster, indices_in(shards))
            inputs = replace(inputs, share=sample_share(documents))
        uncounted = {shard.key for shard in ours if not held.cursor(shard).counting}
        full = self.rewinds or self._has_lost_its_labels(context, held, ours, inputs)
        _rewind(held, ours, inputs, full, recount)
        self._writing = {shard.key: inputs.writing for shard in shards}
        self.rewinds = self.state.labels_were_deleted = False
        size = documents / len(shards)
        return Plan(ours, uncounted, size, inputs.share, self._scope(members, inputs))

    def _inputs(self, context: RunContext, documents: int) -> PassInputs:
        self.state.update(context)
        method, uuids = context.method if self.run.writes else None, self.state.uuids
        return pass_inputs(context.settings, context.destination, method, uuids, documents)

    def _scope(self, members: Members, inputs: PassInputs) -> RecordScope:
        return RecordScope(members.shard_keys, inputs.share, self.state.uuids["statistics"])

    def _needed(
        self, cluster: Cluster, shards: list[Shard], members: Members, everything: bool
    ) -> set[str]:
        """The leases to take even if their cursors show no work."""
        keys, job = {shard.index.key for shard in shards}, self.keeper.job
        if everything:
            return keys
        # `undo` takes every lease, so any one keeps it away while the job is saved.
        to_save = not self.keeper.is_saved(members) and (
            self.run.writes or saved_job(cluster, job.index) != job
        )
        return {min(keys)} if to_save else set()

    def _acquire(
        self,
        pipeline: Pipeline,
        shards: list[Shard],
        needed: set[str],
        inputs: PassInputs,
        size: float,
    ) -> bool:
        """Take the leases of the indices that have work, and say whether that took waiting."""

        def has_work(shard: Shard, cursor: Cursor) -> bool:
            reached = min(cursor.counted, cursor.written) if self.run.writes else cursor.counted
            behind = reached < shard.checkpoint or (cursor.forced and self.run.writes)
            sweep = self.sweeper.is_due(pipeline.context.destination, shard, cursor, size)
            return behind or sweep or cursor.rewound(inputs) != cursor

        def wanted(lease: Lease) -> bool:
            own = (shard for shard in shards if shard.index.key == lease.key)
            return lease.key in needed or any(
                has_work(shard, lease.cursors.get(shard.key, Cursor())) for shard in own
            )

        waited = pipeline.held.acquire({s.index.key for s in shards}, wanted, pipeline.cancel)
        if pipeline.cancel.is_set():
            raise Stopped
        return waited

    def _save_job(self, context: RunContext, shards: list[Shard], members: Members) -> None:
        if self.keeper.follow():
            raise Interrupted("The job has changed.")
        # First, so that a target which cannot be made is not remembered.
        if self.run.writes:
            context.destination.create(indices_in(shards))
        self.keeper.save(members)

    def _check_not_overtaken(self, held: Holding, shards: list[Shard], inputs: PassInputs) -> None:
        """Otherwise a watch and a run with other settings would rewrite the index in turn."""
        as_we_left = (s for s in shards if self._writing.get(s.key) == inputs.writing)
        if any(held.cursor(shard).writing not in ("", inputs.writing) for shard in as_we_left):
            raise KeytermsError(
                f'Another run has written "{self.run.index}" with other fields, another model or '
                "other settings.\nGive every run the same, then start this one again."
            )

    def _refresh(
        self, cluster: Cluster, held: Holding, shards: list[Shard], inputs: PassInputs
    ) -> bool:
        """Make everything up to the checkpoints searchable, where any of it is to be read."""

        def is_to_be_read(shard: Shard) -> bool:
            cursor = held.cursor(shard).rewound(inputs, self.rewinds)
            start = min(cursor.counted, cursor.written)
            return cursor.foreign_within(start, shard.checkpoint) > 0 or not shard.has_feed

        stale = indices_in([shard for shard in shards if is_to_be_read(shard)])
        for index in stale:
            refresh(cluster, index.name)
        return bool(stale)

    def _has_lost_its_labels(
        self, context: RunContext, held: Holding, shards: list[Shard], inputs: PassInputs
    ) -> bool:
        """If so, every document is extracted again, or new ones would get other spellings."""
        if not inputs.writing or all(held.cursor(s).writing == inputs.writing for s in shards):
            return False
        registry = Registry(context.cluster, context.job.destination)
        return self.state.labels_were_deleted or registry.is_empty()


def pass_inputs(
    settings: Settings,
    destination: Destination,
    method: str | None,
    uuids: Mapping[str, str],
    documents: int,
) -> PassInputs:
    """They name the state indices that each pass fills, so a deleted one is filled again.

    A run that only counts has no `method`.
    """
    reading = digest(counting_method(), destination.job.fields.to_json(), settings.language)
    filled = uuids["failures"], uuids["objects"], uuids["labels"], uuids["rules"]
    writing = digest(reading, method, destination.uuid(), filled) if method else ""
    return PassInputs(digest(reading, uuids["statistics"]), writing, sample_share(documents))


def _after_waiting(context: RunContext, shards: list[Shard], refreshable: bool) -> list[Shard]:
    """The leases' holder may have moved every document past the checkpoints, as `undo` does."""
    now = shards_of(context.cluster, context.job, indices_in(shards), refreshable)
    if [shard.key for shard in now] != [shard.key for shard in shards]:
        raise Interrupted("The shards have changed.")
    return now


def _rewind(
    held: Holding, shards: list[Shard], inputs: PassInputs, full: bool, recount: bool
) -> None:
    """Rewind the cursors whose inputs have changed, and forget those of shards that are gone."""
    for shard in shards:
        cursor = replace(held.cursor(shard), counting="") if recount else held.cursor(shard)
        held.put(shard, cursor.rewound(inputs, full))
    live = {shard.key for shard in shards}
    for lease in held.leases.values():
        lease.cursors = {key: cursor for key, cursor in lease.cursors.items() if key in live}
    held.save()

"""One round brings a job up to its shards' checkpoints: count, sweep, snapshot, write."""

from dataclasses import dataclass, field, replace

from features.keys import KEY_VERSION
from indexer.cluster import Cluster
from indexer.cluster.documents import Interrupted, count, digest, equal, refresh
from indexer.cluster.state import state_uuids
from indexer.errors import KeytermsError
from indexer.labels.collections import collection_for
from indexer.labels.curation import settle
from indexer.statistics.records import sample_share
from indexer.statistics.snapshots import (
    CHANGE_THAT_MATTERS,
    RecordScope,
    Snapshot,
    has_lost_its_records,
)
from indexer.stored import copies
from indexer.stored.jobs import Job, merged_with, saved_job
from indexer.stored.shards import (
    Shard,
    count_documents,
    indices_in,
    may_refresh,
    shards_of,
    uuid_of,
)
from indexer.stored.writes import put_mapping
from indexer.sync.context import RunContext
from indexer.sync.feed import Cursor, Recipe
from indexer.sync.history import Counts, Run
from indexer.sync.leases import Holding, Lease, holding
from indexer.sync.left_out import LeftOut, Members, members_of
from indexer.sync.passes import Passes
from indexer.sync.pipeline import Pipeline, Progress, Stopped
from indexer.sync.survey import Surveyor
from indexer.sync.sweep import drop_copies
from indexer.sync.upkeep import Snapshotter, Sweeper, save_members

_STATE = ("jobs", "leases", "statistics", "blobs", "failures", "labels", "rules")
# With up to this many changes waiting, a watch writes first and takes its snapshot aside.
_FEW = 200


@dataclass
class Rounds:
    """The rounds of one run, and what each leaves to the next."""

    run: Run
    pipeline: Pipeline
    sweeper: Sweeper
    snapshotter: Snapshotter
    # Whether `--full` has yet to send the cursors back.
    rewinds: bool
    done: int = 0
    surveyor: Surveyor = field(init=False)
    left_out: LeftOut = field(default_factory=LeftOut)
    # Why each index was not brought up to date by the last round.
    unfinished: dict[str, str] = field(default_factory=dict)
    # The UUID of each state index, and that of the jobs index when this run last saved its job.
    _state: dict[str, str] = field(default_factory=dict)
    _saved_in: str = ""
    _saved: tuple[Job, Members, str] | None = None
    _labels_were_deleted: bool = False
    _snapshot_is_due: bool = False
    # The run's written and failed documents when its writes were last made visible.
    _shown: int = 0
    _copies_from: list[str] = field(default_factory=list)
    # The recipe under which this run last left each shard.
    _recipes: dict[str, str] = field(default_factory=dict)
    _rules: tuple[int, Snapshot | None] | None = None

    def __post_init__(self) -> None:
        self._is_full = self.rewinds
        self.surveyor = Surveyor(self.cluster, self.job, self._writes)

    @property
    def cluster(self) -> Cluster:
        return self.pipeline.bench.cluster

    @property
    def job(self) -> Job:
        return self.pipeline.bench.job

    @property
    def has_saved_job(self) -> bool:
        return self._saved is not None

    @property
    def _writes(self) -> bool:
        return self.run.mode != "statistics"

    @property
    def _in_place(self) -> bool:
        return self._writes and not self.job.into

    @property
    def _is_watching(self) -> bool:
        return self.run.mode == "watch" and self.done > 0

    def follow_saved_job(self) -> bool:
        """Take up what others have changed in the job, and say whether there was any such thing."""
        saved = saved_job(self.cluster, self.job.index)
        if saved is None and self._saved_in == state_uuids(self.cluster, ["jobs"])["jobs"]:
            raise KeytermsError(
                f'The key-terms of "{self.job.index}" were undone, so the run ends.'
            )
        return self._use(merged_with(self.job, saved))

    def _use(self, job: Job) -> bool:
        if changed := job != self.job:
            self.pipeline.bench = RunContext(self.pipeline.bench.settings, self.cluster, job)
            self.surveyor = Surveyor(self.cluster, job, self._writes)
        self.pipeline.bench.job = job
        return changed

    def play(self, shards: list[Shard]) -> Counts:
        """Gives the counts of the writing pass. If one index fails, the others go on without it."""
        members = members_of(self.cluster, self.job, shards, self.surveyor)
        failed = self.left_out.failed
        self.left_out.announce(members.skipped)
        if all(shard.index.name in failed for shard in shards):
            failed.clear()
        counts = None
        while counts is None:
            usable = [shard for shard in shards if shard.index.name not in failed]
            with (
                self.left_out.catching([part.name for part in indices_in(usable)]),
                holding(self.cluster, self.run.id) as held,
            ):
                try:
                    worked = self._work(held, usable, members)
                finally:
                    self.pipeline.workers.stop_processes()
                with self.left_out.catching([*members.parts.values()]):
                    self._finish(members)
                counts = worked
        self.unfinished = failed | members.skipped
        self.left_out.forget_all_but(self.unfinished)
        self.done += 1
        return counts

    def _work(self, held: Holding, shards: list[Shard], members: Members) -> Counts:
        documents = count_documents(self.cluster, indices_in(shards))
        recipe = self._recipe_for(documents)
        scope = RecordScope(members.shard_keys, recipe.share, self._state["statistics"])
        recount = not self.done and has_lost_its_records(self.cluster, self.job.destination, scope)
        if self._acquire(held, shards, members, recipe, documents / len(shards), recount):
            shards = self._after_waiting(shards)
        ours = [shard for shard in shards if shard.index.key in held.leases]
        if ours:
            self._save_job(shards, members)
            # The leases' last holder may have changed the rules, the model or the target.
            before, recipe = recipe, self._recipe_for(documents)
            if recipe != before and ours != shards:
                raise Interrupted("The model or our state has changed.")
        passes = Passes(self.pipeline, held, ours, recipe)
        self._check_not_overtaken(passes)
        if self._refresh(passes):
            documents = count_documents(self.cluster, indices_in(shards))
            passes.recipe = replace(recipe, share=sample_share(documents))
        passes.begin(self.rewinds or self._has_lost_its_labels(passes), recount)
        self._recipes = {shard.key: recipe.writing for shard in shards}
        self._snapshot_is_due |= self.rewinds
        self.rewinds = self._labels_were_deleted = False
        counted = passes.count(self._in_place)
        self.sweeper.sweep(passes, documents / len(shards))
        scope = RecordScope(members.shard_keys, passes.recipe.share, self._state["statistics"])
        self._snapshot(scope, counted)
        if not self._writes:
            self.run.counts.add(counted)
            return Counts()
        for part in indices_in(ours) if self._in_place else ():
            put_mapping(self.cluster, part)
        if self.run.mode == "retry" and not self.done:
            passes.retry(self.run.counts)
        # What a later round finds unchanged in a one-off run is our own writes coming round.
        return passes.write(self.run.counts, count_unchanged=self._is_watching or not self.done)

    def _recipe_for(self, documents: int) -> Recipe:
        """It names the state indices that each pass fills, so a deleted one is filled again."""
        self._update_state()
        state, bench = self._state, self.pipeline.bench
        reading = digest(KEY_VERSION, self.job.fields.to_json(), bench.settings.language)
        writing = ""
        if self._writes:
            target = uuid_of(self.cluster, self.job.into) if self.job.into else ""
            filled = state["failures"], state["labels"], state["rules"]
            writing = digest(reading, bench.method, target, filled)
        return Recipe(digest(reading, state["statistics"]), writing, sample_share(documents))

    def _update_state(self) -> None:
        before, self._state = self._state, state_uuids(self.cluster, _STATE)
        replaced = {name for name, uuid in before.items() if uuid != self._state[name]}
        if replaced & {"labels", "rules"}:
            self._labels_were_deleted |= "labels" in replaced
            self._rules = None
            self.pipeline.bench.forget_labels()
        self.pipeline.bench.update()

    def _has_lost_its_labels(self, passes: Passes) -> bool:
        """If so, every document is extracted again, or new ones would get other spellings."""
        writing = passes.recipe.writing
        if not writing or all(passes.cursor(s).writing == writing for s in passes.shards):
            return False
        index = self.cluster.state_index("labels")
        refresh(self.cluster, index)
        own = equal("collection", collection_for(self.cluster, self.job.destination))
        return self._labels_were_deleted or not count(self.cluster, index, own)

    def _acquire(
        self,
        held: Holding,
        shards: list[Shard],
        members: Members,
        recipe: Recipe,
        size: float,
        recount: bool,
    ) -> bool:
        """Take the leases of the indices that have work, and say whether that took waiting."""
        everything = recount or self.rewinds or (self.run.mode == "retry" and not self.done)
        keys = [part.key for part in indices_in(shards)]
        # `undo` takes every lease, so any one keeps it away while the job is saved.
        to_save = self._saved != (self.job, members, self._state["jobs"]) and (
            self._writes or saved_job(self.cluster, self.job.index) != self.job
        )
        needed = set(keys) if everything else {min(keys)} if to_save else set()

        def has_work(shard: Shard, cursor: Cursor) -> bool:
            reached = min(cursor.counted, cursor.written) if self._writes else cursor.counted
            behind = reached < shard.checkpoint or (cursor.forced and self._writes)
            sweep = self.sweeper.is_due(self.job, shard, cursor, size)
            return behind or sweep or cursor.following(recipe) != cursor

        def wanted(lease: Lease) -> bool:
            own = (shard for shard in shards if shard.index.key == lease.key)
            return lease.key in needed or any(
                has_work(shard, lease.cursors.get(shard.key, Cursor())) for shard in own
            )

        waited = held.acquire(keys, wanted, self.pipeline.cancel)
        if self.pipeline.cancel.is_set():
            raise Stopped
        return waited

    def _after_waiting(self, shards: list[Shard]) -> list[Shard]:
        """The leases' holder may have moved every document past the checkpoints, as `undo` does."""
        now = shards_of(self.cluster, self.job, indices_in(shards), self.surveyor.refreshable)
        if [shard.key for shard in now] != [shard.key for shard in shards]:
            raise Interrupted("The shards have changed.")
        return now

    def _save_job(self, shards: list[Shard], members: Members) -> None:
        """Only under a lease."""
        if self.follow_saved_job():
            raise Interrupted("The job has changed.")
        # First, so that a target which cannot be made is not remembered.
        if self._writes and self.job.into:
            copies.prepare_target(self.cluster, self.job, indices_in(shards))
        jobs = self._state["jobs"]
        if self._saved != (self.job, members, jobs):
            changed = self._use(save_members(self.cluster, self.job, members))
            self._saved, self._saved_in = (self.job, members, jobs), jobs
            if changed:
                raise Interrupted("The job has changed.")

    def _check_not_overtaken(self, passes: Passes) -> None:
        """Otherwise a watch and a run with other settings would rewrite the index in turn."""
        ours = passes.recipe.writing
        if self._is_watching and any(
            self._recipes.get(s.key) == ours != passes.cursor(s).writing != ""
            for s in passes.shards
        ):
            raise KeytermsError(
                f'Another run has written "{self.job.index}" with other fields, another model or '
                "other settings.\nGive every run the same, then start this one again."
            )

    def _refresh(self, passes: Passes) -> bool:
        """Make everything up to the checkpoints searchable, where any of it is to be read."""

        def is_to_be_read(shard: Shard) -> bool:
            cursor = passes.cursor(shard).following(passes.recipe, self.rewinds)
            start = min(cursor.counted, cursor.written)
            return cursor.foreign_within(start, shard.checkpoint) > 0 or not shard.has_feed

        stale = indices_in(
            [s for s in passes.shards if self.surveyor.refreshable and is_to_be_read(s)]
        )
        for part in stale:
            refresh(self.cluster, part.name)
        return bool(stale)

    def _snapshot(self, scope: RecordScope, counted: Counts) -> None:
        name, bench = self.job.destination, self.pipeline.bench
        if self._is_watching and counted.read <= _FEW and bench.has_snapshot:
            self.snapshotter.take_aside_if_due(name, scope)
            return
        change = 0 if self._snapshot_is_due else CHANGE_THAT_MATTERS
        if self.run.mode == "statistics" or self.snapshotter.is_due(name, scope, change):
            self.pipeline.progress(Progress("taking the snapshot"))
            self.snapshotter.take(name, scope)
            bench.update()
        self._snapshot_is_due = False

    def _finish(self, members: Members) -> None:
        """Make the writes visible, and mend those made under curation rules since changed."""
        if not self._writes:
            return
        destination, keys = self.job.destination, members.shard_keys
        if self.job.into and self._copies_from != keys:
            drop_copies(self.cluster, self.job.into, but=keys)
            self._copies_from = keys
        touched = self.run.counts.written + self.run.counts.failed
        if touched > self._shown or not self.done:
            may_refresh(self.cluster, destination)
            taken = self.snapshotter.taken
            since = self._rules[0] if self._rules and self._rules[1] is taken else None
            full = self._is_full and not self.done
            self._rules = settle(self.cluster, destination, since, full), taken
            self._shown = touched

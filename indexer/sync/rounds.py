"""One round brings a job up to its shards' checkpoints: count, sweep, snapshot, write."""

from dataclasses import dataclass, field, replace

from features.keys import KEY_VERSION
from indexer.cluster import Cluster
from indexer.corpus.jobs import Job, saved_job
from indexer.corpus.queries import Interrupted, digest, refresh
from indexer.corpus.snapshots import CHANGE_THAT_MATTERS, Scope, Snapshot
from indexer.corpus.state import state_uuids
from indexer.corpus.statistics import sample_share
from indexer.errors import KeytermsError
from indexer.sync import copies
from indexer.sync.curation import settle
from indexer.sync.cursors import Cursor, Recipe
from indexer.sync.history import Counts, Run
from indexer.sync.leases import Holding, Lease, holding
from indexer.sync.passes import Passes
from indexer.sync.pipeline import Pipeline, Progress, Stopped
from indexer.sync.source import Shard, count_documents, may_refresh, parts_in
from indexer.sync.survey import Surveyor
from indexer.sync.sweep import drop_copies
from indexer.sync.upkeep import Snapshotter, Sweeper, save_parts
from indexer.sync.workbench import Workbench
from indexer.sync.write_back import put_mapping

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
    _saved: tuple[Job, list[str]] | None = None
    _copies_from: list[str] = field(default_factory=list)
    # The recipe under which this run last left each shard.
    _recipes: dict[str, str] = field(default_factory=dict)
    _rules: tuple[int, Snapshot | None] | None = None

    def __post_init__(self) -> None:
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

    def change_job(self, job: Job) -> None:
        self.pipeline.bench = Workbench(self.pipeline.bench.settings, self.cluster, job)
        self.surveyor = Surveyor(self.cluster, job, self._writes)

    def play(self, shards: list[Shard]) -> Counts:
        """What the writing pass came to."""
        # First, so that a target which cannot be made is not remembered.
        target = self._prepare_target(shards)
        if self._saved != (state := (self.job, [shard.key for shard in shards])):
            save_parts(self.cluster, self.job, shards)
            self._saved = state
        self.pipeline.bench.update()
        with holding(self.cluster, self.run.id) as held:
            try:
                counts = self._work(held, shards, target)
            finally:
                self.pipeline.workers.stop_processes()
        if self._writes:
            self._finish(shards, wrote=counts.written + counts.failed > 0)
        self.done += 1
        return counts

    def _prepare_target(self, shards: list[Shard]) -> str:
        """The UUID of the index that takes this run's copies, if it makes any."""
        if not (self._writes and self.job.into):
            return ""
        return copies.prepare_target(self.cluster, self.job, parts_in(shards))

    def _work(self, held: Holding, shards: list[Shard], target: str) -> Counts:
        documents = count_documents(self.cluster, parts_in(shards))
        recipe = self._recipe_for(target, documents)
        self._acquire(held, shards, recipe, documents / len(shards))
        ours = [shard for shard in shards if shard.part.key in held.leases]
        passes = Passes(self.pipeline, held, ours, recipe)
        if self._is_watching and ours:
            self._check_not_overtaken(passes)
        if self._refresh(passes):
            documents = count_documents(self.cluster, parts_in(shards))
            passes.recipe = replace(recipe, share=sample_share(documents))
        passes.begin(self.rewinds)
        self._recipes = {shard.key: recipe.writing for shard in shards}
        change, self.rewinds = 0 if self.rewinds else CHANGE_THAT_MATTERS, False
        counted = passes.count(self._in_place)
        self.sweeper.sweep(passes, documents / len(shards))
        records = state_uuids(self.cluster, ["statistics"])["statistics"]
        self._snapshot(
            Scope([s.key for s in shards], passes.recipe.share, records), counted, change
        )
        if not self._writes:
            self.run.counts.add(counted)
            return Counts()
        for part in parts_in(ours) if self._in_place else ():
            put_mapping(self.cluster, part)
        if self.run.mode == "retry" and not self.done:
            passes.retry(self.run.counts)
        # What a later round finds unchanged in a one-off run is our own writes coming round.
        return passes.write(self.run.counts, count_unchanged=self._is_watching or not self.done)

    def _recipe_for(self, target: str, documents: int) -> Recipe:
        bench = self.pipeline.bench
        counting = digest(KEY_VERSION, self.job.fields.to_json(), bench.settings.language)
        writing = digest(counting, bench.method, target) if self._writes else ""
        return Recipe(counting, writing, sample_share(documents))

    def _acquire(self, held: Holding, shards: list[Shard], recipe: Recipe, size: float) -> None:
        everything = self.rewinds or (self.run.mode == "retry" and not self.done)

        def has_work(shard: Shard, cursor: Cursor) -> bool:
            reached = min(cursor.counted, cursor.written) if self._writes else cursor.counted
            sweep = self.sweeper.is_due(self.job, shard, cursor, size)
            return reached < shard.checkpoint or sweep or cursor.following(recipe) != cursor

        def wanted(lease: Lease) -> bool:
            own = (shard for shard in shards if shard.part.key == lease.key)
            return everything or any(has_work(s, lease.cursors.get(s.key, Cursor())) for s in own)

        held.acquire([part.key for part in parts_in(shards)], wanted, self.pipeline.cancel)
        if self.pipeline.cancel.is_set():
            raise Stopped

    def _check_not_overtaken(self, passes: Passes) -> None:
        """While a watch waited for its leases, their holder may have changed or undone the job."""
        bench, ours = self.pipeline.bench, passes.recipe.writing
        if saved_job(self.cluster, self.job.index) != self.job:
            raise Interrupted("The job has changed.")
        if any(
            self._recipes.get(s.key) == ours != passes.cursor(s).writing != ""
            for s in passes.shards
        ):
            method = bench.method
            bench.update()
            if bench.method != method:
                raise Interrupted("The model has changed.")
            # Otherwise the two would rewrite the index in turn, for ever.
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

        stale = parts_in(
            [s for s in passes.shards if self.surveyor.refreshable and is_to_be_read(s)]
        )
        for part in stale:
            refresh(self.cluster, part.name)
        return bool(stale)

    def _snapshot(self, scope: Scope, counted: Counts, change: float) -> None:
        name, mode = self.job.destination, self.run.mode
        if self._is_watching and counted.read <= _FEW:
            self.snapshotter.take_aside_if_due(name, scope)
            return
        if mode == "statistics" or self.snapshotter.is_due(name, scope, change):
            self.pipeline.progress(Progress("taking the snapshot"))
            self.snapshotter.take(name, scope)
            self.pipeline.bench.update()

    def _finish(self, shards: list[Shard], wrote: bool) -> None:
        """Make the writes visible, and mend those made under curation rules since changed."""
        destination, keys = self.job.destination, [shard.key for shard in shards]
        if self.job.into and self._copies_from != keys:
            drop_copies(self.cluster, self.job.into, but=keys)
            self._copies_from = keys
        if wrote or not self.done:
            may_refresh(self.cluster, destination)
            taken = self.snapshotter.taken
            since = self._rules[0] if self._rules and self._rules[1] is taken else None
            self._rules = settle(self.cluster, destination, since), taken

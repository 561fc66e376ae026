"""Looks at a job's indices before each round, and refuses what it must. It writes nothing."""

from http import HTTPStatus

from indexer.cluster import Cluster, Refusal
from indexer.cluster.documents import count, every, may_refresh
from indexer.errors import ClusterError, KeytermsError, UsageError
from indexer.labels.overlap import check_other_names
from indexer.stored import safety
from indexer.stored.copies import check_has_no_copies
from indexer.stored.field_checks import check_fields
from indexer.stored.jobs import Job, saved_job
from indexer.stored.keyterms import HAS_KEYTERMS
from indexer.stored.shards import (
    ConcreteIndex,
    Shard,
    ShardDown,
    indices_in,
    resolve_indices,
    settled,
    shards_of,
)
from indexer.sync.destinations import destination_of


class Survey:
    """Remembers what has passed, so that a watch looks closely only at what is new."""

    def __init__(self, cluster: Cluster, job: Job, to_write: bool, moves: bool = False) -> None:
        """A job that `moves` will first have its key-terms removed from where they are."""
        self.destination = destination_of(cluster, job)
        self.refreshable = False
        self.scans = False
        # Why each index that cannot be written or read was left out of the last survey.
        self.skipped: dict[str, str] = {}
        # The shards of those indices. They are still the job's, so their state is to be kept.
        self.skipped_shards: list[Shard] = []
        self._cluster = cluster
        self._job = job
        self._to_write = to_write
        self._moves = moves
        self._known: set[str] = set()
        self._fields_match = False

    def shards(self) -> list[Shard]:
        """One index that is at fault does not stop the others. If all are, it raises."""
        cluster, job, first = self._cluster, self._job, not self._known
        if first and self._to_write:
            self.destination.check()
        indices = resolve_indices(cluster, job)
        refusals: dict[str, KeytermsError] = {}
        shards = self._live_shards(indices, refusals, self.refreshable or first)
        if first:
            live = indices_in(shards)
            # A refresh waits a minute for a shard that is down.
            names = [index.name for index in live] if refusals else [job.index]
            self.refreshable = all(may_refresh(cluster, name) for name in names)
            shards = settled(cluster, job, shards) if self.refreshable else list(map(Shard, live))
        if first and self._to_write and not self._moves:
            _check_nothing_is_left_behind(cluster, job, shards)
        if self._to_write:
            check_other_names(cluster, job)
        for index in indices_in(shards):
            if refusal := self._refusal(index, shards, is_alone=len(indices) == 1):
                refusals[index.name] = refusal
        if len(refusals) == len(indices):
            raise next(iter(refusals.values()))
        self.skipped = {name: str(refusal) for name, refusal in refusals.items()}
        self.skipped_shards = [shard for shard in shards if shard.index.name in refusals]
        shards = [shard for shard in shards if shard.index.name not in refusals]
        if self._new(shards) or not self._fields_match:
            readable = [p for p in indices_in(shards + self.skipped_shards) if not p.blocks_reads]
            # Saved fields are judged by a search of the name, which an unreadable index fails.
            if len(readable) == len(indices) or saved_job(cluster, job.index) != job:
                self._fields_match = check_fields(cluster, job, readable)
        self.scans = not all(shard.has_feed for shard in shards)
        self._known = {shard.key for shard in shards}
        return shards

    def _new(self, shards: list[Shard]) -> list[Shard]:
        return [shard for shard in shards if shard.key not in self._known]

    def _live_shards(
        self, indices: list[ConcreteIndex], refusals: dict[str, KeytermsError], refreshable: bool
    ) -> list[Shard]:
        """Those of the indices that have no shard down. The others are added to `refusals`."""
        while live := [index for index in indices if index.name not in refusals]:
            try:
                return shards_of(self._cluster, self._job, live, refreshable)
            except ShardDown as error:
                refusals[error.index] = error
        return []

    def _refusal(
        self, index: ConcreteIndex, shards: list[Shard], is_alone: bool
    ) -> KeytermsError | None:
        if index.blocks_reads:
            return Refusal(
                f'Index "{index.name}" cannot be read (index.blocks.read).\n'
                "Lift the block and run again.",
                HTTPStatus.FORBIDDEN,
            )
        if not (self._to_write and self.destination.in_place):
            return None
        own = [shard for shard in shards if shard.index.key == index.key]
        try:
            safety.check_shards(self._cluster, own, self._new(own))
            return None if is_alone else _blocked(self._cluster, index)
        except (safety.Unsafe, Refusal) as refusal:
            return refusal


def _blocked(cluster: Cluster, index: ConcreteIndex) -> ClusterError | None:
    """A block may be lifted, as when a full disk is cleared, so this error ends no watch."""
    if not (block := safety.block_of(index)):
        return None
    if not (waiting := count(cluster, index.name, every(index.filter, but=[HAS_KEYTERMS]))):
        return None
    return ClusterError(
        f'Index "{index.name}" is read-only ({block}), and {waiting:,} of its documents have no '
        "key-terms.\nLift the block and run again, or write to another index with --into."
    )


def _check_nothing_is_left_behind(cluster: Cluster, job: Job, shards: list[Shard]) -> None:
    """Key-terms at a job's former destination would go stale, out of the reach of `undo`."""
    saved = saved_job(cluster, job.index)
    if not (saved or job.into):
        check_has_no_copies(cluster, job.index)
    if not saved or saved.into == job.into or not count(cluster, saved.destination, HAS_KEYTERMS):
        return
    if not (saved.into or _can_be_written(cluster, shards)):
        return  # no run can keep them current, and `--into` is the way out
    raise UsageError(
        f'The key-terms of "{job.index}" are in "{saved.destination}", where they would go stale.\n'
        f"Export any curation rules, and then remove them with: keyterms undo {job.index}"
    )


def _can_be_written(cluster: Cluster, shards: list[Shard]) -> bool:
    try:
        safety.check_shards(cluster, shards, shards)
    except safety.Unsafe:
        return False
    return not any(map(safety.block_of, indices_in(shards)))

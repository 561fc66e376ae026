"""Looks at a job's indices before each round, and refuses what it must. It writes nothing."""

from indexer.cluster import Cluster
from indexer.corpus.jobs import Job, saved_job
from indexer.corpus.queries import count
from indexer.errors import UsageError
from indexer.sync import copies, safety
from indexer.sync.fields import check_fields
from indexer.sync.payload import HAS_KEYTERMS
from indexer.sync.source import Shard, may_refresh, parts_for, settled, shards_of


class Surveyor:
    """Remembers what has passed, so that a watch looks closely only at what is new."""

    def __init__(self, cluster: Cluster, job: Job, to_write: bool) -> None:
        self.refreshable = False
        self.scans = False
        self._cluster = cluster
        self._job = job
        self._to_write = to_write
        self._known: set[str] = set()
        self._fields_match = False

    def survey(self) -> list[Shard]:
        cluster, job, first = self._cluster, self._job, not self._known
        if first and self._to_write:
            copies.check_target(cluster, job)
        parts = parts_for(cluster, job)
        if first:
            self.refreshable = may_refresh(cluster, job.index)
        shards = shards_of(cluster, job, parts, self.refreshable)
        if first:
            shards = settled(cluster, job, shards)
        if first and self._to_write:
            _check_nothing_is_left_behind(cluster, job, shards)
        new = [shard for shard in shards if shard.key not in self._known]
        if self._to_write and not job.into:
            safety.check_shards(cluster, shards, new)
        if new or not self._fields_match:
            self._fields_match = check_fields(cluster, job, parts)
        self.scans = not all(shard.has_feed for shard in shards)
        self._known = {shard.key for shard in shards}
        return shards


def _check_nothing_is_left_behind(cluster: Cluster, job: Job, shards: list[Shard]) -> None:
    """Key-terms at a job's former destination would go stale, out of the reach of `undo`."""
    saved = saved_job(cluster, job.index)
    if not saved or saved.into == job.into or not count(cluster, saved.destination, HAS_KEYTERMS):
        return
    try:
        if not saved.into:
            safety.check_shards(cluster, shards, shards)
    except safety.Unsafe:
        return  # no run can keep them current, and `--into` is the way out
    raise UsageError(
        f'The key-terms of "{job.index}" are in "{saved.destination}", where they would go stale.\n'
        f"Export any curation rules, and then remove them with: keyterms undo {job.index}"
    )

"""How far an index is from being up to date."""

from dataclasses import dataclass

from indexer.cluster import Cluster
from indexer.stored.jobs import Job
from indexer.stored.shards import ConcreteIndex, count_documents, resolve_indices, shards_of
from indexer.sync.destinations import destination_of
from indexer.sync.failures import count_failures
from indexer.sync.feed import Cursor, outstanding
from indexer.sync.leases import read_leases


@dataclass(frozen=True)
class Status:
    """`backlog` counts the documents that the next run would read: None if it has to scan."""

    documents: int
    covered: int
    backlog: int | None
    failed: int


def index_status(cluster: Cluster, job: Job) -> Status:
    """Goes by what is searchable: it neither refreshes nor writes."""
    indices = resolve_indices(cluster, job)
    return Status(
        documents=count_documents(cluster, indices),
        covered=destination_of(cluster, job).count_covered(indices),
        backlog=_backlog(cluster, job, indices),
        failed=count_failures(cluster, job.index),
    )


def _backlog(cluster: Cluster, job: Job, indices: list[ConcreteIndex]) -> int | None:
    shards = shards_of(cluster, job, indices, refreshable=True)
    leases = read_leases(cluster, [index.key for index in indices]).values()
    cursors = {key: cursor for lease in leases for key, cursor in lease.cursors.items()}
    keys = {shard.key for shard in shards}
    if not all(shard.has_feed for shard in shards) or (cursors and keys.isdisjoint(cursors)):
        return None
    return sum(outstanding(cluster, s, cursors.get(s.key, Cursor()), "written") for s in shards)

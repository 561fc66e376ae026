"""How far an index is from being up to date."""

from dataclasses import dataclass

from indexer.cluster import Cluster
from indexer.cluster.state import present_uuids
from indexer.settings import Settings
from indexer.statistics.extractors import current_fingerprint
from indexer.stored.jobs import Job
from indexer.stored.shards import ConcreteIndex, resolve_indices, shards_of
from indexer.subjects.store import find_stored
from indexer.sync.context import method_of
from indexer.sync.coverage import Coverage, coverage_of
from indexer.sync.destinations import destination_of
from indexer.sync.feed import Cursor, outstanding
from indexer.sync.leases import read_cursors
from indexer.sync.plan import pass_inputs


@dataclass(frozen=True)
class Status(Coverage):
    """`backlog` counts the documents that the next run would read: None if it has to scan."""

    backlog: int | None


def index_status(settings: Settings, cluster: Cluster, job: Job) -> Status:
    """Goes by what is searchable: it neither refreshes nor writes."""
    indices = resolve_indices(cluster, job)
    coverage = coverage_of(cluster, job, indices)
    backlog = _backlog(settings, cluster, job, indices, coverage.documents)
    return Status(**vars(coverage), backlog=backlog)


def _backlog(
    settings: Settings, cluster: Cluster, job: Job, indices: list[ConcreteIndex], documents: int
) -> int | None:
    """The cursors are rewound as a run would, for other fields, another model or a new target."""
    shards = shards_of(cluster, job, indices, refreshable=True)
    cursors = read_cursors(cluster, indices)
    keys = {shard.key for shard in shards}
    if not all(shard.has_feed for shard in shards) or (cursors and keys.isdisjoint(cursors)):
        return None
    vocabulary = find_stored(cluster, job.index)
    method = method_of(settings, current_fingerprint(settings, cluster), vocabulary)
    destination = destination_of(cluster, job)
    inputs = pass_inputs(settings, destination, method, present_uuids(cluster), documents)
    rewound = ((shard, cursors.get(shard.key, Cursor()).rewound(inputs)) for shard in shards)
    return sum(outstanding(cluster, shard, cursor, "written") for shard, cursor in rewound)

"""Removes what a job wrote: our object from each document, or our copies, and then our state."""

import uuid
from collections.abc import Callable
from http import HTTPStatus

from indexer.cluster import Cluster, Refusal
from indexer.errors import KeytermsError
from indexer.labels.assign import forget
from indexer.statistics.snapshots import delete_snapshot
from indexer.stored.jobs import Job, delete_job, job_for, saved_job, state_keys_of
from indexer.stored.shards import (
    ConcreteIndex,
    resolve_indices,
)
from indexer.subjects.store import find_stored, forget_vocabulary
from indexer.sync.destinations import destination_of
from indexer.sync.history import forget_runs
from indexer.sync.leases import delete_leases, holding
from indexer.sync.remembered import forget_objects
from indexer.sync.sweep import drop_state

_MOST_NAMED = 10


def undo(
    cluster: Cluster, index: str, progress: Callable[[int, int], None] = lambda done, total: None
) -> int:
    """The number of documents that had key-terms. If it is cut short, call it again.

    Having removed all that it can, it raises if any key-terms are left.
    """
    job = job_for(cluster, index)
    indices = _remaining_indices(cluster, job)
    destination = destination_of(cluster, job)
    if destination.in_place:
        destination.check()  # another job's copies are not this one's to strip
    keys = state_keys_of(cluster, index) | {concrete.key for concrete in indices}
    with holding(cluster, f"undo-{uuid.uuid4().hex[:7]}") as held:
        held.start_afresh(keys)  # in case this is cut short
        removed, left = destination.remove(indices, progress)
        # While some documents keep their labels, the fields and rules behind those stay too.
        if not left:
            left = destination.out_of_reach(indices)
            _forget(cluster, job, keys)
    if left:
        more = [f"And {len(left) - _MOST_NAMED:,} more."] * (len(left) > _MOST_NAMED)
        heading = f"Documents whose key-terms were removed: {removed:,}. Some are left:"
        raise KeytermsError("\n".join([heading, *left[:_MOST_NAMED], *more]))
    return removed


def _forget(cluster: Cluster, job: Job, keys: set[str]) -> None:
    drop_state(cluster, keys)
    forget_objects(cluster, keys)
    forget_runs(cluster, job.index)
    delete_snapshot(cluster, job.destination)
    vocabulary = find_stored(cluster, job.index)
    forget(cluster, job.destination)
    forget_vocabulary(cluster, vocabulary)
    delete_job(cluster, job.index)
    # Last, since a run that has been waiting starts as soon as they are gone.
    delete_leases(cluster, keys)


def _remaining_indices(cluster: Cluster, job: Job) -> list[ConcreteIndex]:
    """The state of an index that has been deleted can still be removed."""
    try:
        return resolve_indices(cluster, job)
    except Refusal as refusal:
        if refusal.status == HTTPStatus.NOT_FOUND and saved_job(cluster, job.index):
            return []
        raise

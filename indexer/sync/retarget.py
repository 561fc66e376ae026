"""Moves an index's key-terms to another target, or back into its own documents."""

import uuid
from dataclasses import replace

from indexer.cluster import Cluster
from indexer.errors import KeytermsError
from indexer.labels.assign import forget
from indexer.labels.collections import membership_of, save_membership
from indexer.labels.migration import migrate
from indexer.labels.rule_store import check_rules_are_kept
from indexer.statistics.snapshots import delete_snapshot, inherit_snapshot
from indexer.stored import safety
from indexer.stored.jobs import Job, save_job, state_keys_of
from indexer.stored.shards import ConcreteIndex, Shard, resolve_indices
from indexer.subjects.store import copy_vocabulary
from indexer.sync.destinations import destination_of
from indexer.sync.leases import delete_leases, holding
from indexer.sync.sweep import drop_state


def retarget(cluster: Cluster, former: Job, job: Job) -> Job:
    """Remove the key-terms of `former`, and save `job`, which keeps its labels and rules.

    If it is cut short, `former` is still saved, and its next run writes them all again.
    """
    migrate(cluster, former.destination)
    membership = membership_of(cluster, former.destination)
    if membership:
        check_rules_are_kept(cluster, job.index, follows=former.destination, of=job.destination)
    indices = resolve_indices(cluster, former)
    keys = state_keys_of(cluster, former.index) | {index.key for index in indices}
    with holding(cluster, f"move-{uuid.uuid4().hex[:7]}") as held:
        held.start_afresh(keys)
        if membership or former.into:
            _remove_keyterms(cluster, former, indices)
        if membership:
            save_membership(cluster, job.destination, replace(membership, rank=None))
        inherit_snapshot(cluster, former.destination, job.destination)
        saved = save_job(cluster, job, {})
        drop_state(cluster, keys)
        delete_snapshot(cluster, former.destination)
        if membership:
            forget(cluster, former.destination)
        copy_vocabulary(cluster, job.destination, job.index)
        delete_leases(cluster, keys)
    return saved


def _remove_keyterms(cluster: Cluster, former: Job, indices: list[ConcreteIndex]) -> None:
    if not former.into:
        shards = [Shard(index) for index in indices]
        try:
            safety.check_shards(cluster, shards, shards)
        except safety.Unsafe:
            return  # it cannot be written to any more, which is why the key-terms are moved
    _, left = destination_of(cluster, former).remove(indices, lambda done, total: None)
    if left:
        raise KeytermsError(f"The target is as it was, since key-terms are left there:\n{left[0]}")

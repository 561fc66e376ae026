"""`run NEW --like INDEX`: a rebuilt index takes over from the one that it is to replace."""

import threading
import uuid
from contextlib import suppress
from dataclasses import replace

from indexer.cluster import Cluster
from indexer.errors import KeytermsError, UsageError
from indexer.labels.collections import (
    is_in_use,
    join_collection,
    membership_of,
    memberships_of,
    new_membership,
    save_membership,
)
from indexer.labels.migration import migrate
from indexer.labels.renewal import forget_collection
from indexer.labels.rule_store import check_rules_are_kept
from indexer.readers.fields import Fields
from indexer.statistics.snapshots import inherit_snapshot
from indexer.stored.aliases import filters_digest, is_deleted, meant_indices
from indexer.stored.jobs import Job, indices_run, job_serving, list_jobs
from indexer.stored.shards import Shard
from indexer.subjects.store import copy_vocabulary
from indexer.sync.leases import holding
from indexer.sync.undo import undo


def job_like(cluster: Cluster, job: Job, like: str, given: Fields | None) -> Job:
    """The job with the fields of `like`, which need no longer exist. Nothing is written."""
    original = job_serving(cluster, like)
    if original is None or like == job.index:
        known = ", ".join(f'"{each.index}"' for each in list_jobs(cluster) if each != job)
        raise UsageError(
            f'--like needs another name that has been run, and "{like}" is not one.\n'
            + (f"Give one of {known}." if known else "Run without it.")
        )
    if given not in (None, original.fields):
        raise UsageError(
            f'--like takes the fields of "{like}", which go on being read after an alias swap.\n'
            "Leave out --field, or leave out --like and move the rules with `curate export`."
        )
    if original.into and not job.into:
        raise UsageError(
            f'"{like}" is left untouched, and its key-terms go to "{original.into}".\n'
            f'Give "{job.index}" a target of its own with --into.'
        )
    theirs = membership_of(cluster, original.destination) or new_membership(
        cluster, original.destination
    )
    if filters_digest(meant_indices(cluster, job.destination), job.destination) != theirs.filters:
        raise UsageError(
            f'"{job.index}" and "{like}" have different filters, so they cannot share labels.\n'
            "Give the new index an alias with the same filter, and run that."
        )
    check_rules_are_kept(cluster, job.destination, follows=original.destination, of=job.destination)
    return replace(job, fields=original.fields)


def inherit(cluster: Cluster, job: Job, like: Job, shards: list[Shard]) -> None:
    """Share the labels, rules and vocabulary of `like`, and start from its statistics."""
    if like.index == job.index:  # the alias that was named has already been moved here
        return
    migrate(cluster, like.destination)
    collection = join_collection(cluster, like.destination)
    own = membership_of(cluster, job.destination)
    if own is None or own.collection != collection:
        _rewind(cluster, shards)
        theirs = memberships_of(cluster, [like.destination])[like.destination]
        save_membership(cluster, job.destination, replace(theirs, rank=None))
        if own and not is_in_use(cluster, own.collection):
            forget_collection(cluster, own.collection)
    inherit_snapshot(cluster, like.destination, job.destination)
    copy_vocabulary(cluster, like.index, job.index)


def _rewind(cluster: Cluster, shards: list[Shard]) -> None:
    """Whatever earlier runs wrote there has the labels of another collection."""
    with holding(cluster, f"like-{uuid.uuid4().hex[:7]}") as held:
        keys = {shard.index.key for shard in shards}
        held.acquire(keys, lambda lease: bool(lease.cursors), threading.Event())
        for lease in held.leases.values():
            lease.cursors = {k: replace(c, writing="") for k, c in lease.cursors.items()}
        held.save()


def forget_deleted(cluster: Cluster, job: Job, like: Job) -> None:
    """Drop the state of earlier nights' indices. The labels and rules live on in this one."""
    others = [each.index for each in list_jobs(cluster) if each.index != like.index]
    collection = join_collection(cluster, job.destination)
    for name, membership in memberships_of(cluster, others).items():
        # An alias or pattern that stands for nothing just now may do so again.
        is_kin = membership.collection == collection and indices_run(cluster, name) == {name}
        if is_kin and is_deleted(cluster, name):
            with suppress(KeytermsError):  # the next rebuild tries again
                undo(cluster, name)


def advice(index: str) -> str:
    return (
        'A new index needs the mapping of "keyterms" before documents are copied into it, or a '
        f"strict one refuses them.\nCreate it, and then run: keyterms run NEW_INDEX --like {index}"
    )

"""Refuses a name that would write a document differently from a name that was run before it."""

import math
from collections.abc import Sequence

from indexer.cluster import Cluster
from indexer.cluster.documents import any_of, every, may_refresh
from indexer.errors import KeytermsError
from indexer.labels.collections import (
    Membership,
    OtherName,
    membership_of,
    new_membership,
    other_names,
)
from indexer.stored.aliases import IndexMetadata, filters_digest, have_same_filters, meant_indices
from indexer.stored.jobs import Job, saved_job

# Each filter may have several clauses, and a query 1,024.
_FILTERS_AT_ONCE = 20


def check_other_names(cluster: Cluster, job: Job) -> None:
    """A document has one `keyterms` object. The name that was run first keeps it."""
    if job.into:
        return
    indices = meant_indices(cluster, job.index)
    if not (others := other_names(cluster, job.index, indices)):
        return
    saved = membership_of(cluster, job.index)
    own = saved or new_membership(cluster, job.index)
    rank = _rank(own)
    has_new_fields = saved_job(cluster, job.index) != job
    rivals = []
    for other in others:
        is_earlier = _rank(other.membership) < rank
        if not _are_one_collection(indices, job.index, own, other):
            rivals += [other.job.index] * is_earlier
        elif other.job.fields != job.fields and (is_earlier or has_new_fields):
            raise _other_fields(job, other.job, was_run=saved is not None)
    if rivals:
        may_refresh(cluster, job.index)
    for index in indices:
        _check_disjoint(cluster, index, job.index, [r for r in rivals if index.is_reached_by(r)])


def _rank(membership: Membership) -> float:
    return math.inf if membership.rank is None else membership.rank


def _are_one_collection(
    indices: Sequence[IndexMetadata], name: str, own: Membership, other: OtherName
) -> bool:
    if not have_same_filters(indices, name, other.job.index):
        return False
    if not (filters_digest(indices, name) or other.membership.filters):
        return True
    # Names that were one collection leave it one at a time, and meet again.
    theirs = other.membership
    return theirs.collection in (own.collection, own.former) or theirs.former == own.collection


def _check_disjoint(cluster: Cluster, index: IndexMetadata, name: str, rivals: list[str]) -> None:
    for start in range(0, len(rivals), _FILTERS_AT_ONCE):
        some = rivals[start : start + _FILTERS_AT_ONCE]
        if _shared_id(cluster, index, name, some) is None:
            continue
        for rival in some:
            if (id := _shared_id(cluster, index, name, [rival])) is not None:
                raise KeytermsError(
                    f'"{name}" and "{rival}" both hold the document "{id}" of "{index.name}". A '
                    "filtered alias has labels and rules of its own, so each would overwrite the "
                    f'other\'s key-terms, and "{rival}" was run first.\n'
                    + _ways_out(cluster, name, rival)
                )


def _shared_id(cluster: Cluster, index: IndexMetadata, name: str, rivals: list[str]) -> str | None:
    theirs = any_of(*(every(index.filter_for(rival)) for rival in rivals))
    body = {"size": 1, "_source": False, "query": every(index.filter_for(name), theirs)}
    hits = cluster.search(index.name, body | {"track_total_hits": False})["hits"]["hits"]
    return hits[0]["_id"] if hits else None


def _ways_out(cluster: Cluster, name: str, rival: str) -> str:
    copies = "add: --into NEW_INDEX"
    if membership_of(cluster, name):
        copies = f"run `keyterms undo {name}` and then {copies}"
    return (
        f"Make the filters disjoint, or give up the other with `keyterms undo {rival}`. To keep "
        f"both, {copies}. An undo removes curation rules, so export them first."
    )


def _other_fields(job: Job, other: Job, was_run: bool) -> KeytermsError:
    # Once both names belong to the collection, undoing one keeps its labels and rules.
    way = (
        f"first run `keyterms undo {other.index}`, and then this command again"
        if was_run
        else f"give them to `keyterms run {other.index}`, and then run this name without --field"
    )
    return KeytermsError(
        f'"{other.index}" writes the same documents as "{job.index}" from other fields, so each '
        f"run would rewrite the other's work.\nNothing was written. To change the fields, {way}."
    )

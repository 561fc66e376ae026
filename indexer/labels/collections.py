"""A collection is one set of labels and rules, shared by the names that show the same documents.

An index, its alias and a pattern may each be run. Each name that has been run is a member of one
collection, which is called after its first member. A filtered alias shares a collection only with
names that have the same filter.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from indexer.cluster import Cluster
from indexer.cluster.documents import digest, equal
from indexer.cluster.state import StateIndex
from indexer.stored.aliases import IndexMetadata, filters_digest, have_same_filters, meant_indices
from indexer.stored.jobs import Job, list_jobs


@dataclass(frozen=True)
class Membership:
    """What is stored for a name: the collection that it belongs to."""

    collection: str
    # A digest of the name's filters when it joined. Those of the first release have none.
    filters: str = ""
    # The collection that it had before, if a change of its filters made it leave one.
    former: str = ""
    # Orders the names by their first run. Until this is rewritten, its sequence number does.
    rank: int | None = None


@dataclass(frozen=True)
class OtherName:
    """A name that has been run, and writes into one of the same concrete indices."""

    job: Job
    membership: Membership


def collection_for(cluster: Cluster, name: str) -> str:
    """The name's own collection, else that of another name of the same documents."""
    return (membership_of(cluster, name) or new_membership(cluster, name)).collection


def collections_for(cluster: Cluster, name: str) -> dict[str, str]:
    """Its own collection, or else all that it could join, each keyed by a member's name."""
    if membership := membership_of(cluster, name):
        return {name: membership.collection}
    others = _names_for_same_documents(cluster, name, meant_indices(cluster, name))
    return {other.job.index: other.membership.collection for other in others}


def new_membership(cluster: Cluster, name: str, former: str = "") -> Membership:
    """What the name would get if it joined now, or left the collection `former`."""
    indices = meant_indices(cluster, name)
    filters = filters_digest(indices, name)
    for other in _names_for_same_documents(cluster, name, indices):
        if not (former and filters) or other.membership.former == former:
            return replace(other.membership, rank=None)
    # No index has a space in its name, so this is no other name's collection.
    return Membership(f"{name} {filters}".strip(), filters, former)


def _names_for_same_documents(
    cluster: Cluster, name: str, indices: Sequence[IndexMetadata]
) -> list[OtherName]:
    filters = filters_digest(indices, name)
    return [
        other
        for other in other_names(cluster, name, indices)
        if other.membership.filters == filters and have_same_filters(indices, name, other.job.index)
    ]


def other_names(cluster: Cluster, name: str, indices: Sequence[IndexMetadata]) -> list[OtherName]:
    jobs = [
        job
        for job in list_jobs(cluster)
        if job.index != name and not job.into and any(i.is_reached_by(job.index) for i in indices)
    ]
    memberships = memberships_of(cluster, [job.index for job in jobs])
    return [OtherName(job, memberships[job.index]) for job in jobs if job.index in memberships]


def join_collection(cluster: Cluster, name: str) -> str:
    """Save the name's membership, so that an alias keeps its labels when it is moved."""
    if membership := membership_of(cluster, name):
        return membership.collection
    StateIndex(cluster, "rules").put(_id(name), asdict(new_membership(cluster, name)), over=None)
    return collection_for(cluster, name)


def save_membership(cluster: Cluster, name: str, membership: Membership) -> None:
    StateIndex(cluster, "rules").put(_id(name), asdict(membership))


def leave_collection(cluster: Cluster, name: str) -> str | None:
    """Returns the collection if that leaves it with no member."""
    collection = collection_for(cluster, name)
    if membership_of(cluster, name):
        StateIndex(cluster, "rules").delete(_id(name))
    return None if is_in_use(cluster, collection) else collection


def is_in_use(cluster: Cluster, collection: str) -> bool:
    return StateIndex(cluster, "rules").count(equal("collection", collection)) > 0


def membership_of(cluster: Cluster, name: str) -> Membership | None:
    found = StateIndex(cluster, "rules").get(_id(name))
    return _membership(found) if found else None


def memberships_of(cluster: Cluster, names: Sequence[str]) -> dict[str, Membership]:
    found = StateIndex(cluster, "rules").get_many(list(map(_id, names)))
    return {name: _membership(hit) for name in names if (hit := found.get(_id(name)))}


def _membership(hit: dict[str, Any]) -> Membership:
    membership = Membership(**hit["_source"])
    return replace(membership, rank=hit["_seq_no"]) if membership.rank is None else membership


def _id(name: str) -> str:
    return digest("name", name)

"""An index, its alias and a pattern may each be run. They must share their labels and rules.

Each name that has been run points to a collection, which is called by the first of them. A filtered
alias shares one only with names that have the same filter.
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
class Pointer:
    collection: str
    # A digest of the name's filters when it joined. Pointers of the first release have none.
    filters: str = ""
    # The collection that it had before, if it was parted from one.
    former: str = ""
    # Orders the names by their first run. Until the pointer is rewritten, its sequence number does.
    rank: int | None = None


@dataclass(frozen=True)
class OtherName:
    """A name that has been run, and writes into one of the same concrete indices."""

    job: Job
    pointer: Pointer


def collection_for(cluster: Cluster, name: str) -> str:
    """The name's own collection, else that of another name of the same documents."""
    return (pointer_of(cluster, name) or new_pointer(cluster, name)).collection


def collections_for(cluster: Cluster, name: str) -> dict[str, str]:
    """The name's own collection, or else each that it could join, by a name that has it."""
    if pointer := pointer_of(cluster, name):
        return {name: pointer.collection}
    twins = _twins(cluster, name, meant_indices(cluster, name))
    return {twin.job.index: twin.pointer.collection for twin in twins}


def new_pointer(cluster: Cluster, name: str, former: str = "") -> Pointer:
    """Where the name would point if it joined now, or was parted from the collection `former`."""
    indices = meant_indices(cluster, name)
    filters = filters_digest(indices, name)
    for twin in _twins(cluster, name, indices):
        if not (former and filters) or twin.pointer.former == former:
            return replace(twin.pointer, rank=None)
    # No index has a space in its name, so this is no other name's collection.
    return Pointer(f"{name} {filters}".strip(), filters, former)


def _twins(cluster: Cluster, name: str, indices: Sequence[IndexMetadata]) -> list[OtherName]:
    filters = filters_digest(indices, name)
    return [
        other
        for other in other_names(cluster, name, indices)
        if other.pointer.filters == filters and have_same_filters(indices, name, other.job.index)
    ]


def other_names(cluster: Cluster, name: str, indices: Sequence[IndexMetadata]) -> list[OtherName]:
    jobs = [
        job
        for job in list_jobs(cluster)
        if job.index != name and not job.into and any(i.is_reached_by(job.index) for i in indices)
    ]
    pointers = pointers_of(cluster, [job.index for job in jobs])
    return [OtherName(job, pointers[job.index]) for job in jobs if job.index in pointers]


def join_collection(cluster: Cluster, name: str) -> str:
    """Save the name's pointer, so that an alias keeps its labels when it is moved."""
    if pointer := pointer_of(cluster, name):
        return pointer.collection
    StateIndex(cluster, "rules").put(_id(name), asdict(new_pointer(cluster, name)), over=None)
    return collection_for(cluster, name)


def move_pointer(cluster: Cluster, name: str, pointer: Pointer) -> None:
    StateIndex(cluster, "rules").put(_id(name), asdict(pointer))


def leave_collection(cluster: Cluster, name: str) -> str | None:
    """The collection, if no other name uses it."""
    collection = collection_for(cluster, name)
    if pointer_of(cluster, name):
        StateIndex(cluster, "rules").delete(_id(name))
    return None if is_in_use(cluster, collection) else collection


def is_in_use(cluster: Cluster, collection: str) -> bool:
    return StateIndex(cluster, "rules").count(equal("collection", collection)) > 0


def pointer_of(cluster: Cluster, name: str) -> Pointer | None:
    found = StateIndex(cluster, "rules").get(_id(name))
    return _pointer(found) if found else None


def pointers_of(cluster: Cluster, names: Sequence[str]) -> dict[str, Pointer]:
    found = StateIndex(cluster, "rules").get_many(list(map(_id, names)))
    return {name: _pointer(hit) for name in names if (hit := found.get(_id(name)))}


def _pointer(hit: dict[str, Any]) -> Pointer:
    pointer = Pointer(**hit["_source"])
    return replace(pointer, rank=hit["_seq_no"]) if pointer.rank is None else pointer


def _id(name: str) -> str:
    return digest("name", name)

"""An index, its alias and a pattern may each be run. They must share their labels and rules.

Each name that has been run points to a collection, which is called by the first of them.
"""

from indexer.cluster import Cluster, path
from indexer.corpus.jobs import jobs_sharing
from indexer.corpus.queries import count, digest, equal


def collection_for(cluster: Cluster, name: str) -> str:
    """The name's own collection, else that of another name of the same indices."""
    return next(iter(collections_for(cluster, name).values()), name)


def collections_for(cluster: Cluster, name: str) -> dict[str, str]:
    """The name's own collection, or else each that it could join, by a name that has it."""
    if collection := _pointer(cluster, name):
        return {name: collection}
    others = (job.index for job in jobs_sharing(cluster, name) if not job.into)
    return {other: found for other in others if (found := _pointer(cluster, other))}


def join_collection(cluster: Cluster, name: str) -> str:
    """The same, and for good: an alias keeps its labels when it is moved to another index."""
    if collection := _pointer(cluster, name):
        return collection
    target = path(cluster.state_index("rules"), "_create", _id(name))
    body = {"collection": collection_for(cluster, name)}
    cluster.request("PUT", target, params={"refresh": True}, body=body, allow=(409,))
    return collection_for(cluster, name)


def leave_collection(cluster: Cluster, name: str) -> str | None:
    """The collection, if no other name uses it."""
    collection, index = collection_for(cluster, name), cluster.state_index("rules", create=False)
    if _pointer(cluster, name):
        target = path(index, "_doc", _id(name))
        cluster.request("DELETE", target, params={"refresh": True}, allow=(404,))
    return None if count(cluster, index, equal("collection", collection)) else collection


def _pointer(cluster: Cluster, name: str) -> str | None:
    index = cluster.state_index("rules", create=False)
    found = cluster.request("GET", path(index, "_doc", _id(name)), allow=(404,))
    return str(found["_source"]["collection"]) if found else None


def _id(name: str) -> str:
    return digest("name", name)

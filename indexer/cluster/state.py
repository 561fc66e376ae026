"""Our own indices, any of which may be deleted at any time and is then made anew."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from indexer.cluster import Action, Cluster, path
from indexer.cluster.documents import (
    CLOSED,
    NO_INDEX,
    Hit,
    Query,
    count,
    delete_matching,
    every,
    refresh,
    refused_write,
)
from indexer.errors import KeytermsError

STATE_INDICES = (
    "jobs",
    "leases",
    "statistics",
    "blobs",
    "failures",
    "objects",
    "labels",
    "rules",
    "runs",
    "schedules",
)
# How often this process has changed each, so that its own caches need not wait to find out.
own_changes: Counter[str] = Counter()


@dataclass(frozen=True)
class StateIndex:
    """One of `STATE_INDICES`. Writing creates it; to a reader, a missing one is empty."""

    cluster: Cluster
    kind: str

    @property
    def name(self) -> str:
        return self.cluster.state_index(self.kind, create=False)

    def create(self) -> str:
        """Its name, once it exists."""
        return self.cluster.state_index(self.kind)

    def get(self, id: str, **params: str) -> Hit | None:
        target = path(self.name, "_doc", id)
        found: Hit | None = self.cluster.request("GET", target, params=params, allow=(404,))
        return found

    def get_many(self, ids: Sequence[str], **params: str) -> dict[str, Hit]:
        """Those that exist, by their ids."""
        found = self.cluster.get_many(self.name, {"ids": list(ids)}, params=params) if ids else None
        return {hit["_id"]: hit for hit in found or () if hit["found"]}

    def find(self, query: Query | None = None, size: int = 10_000, **body: Any) -> list[Hit]:
        body |= {"query": every(query), "size": size}
        found = self.cluster.search(self.name, body, allow=(404,))
        return list(found["hits"]["hits"]) if found else []

    def count(self, query: Query | None = None) -> int:
        return count(self.cluster, self.name, query)

    def refresh(self) -> None:
        refresh(self.cluster, self.name)

    def put(self, id: str, body: Any, *, visible: bool = True, over: Any = ...) -> bool:
        """False if the document is no longer `over`, where that is given.

        `over` is what `get` gave: a hit, or None for a document that did not exist.
        """
        for _ in range(2):  # the first try may show that the index has been deleted
            action = Action("create" if over is None else "index", self.create(), id, body)
            if over not in (None, ...):
                action = action._replace(
                    if_seq_no=over["_seq_no"], if_primary_term=over["_primary_term"]
                )
            (outcome,) = self.cluster.bulk([action], params={"refresh": visible})
            if outcome.kind != NO_INDEX:
                break
        if not outcome.ok and outcome.status != HTTPStatus.CONFLICT:
            raise refused_write(action.index, outcome)
        own_changes[self.kind] += 1
        return outcome.ok

    def delete(self, id: str, *, visible: bool = True) -> None:
        target = path(self.name, "_doc", id)
        self.cluster.request("DELETE", target, params={"refresh": visible}, allow=(404,))
        own_changes[self.kind] += 1

    def delete_matching(self, query: Query) -> int:
        return delete_matching(self.cluster, self.name, query)


def state_uuids(cluster: Cluster, names: Sequence[str]) -> dict[str, str]:
    """The UUID of each of these state indices, which tells it from an earlier one of its name.

    One that does not exist is created.
    """
    indices = {name: StateIndex(cluster, name).create() for name in names}
    uuids = present_uuids(cluster, names)
    if missing := [indices[name] for name in names if not uuids[name]]:
        for index in missing:
            count(cluster, index)  # a reply that says it is missing makes the client forget it
        return state_uuids(cluster, names)
    return uuids


def present_uuids(cluster: Cluster, kinds: Sequence[str] = STATE_INDICES) -> dict[str, str]:
    """As `state_uuids`, but it creates none: a missing one has ""."""
    names = {kind: StateIndex(cluster, kind).name for kind in kinds}
    target = path(",".join(names.values()), "_settings", "index.uuid")
    found = cluster.request("GET", target, params={"ignore_unavailable": True})
    uuids = {name: entry["settings"]["index"]["uuid"] for name, entry in found.items()}
    return {kind: uuids.get(name, "") for kind, name in names.items()}


def state_problems(cluster: Cluster) -> Iterator[str]:
    """For each state index that cannot be used, the cause and the way out. It writes nothing."""
    for name in STATE_INDICES:
        try:
            index = StateIndex(cluster, name).name
            flat = {"flat_settings": True}
            found = cluster.request("GET", path(index, "_settings"), params=flat, allow=(404,))
            settings = found[index]["settings"] if found else {}
            blocks = [k for k, on in settings.items() if "index.blocks." in k and on == "true"]
            if CLOSED in settings:
                yield f'Our index "{index}" is closed.\nOpen it with: POST /{index}/_open'
            elif blocks:
                yield (
                    f'Our index "{index}" is blocked ({blocks[0]}).\n'
                    "Free disk space on the cluster, or lift the index's block."
                )
            else:
                count(cluster, index)
        except KeytermsError as error:
            yield str(error)

"""Documents that could not be given key-terms, kept until they succeed or are deleted."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from indexer.cluster import Action, Cluster
from indexer.cluster.documents import (
    Hit,
    Query,
    any_of,
    deletion,
    digest,
    equal,
    every,
    write,
)
from indexer.cluster.state import StateIndex
from indexer.stored.shards import Shard


@dataclass(frozen=True)
class Failure:
    index: str
    id: str
    reason: str
    time: str

    @classmethod
    def of(cls, hit: Hit, reason: str) -> "Failure":
        now = datetime.now(UTC).isoformat(timespec="seconds")
        return cls(hit["_index"], hit["_id"], reason, now)

    def to_json(self) -> dict[str, str]:
        return asdict(self)


def record_failures(
    cluster: Cluster, collection: str, shard: Shard, hits: Sequence[Hit], failed: Sequence[Failure]
) -> None:
    """Make `failed` the only failures on record among `hits`."""
    failures = StateIndex(cluster, "failures")
    index = failures.create() if failed else failures.name
    passed = sorted({hit["_id"] for hit in hits} - {failure.id for failure in failed})
    query = every(equal("shard", shard.key), {"terms": {"id": passed}})
    actions = [deletion(hit) for hit in failures.find(query, len(passed), _source=False)]
    for failure in failed:
        stored = {**failure.to_json(), "collection": collection, "shard": shard.key}
        actions.append(Action("index", index, digest(shard.key, failure.id), stored))
    write(cluster, actions, visible=True)


def list_failures(cluster: Cluster, index: str, limit: int = 100) -> list[Failure]:
    """The newest first."""
    order, fields = [{"time": {"order": "desc"}}, "id"], list(Failure.__annotations__)
    hits = StateIndex(cluster, "failures").find(_of(index), limit, sort=order, _source=fields)
    return [Failure(**hit["_source"]) for hit in hits]


def count_failures(cluster: Cluster, index: str) -> int:
    return StateIndex(cluster, "failures").count(_of(index))


def _of(index: str) -> Query:
    return any_of(equal("collection", index), equal("index", index))

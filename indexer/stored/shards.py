"""What a name stands for: concrete indices, their shards, and how far each shard has got."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from indexer.cluster import Cluster, path
from indexer.cluster.documents import (
    Interrupted,
    Query,
    any_of,
    count,
    digest,
    equal,
    every,
    index_uuids,
)
from indexer.errors import KeytermsError
from indexer.retry import Transient, retry
from indexer.stored.aliases import (
    IndexMetadata,
    changes_without_writes,
    check_filter_is_known,
    indices_of,
    no_open_index,
)
from indexer.stored.jobs import Job
from indexer.stored.keyterms import FIELD

# A role without `monitor`, or a service that hides its shards.
_NO_STATS = (400, 403, 405, 410)
_STATS_WANTED = ",".join(
    ["indices.*.uuid"]
    + [f"indices.*.shards.*.{leaf}" for leaf in ("routing", "seq_no", "commit.user_data")]
)
# With an asynchronous translog, the checkpoint trails the writes by five seconds.
_SECONDS_TO_CATCH_UP = 10
# A request's first line may have 4 kB, and an index's name 255 bytes.
_NAMES_AT_ONCE = 15


@dataclass(frozen=True)
class ConcreteIndex:
    """One concrete index of a job. `key` names its state; `filter` is that of its alias."""

    name: str
    key: str
    filter: Query | None
    settings: Mapping[str, Any]
    mappings: Mapping[str, Any]
    # Whether ids may recur in the job's other indices, now or after a rollover.
    shares_ids: bool

    @property
    def uuid(self) -> str:
        return str(self.settings["index.uuid"])

    @property
    def has_moving_filter(self) -> bool:
        """Whether documents may enter the filter with no write, which no change feed shows."""
        return changes_without_writes(self.filter, self.mappings)

    @property
    def shards(self) -> int:
        return int(self.settings.get("index.number_of_shards", 1))

    @property
    def largest_page(self) -> int:
        return min(10_000, int(self.settings.get("index.max_result_window", 10_000)))

    @property
    def source_mode(self) -> str:
        source = self.mappings.get("_source", {})
        mode = source.get("mode") or self.settings.get("index.mapping.source.mode", "stored")
        return str(mode).lower() if source.get("enabled", True) else "disabled"

    @property
    def blocks_reads(self) -> bool:
        return self.settings.get("index.blocks.read") == "true"

    @property
    def has_source(self) -> bool:
        return self.source_mode != "disabled"

    @property
    def has_sequence_numbers(self) -> bool:
        return self.settings.get("index.disable_sequence_numbers") != "true"

    @property
    def filters_source(self) -> bool:
        source = self.mappings.get("_source", {})
        return bool(source.get("includes") or source.get("excludes"))


@dataclass(frozen=True)
class Shard:
    """A shard's change feed. With no `number` it is a whole index, which has to be scanned."""

    index: ConcreteIndex
    number: int | None = None
    # A restored snapshot keeps the index's UUID, but its sequence numbers mean other writes.
    history: str = ""
    checkpoint: int = -1
    newest: int = field(default=-1, compare=False)

    @property
    def key(self) -> str:
        return f"{self.index.key}/{self.number}/{self.history}"

    @property
    def has_feed(self) -> bool:
        return self.number is not None

    @property
    def params(self) -> dict[str, str]:
        """What confines a search to this shard."""
        if not self.has_feed:
            return {}
        # A replica that copies segments is not current after a refresh.
        copies_segments = self.index.settings.get("index.replication.type") == "SEGMENT"
        return {"preference": f"_shards:{self.number}" + "|_primary" * copies_segments}


class ShardDown(Interrupted):
    def __init__(self, index: str) -> None:
        super().__init__(f'A shard of "{index}" is down. Check the cluster health.')
        self.index = index


def resolve_indices(cluster: Cluster, job: Job) -> list[ConcreteIndex]:
    found = indices_of(cluster, job.index)
    indices = [each for each in found if each.name != job.into and each.is_meant_by(job.index)]
    if not indices:
        raise no_open_index(cluster, job.index)
    several = len(indices) > 1 or "*" in job.index or bool(indices[0].data_stream)
    return [_concrete(job, index, several and bool(job.into)) for index in indices]


def _concrete(job: Job, index: IndexMetadata, shares_ids: bool) -> ConcreteIndex:
    if "index.uuid" not in index.settings:
        raise KeytermsError(
            f'The cluster gives "{index.name}" no index.uuid, as Elasticsearch Serverless does '
            "not, so a replaced index could not be told from the old one.\n"
            "Nothing was written. Use a hosted or self-managed deployment."
        )
    check_filter_is_known(index, job.index)
    filter = index.filter_for(job.index)
    key = digest(index.settings["index.uuid"], filter, job.into, shares_ids)
    return ConcreteIndex(index.name, key, filter, index.settings, index.mappings, shares_ids)


def count_documents(
    cluster: Cluster, indices: list[ConcreteIndex], query: Query | None = None
) -> int:
    """Counts in just these indices, whereas the job's pattern may also match others."""
    if len(indices) > _NAMES_AT_ONCE:
        halves = indices[::2], indices[1::2]
        return sum(count_documents(cluster, half, query) for half in halves)
    own = any_of(*(every(equal("_index", index.name), index.filter) for index in indices))
    return count(cluster, ",".join(index.name for index in indices), every(own, query))


def indices_in(shards: list[Shard]) -> list[ConcreteIndex]:
    return list({shard.index.key: shard.index for shard in shards}.values())


def shard_stats(cluster: Cluster, index: str) -> dict[str, Any] | None:
    """Each shard's sequence numbers, which only a write changes. None where they are hidden."""
    params = {"level": "shards", "filter_path": _STATS_WANTED}
    found = cluster.request("GET", path(index, "_stats", "docs"), params=params, allow=_NO_STATS)
    return None if found is None else dict(found.get("indices", {}))


def shards_of(
    cluster: Cluster, job: Job, indices: list[ConcreteIndex], refreshable: bool
) -> list[Shard]:
    """Every shard at its global checkpoint, up to which all its copies hold every write."""

    def read() -> list[Shard]:
        stats = shard_stats(cluster, job.index) if refreshable else None
        if stats is None:
            return [Shard(index) for index in indices]
        return [shard for index in indices for shard in _shards(index, stats.get(index.name, {}))]

    return retry(read, min(cluster.settings.retry_seconds, 3))


def settled(cluster: Cluster, job: Job, shards: list[Shard]) -> list[Shard]:
    """The shards once their checkpoints cover all that had been written when they were read."""
    goals = {shard.key: shard.newest for shard in shards}
    deadline = time.monotonic() + _SECONDS_TO_CATCH_UP
    while any(s.checkpoint < goals.get(s.key, -1) for s in shards) and time.monotonic() < deadline:
        time.sleep(0.1)
        shards = shards_of(cluster, job, indices_in(shards), refreshable=True)
    return shards


def _shards(index: ConcreteIndex, stats: dict[str, Any]) -> list[Shard]:
    if stats.get("uuid", index.uuid) != index.uuid:
        raise replaced(index)
    primaries = {
        int(number): copy
        for number, copies in stats.get("shards", {}).items()
        for copy in copies
        if copy["routing"]["primary"] and copy["routing"]["state"] in ("STARTED", "RELOCATING")
    }
    if len(primaries) < index.shards:
        raise Transient(ShardDown(index.name))
    shows_feed = all("seq_no" in copy and "commit" in copy for copy in primaries.values())
    if index.has_moving_filter or not (index.has_sequence_numbers and shows_feed):
        return [Shard(index)]
    return [
        Shard(
            index,
            number,
            history=copy["commit"]["user_data"]["history_uuid"],
            checkpoint=copy["seq_no"]["global_checkpoint"],
            newest=copy["seq_no"]["max_seq_no"],
        )
        for number, copy in sorted(primaries.items())
    ]


def uuid_of(cluster: Cluster, index: str) -> str | None:
    return next(iter(index_uuids(cluster, index).values()), None) or None


def replaced(index: ConcreteIndex) -> Interrupted:
    return Interrupted(f'Index "{index.name}" was deleted or replaced during the run.')


def text_paths(cluster: Cluster, index: str) -> dict[str, str]:
    """The dotted path and type of each mapped field that could feed a Document."""
    return {
        name: kind
        for concrete in resolve_indices(cluster, Job(index))
        for name, kind in _leaves(concrete.mappings)
        if not name.startswith(f"{FIELD}.")
    }


def _leaves(mapping: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, entry in mapping.get("properties", {}).items():
        if "properties" in entry:
            yield from _leaves(entry, f"{prefix}{name}.")
        else:
            yield prefix + name, entry.get("type", "object")

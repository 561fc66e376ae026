"""Where a job's key-terms go: into the documents themselves, or into copies in another index."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from features.document import Document
from indexer.cluster import Cluster, Outcome
from indexer.cluster.documents import Hit, delete_matching, equal, every
from indexer.stored import copies, removal, safety
from indexer.stored.hits import FAMILY_FIELDS
from indexer.stored.jobs import Job, indices_run, saved_job
from indexer.stored.keyterms import FIELD, blank, fingerprint_in
from indexer.stored.shards import ConcreteIndex, Shard, uuid_of
from indexer.stored.writes import Write, failure_of, put_mapping, write_objects

Indices = list[ConcreteIndex]
OnRemoval = Callable[[int, int], None]


@dataclass(slots=True)
class Item:
    """A document in the write pass. `fresh` is the object to write, if there is one."""

    hit: Hit
    # The hit that holds our object: the document itself, or its copy.
    holder: Hit
    document: Document = field(default_factory=Document)
    stored: dict[str, Any] = field(default_factory=dict)
    fresh: dict[str, Any] | None = None
    error: str = ""
    outcome: Outcome | None = None

    @property
    def fingerprint(self) -> str | None:
        return fingerprint_in(self.stored)


class Derived(NamedTuple):
    """A search for what we keep of a shard's documents, and how a hit gives its document's id."""

    target: str
    body: dict[str, Any]
    origin: Callable[[Hit], str]


@dataclass
class Destination(ABC):
    cluster: Cluster
    job: Job
    # Whether the owner's documents are updated, so that our writes show in their change feed.
    in_place: ClassVar[bool]
    # What the write pass reads beside the mapped fields.
    extra_fields: ClassVar[Sequence[str]]

    @abstractmethod
    def check(self) -> None:
        """Raise if this job may not write there."""

    @abstractmethod
    def unmapped(self, indices: Indices) -> list[str]:
        """The names of the indices that a run would put our mapping on."""

    @abstractmethod
    def create(self, indices: Indices) -> None:
        """Make the index that is written to, if it is ours to make."""

    @abstractmethod
    def put_mappings(self, indices: Indices) -> None:
        """Put our mapping on those of the owner's indices that are written to."""

    @abstractmethod
    def uuid(self) -> str | None:
        """Changes when the destination is made anew, and everything has to be written again."""

    @abstractmethod
    def place(self, shard: Shard, document: Document) -> object:
        """For the fingerprint: what else, beside the document, the written object depends on."""

    @abstractmethod
    def holders(self, shard: Shard, hits: list[Hit]) -> list[Hit]:
        """For each hit, the one that holds its `keyterms` object."""

    @abstractmethod
    def write(self, shard: Shard, items: list[Item]) -> None:
        """Write the fresh objects and note the outcomes. A failed document loses its terms."""

    @abstractmethod
    def to_sweep(self, shard: Shard) -> list[Derived]:
        """What stays behind there when a document is deleted."""

    @abstractmethod
    def keep_only(self, shard_keys: Collection[str]) -> None:
        """Delete what stays behind of shards other than these."""

    @abstractmethod
    def remove(self, indices: Indices, progress: OnRemoval) -> tuple[int, list[str]]:
        """Remove all key-terms. Gives how many documents had them, and why any are left."""

    @abstractmethod
    def out_of_reach(self, indices: Indices) -> list[str]:
        """A message for each index with key-terms of this job that `remove` does not touch."""


class InPlace(Destination):
    in_place = True
    extra_fields = (FIELD,)

    def check(self) -> None:
        copies.check_no_other_job_copies_there(self.cluster, self.job)

    def unmapped(self, indices: Indices) -> list[str]:
        return [index.name for index in indices if safety.lacks_mapping(index)]

    def create(self, indices: Indices) -> None:
        pass

    def put_mappings(self, indices: Indices) -> None:
        for index in indices:
            put_mapping(self.cluster, index)

    def uuid(self) -> str:
        return ""  # the cursors already go by the UUIDs of the owner's indices

    def place(self, shard: Shard, document: Document) -> object:
        return None

    def holders(self, shard: Shard, hits: list[Hit]) -> list[Hit]:
        return hits

    def write(self, shard: Shard, items: list[Item]) -> None:
        self._write(shard, [item for item in items if item.fresh])
        stale = [item for item in items if item.error and item.stored.get("terms")]
        for item in stale:
            item.fresh = blank()
        self._write(shard, stale)

    def _write(self, shard: Shard, items: list[Item]) -> None:
        writes = [Write(item.hit, item.fresh) for item in items]
        _note(items, write_objects(self.cluster, shard.index, writes))

    def to_sweep(self, shard: Shard) -> list[Derived]:
        return []

    def keep_only(self, shard_keys: Collection[str]) -> None:
        pass

    def remove(self, indices: Indices, progress: OnRemoval) -> tuple[int, list[str]]:
        removed, left = removal.remove_objects(self.cluster, indices, progress)
        return removed, left + removal.closed_with_objects(self.cluster, self.job)

    def out_of_reach(self, indices: Indices) -> list[str]:
        cluster, job = self.cluster, self.job
        former = indices_run(cluster, job.index) - {index.name for index in indices}
        return [
            f'"{name}" is no longer part of "{job.index}". To remove its own: keyterms undo {name}'
            for name in sorted(former)
            if not saved_job(cluster, name) and removal.may_hold_keyterms(cluster, name)
        ] + removal.outside_every_filter(cluster, job, indices)


class Into(Destination):
    in_place = False
    extra_fields = tuple(FAMILY_FIELDS)
    _kept: Collection[str] = ()

    def check(self) -> None:
        copies.check_target(self.cluster, self.job)

    def unmapped(self, indices: Indices) -> list[str]:
        return [] if self.uuid() else [self.job.into]

    def create(self, indices: Indices) -> None:
        copies.prepare_target(self.cluster, self.job, indices)

    def put_mappings(self, indices: Indices) -> None:
        pass

    def uuid(self) -> str | None:
        return uuid_of(self.cluster, self.job.into)

    def place(self, shard: Shard, document: Document) -> object:
        return shard.key, copies.copied(document)

    def holders(self, shard: Shard, hits: list[Hit]) -> list[Hit]:
        return copies.read_copies(self.cluster, self.job.into, shard, hits)

    def write(self, shard: Shard, items: list[Item]) -> None:
        changed = [item for item in items if item.fresh]
        actions = [
            copies.put_copy(shard, item.hit, item.holder, item.document, item.fresh or {})
            for item in changed
        ]
        _note(changed, copies.send_copies(self.cluster, actions))
        copies.delete_copies(self.cluster, [item.holder for item in items if item.error])

    def to_sweep(self, shard: Shard) -> list[Derived]:
        body = {"query": equal(copies.SHARD, shard.key), "_source": [f"{FIELD}.origin.id"]}
        return [Derived(self.job.into, body, lambda hit: hit["_source"][FIELD]["origin"]["id"])]

    def keep_only(self, shard_keys: Collection[str]) -> None:
        if shard_keys != self._kept:
            others = every(copies.IS_COPY, but=[{"terms": {copies.SHARD: [*shard_keys]}}])
            delete_matching(self.cluster, self.job.into, others)
            self._kept = shard_keys

    def remove(self, indices: Indices, progress: OnRemoval) -> tuple[int, list[str]]:
        return copies.remove_target(self.cluster, self.job.into), []

    def out_of_reach(self, indices: Indices) -> list[str]:
        return [
            f'"{index.name}" itself holds key-terms, and --into leaves it untouched. '
            "To remove those too, run undo again."
            for index in indices
            if next(removal.hits_with_object(self.cluster, index), None)
        ]


def destination_of(cluster: Cluster, job: Job) -> Destination:
    return Into(cluster, job) if job.into else InPlace(cluster, job)


def _note(items: list[Item], outcomes: list[Outcome]) -> None:
    for item, outcome in zip(items, outcomes, strict=True):
        item.outcome = outcome
        item.error = item.error or failure_of(outcome)

"""One run at a time on each concrete index. The lease document also holds the shards' cursors.

No clocks are compared: a lease has lapsed when a waiter has seen it stand still for long enough.
A holder that was only paused finds out at its next save, which is conditional.
"""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http import HTTPStatus

from indexer.cluster import Action, Cluster
from indexer.cluster.documents import Interrupted, refused_write, write
from indexer.cluster.state import StateIndex
from indexer.errors import ClusterError
from indexer.stored.shards import ConcreteIndex, Shard
from indexer.sync.feed import Cursor

log = logging.getLogger(__name__)

RENEW_SECONDS = 1.0
LAPSE_SECONDS = 8.0
_WAIT_SECONDS = 0.2


@dataclass
class Lease:
    key: str
    holder: str | None = None
    cursors: dict[str, Cursor] = field(default_factory=dict)
    seq_no: int | None = None
    primary_term: int | None = None


def read_leases(cluster: Cluster, keys: Sequence[str]) -> dict[str, Lease]:
    leases = {key: Lease(key) for key in keys}
    for key, found in StateIndex(cluster, "leases").get_many(keys).items():
        stored = found["_source"]
        cursors = {shard: Cursor.from_json(at) for shard, at in stored["cursors"].items()}
        leases[key] = Lease(
            key, stored["holder"], cursors, found["_seq_no"], found["_primary_term"]
        )
    return leases


def read_cursors(cluster: Cluster, indices: Sequence[ConcreteIndex]) -> dict[str, Cursor]:
    """By the keys of their shards."""
    leases = read_leases(cluster, [index.key for index in indices]).values()
    return {key: cursor for lease in leases for key, cursor in lease.cursors.items()}


def delete_leases(cluster: Cluster, keys: Collection[str]) -> None:
    index = StateIndex(cluster, "leases").name
    write(cluster, [Action("delete", index, key) for key in keys])


class Holding:
    """The leases that one run holds. A thread renews them, and saves their cursors with that."""

    def __init__(self, cluster: Cluster, holder: str) -> None:
        self.leases: dict[str, Lease] = {}
        self._cluster = cluster
        self._holder = holder
        self._index = StateIndex(cluster, "leases").create()
        self._lock = threading.Lock()
        self._renewed = time.monotonic()
        self._lost = False

    def acquire(
        self, keys: Collection[str], wanted: Callable[[Lease], bool], cancel: threading.Event
    ) -> bool:
        """Take each lease, or wait until its holder has done what it was `wanted` for.

        They are taken in order, so that two runs never wait for each other. Says whether it waited.
        """
        waiting = sorted(keys)
        first_seen: dict[str, tuple[int | None, float]] = {}
        announced = False
        while waiting and not cancel.is_set():
            leases = read_leases(self._cluster, waiting)
            now = time.monotonic()
            for key, lease in leases.items():
                if key not in first_seen or first_seen[key][0] != lease.seq_no:
                    first_seen[key] = lease.seq_no, now
            for key, lease in leases.items():
                lapsed = now - first_seen[key][1] >= LAPSE_SECONDS
                free = lapsed or lease.holder in (None, self._holder)
                if wanted(lease) and not (free and self._take(lease)):
                    if not free and not announced:
                        log.info("Waiting for run %s to finish, or to fall silent.", lease.holder)
                        announced = True
                    cancel.wait(_WAIT_SECONDS)
                    break
                waiting.remove(key)
        return announced

    def start_afresh(self, keys: Collection[str]) -> None:
        """Take these leases and drop their cursors, so that a run would start at the beginning."""
        self.acquire(keys, lambda _: True, threading.Event())
        for lease in self.leases.values():
            lease.cursors = {}
        self.save()

    @property
    def is_renewed(self) -> bool:
        """False once the cluster has not answered for as long as a lease lasts."""
        return not self._lost and time.monotonic() - self._renewed < LAPSE_SECONDS

    def cursor(self, shard: Shard) -> Cursor:
        return self.leases[shard.index.key].cursors.get(shard.key, Cursor())

    def put(self, shard: Shard, cursor: Cursor) -> None:
        self.leases[shard.index.key].cursors[shard.key] = cursor

    def check(self) -> None:
        """Raise unless the leases are still ours. After a pause, the cluster is asked."""
        if self._lost or time.monotonic() - self._renewed > LAPSE_SECONDS / 2:
            self.save()

    def save(self, release: bool = False) -> None:
        with self._lock:
            started = time.monotonic()
            self._lost |= not self._store(list(self.leases.values()), release)
            if self._lost:
                raise Interrupted("Another run took over this index while this one was held up.")
            self._renewed = started

    def _take(self, lease: Lease) -> bool:
        with self._lock:
            if taken := self._store([lease], release=False):
                self.leases[lease.key] = lease
            return taken

    def _store(self, leases: list[Lease], release: bool) -> bool:
        outcomes = self._cluster.bulk(self._action(lease, release) for lease in leases)
        kept = True
        for lease, outcome in zip(leases, outcomes, strict=True):
            if outcome.ok:
                lease.seq_no, lease.primary_term = outcome.seq_no, outcome.primary_term
            elif outcome.status == HTTPStatus.CONFLICT:
                kept &= self._store_again(lease, release)
            else:
                raise refused_write(self._index, outcome)
        return kept

    def _store_again(self, lease: Lease, release: bool) -> bool:
        """A write whose reply was lost conflicts with its own repeat."""
        stored = read_leases(self._cluster, [lease.key])[lease.key]
        if stored.holder != self._holder:
            return False
        lease.seq_no, lease.primary_term = stored.seq_no, stored.primary_term
        return self._store([lease], release)

    def _action(self, lease: Lease, release: bool) -> Action:
        cursors = {shard: cursor.to_json() for shard, cursor in lease.cursors.copy().items()}
        body = {"holder": None if release else self._holder, "cursors": cursors}
        if lease.seq_no is None:
            return Action("create", self._index, lease.key, body)
        return Action("index", self._index, lease.key, body, None, lease.seq_no, lease.primary_term)


@contextmanager
def holding(cluster: Cluster, holder: str) -> Iterator[Holding]:
    held, finished = Holding(cluster, holder), threading.Event()

    def renew() -> None:
        while not finished.wait(RENEW_SECONDS):
            with suppress(ClusterError):  # the run hears of it from `check`
                held.save()

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield held
    finally:
        finished.set()
        renewer.join()
        with suppress(ClusterError):  # a lease that was not released lapses
            held.save(release=True)

"""Follows deletions, which no feed shows: what we keep of a document goes when it has gone."""

import math
import threading
import time
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import replace

from indexer.cluster import Cluster
from indexer.cluster.documents import (
    count,
    deletion,
    distinct,
    equal,
    every,
    pages,
    refresh,
    write,
)
from indexer.cluster.state import StateIndex
from indexer.stored.shards import Shard
from indexer.sync.destinations import Derived, Destination
from indexer.sync.feed import Cursor
from indexer.sync.leases import Holding
from indexer.sync.pipeline import Stopped

PAGE = 5000
# Records of deleted documents may be this share of a shard's: statistics hardly feel it.
_TOLERATED = 0.01
# A watch spends at most a tenth of its time on sweeps.
_REST = 9
SLICE_SECONDS = 0.25


class Sweeper:
    """A `paced` one works in slices and then rests, so that a watch stays prompt and cheap."""

    def __init__(self, exact: bool, paced: bool, cancel: threading.Event) -> None:
        self._cancel = cancel
        self._exact = exact
        self._paced = paced
        self._under_way: dict[str, Iterator[int | None]] = {}
        self._spent = 0.0
        self._rested = 0.0
        # When there is sweeping to go on with.
        self.next_turn = math.inf

    def is_due(self, destination: Destination, shard: Shard, cursor: Cursor, size: float) -> bool:
        """`size` is about how many documents the shard holds."""
        tolerated = _TOLERATED * size if destination.in_place and not self._exact else 0
        return cursor.unseen - cursor.swept > tolerated or not shard.has_feed

    def sweep(
        self,
        destination: Destination,
        held: Holding,
        shards: list[Shard],
        size: float,
        with_deletions: Collection[str],
    ) -> None:
        """Failures are swept at once, and records and copies when they are due."""
        cluster, started = destination.cluster, time.monotonic()
        for shard in shards:
            if shard.key in with_deletions or not shard.has_feed:
                deque(_sweep(cluster, shard, _state(cluster, shard, "failures")), maxlen=0)
        due = [s for s in shards if self.is_due(destination, s, held.cursor(s), size)]
        self.next_turn = self._rested if due else math.inf
        if not due or started < self._rested:
            return
        finished = all(self._go_on(destination, held, shard, started) for shard in due)
        self._spent += time.monotonic() - started
        if finished and self._paced:
            self._rested, self._spent = time.monotonic() + _REST * self._spent, 0.0
            self.next_turn = self._rested

    def _go_on(self, destination: Destination, held: Holding, shard: Shard, started: float) -> bool:
        """Whether the shard's sweep is done."""
        cursor = held.cursor(shard)
        steps = self._under_way.pop(shard.key, None) or _steps(destination, shard, cursor.unseen)
        while True:
            if self._cancel.is_set():
                raise Stopped
            held.check()
            if (swept := next(steps)) is not None:
                held.put(shard, replace(cursor, swept=max(cursor.swept, swept)))
                return True
            if self._paced and shard.has_feed and time.monotonic() - started > SLICE_SECONDS:
                self._under_way[shard.key] = steps
                return False


def _steps(destination: Destination, shard: Shard, unseen: int) -> Iterator[int | None]:
    """None after each page, and at the end the cursor's new `swept`."""
    cluster = destination.cluster
    own = (_state(cluster, shard, kind) for kind in ("statistics", "objects"))
    for derived in (*destination.to_sweep(shard), *own):
        yield from _sweep(cluster, shard, derived)
    yield unseen


def _state(cluster: Cluster, shard: Shard, kind: str) -> Derived:
    """The shard's statistics records, remembered objects or failures."""
    ids = {"_source": False, "docvalue_fields": [{"field": "id"}]}
    body = {"query": equal("shard", shard.key), **ids}
    return Derived(StateIndex(cluster, kind).name, body, lambda hit: hit["fields"]["id"][0])


def _sweep(cluster: Cluster, shard: Shard, derived: Derived) -> Iterator[None]:
    """Does a page at each step, going by what is searchable at that moment."""
    index, body, origin = derived
    refresh(cluster, index)
    if not count(cluster, index, body["query"]):
        return
    for hits in pages(cluster, index, body, min(PAGE, shard.index.largest_page // 2)):
        alive = _alive(cluster, shard, sorted({origin(hit) for hit in hits}))
        write(cluster, [deletion(hit) for hit in hits if origin(hit) not in alive])
        yield
    refresh(cluster, index)


def _alive(cluster: Cluster, shard: Shard, ids: list[str]) -> set[str]:
    query = every(shard.index.filter, {"ids": {"values": ids}})
    if shard.has_feed:  # within one shard no id recurs, so a count can tell that none is gone
        found = cluster.search(shard.index.name, {"query": query, "size": 0}, params=shard.params)
        if found["hits"]["total"]["value"] == len(ids):
            return set(ids)
    body = {"query": query, "size": shard.index.largest_page, "_source": False, "sort": ["_doc"]}
    found = cluster.search(shard.index.name, body, params=shard.params)["hits"]
    complete = len(found["hits"]) == found["total"]["value"]
    return {hit["_id"] for hit in found["hits"]} if complete else set(ids)


def drop_state(cluster: Cluster, keys: Collection[str], but: Collection[str] = ()) -> None:
    """Delete the records and failures of these concrete indices, but for those of these shards."""
    for state in StateIndex(cluster, "statistics"), StateIndex(cluster, "failures"):
        state.refresh()
        shards = set(distinct(cluster, state.name, "shard")).difference(but)
        if gone := sorted(shard for shard in shards if shard.partition("/")[0] in keys):
            state.delete_matching({"terms": {"shard": gone}})

"""Cuts a shard's outstanding work into batches that any worker can do on its own.

A batch of the change feed is a range of sequence numbers. At or below the checkpoint, such a range
can lose documents but never gain one, so a single search reads it whole.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from indexer.cluster import Cluster
from indexer.corpus.queries import Query, every, scroll
from indexer.sync.cursors import Cursor, Pass
from indexer.sync.source import Shard

SMALLEST, FIRST, LARGEST = 10, 50, 1000
CHARACTERS = 2_000_000
_STEPS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Batch:
    shard: Shard
    query: Query
    # At most this many documents.
    size: int
    # The cursor's position once this batch and those before it are done.
    end: int = -1
    # The writes by others in its range, whether or not they left a document.
    writes: int = 0


class Sizer:
    """Learns from finished batches how many of these documents make a batch."""

    def __init__(self, rate: float | None) -> None:
        self._largest = min(LARGEST, max(SMALLEST, int((rate or 2 * LARGEST) / 2)))
        self.size = min(FIRST, self._largest)

    def learn(self, documents: int, characters: int) -> None:
        if documents:
            fitting = CHARACTERS * documents // max(characters, 1)
            self.size = max(SMALLEST, min(fitting, 2 * self.size, self._largest))


def outstanding(cluster: Cluster, shard: Shard, cursor: Cursor, stage: Pass) -> int:
    """The number of documents that this pass has yet to read."""
    query = None
    if shard.has_feed:
        if not cursor.foreign_within(cursor.at(stage), shard.checkpoint):
            return 0
        query = _changes(cursor, cursor.at(stage), shard.checkpoint)
    body = {"size": 0, "query": every(shard.index.filter, query)}
    return int(
        cluster.search(shard.index.name, body, params=shard.params)["hits"]["total"]["value"]
    )


def batches_of(
    cluster: Cluster, shard: Shard, cursor: Cursor, stage: Pass, sizer: Sizer
) -> Iterator[Batch]:
    if shard.has_feed:
        return _feed(cluster, shard, cursor, cursor.at(stage), sizer)
    return _scan(cluster, shard, sizer)


def batch_of_ids(shard: Shard, ids: list[str]) -> Batch:
    return Batch(shard, {"ids": {"values": ids}}, len(ids))


def _feed(
    cluster: Cluster, shard: Shard, cursor: Cursor, after: int, sizer: Sizer
) -> Iterator[Batch]:
    def upto(end: int, size: int) -> Batch:
        return Batch(
            shard, _changes(cursor, after, end), size, end, cursor.foreign_within(after, end)
        )

    if after >= shard.checkpoint:
        return
    size = cursor.foreign_within(after, shard.checkpoint)
    if size > SMALLEST:
        size = 0
        for start, documents in _steps(cluster, shard, cursor, after):
            if size and size + documents > min(sizer.size, shard.index.largest_page):
                yield upto(start - 1, size)
                after, size = start - 1, 0
            size += documents
    yield upto(shard.checkpoint, size)


def _steps(cluster: Cluster, shard: Shard, cursor: Cursor, after: int) -> Iterator[tuple[int, int]]:
    """The start of each short range that holds documents, and how many it holds."""
    histogram = {"histogram": {"field": "_seq_no", "interval": SMALLEST, "min_doc_count": 1}}
    stretch = SMALLEST * _STEPS_AT_ONCE
    while after < shard.checkpoint:
        end = min(shard.checkpoint, ((after + 1) // stretch + 1) * stretch - 1)
        if cursor.foreign_within(after, end):
            query = every(shard.index.filter, _changes(cursor, after, end))
            body = {"size": 0, "query": query, "aggs": {"steps": histogram}}
            found = cluster.search(shard.index.name, body, params=shard.params)
            for step in found["aggregations"]["steps"]["buckets"]:
                yield int(step["key"]), step["doc_count"]
        after = end


def _changes(cursor: Cursor, after: int, upto: int) -> Query:
    own = (_numbers(*span) for span in cursor.own_within(after, upto))
    return every(_numbers(after + 1, upto), but=own)


def _numbers(first: int, last: int) -> Query:
    return {"range": {"_seq_no": {"gte": first, "lte": last}}}


def _scan(cluster: Cluster, shard: Shard, sizer: Sizer) -> Iterator[Batch]:
    body = {"query": every(shard.index.filter), "_source": False}
    for hits in scroll(cluster, shard.index.name, body, min(LARGEST, shard.index.largest_page)):
        ids = [hit["_id"] for hit in hits]
        while ids:
            size = sizer.size
            yield batch_of_ids(shard, ids[:size])
            del ids[:size]

"""A shard's change feed: how far the passes have got, and the batches that are outstanding.

A batch is a range of sequence numbers, which any worker can do on its own. At or below the
checkpoint, such a range can lose documents but never gain one, so a single search reads it whole.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

from indexer.cluster import Cluster
from indexer.cluster.documents import Hit, Query, every, scroll
from indexer.errors import KeytermsError
from indexer.readers.fields import Fields
from indexer.stored.hits import wanted_fields
from indexer.stored.keyterms import FIELD
from indexer.stored.safety import check_hits, has_our_mapping
from indexer.stored.shards import Shard

Pass = Literal["counted", "written"]

# Each is a clause of a query. A forgotten one costs a read, which a fingerprint then settles.
MOST_SPANS = 500
# The sample may fall to two thirds of its size before more documents are drawn into it.
_SHRINKAGE = 1.5


class SequenceRange(NamedTuple):
    first: int
    last: int


@dataclass(frozen=True)
class PassInputs:
    """Digests of all that decides a record and a `keyterms` object, other than the document."""

    counting: str
    writing: str
    # The share of the documents that are to be in the sample.
    share: float


@dataclass(frozen=True)
class Cursor:
    # The sequence number that each pass has reached.
    counted: int = -1
    written: int = -1
    # The `PassInputs` under which it got there. With others, it starts again.
    counting: str = ""
    writing: str = ""
    # Every document whose rank is below this has its candidates in a record.
    share: float = 1.0
    # Whether the writing pass ignores fingerprints, until it has reached its end.
    forced: bool = False
    # Our own writes, which need not be read when they come round.
    own: tuple[SequenceRange, ...] = ()
    # All the writes that left no document to read. Deletions are among them.
    unseen: int = 0
    # What `unseen` was when the last whole sweep began.
    swept: int = 0

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(**{**stored, "own": tuple(SequenceRange(*span) for span in stored["own"])})

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "own": [list(span) for span in self.own]}

    def rewound(self, inputs: PassInputs, full: bool = False) -> Self:
        """Back at the start of each pass whose results would now be different."""
        cursor = self
        if self.counting != inputs.counting or inputs.share > _SHRINKAGE * self.share:
            cursor = replace(
                cursor, counted=-1, counting=inputs.counting, share=inputs.share, own=()
            )
        if inputs.writing and (full or self.writing != inputs.writing):
            forced = full or self.forced
            cursor = replace(cursor, written=-1, writing=inputs.writing, forced=forced, own=())
        return cursor

    def at(self, stage: Pass) -> int:
        return self.counted if stage == "counted" else self.written

    def moved(self, stage: Pass, position: int, own: Iterable[SequenceRange] = ()) -> Self:
        cursor = (
            replace(self, counted=position)
            if stage == "counted"
            else replace(self, written=position)
        )
        behind = min(cursor.counted, cursor.written)
        spans = joined(span for span in (*self.own, *own) if span.last > behind)
        longest = sorted(spans, key=lambda span: span.first - span.last)[:MOST_SPANS]
        return replace(cursor, own=tuple(sorted(longest)))

    def own_within(self, after: int, upto: int) -> list[SequenceRange]:
        clipped = (
            SequenceRange(max(first, after + 1), min(last, upto)) for first, last in self.own
        )
        return [span for span in clipped if span.first <= span.last]

    def foreign_within(self, after: int, upto: int) -> int:
        """The number of writes by others."""
        own = sum(last - first + 1 for first, last in self.own_within(after, upto))
        return max(0, upto - after - own)


def joined(spans: Iterable[SequenceRange]) -> list[SequenceRange]:
    """In order, with neighbours made one."""
    result: list[SequenceRange] = []
    for span in sorted(spans):
        if result and span.first <= result[-1].last + 1:
            result[-1] = SequenceRange(result[-1].first, max(result[-1].last, span.last))
        else:
            result.append(span)
    return result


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


class BatchSizer:
    """Learns from finished batches how many of these documents make a batch."""

    def __init__(self, rate: float | None) -> None:
        self._largest = min(LARGEST, max(SMALLEST, int((rate or 2 * LARGEST) / 2)))
        self.size = min(FIRST, self._largest)

    def learn(self, documents: int, characters: int) -> None:
        if documents:
            fitting = CHARACTERS * documents // max(characters, 1)
            self.size = max(SMALLEST, min(fitting, 2 * self.size, self._largest))


def unread(shard: Shard, cursor: Cursor, stage: Pass) -> Query | None:
    """The documents that this pass has yet to read. None if nobody has written any."""
    if not shard.has_feed:
        return every(shard.index.filter)
    if not cursor.foreign_within(cursor.at(stage), shard.checkpoint):
        return None
    return every(shard.index.filter, _changes(cursor, cursor.at(stage), shard.checkpoint))


def outstanding(cluster: Cluster, shard: Shard, cursor: Cursor, stage: Pass) -> int:
    """The number of documents that this pass has yet to read."""
    if not (query := unread(shard, cursor, stage)):
        return 0
    body = {"size": 0, "query": query}
    return int(
        cluster.search(shard.index.name, body, params=shard.params)["hits"]["total"]["value"]
    )


def batches_of(
    cluster: Cluster, shard: Shard, cursor: Cursor, stage: Pass, sizer: BatchSizer
) -> Iterator[Batch]:
    if shard.has_feed:
        return _feed(cluster, shard, cursor, cursor.at(stage), sizer)
    return _scan(cluster, shard, sizer)


def batch_of_ids(shard: Shard, ids: list[str]) -> Batch:
    return Batch(shard, {"ids": {"values": ids}}, len(ids))


def read_batch(
    cluster: Cluster, fields: Fields | None, batch: Batch, *more: str, to_update: bool
) -> list[Hit]:
    """Hits that are read `to_update` them are checked for signs that this is unsafe."""
    shard, index = batch.shard, batch.shard.index
    if to_update and not has_our_mapping(index):
        more = (*more, FIELD)
    body = {
        "query": every(index.filter, batch.query),
        "size": index.largest_page,
        "sort": ["_doc"],
        "version": to_update,
        "seq_no_primary_term": to_update,
        **(wanted_fields(index, fields, *more) if fields else {"_source": [*more] or False}),
    }
    found = cluster.search(index.name, body, params=shard.params)["hits"]
    hits: list[Hit] = found["hits"]
    if len(hits) < found["total"]["value"]:
        raise KeytermsError(f'Raise index.max_result_window of "{index.name}": it cuts our reads.')
    if to_update:
        check_hits(shard, hits)
    return hits


def _feed(
    cluster: Cluster, shard: Shard, cursor: Cursor, after: int, sizer: BatchSizer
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


def _scan(cluster: Cluster, shard: Shard, sizer: BatchSizer) -> Iterator[Batch]:
    body = {"query": every(shard.index.filter), "_source": False}
    for hits in scroll(cluster, shard.index.name, body, min(LARGEST, shard.index.largest_page)):
        ids = [hit["_id"] for hit in hits]
        while ids:
            size = sizer.size
            yield batch_of_ids(shard, ids[:size])
            del ids[:size]

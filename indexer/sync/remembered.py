"""A copy of each document's object, for when its owner indexes the document again without it.

Extracting anew would use a newer snapshot, and so move labels although the text is the same.
The copies go by the document's id and its collection, so they also serve a rebuilt index.
"""

from collections.abc import Collection
from typing import Any

from indexer.cluster import Action, Cluster
from indexer.cluster.documents import digest, equal, every, write
from indexer.cluster.state import StateIndex
from indexer.labels.relabel import under_rules
from indexer.stored.shards import Shard
from indexer.sync.context import Placed, RunContext, fingerprints_of
from indexer.sync.destinations import Item
from indexer.sync.leases import read_leases

# These follow from the rest, or from where a copy for `--into` is.
_LEFT_OUT = {"keys", "text", "flags", "fingerprint", "shard", "origin"}
# When no more than this share of a collection's copies are of indices that it has left behind,
# the rebuild is over, and their documents are gone.
_LEFT_OVER = 0.1


class Remembered:
    """What is remembered of the readable documents of one batch."""

    def __init__(self, context: RunContext, shard: Shard, items: list[Item]) -> None:
        self._context, self._shard = context, shard
        self._state = StateIndex(context.cluster, "objects")
        self._collection = context.labels.collection
        self._items = {
            digest(self._collection, item.hit["_id"], item.hit.get("_routing")): item
            for item in items
            if not item.error
        }
        placed = [Placed(item.document) for item in self._items.values()]
        self._fingerprints = dict(zip(self._items, fingerprints_of(context, placed), strict=True))
        found = self._state.get_many(list(self._items))
        self._entries = {id: hit["_source"] for id, hit in found.items()}

    def restore(self) -> None:
        """Give a fresh object to each document that has lost the one of its present text."""
        context = self._context
        for id, entry in self._entries.items():
            if entry["fingerprint"] != self._fingerprints[id]:
                continue
            item = self._items[id]
            place = context.destination.place(self._shard, item.document)
            (fingerprint,) = fingerprints_of(context, [Placed(item.document, place)])
            if item.fingerprint != fingerprint:
                lost = entry["object"] | {"fingerprint": fingerprint}
                item.fresh = under_rules(item.holder, lost, context.labels.rules).keyterms

    def save(self) -> None:
        entries = {id: self._entry(id, item) for id, item in self._items.items() if not item.error}
        changed = {id: entry for id, entry in entries.items() if entry != self._entries.get(id)}
        index = self._state.create()
        write(self._context.cluster, [Action("index", index, *each) for each in changed.items()])

    def _entry(self, id: str, item: Item) -> dict[str, Any]:
        return {
            "collection": self._collection,
            "index_key": self._shard.index.key,
            "shard": self._shard.key,
            "id": item.hit["_id"],
            "fingerprint": self._fingerprints[id],
            "object": {k: v for k, v in (item.fresh or item.stored).items() if k not in _LEFT_OUT},
        }


def forget_objects(cluster: Cluster, index_keys: Collection[str]) -> None:
    StateIndex(cluster, "objects").delete_matching({"terms": {"index_key": sorted(index_keys)}})


def forget_left_over(cluster: Cluster, collection: str, full: bool) -> None:
    """Forget the documents that a rebuilt index lacks. An index with no cursors is no job's."""
    state, own = StateIndex(cluster, "objects"), equal("collection", collection)
    state.refresh()
    by_index = {"terms": {"field": "index_key", "size": 10_000}}
    found = cluster.search(state.create(), {"size": 0, "query": own, "aggs": {"it": by_index}})
    counts = {each["key"]: each["doc_count"] for each in found["aggregations"]["it"]["buckets"]}
    gone = [key for key, lease in read_leases(cluster, list(counts)).items() if not lease.cursors]
    if gone and (full or sum(counts[key] for key in gone) <= _LEFT_OVER * sum(counts.values())):
        state.delete_matching(every(own, {"terms": {"index_key": gone}}))

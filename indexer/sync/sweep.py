"""Follows deletions, which no feed shows: what we keep of a document goes when it has gone."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from indexer.cluster import Cluster
from indexer.cluster.documents import (
    Hit,
    count,
    delete_matching,
    deletion,
    distinct,
    equal,
    every,
    pages,
    refresh,
    write,
)
from indexer.stored import copies
from indexer.stored.keyterms import FIELD
from indexer.stored.shards import Shard

PAGE = 5000


def sweep_state(cluster: Cluster, shard: Shard, name: str) -> Iterator[None]:
    """Sweep the statistics records or the failures."""
    body = {
        "query": equal("shard", shard.key),
        "_source": False,
        "docvalue_fields": [{"field": "id"}],
    }
    index = cluster.state_index(name, create=False)
    return _sweep(cluster, shard, index, body, lambda hit: hit["fields"]["id"][0])


def sweep_copies(cluster: Cluster, shard: Shard, target: str) -> Iterator[None]:
    body = {"query": equal(copies.SHARD, shard.key), "_source": [f"{FIELD}.origin.id"]}
    return _sweep(cluster, shard, target, body, lambda hit: hit["_source"][FIELD]["origin"]["id"])


def _sweep(
    cluster: Cluster, shard: Shard, index: str, body: dict[str, Any], origin: Callable[[Hit], str]
) -> Iterator[None]:
    """Does a page at each step, going by what is searchable at that moment."""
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


def drop_state(cluster: Cluster, parts: Collection[str], but: Collection[str] = ()) -> None:
    """Delete the records and failures of these concrete indices, but for those of these shards."""
    for name in ("statistics", "failures"):
        index = cluster.state_index(name, create=False)
        refresh(cluster, index)
        shards = set(distinct(cluster, index, "shard")).difference(but)
        if gone := sorted(shard for shard in shards if shard.partition("/")[0] in parts):
            delete_matching(cluster, index, {"terms": {"shard": gone}})


def drop_copies(cluster: Cluster, target: str, but: Collection[str]) -> None:
    """Delete the copies that come from none of these shards."""
    delete_matching(cluster, target, every(copies.IS_COPY, but=[{"terms": {copies.SHARD: [*but]}}]))

"""Counting, reading, writing and deleting many documents, all of them or an error."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from indexer.cluster import Action, Cluster, Outcome, Refusal, path
from indexer.cluster.transport import encode
from indexer.errors import ClusterError

Hit = dict[str, Any]
Query = Mapping[str, Any]

NO_INDEX = "index_not_found_exception"
# The setting that only a closed index has.
CLOSED = "index.verified_before_close"

_KEEP_ALIVE = "10m"
_VALUES_AT_ONCE = 5000
_SAME_COPIES = {"preference": "keyterms"}
# An index that has no mapping yet does not know the field.
_BY_SEQ_NO = {"_seq_no": {"order": "asc", "unmapped_type": "long"}}


class Interrupted(ClusterError):
    """Something changed under the work in hand, which is safe to start again."""


def digest(*values: object) -> str:
    """A short name for any JSON values."""
    return hashlib.sha256(encode(values)).hexdigest()[:24]


def every(*clauses: Query | None, but: Iterable[Query] = ()) -> Query:
    """The documents that match all of `clauses` and none of `but`."""
    return {"bool": {"filter": [clause for clause in clauses if clause], "must_not": list(but)}}


def any_of(*clauses: Query) -> Query:
    if not clauses:
        return {"match_none": {}}
    return {"bool": {"should": list(clauses), "minimum_should_match": 1}}


def equal(field: str, value: str | bool) -> Query:
    return {"term": {field: {"value": value}}}


def count(cluster: Cluster, index: str, query: Query | None = None) -> int:
    """0 where there is no such index."""
    found = cluster.search(index, {"size": 0, "query": every(query)}, allow=(404,))
    return int(found["hits"]["total"]["value"]) if found else 0


def distinct(cluster: Cluster, index: str, field: str) -> Iterator[str]:
    """Every value of a keyword field. A cluster may forbid `prefix` queries, but not this."""
    return (value for value, _ in value_counts(cluster, index, field))


def value_counts(
    cluster: Cluster, index: str, field: str, query: Query | None = None
) -> Iterator[tuple[str, int]]:
    """Every value of a keyword field, with the number of its documents that match `query`."""
    page = {"size": _VALUES_AT_ONCE, "sources": [{"value": {"terms": {"field": field}}}]}
    while True:
        body = {"size": 0, "track_total_hits": False, "aggs": {"values": {"composite": page}}}
        found = cluster.search(index, body | {"query": every(query)}, allow=(404,))
        buckets = found["aggregations"]["values"]["buckets"] if found else []
        yield from ((bucket["key"]["value"], bucket["doc_count"]) for bucket in buckets)
        if len(buckets) < _VALUES_AT_ONCE:
            return
        page["after"] = buckets[-1]["key"]


def refresh(cluster: Cluster, index: str) -> None:
    """Make all that was written searchable, on every copy."""
    found = cluster.request("POST", path(index, "_refresh"), allow=(404,))
    if found and found["_shards"]["failed"]:
        raise Interrupted(f'Some shards of "{index}" failed to refresh. Check the cluster health.')


def may_refresh(cluster: Cluster, index: str) -> bool:
    """Refreshes, if this role may. Without that, a change feed misses most writes."""
    return cluster.request("POST", path(index, "_refresh"), allow=(403,)) is not None


def index_uuids(cluster: Cluster, name: str, allow: tuple[int, ...] = (404,)) -> dict[str, str]:
    """By the name of each concrete index. A UUID tells an index from an earlier one of its name."""
    target = path(name, "_settings", "index.uuid")
    found = cluster.request("GET", target, params={"flat_settings": True}, allow=allow) or {}
    return {
        index: entry.get("settings", {}).get("index.uuid", "") for index, entry in found.items()
    }


def pages(
    cluster: Cluster, index: str, body: Query, size: int, params: Mapping[str, str] | None = None
) -> Iterator[list[Hit]]:
    """Every hit of one concrete index. A document that is written meanwhile comes again."""
    first, params = 0, {**_SAME_COPIES, **(params or {})}
    while True:
        query = every(body["query"], {"range": {"_seq_no": {"gte": first}}})
        page = {"query": query, "size": size, "sort": [_BY_SEQ_NO], "track_total_hits": False}
        hits = cluster.search(index, {**body, **page}, params=params)["hits"]["hits"]
        if len(hits) < size:
            yield from [hits] if hits else ()
            return
        # Shards share sequence numbers, so the last one may have more hits. It opens the next page.
        (first,) = hits[-1]["sort"]
        if earlier := [hit for hit in hits if hit["sort"] != [first]]:
            yield earlier
        else:
            size *= 2


def scroll(cluster: Cluster, index: str, body: Query, size: int) -> Iterator[list[Hit]]:
    """Every hit, as the index stood at the start. It needs no sequence numbers.

    Prefer `pages`: a scroll that is left open keeps a replica from recovering until it expires.
    """
    first = {"sort": ["_doc"], "size": size, **body}
    reply = cluster.search(index, first, params={"scroll": _KEEP_ALIVE})
    left = reply["hits"]["total"]["value"]
    try:
        while hits := reply["hits"]["hits"]:
            left -= len(hits)
            yield hits
            if not left:
                break
            reply = _next_page(cluster, reply["_scroll_id"])
    finally:
        with suppress(ClusterError):
            if scroll_id := reply.get("_scroll_id"):
                cluster.request("DELETE", "/_search/scroll", body={"scroll_id": [scroll_id]})
    if left:
        raise Interrupted(f'A page of "{index}" was lost on the way. Try again.')


def _next_page(cluster: Cluster, scroll_id: str) -> Any:
    body = {"scroll": _KEEP_ALIVE, "scroll_id": scroll_id}
    try:
        return cluster.request("POST", "/_search/scroll", body=body)
    except ClusterError as error:
        raise Interrupted(str(error)) from None


def write(cluster: Cluster, actions: Sequence[Action], *, visible: bool = False) -> None:
    """Write to one of our own indices, where no item may fail."""
    outcomes = cluster.bulk(actions, params={"refresh": True} if visible else None)
    for action, outcome in zip(actions, outcomes, strict=True):
        is_gone = action.operation == "delete" and outcome.status == HTTPStatus.NOT_FOUND
        if not (outcome.ok or is_gone):
            raise refused_write(action.index, outcome)


def refused_write(index: str, outcome: Outcome) -> ClusterError:
    if outcome.kind == NO_INDEX:
        return Interrupted(f'Index "{index}" was deleted while it was being written.\nTry again.')
    if outcome.kind == "cluster_block_exception":
        advice = "Free disk space on the cluster, or lift the index's block, and run again."
    elif outcome.status == HTTPStatus.FORBIDDEN:
        advice = "This user or API key lacks a privilege. To see which: keyterms doctor INDEX"
    else:
        advice = "Check the cluster's health and load, and run again."
    said = f"HTTP {outcome.status} {outcome.kind}: {outcome.reason}"
    message = f'The cluster refused a write to "{index}" ({said}).\n{advice}'
    return Refusal(message, outcome.status, outcome.kind)


def delete_matching(cluster: Cluster, index: str, query: Query) -> int:
    """Delete from one of our own indices, if it exists, and say how many went."""
    refresh(cluster, index)
    deleted = 0
    if count(cluster, index, query):
        for hits in pages(cluster, index, {"query": query, "_source": False}, 5000):
            write(cluster, [deletion(hit) for hit in hits])
            deleted += len(hits)
        refresh(cluster, index)
    return deleted


def deletion(hit: Hit) -> Action:
    return Action("delete", hit["_index"], hit["_id"], routing=hit.get("_routing"))

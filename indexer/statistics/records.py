"""The small records from which aggregations count a collection's statistics.

A sampled document has a record with a `rank` and its candidates. Any other document has one only
if it has assigned keywords, and so does each imported record, which counts for every index.
"""

import time
from collections.abc import Mapping
from typing import Any

from features.statistics import Tally
from indexer.cluster import Action, Cluster
from indexer.cluster.documents import (
    Query,
    digest,
    distinct,
    equal,
    write,
)
from indexer.cluster.state import StateIndex

SAMPLE_SIZE = 20_000
IMPORTED = "imported/"


def sample_share(documents: int) -> float:
    """The share of a collection of this size that is sampled."""
    return min(1.0, SAMPLE_SIZE / max(documents, 1))


def rank_of(id: str) -> float:
    """A fixed place between 0 and 1. A document is sampled if it is below the share."""
    return int(digest(id)[:12], 16) / 16**12


def record_of(shard: str, tally: Tally, rank: float | None = None) -> dict[str, Any]:
    record = {
        "shard": shard,
        "counted": time.time_ns() // 10**6,
        "keyworded": bool(len(tally.keywords)),
        "keywords": tally.keywords.tolist(),
        "pairs": tally.pairs.tolist(),
    }
    if rank is not None:
        record |= {"rank": rank, "terms": tally.terms.tolist(), "chosen": tally.chosen.tolist()}
    return record


def put_keyword_records(cluster: Cluster, source: str, tallies: Mapping[str, Tally]) -> None:
    """Add keywords from outside, as HAL's. A record replaces the one with its id."""
    index, shard = StateIndex(cluster, "statistics").create(), IMPORTED + source
    records = ((digest(shard, id), record_of(shard, tally)) for id, tally in tallies.items())
    write(cluster, [Action("index", index, id, record) for id, record in records])


def imported_records(cluster: Cluster) -> Query:
    """Matches the records of every outside source that is searchable now."""
    shards = distinct(cluster, StateIndex(cluster, "statistics").create(), "shard")
    return {"terms": {"shard": [shard for shard in shards if shard.startswith(IMPORTED)]}}


def count_keyword_records(cluster: Cluster, source: str) -> int:
    records = StateIndex(cluster, "statistics")
    records.refresh()
    return records.count(equal("shard", IMPORTED + source))


def delete_keyword_records(cluster: Cluster, source: str) -> int:
    return StateIndex(cluster, "statistics").delete_matching(equal("shard", IMPORTED + source))

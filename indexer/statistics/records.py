"""The small records from which a collection's statistics are counted.

A sampled document has a record with a `rank`, its candidates and its profile as a neighbour. Those
are packed: indexing and aggregating each number would double the engine's work in a first run.
An imported record has keywords alone, and counts for every index.
"""

import base64
import time
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from features.document import Document
from features.kernels import Ids
from features.statistics import Tally
from features.text.stemming import STEM_VERSION
from indexer.cluster import Action, Cluster
from indexer.cluster.documents import (
    Query,
    digest,
    distinct,
    equal,
    pages,
    write,
)
from indexer.cluster.state import StateIndex
from indexer.neighbours import profiles
from indexer.neighbours.profiles import Profile
from indexer.ranking.model import Model

SAMPLE_SIZE = 20_000
IMPORTED = "imported/"
_PAGE = 2000
_PACKING = "<i8"


def sample_share(documents: int) -> float:
    """The share of a collection of this size that is sampled."""
    return min(1.0, SAMPLE_SIZE / max(documents, 1))


def rank_of(id: str) -> float:
    """A fixed place between 0 and 1. A document is sampled if it is below the share."""
    return int(digest(id)[:12], 16) / 16**12


def counting_method() -> str:
    """A digest of what, beside the document, decides its record."""
    return digest(_PACKING, profiles.FORMAT, STEM_VERSION, Model.packaged().fingerprint)


def counts_of(documents: Sequence[Document]) -> list[dict[str, Any]]:
    """What each one's record says of it. The packaged model gives the same under any settings."""
    counted = profiles.count_documents(documents, Model.packaged())
    return [
        {
            "keyworded": bool(document.keywords),
            "candidates": base64.b64encode(candidates.astype(_PACKING).tobytes()).decode(),
            "profile": base64.b64encode(profile.to_bytes()).decode() if profile else None,
        }
        for document, (candidates, profile) in zip(documents, counted, strict=True)
    ]


def record_of(shard: str, **fields: Any) -> dict[str, Any]:
    return {"shard": shard, "counted": time.time_ns() // 10**6, **fields}


def read_sample(cluster: Cluster, query: Query) -> tuple[list[Ids], list[Profile]]:
    """The candidates and the profiles of the records that have them."""
    index = StateIndex(cluster, "statistics").create()
    found: dict[str, dict[str, bytes]] = {"candidates": {}, "profile": {}}
    for hits in pages(cluster, index, {"query": query, "stored_fields": [*found]}, _PAGE):
        for hit in hits:
            for name, (stored,) in hit.get("fields", {}).items():
                found[name][hit["_id"]] = base64.b64decode(stored)
    candidates = [np.frombuffer(each, _PACKING) for each in found["candidates"].values()]
    return candidates, list(map(Profile.from_bytes, found["profile"].values()))


def put_keyword_records(cluster: Cluster, source: str, tallies: Mapping[str, Tally]) -> None:
    """Add keywords from outside, as HAL's. A record replaces the one with its id."""
    index, shard = StateIndex(cluster, "statistics").create(), IMPORTED + source
    records = {
        digest(shard, id): record_of(shard, keywords=t.keywords.tolist(), pairs=t.pairs.tolist())
        for id, t in tallies.items()
    }
    write(cluster, [Action("index", index, id, record) for id, record in records.items()])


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

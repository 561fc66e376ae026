"""The statistics records summed up, and frozen so that extraction needs no request."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from features.kernels import Ids
from features.statistics import MIN_COUNT, Statistics
from features.text.stemming import STEM_VERSION
from indexer import archive
from indexer.cluster import Cluster, Refusal
from indexer.cluster.blobs import delete_blob, find_blob, get_blob, put_blob
from indexer.cluster.documents import Interrupted, Query, any_of, equal, every, refresh
from indexer.cluster.state import StateIndex, state_uuids
from indexer.neighbours.sample import Sample, samples_of
from indexer.statistics.records import imported_records, read_sample

# Format 1 has no samples.
FORMAT = 2
PREFIX = "snapshot/"
CHANGE_THAT_MATTERS = 0.1
# Under the engines' default `search.max_buckets` of 65,535.
BUCKETS = 60_000
# An aggregation on one shard uses one of the cluster's threads.
_AT_ONCE = 2

_KEYWORDED = equal("keyworded", True)


@dataclass(frozen=True)
class RecordScope:
    """An index's records: those of its `shards`. The ones ranked below `share` are the sample."""

    shards: Sequence[str]
    share: float
    # The UUID of the statistics index in which they were counted.
    counted_in: str

    @property
    def sampled(self) -> Query:
        return every(self._own, {"range": {"rank": {"lt": self.share}}})

    @property
    def keyworded(self) -> Query:
        return every(self.sampled, _KEYWORDED)

    @property
    def _own(self) -> Query:
        return {"terms": {"shard": list(self.shards)}}


@dataclass(frozen=True)
class Census:
    """How many records there are of each sort, and when the newest was counted."""

    records: int
    sampled: int
    keyworded: int
    newest: int
    imported: int
    newest_imported: int


@dataclass(frozen=True)
class Snapshot:
    """`sizes` gives the number of entries in each table."""

    version: int
    taken: str
    census: Census
    sizes: dict[str, int]
    # Whether it was taken of the index that this one is a rebuild of.
    inherited: bool = False

    def facts(self) -> dict[str, int]:
        """As people are shown them."""
        census, sizes = self.census, self.sizes
        return {
            "documents sampled": census.sampled,
            "of those, with keywords": census.keyworded,
            "imported keyword records": census.imported,
            "phrases with a document frequency": sizes["terms"],
            "labels that the sample votes for": sizes.get("labels", 0),
            "imported keywords": sizes["keywords"],
            "imported pairs of keywords": sizes["pairs"],
        }

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def current_snapshot(cluster: Cluster, name: str) -> Snapshot | None:
    blob = find_blob(cluster, PREFIX + name)
    return (
        Snapshot(**{**blob.details, "census": Census(**blob.details["census"])}) if blob else None
    )


def load_snapshot(cluster: Cluster, name: str) -> tuple[Statistics | None, dict[str, Sample]]:
    """Its counts, and its sample in each language."""
    data = get_blob(cluster, PREFIX + name)
    if data is None:
        return None, {}
    arrays, details = archive.unpack("snapshot", FORMAT, data, f'The snapshot of "{name}"')
    if details["keys"] != STEM_VERSION:
        return None, {}
    samples = {code: Sample.from_arrays(arrays, code) for code in details.get("samples", ())}
    return Statistics.from_arrays(arrays), samples


def inherit_snapshot(cluster: Cluster, name: str, heir: str) -> None:
    snapshot, data = current_snapshot(cluster, name), get_blob(cluster, PREFIX + name)
    if snapshot and data:
        put_blob(cluster, PREFIX + heir, data, **snapshot.to_json() | {"inherited": True})


def delete_snapshot(cluster: Cluster, name: str) -> None:
    delete_blob(cluster, PREFIX + name)


def is_outdated(cluster: Cluster, name: str, scope: RecordScope, change: float) -> bool:
    """Whether a `change` share of the records, or any imported one, differs from the snapshot."""
    snapshot = current_snapshot(cluster, name)
    if snapshot is None:
        return True
    then = snapshot.census
    now, fresh = _census(cluster, scope, since=then.newest)
    if snapshot.inherited:  # it serves while the rebuilt index is being filled
        return not change or now.records >= (1 - change) * then.records
    # An edit counts once on each side.
    gone = then.records + fresh - now.records
    changed = max(fresh, gone, abs(now.records - then.records))
    imports_differ = (now.imported, now.newest_imported) != (then.imported, then.newest_imported)
    return imports_differ or changed >= max(1, change * then.records)


def has_lost_its_records(cluster: Cluster, name: str, scope: RecordScope) -> bool:
    """Whether the snapshot was taken from records of which none is left."""
    snapshot = current_snapshot(cluster, name)
    return bool(snapshot and snapshot.census.records) and not _census(cluster, scope, 0)[0].records


def take_snapshot(cluster: Cluster, name: str, scope: RecordScope) -> Snapshot:
    census, _ = _census(cluster, scope, since=0)
    imported = imported_records(cluster)
    # The collection's own keywords are in the samples, where a document's can be left out.
    fields = "keywords", "pairs"
    with ThreadPoolExecutor(_AT_ONCE) as threads:
        found = threads.map(lambda name: _table(cluster, name, imported, MIN_COUNT[name]), fields)
        candidates, profiles = read_sample(cluster, scope.sampled)
        terms = threads.submit(_frequencies, candidates)
        samples = samples_of(profiles)
        tables = {"terms": terms.result()} | dict(zip(fields, found, strict=True))
    if state_uuids(cluster, ["statistics"])["statistics"] != scope.counted_in:
        raise Interrupted("The statistics were deleted during the run.")
    statistics = Statistics.from_counts(census.sampled, tables)
    last = current_snapshot(cluster, name)
    snapshot = Snapshot(
        version=last.version + 1 if last else 1,
        taken=datetime.now(UTC).isoformat(timespec="seconds"),
        census=census,
        sizes={table: len(ids) for table, (ids, _) in tables.items()}
        | {"labels": sum(len(sample.totals) for sample in samples.values())},
    )
    arrays = statistics.to_arrays()
    for language, sample in samples.items():
        arrays |= sample.to_arrays(language)
    data = archive.pack("snapshot", FORMAT, arrays, keys=STEM_VERSION, samples=list(samples))
    put_blob(cluster, PREFIX + name, data, **snapshot.to_json())
    return snapshot


def _census(cluster: Cluster, scope: RecordScope, since: int) -> tuple[Census, int]:
    """Also gives the number of the collection's records that were counted after `since`."""
    index = StateIndex(cluster, "statistics").create()
    refresh(cluster, index)
    records, imported = scope.sampled, imported_records(cluster)
    newest = {"newest": {"max": {"field": "counted"}}}
    aggregations = {
        "records": {"filter": records, "aggs": newest},
        "imported": {"filter": imported, "aggs": newest},
        "sampled": {"filter": scope.sampled},
        "keyworded": {"filter": scope.keyworded},
        "fresh": {"filter": every(records, {"range": {"counted": {"gt": since}}})},
    }
    body = {"size": 0, "query": any_of(records, imported), "aggs": aggregations}
    found = cluster.search(index, body)["aggregations"]
    census = Census(
        **{sort: found[sort]["doc_count"] for sort in aggregations if sort != "fresh"},
        newest=int(found["records"]["newest"]["value"] or 0),
        newest_imported=int(found["imported"]["newest"]["value"] or 0),
    )
    return census, found["fresh"]["doc_count"]


def _frequencies(candidates: list[Ids]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    ids, counts = np.unique(
        np.concatenate([np.empty(0, np.int64), *candidates]), return_counts=True
    )
    return ids[counts >= MIN_COUNT["terms"]], counts[counts >= MIN_COUNT["terms"]]


def _table(
    cluster: Cluster, field: str, query: Query, least: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The ids that at least `least` records hold in `field`, and how many hold each."""
    pages = [
        np.array([(bucket["key"], bucket["doc_count"]) for bucket in buckets], np.int64)
        for buckets in _buckets(cluster, field, query, least)
    ]
    table = np.concatenate([page.reshape(-1, 2) for page in pages])
    ids, counts = table[np.argsort(table[:, 0])].T.copy()
    return ids, counts


def _buckets(
    cluster: Cluster, field: str, query: Query, least: int
) -> Iterator[list[dict[str, int]]]:
    """Exact, since the index has one shard. A partition that fills its answer is split in two."""
    distinct = _aggregate(cluster, query, {"cardinality": {"field": field}})["value"]
    # Most phrases occur once, so a threshold leaves about a fifth of them.
    planned = 1 + int(distinct * (1.1 if least <= 1 else 0.2)) // BUCKETS
    waiting, size = [(partition, planned) for partition in range(planned)], BUCKETS
    while waiting:
        partition, partitions = waiting.pop()
        terms = {
            "field": field,
            "size": size,
            "shard_size": size,
            "min_doc_count": least,
            "shard_min_doc_count": least,
            "include": {"partition": partition, "num_partitions": partitions},
        }
        try:
            buckets = _aggregate(cluster, query, {"terms": terms})["buckets"]
        except Refusal as refusal:
            if refusal.kind != "too_many_buckets_exception" or size < 100:
                raise
            size //= 2
            waiting.append((partition, partitions))
            continue
        if len(buckets) < size:
            yield buckets
        else:
            waiting += [(partition, 2 * partitions), (partition + partitions, 2 * partitions)]


def _aggregate(cluster: Cluster, query: Query, aggregation: Query) -> Any:
    body = {"size": 0, "track_total_hits": False, "query": query, "aggs": {"it": aggregation}}
    found = cluster.search(
        StateIndex(cluster, "statistics").create(), body, params={"request_cache": False}
    )
    return found["aggregations"]["it"]

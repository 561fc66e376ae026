"""Refuses, before anything is written, an index that an update would damage."""

import logging
from collections.abc import Sequence
from typing import Any

from indexer.cluster import Cluster
from indexer.corpus.jobs import Job, saved_job
from indexer.corpus.queries import Hit, Query, count, every
from indexer.errors import KeytermsError
from indexer.readers.fields import TEXT_FIELDS
from indexer.readers.records import values_at
from indexer.sync.payload import FIELD, HAS_KEYTERMS, PROPERTIES, is_ours
from indexer.sync.reading import record_of, wanted_fields
from indexer.sync.source import Part, Shard, parts_in, text_paths

log = logging.getLogger(__name__)

_SAMPLE = 100
_BLOCKS = [f"index.blocks.{name}" for name in ("write", "read_only", "read_only_allow_delete")]


class Unsafe(KeytermsError):
    """Writing into this index would harm it, or cannot work."""


def _unsafe(part: Part, cause: str) -> Unsafe:
    other = part.name.removeprefix(".ds-").lstrip(".") + "-keyterms"
    return Unsafe(
        f'Index "{part.name}" {cause}.\n'
        f"It is left as it is. To write the key-terms to another index, add: --into {other}"
    )


def has_our_mapping(part: Part) -> bool:
    mapped = _mapped(part).get("properties", {})
    return all(mapped.get(n, {}).get("type") == PROPERTIES[n]["type"] for n in ("format", "labels"))


def lacks_mapping(part: Part) -> bool:
    return not PROPERTIES.keys() <= _mapped(part).get("properties", {}).keys()


def _mapped(part: Part) -> dict[str, Any]:
    return dict(part.mappings.get("properties", {}).get(FIELD, {}))


def check_shards(cluster: Cluster, shards: list[Shard], unsampled: list[Shard]) -> None:
    for part in parts_in(shards):
        check_mapping(part)
    for shard in unsampled:
        _check_documents(cluster, shard)


def check_mapping(part: Part) -> None:
    source = part.mappings.get("_source", {})
    if not part.has_source:
        raise _unsafe(part, "keeps no _source, so its documents cannot be updated")
    if excluded := source.get("excludes"):
        cause = f"leaves {_quoted(excluded)} out of _source, so writing to it would erase that"
        raise _unsafe(part, cause)
    if included := source.get("includes"):
        cause = f"keeps only {_quoted(included)} in _source, so writing to it would erase the rest"
        raise _unsafe(part, cause)
    if part.settings.get("index.mode") == "time_series":
        raise _unsafe(part, "is a time series, whose documents cannot be updated")
    if part.mappings.get("enabled") is False:
        raise _unsafe(part, "has its mapping switched off, so key-terms could not be searched")
    if _mapped(part) and not has_our_mapping(part):
        raise _foreign_field(part)
    # One that was made read-only after it got its key-terms needs no more of them.
    if (block := block_of(part)) and lacks_mapping(part):
        raise _unsafe(part, f"is read-only ({block})")


def block_of(part: Part) -> str | None:
    return next((block for block in _BLOCKS if part.settings.get(block) == "true"), None)


def _foreign_field(part: Part) -> Unsafe:
    return _unsafe(
        part,
        f'already has a field "{FIELD}" that is not mapped as ours, and writing would replace it '
        "(if its documents were copied from an index of ours, copy that index's mapping too)",
    )


def _check_documents(cluster: Cluster, shard: Shard) -> None:
    """Look at the oldest and the newest documents for what a mapping does not show."""
    for order in ("asc", "desc") if shard.has_feed else ("",):
        body = {
            "size": min(_SAMPLE, shard.part.largest_page),
            "track_total_hits": False,
            "sort": [{"_seq_no": {"order": order}} if order else "_doc"],
            "_source": False if has_our_mapping(shard.part) else [FIELD],
            "version": True,
            "seq_no_primary_term": True,
        }
        hits = cluster.search(shard.part.name, body, params=shard.params)["hits"]["hits"]
        check_versions(shard, hits)
        held = (hit.get("_source", {}).get(FIELD) for hit in hits)
        if any(value is not None and not is_ours(value) for value in held):
            raise _foreign_field(shard.part)


def check_versions(shard: Shard, hits: Sequence[Hit]) -> None:
    """Each write takes one sequence number and raises one version by one, unless it sets it."""
    if any(hit.get("_seq_no", -1) < 0 for hit in hits):
        raise _unsafe(shard.part, "has no sequence numbers, so an update could undo another's")
    groups = [[hit] for hit in hits]
    # Shrinking an index pours several shards' numbers into one.
    if hits and shard.has_feed and "index.resize.source.uuid" not in shard.part.settings:
        groups.append(list(hits))
    for group in groups:
        if sum(hit["_version"] for hit in group) > max(hit["_seq_no"] for hit in group) + 1:
            hit = max(group, key=lambda hit: hit["_version"])
            raise _unsafe(
                shard.part,
                f'seems to use external versions ("{hit["_id"]}" has version {hit["_version"]}). '
                "An update would raise a version, and the owner's next write would be refused",
            )


def check_fields(cluster: Cluster, job: Job, parts: list[Part]) -> bool:
    """Refuse fields that match no document. False if there is no document to tell by."""
    samples = [hit for part in parts for hit in _sample(cluster, job, part, None, _SAMPLE // 5)]
    if not samples:
        return False
    chosen = {path for name, paths in job.fields.mapped.items() if name != "id" for path in paths}
    held = {
        path
        for path in {*job.fields.text_paths, *chosen}
        if _hold(samples, path) or any(_has_readable(cluster, job, part, path) for part in parts)
    }
    missing = sorted(chosen - held)
    if not missing and held.isdisjoint(job.fields.text_paths):
        missing = list(job.fields.text_paths or TEXT_FIELDS)
    # Fields that have worked stay good: where the owner emptied them, the terms have to go.
    if missing and not (
        saved_job(cluster, job.index) == job and count(cluster, job.destination, HAS_KEYTERMS)
    ):
        raise _no_match(cluster, job, missing)
    return True


def _has_readable(cluster: Cluster, job: Job, part: Part, path: str) -> bool:
    hits = _sample(cluster, job, part, {"exists": {"field": path}}, 5)
    if hits and not _hold(hits, path) and (part.filters_source or not part.has_source):
        log.warning(
            '"%s" of "%s" is neither in _source nor stored: it is not read.', path, part.name
        )
    return _hold(hits, path)


def _sample(cluster: Cluster, job: Job, part: Part, query: Query | None, size: int) -> list[Hit]:
    body = {"size": size, "track_total_hits": False, "query": every(part.filter, query)}
    found = cluster.search(part.name, body | wanted_fields(part, job.fields))
    return list(found["hits"]["hits"])


def _hold(hits: list[Hit], path: str) -> bool:
    return any(values_at(record_of(hit), path) for hit in hits)


def _no_match(cluster: Cluster, job: Job, missing: list[str]) -> KeytermsError:
    types = text_paths(cluster, job.index)
    texts = [path for path, kind in types.items() if "text" in kind and path not in missing]
    offer = f" Its text fields are {_quoted(texts[:20])}." if texts else ""
    return KeytermsError(
        f'No document of "{job.index}" has a readable field {_quoted(missing, " or ")}.{offer}\n'
        "Nothing was written. Say which fields to read, as in: "
        f"--field text={texts[0] if texts else 'body.content'}"
    )


def _quoted(names: Sequence[str], separator: str = ", ") -> str:
    return separator.join(f'"{name}"' for name in names)

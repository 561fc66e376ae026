"""Refuses, before anything is written, an index that an update would damage."""

from collections.abc import Sequence
from typing import Any

from indexer.cluster import Cluster
from indexer.corpus.queries import Hit
from indexer.errors import KeytermsError
from indexer.sync.payload import FIELD, PROPERTIES, is_ours
from indexer.sync.source import Part, Shard, parts_in

_SAMPLE = 100
_BLOCKS = [f"index.blocks.{name}" for name in ("write", "read_only", "read_only_allow_delete")]


class Unsafe(KeytermsError):
    """Writing into this index would harm it, or cannot work."""


def _unsafe(part: Part, cause: str) -> Unsafe:
    # A name that began like the owner's would match their patterns and index templates.
    other = f"keyterms-of-{part.name.removeprefix('.ds-')}"
    return Unsafe(
        f'Index "{part.name}" {cause}.\n'
        f"It is left as it is. To write the key-terms to another index, add: --into {other}"
    )


def has_our_mapping(part: Part) -> bool:
    mapped = _mapped(part).get("properties", {})
    return all(mapped.get(n, {}).get("type") == PROPERTIES[n]["type"] for n in ("format", "labels"))


def lacks_mapping(part: Part) -> bool:
    return not PROPERTIES.keys() <= _mapped(part).get("properties", {}).keys()


def may_hold_our_field(part: Part) -> bool:
    """False where the mapping would show the field if any document had it."""
    maps_all = str(part.mappings.get("dynamic", True)).lower() in ("true", "strict")
    shows_all = maps_all and part.mappings.get("enabled", True)
    return part.has_source and (bool(_mapped(part)) or not shows_all)


def _mapped(part: Part) -> dict[str, Any]:
    return dict(part.mappings.get("properties", {}).get(FIELD, {}))


def check_shards(cluster: Cluster, shards: list[Shard], unsampled: list[Shard]) -> None:
    for part in parts_in(shards):
        check_mapping(part)
    for shard in unsampled:
        _check_documents(cluster, shard)


def check_mapping(part: Part) -> None:
    check_updatable(part)
    if part.mappings.get("enabled") is False:
        raise _unsafe(part, "has its mapping switched off, so key-terms could not be searched")
    if _mapped(part) and not has_our_mapping(part):
        raise _foreign_field(part)


def check_updatable(part: Part) -> None:
    source = part.mappings.get("_source", {})
    if not part.has_source:
        raise _unsafe(part, "keeps no _source, so its documents cannot be updated")
    if excluded := source.get("excludes"):
        cause = f"leaves {quoted(excluded)} out of _source, so writing to it would erase that"
        raise _unsafe(part, cause)
    if included := source.get("includes"):
        cause = f"keeps only {quoted(included)} in _source, so writing to it would erase the rest"
        raise _unsafe(part, cause)
    if part.settings.get("index.mode") == "time_series":
        raise _unsafe(part, "is a time series, whose documents cannot be updated")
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
        check_hits(shard, hits)


def check_hits(shard: Shard, hits: Sequence[Hit]) -> None:
    """The hits need their versions, and our field if the index has yet to get our mapping."""
    check_versions(shard, hits)
    if not has_our_mapping(shard.part):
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


def quoted(names: Sequence[str], separator: str = ", ") -> str:
    return separator.join(f'"{name}"' for name in names)

"""Refuses, before anything is written, an index that a write of ours would damage."""

from collections.abc import Iterator, Mapping, Sequence
from http import HTTPStatus
from typing import Any

from es_templates import compose, load_template
from indexer.cluster import Action, Cluster, Refusal
from indexer.cluster.documents import Hit, refused_write
from indexer.errors import KeytermsError
from indexer.stored.keyterms import FIELD, MAPPING, PROPERTIES, has_foreign_field
from indexer.stored.privileges import hides_fields
from indexer.stored.shards import ConcreteIndex, Shard, indices_in

_SAMPLE = 100
_FIELD_LIMIT = "index.mapping.total_fields.limit"
_BLOCKS = [f"index.blocks.{name}" for name in ("write", "read_only", "read_only_allow_delete")]


class Unsafe(KeytermsError):
    """Writing into this index would harm it, or cannot work."""


def unsafe(part: ConcreteIndex, cause: str) -> Unsafe:
    # A name that began like the owner's would match their patterns and index templates.
    other = f"keyterms-of-{part.name.removeprefix('.ds-')}"
    return Unsafe(
        f'Index "{part.name}" {cause}.\n'
        f"It is left as it is. To write the key-terms to another index, add: --into {other}"
    )


def has_our_mapping(part: ConcreteIndex) -> bool:
    mapped = _mapped(part).get("properties", {})
    is_keyword = mapped.get("labels", {}).get("type") == "keyword"
    return is_keyword and mapped.get("terms", {}).get("enabled") is False


def has_format_1_mapping(part: ConcreteIndex) -> bool:
    """It indexed our bookkeeping, and no field can be taken out of a mapping."""
    return has_our_mapping(part) and "format" in _mapped(part)["properties"]


def lacks_mapping(part: ConcreteIndex) -> bool:
    return not PROPERTIES.keys() <= _mapped(part).get("properties", {}).keys()


def mapping_for(part: ConcreteIndex) -> dict[str, Any]:
    if has_format_1_mapping(part):
        return compose(MAPPING, load_template("keyterms_from_format_1"))
    return MAPPING


def field_types(part: ConcreteIndex) -> list[str]:
    return list(_types(part.mappings))


def _types(mapping: Mapping[str, Any]) -> Iterator[str]:
    """One for each field that counts towards an index's limit."""
    for group in ("properties", "fields", "runtime"):
        for entry in mapping.get(group, {}).values():
            yield entry.get("type", "object")
            yield from _types(entry)


def needs_partial_updates(part: ConcreteIndex) -> bool:
    """Whether sending a document whole would run the owner's pipeline or inference on it again."""
    has_pipeline = part.settings.get("index.final_pipeline", "_none") != "_none"
    return has_pipeline or not takes_scripts(part)


def takes_scripts(part: ConcreteIndex) -> bool:
    return "semantic_text" not in field_types(part)


def may_hold_our_field(part: ConcreteIndex) -> bool:
    """False where the mapping would show the field if any document had it."""
    maps_all = str(part.mappings.get("dynamic", True)).lower() in ("true", "strict")
    shows_all = maps_all and part.mappings.get("enabled", True)
    return part.has_source and (bool(_mapped(part)) or not shows_all)


def _mapped(part: ConcreteIndex) -> dict[str, Any]:
    return dict(part.mappings.get("properties", {}).get(FIELD, {}))


def check_shards(cluster: Cluster, shards: list[Shard], unsampled: list[Shard]) -> None:
    for part in indices_in(shards):
        check_mapping(part)
    for part in indices_in(unsampled):
        check_sees_whole_documents(cluster, part)
    for shard in unsampled:
        _check_documents(cluster, shard)


def check_mapping(part: ConcreteIndex) -> None:
    check_updatable(part)
    if part.mappings.get("enabled") is False:
        raise unsafe(part, "has its mapping switched off, so key-terms could not be searched")
    if _mapped(part) and not has_our_mapping(part):
        raise _foreign_field(part)
    if lacks_mapping(part):
        _check_room_for_mapping(part)


def _check_room_for_mapping(part: ConcreteIndex) -> None:
    if part.settings.get("index.derived_source.enabled") == "true":
        raise unsafe(part, "derives its _source from its fields, which cannot hold our object")
    needed = len(list(_types(compose(dict(part.mappings), MAPPING))))
    if needed > (limit := int(part.settings.get(_FIELD_LIMIT, 1000))):
        raise unsafe(part, f"may have {limit} fields ({_FIELD_LIMIT}), and ours make it {needed}")


def check_sees_whole_documents(cluster: Cluster, part: ConcreteIndex) -> None:
    """Sending back a document of which a role sees only some fields would erase the others.

    The engines mostly refuse such a role partial updates, so one of no document shows it.
    """
    if block_of(part):
        return
    hides = "is under document- or field-level security, so writing could erase what is hidden"
    if hides_fields(cluster, part.name):
        raise unsafe(part, hides)
    try:
        (outcome,) = cluster.bulk([Action("update", part.name, "keyterms-probe", {"doc": {}}, "0")])
    except Refusal as refusal:
        if "FLS" not in str(refusal):  # OpenSearch refuses the whole bulk
            raise
        raise unsafe(part, hides) from None
    if "level security" in outcome.reason or "FLS" in outcome.reason:
        raise unsafe(part, hides)
    if outcome.status == HTTPStatus.FORBIDDEN:
        raise refused_write(part.name, outcome)


def check_updatable(part: ConcreteIndex) -> None:
    source = part.mappings.get("_source", {})
    if not part.has_source:
        raise unsafe(part, "keeps no _source, so its documents cannot be updated")
    if excluded := source.get("excludes"):
        cause = f"leaves {quoted(excluded)} out of _source, so writing to it would erase that"
        raise unsafe(part, cause)
    if included := source.get("includes"):
        cause = f"keeps only {quoted(included)} in _source, so writing to it would erase the rest"
        raise unsafe(part, cause)
    if part.settings.get("index.mode") == "time_series":
        raise unsafe(part, "is a time series, whose documents cannot be updated")
    if not part.has_sequence_numbers:
        raise _no_sequence_numbers(part)
    # One that was made read-only after it got its key-terms needs no more of them.
    if (block := block_of(part)) and not has_our_mapping(part):
        raise unsafe(part, f"is read-only ({block})")


def block_of(part: ConcreteIndex) -> str | None:
    return next((block for block in _BLOCKS if part.settings.get(block) == "true"), None)


def _foreign_field(part: ConcreteIndex) -> Unsafe:
    return unsafe(
        part,
        f'already has a field "{FIELD}" that is not mapped as ours, and writing would replace it '
        "(if its documents were copied from an index of ours, copy that index's mapping too)",
    )


def _check_documents(cluster: Cluster, shard: Shard) -> None:
    """Look at the oldest and the newest documents for what a mapping does not show."""
    for order in ("asc", "desc") if shard.has_feed else ("",):
        body = {
            "size": min(_SAMPLE, shard.index.largest_page),
            "track_total_hits": False,
            "sort": [{"_seq_no": {"order": order, "unmapped_type": "long"}} if order else "_doc"],
            "_source": False if has_our_mapping(shard.index) else [FIELD],
            "version": True,
            "seq_no_primary_term": True,
        }
        hits = cluster.search(shard.index.name, body, params=shard.params)["hits"]["hits"]
        check_hits(shard, hits)


def check_hits(shard: Shard, hits: Sequence[Hit]) -> None:
    """The hits need their versions, and our field if the index has yet to get our mapping."""
    check_versions(shard, hits)
    if not has_our_mapping(shard.index) and any(map(has_foreign_field, hits)):
        raise _foreign_field(shard.index)


def _no_sequence_numbers(part: ConcreteIndex) -> Unsafe:
    return unsafe(part, "has no sequence numbers, so a write of ours could undo another's")


def check_versions(shard: Shard, hits: Sequence[Hit]) -> None:
    """Each write takes one sequence number and raises one version by one, unless it sets it."""
    if any(hit.get("_seq_no", -1) < 0 for hit in hits):
        raise _no_sequence_numbers(shard.index)
    if not needs_partial_updates(shard.index):
        return
    groups = [[hit] for hit in hits]
    # Shrinking an index pours several shards' numbers into one.
    if hits and shard.has_feed and "index.resize.source.uuid" not in shard.index.settings:
        groups.append(list(hits))
    for group in groups:
        if sum(hit["_version"] for hit in group) > max(hit["_seq_no"] for hit in group) + 1:
            hit = max(group, key=lambda hit: hit["_version"])
            raise unsafe(
                shard.index,
                f'seems to use external versions ("{hit["_id"]}" has version {hit["_version"]}). '
                "It takes only partial updates, which raise a version, so the owner's next write "
                "would be refused",
            )


def quoted(names: Sequence[str], separator: str = ", ") -> str:
    return separator.join(f'"{name}"' for name in names)

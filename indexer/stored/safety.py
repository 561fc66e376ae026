"""Refuses, before anything is written, an index that a write of ours would damage."""

from collections.abc import Iterator, Mapping, Sequence
from http import HTTPStatus
from typing import Any

from es_templates import compose, load_template
from indexer.cluster import Action, Cluster, Refusal
from indexer.cluster.documents import Hit, every, pages, refused_write
from indexer.errors import KeytermsError
from indexer.stored.aliases import IndexMetadata
from indexer.stored.keyterms import FIELD, MAPPING, PROPERTIES, are_our_keys, has_foreign_field
from indexer.stored.privileges import hides_fields
from indexer.stored.shards import ConcreteIndex, Shard, indices_in

_SAMPLE = 100
_PAGE = 1000
_FIELD_LIMIT = "index.mapping.total_fields.limit"
_BLOCKS = [f"index.blocks.{name}" for name in ("write", "read_only", "read_only_allow_delete")]


class Unsafe(KeytermsError):
    """Writing into this index would harm it, or cannot work."""


def unsafe(index: ConcreteIndex, cause: str) -> Unsafe:
    # A name that began like the owner's would match their patterns and index templates.
    other = f"keyterms-of-{index.name.removeprefix('.ds-')}"
    return Unsafe(
        f'Index "{index.name}" {cause}.\n'
        f"It is left as it is. To write the key-terms to another index, add: --into {other}"
    )


def has_our_mapping(index: ConcreteIndex | IndexMetadata) -> bool:
    mapped = _mapped(index).get("properties", {})
    is_keyword = mapped.get("labels", {}).get("type") == "keyword"
    return is_keyword and mapped.get("terms", {}).get("enabled") is False


def has_format_1_mapping(index: ConcreteIndex | IndexMetadata) -> bool:
    """It indexed our bookkeeping, and no field can be taken out of a mapping."""
    return has_our_mapping(index) and "format" in _mapped(index)["properties"]


def has_dynamic_mapping(index: ConcreteIndex) -> bool:
    """Whether our objects came before our mapping, and the one that they got can serve."""
    mapped = _mapped(index).get("properties", {})
    exact = (mapped[k] for k in mapped if PROPERTIES.get(k, {}).get("type") == "keyword")
    return (
        not has_our_mapping(index)
        and are_our_keys(mapped.keys())
        and all(
            each.get("fields", {}).get("keyword", each).get("type") == "keyword" for each in exact
        )
    )


def lacks_mapping(index: ConcreteIndex) -> bool:
    return not PROPERTIES.keys() <= _mapped(index).get("properties", {}).keys()


def mapping_for(index: ConcreteIndex) -> dict[str, Any]:
    if has_format_1_mapping(index):
        return compose(MAPPING, load_template("keyterms_from_format_1"))
    if has_dynamic_mapping(index):
        mapped = _mapped(index)["properties"]
        lacking = {name: entry for name, entry in PROPERTIES.items() if name not in mapped}
        return {"properties": {FIELD: {"dynamic": False, "properties": lacking}}}
    return MAPPING


def field_types(index: ConcreteIndex) -> list[str]:
    return list(_types(index.mappings))


def _types(mapping: Mapping[str, Any]) -> Iterator[str]:
    """One for each field that counts towards an index's limit."""
    for group in ("properties", "fields", "runtime"):
        for entry in mapping.get(group, {}).values():
            yield entry.get("type", "object")
            yield from _types(entry)


def needs_partial_updates(index: ConcreteIndex) -> bool:
    """Whether sending a document whole would run the owner's pipeline or inference on it again."""
    has_pipeline = index.settings.get("index.final_pipeline", "_none") != "_none"
    return has_pipeline or not takes_scripts(index)


def takes_scripts(index: ConcreteIndex) -> bool:
    return "semantic_text" not in field_types(index)


def may_hold_our_field(index: ConcreteIndex) -> bool:
    """False where the mapping would show the field if any document had it."""
    maps_all = str(index.mappings.get("dynamic", True)).lower() in ("true", "strict")
    shows_all = maps_all and index.mappings.get("enabled", True)
    return index.has_source and (bool(_mapped(index)) or not shows_all)


def _mapped(index: ConcreteIndex | IndexMetadata) -> dict[str, Any]:
    return dict(index.mappings.get("properties", {}).get(FIELD, {}))


def check_shards(cluster: Cluster, shards: list[Shard], unsampled: list[Shard]) -> None:
    for index in indices_in(shards):
        check_mapping(index)
    for index in indices_in(unsampled):
        check_sees_whole_documents(cluster, index)
        _check_beyond_the_filter(cluster, index)
    for shard in unsampled:
        _check_documents(cluster, shard)


def check_mapping(index: ConcreteIndex) -> None:
    check_updatable(index)
    if index.mappings.get("enabled") is False:
        raise unsafe(index, "has its mapping switched off, so key-terms could not be searched")
    if _mapped(index) and not (has_our_mapping(index) or has_dynamic_mapping(index)):
        raise _foreign_field(index)
    if lacks_mapping(index):
        _check_room_for_mapping(index)


def _check_room_for_mapping(index: ConcreteIndex) -> None:
    if index.settings.get("index.derived_source.enabled") == "true":
        raise unsafe(index, "derives its _source from its fields, which cannot hold our object")
    needed = len(list(_types(compose(dict(index.mappings), MAPPING))))
    if needed > (limit := int(index.settings.get(_FIELD_LIMIT, 1000))):
        raise unsafe(index, f"may have {limit} fields ({_FIELD_LIMIT}), and ours make it {needed}")


def check_sees_whole_documents(cluster: Cluster, index: ConcreteIndex) -> None:
    """Sending back a document of which a role sees only some fields would erase the others.

    The engines mostly refuse such a role partial updates, so one of no document shows it.
    """
    if block_of(index):
        return
    hides = "is under document- or field-level security, so writing could erase what is hidden"
    if hides_fields(cluster, index.name):
        raise unsafe(index, hides)
    try:
        (outcome,) = cluster.bulk(
            [Action("update", index.name, "keyterms-probe", {"doc": {}}, "0")]
        )
    except Refusal as refusal:
        if "FLS" not in str(refusal):  # OpenSearch refuses the whole bulk
            raise
        raise unsafe(index, hides) from None
    if "level security" in outcome.reason or "FLS" in outcome.reason:
        raise unsafe(index, hides)
    if outcome.status == HTTPStatus.FORBIDDEN:
        raise refused_write(index.name, outcome)


def check_updatable(index: ConcreteIndex) -> None:
    source = index.mappings.get("_source", {})
    if not index.has_source:
        raise unsafe(index, "keeps no _source, so its documents cannot be updated")
    if excluded := source.get("excludes"):
        cause = f"leaves {quoted(excluded)} out of _source, so writing to it would erase that"
        raise unsafe(index, cause)
    if included := source.get("includes"):
        cause = f"keeps only {quoted(included)} in _source, so writing to it would erase the rest"
        raise unsafe(index, cause)
    if index.settings.get("index.mode") == "time_series":
        raise unsafe(index, "is a time series, whose documents cannot be updated")
    if not index.has_sequence_numbers:
        raise _no_sequence_numbers(index)
    # One that was made read-only after it got its key-terms needs no more of them.
    if (block := block_of(index)) and not has_our_mapping(index):
        raise unsafe(index, f"is read-only ({block})")


def block_of(index: ConcreteIndex) -> str | None:
    return next((block for block in _BLOCKS if index.settings.get(block) == "true"), None)


def _foreign_field(index: ConcreteIndex) -> Unsafe:
    return unsafe(
        index,
        f'already has a field "{FIELD}" that is not mapped as ours, and writing would replace it '
        "(documents copied from an index of ours need the mapping that `keyterms template` prints)",
    )


def _check_beyond_the_filter(cluster: Cluster, index: ConcreteIndex) -> None:
    """A run reads only its alias's documents, but our mapping will claim the field in all."""
    if index.filter and not has_our_mapping(index) and may_hold_our_field(index):
        body = {"query": every(but=[index.filter]), "_source": [FIELD]}
        for hits in pages(cluster, index.name, body, min(_PAGE, index.largest_page)):
            if any(map(has_foreign_field, hits)):
                raise _foreign_field(index)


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


def _no_sequence_numbers(index: ConcreteIndex) -> Unsafe:
    return unsafe(index, "has no sequence numbers, so a write of ours could undo another's")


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

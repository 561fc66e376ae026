"""Which documents a name shows: its concrete indices, and the filters of its aliases."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from http import HTTPStatus
from typing import Any

from indexer.cluster import Cluster, Refusal, path
from indexer.cluster.documents import CLOSED, Query, any_of, digest, equal, every
from indexer.errors import KeytermsError

# In the `_meta` of an index that `--into` created.
MADE_FOR_COPIES = "keyterms_copies"
# In that of any target of `--into`: the name that was run.
COPIES_OF = "keyterms_copies_of"

# A role that may only search cannot look a name up, and a name may outlive its indices.
_UNKNOWN = (403, 404)
_NOW = re.compile(r"\bnow\b")
# Clauses that run a script, read other documents, or hide what they hold.
_READS_MORE = {
    *("script", "script_score", "wrapper", "has_child", "has_parent", "more_like_this"),
    *("percolate", "knn", "neural", "indexed_shape"),
}


@dataclass(frozen=True)
class IndexMetadata:
    """An index as the engine describes it, with all its aliases, to be asked about any name.

    `shards.ConcreteIndex` is the same index as one job sees it, small enough to send to workers.
    """

    name: str
    settings: Mapping[str, Any]
    mappings: Mapping[str, Any]
    aliases: Mapping[str, Any]
    data_stream: str = ""

    def is_meant_by(self, name: str) -> bool:
        """Whether a run of `name`, which the engine resolves to this index, should work on it."""
        if CLOSED in self.settings:
            return False
        # A pattern is not meant to catch another job's copies, or the engine's own indices.
        holds_copies = MADE_FOR_COPIES in self.mappings.get("_meta", {})
        internal = self.name.startswith(".") and not self.data_stream and name[0] != "."
        return "*" not in name or not (holds_copies or internal)

    def is_reached_by(self, name: str) -> bool:
        return bool(self._routes(name)) and self.is_meant_by(name)

    def is_routed_by(self, name: str) -> bool:
        return any("search_routing" in route for route in self._routes(name))

    def filter_for(self, name: str) -> Query | None:
        """What any of the aliases that `name` matches lets through, as in the engines."""
        filters = [self._filter_of(route) for route in self._routes(name)]
        return any_of(*filter(None, filters)) if filters and all(filters) else None

    def _routes(self, name: str) -> list[Mapping[str, Any]]:
        """The definitions of the aliases that the name matches. The index's own name has none."""
        own: dict[str, Any] = {each: {} for each in (self.name, self.data_stream) if each}
        routes = sorted({**self.aliases, **own}.items())
        return [route for each, route in routes if _matches(each, name)]

    def _filter_of(self, alias: Mapping[str, Any]) -> Query | None:
        """Routing picks whole shards, which tenants may share. Only its own values count."""
        if "search_routing" not in alias:
            return alias.get("filter")
        routed: Query = {"terms": {"_routing": sorted(alias["search_routing"].split(","))}}
        if int(self.settings.get("index.number_of_shards", 1)) == 1:
            routed = any_of(routed, every(but=[{"exists": {"field": "_routing"}}]))
        return every(alias.get("filter"), routed)


def _matches(candidate: str, name: str) -> bool:
    """`name` is a list of names and patterns, of which a later one may exclude with a minus."""
    matched = False
    for pattern in name.split(","):
        if fnmatchcase(candidate, pattern.removeprefix("-")):
            matched = not pattern.startswith("-")
    return matched


def indices_of(cluster: Cluster, name: str, allow: tuple[int, ...] = ()) -> list[IndexMetadata]:
    """Every index that the engine takes the name for, whether or not it is meant."""
    found = cluster.request("GET", path(name), params={"flat_settings": True}, allow=allow) or {}
    streams = {entry["data_stream"] for entry in found.values() if "data_stream" in entry}
    of_streams = _stream_aliases(cluster, name, streams)
    indices = []
    for index, entry in sorted(found.items()):
        stream = entry.get("data_stream", "")
        aliases = entry.get("aliases", {}) | of_streams.get(stream, {}).get("aliases", {})
        settings, mappings = entry.get("settings", {}), entry.get("mappings", {})
        indices.append(IndexMetadata(index, settings, mappings, aliases, stream))
    return indices


def _stream_aliases(cluster: Cluster, name: str, streams: set[str]) -> dict[str, Any]:
    """A data stream's aliases are not listed with its backing indices."""
    if not streams:
        return {}
    target = path(name, "_alias") if streams == {name} else "/_alias"
    return dict(cluster.request("GET", target, allow=_UNKNOWN) or {})


def no_open_index(cluster: Cluster, name: str) -> Refusal:
    return Refusal(
        f'No open index at {cluster.address} matches "{name}".\n'
        "Check the name and --url (KEYTERMS_URL).",
        HTTPStatus.NOT_FOUND,
    )


def check_filter_is_known(index: IndexMetadata, name: str) -> None:
    if index.data_stream and not index.is_reached_by(name):
        raise KeytermsError(
            f'"{name}" is an alias of the data stream "{index.data_stream}", and the cluster does '
            "not show its filter.\nGrant view_index_metadata on the data stream."
        )


def meant_indices(cluster: Cluster, name: str) -> list[IndexMetadata]:
    """Empty where the name stands for nothing, or may not be looked up."""
    return [index for index in indices_of(cluster, name, _UNKNOWN) if index.is_meant_by(name)]


def uuids_of(indices: Iterable[IndexMetadata]) -> set[str]:
    return {uuid for index in indices if (uuid := index.settings.get("index.uuid"))}


def closed_indices(cluster: Cluster, name: str) -> list[str]:
    params = {"expand_wildcards": "open,closed", "flat_settings": "true"}
    found = cluster.request("GET", path(name, "_settings", CLOSED), params=params, allow=_UNKNOWN)
    return sorted(index for index, entry in (found or {}).items() if CLOSED in entry["settings"])


def is_deleted(cluster: Cluster, name: str) -> bool:
    """Whether the name stands for no index, open or closed."""
    target, params = path(name, "_settings", "index.uuid"), {"expand_wildcards": "open,closed"}
    try:
        return not cluster.request("GET", target, params=params)
    except Refusal as refusal:
        if refusal.status not in _UNKNOWN:
            raise
        # One missing name in a list does not speak for the others.
        return refusal.status == HTTPStatus.NOT_FOUND and "," not in name


def filters_digest(indices: Iterable[IndexMetadata], name: str) -> str:
    """Empty for a name with no filter. It stays when an alias is moved with its filter."""
    filters = {digest(query) for index in indices if (query := index.filter_for(name))}
    return digest(*sorted(filters)) if filters else ""


def have_same_filters(indices: Iterable[IndexMetadata], name: str, other: str) -> bool:
    """Whether the two names show the same documents of each index that both reach."""
    shared = (index for index in indices if index.is_reached_by(other))
    return all(index.filter_for(name) == index.filter_for(other) for index in shared)


def scope_of(cluster: Cluster, name: str) -> Query | None:
    """A filter against what a search of the name finds and a run leaves out.

    That is the `--into` copies that a pattern catches, and other routing values on a shard.
    """
    indices = indices_of(cluster, name, _UNKNOWN)
    if not indices and "*" in name and cluster.request("GET", path(name), allow=_UNKNOWN) == {}:
        raise no_open_index(cluster, name)
    unmeant = [index.name for index in indices if not index.is_meant_by(name)]
    # A pattern of copies alone does mean them.
    hidden = [{"terms": {"_index": unmeant}}] if 0 < len(unmeant) < len(indices) else []
    foreign = [
        every(equal("_index", index.name), but=[own])
        for index in indices
        if index.is_routed_by(name) and (own := index.filter_for(name))
    ]
    return every(but=[*hidden, *foreign]) if hidden or foreign else None


def changes_without_writes(query: object, mappings: Mapping[str, Any]) -> bool:
    """Whether a document could begin to match the query with no write to it. In doubt, yes."""
    scripted = {*mappings.get("runtime", ()), *mappings.get("derived", ())}
    if isinstance(query, str):
        return bool(_NOW.search(query)) or any(name in query for name in scripted)
    if isinstance(query, list):
        return any(changes_without_writes(each, mappings) for each in query)
    if not isinstance(query, Mapping):
        return False
    if _reads_more(query) or not query.keys().isdisjoint(scripted):
        return True
    return changes_without_writes(list(query.values()), mappings)


def reads_beyond_the_document(query: object) -> bool:
    """Whether any clause runs a script, reads other documents, or hides what it holds."""
    if isinstance(query, Mapping):
        return _reads_more(query) or reads_beyond_the_document(list(query.values()))
    return isinstance(query, list) and any(map(reads_beyond_the_document, query))


def _reads_more(clause: Mapping[str, Any]) -> bool:
    is_terms_lookup = {"index", "path"} <= clause.keys()
    return is_terms_lookup or not clause.keys().isdisjoint(_READS_MORE)

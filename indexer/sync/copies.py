"""`--into`: the mapped fields and their key-terms, copied to an index of our own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from es_templates import compose, new_index_template
from features.document import Document
from indexer.cluster import Action, Cluster, Outcome, path
from indexer.corpus.jobs import Job, list_jobs
from indexer.corpus.queries import Hit, Interrupted, count, delete_matching, deletion, every, write
from indexer.errors import UsageError
from indexer.readers.records import record_from_document
from indexer.sync.payload import FIELD
from indexer.sync.reading import FAMILY_FIELDS
from indexer.sync.source import MADE_FOR_COPIES, Part, Shard, parts_for
from indexer.sync.write_back import is_superseded, put_mapping, send

SHARD = f"{FIELD}.shard"
IS_COPY = {"exists": {"field": SHARD}}


def check_target(cluster: Cluster, job: Job) -> None:
    """The target must be new, empty, or filled by this job alone."""
    for other in list_jobs(cluster):
        if other.into == job.destination and other.index != job.index:
            raise UsageError(
                f'Index "{other.into}" holds the key-terms of "{other.index}", and only those.\n'
                f"To bring it up to date: keyterms run {other.index}"
            )
    if not job.into:
        return
    found = cluster.request("GET", path(job.into, "_settings", "index.uuid"), allow=(404,))
    if job.into == job.index or {"*", ","} & set(job.into) or set(found or ()) - {job.into}:
        raise UsageError(f'--into needs the name of one other index, and "{job.into}" is not that.')
    if found is None:
        _check_templates(cluster, job.into)
    cluster.request("POST", path(job.into, "_refresh"), allow=(404,))
    if count(cluster, job.into, every(but=[IS_COPY])):
        raise UsageError(
            f'Index "{job.into}" holds documents that are not ours, which could be overwritten.\n'
            "Nothing was written. Give --into the name of a new index."
        )


def _check_templates(cluster: Cluster, target: str) -> None:
    simulated = path("_index_template", "_simulate_index", target)
    found = cluster.request("POST", simulated, allow=(400, 403, 404)) or {}
    if aliases := found.get("template", {}).get("aliases"):
        raise UsageError(
            f'An index template would put "{target}" into the alias "{min(aliases)}", whose users '
            "would see our copies.\nNothing was written. Give --into a name that it does not match."
        )


def prepare_target(cluster: Cluster, job: Job, parts: list[Part]) -> str:
    """Create the target if it is missing, and give its UUID."""
    # With the same shards and routing, ids that differ only in routing stay apart.
    own = {
        "settings": {"number_of_shards": max(part.shards for part in parts)},
        "mappings": {"_meta": {MADE_FOR_COPIES: True}},
    }
    cluster.create_index(job.into, compose(new_index_template(), own))
    (target,) = parts_for(cluster, Job(job.into))
    put_mapping(cluster, target)
    return target.uuid


def remove_target(cluster: Cluster, target: str) -> int:
    """Delete our copies, and the index too if we made it and it holds nothing else."""
    found = cluster.request("GET", path(target, "_mapping"), allow=(404,))
    cluster.request("POST", path(target, "_refresh"), allow=(404,))
    copies = count(cluster, target, IS_COPY)
    made_by_us = (
        (found or {}).get(target, {}).get("mappings", {}).get("_meta", {}).get(MADE_FOR_COPIES)
    )
    if made_by_us and copies == count(cluster, target):
        cluster.request("DELETE", path(target), allow=(404,))
        return copies
    return delete_matching(cluster, target, IS_COPY)


def copied(document: Document) -> dict[str, Any]:
    extra = {name: document.extra[name] for name in FAMILY_FIELDS if name in document.extra}
    return record_from_document(replace(document, extra=extra))


def read_copies(cluster: Cluster, target: str, shard: Shard, hits: Sequence[Hit]) -> list[Hit]:
    """For each hit, the address of its copy, with our object if the copy exists."""
    addresses = [
        {"_id": f"{hit['_index']}:{hit['_id']}" if shard.part.shares_ids else hit["_id"]}
        | ({"routing": hit["_routing"]} if "_routing" in hit else {})
        for hit in hits
    ]
    if not addresses:
        return []
    params, body = {"_source_includes": FIELD}, {"docs": addresses}
    found = cluster.request("POST", path(target, "_mget"), params=params, body=body)["docs"]
    if failed := next((copy["error"] for copy in found if "error" in copy), None):
        raise Interrupted(f'Index "{target}" cannot be read: {failed.get("reason")}')
    return [copy | {"_routing": hit.get("_routing")} for copy, hit in zip(found, hits, strict=True)]


def put_copy(
    shard: Shard, hit: Hit, copy: Hit, document: Document, keyterms: dict[str, Any]
) -> Action:
    origin = {"index": hit["_index"], "id": hit["_id"]}
    body = copied(document) | {FIELD: keyterms | {"shard": shard.key, "origin": origin}}
    action = Action("create", copy["_index"], copy["_id"], body, copy["_routing"])
    if not copy["found"]:
        return action
    return action._replace(
        operation="index", if_seq_no=copy["_seq_no"], if_primary_term=copy["_primary_term"]
    )


def send_copies(cluster: Cluster, actions: Sequence[Action]) -> list[Outcome]:
    outcomes = send(cluster, actions)
    # The source has not changed, so the document would not come round by itself.
    if any(map(is_superseded, outcomes)):
        raise Interrupted(f'Something else wrote to "{actions[0].index}" at the same moment.')
    return outcomes


def delete_copies(cluster: Cluster, copies: Sequence[Hit]) -> None:
    write(cluster, [deletion(copy) for copy in copies if copy["found"]])

"""`--into`: the mapped fields and their key-terms, copied to an index of our own."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from http import HTTPStatus
from typing import Any

from es_templates import compose, new_index_template
from features.document import Document
from indexer.cluster import Action, Cluster, Outcome, Refusal, path
from indexer.cluster.documents import (
    Hit,
    Interrupted,
    count,
    delete_matching,
    deletion,
    every,
    index_uuids,
    refresh,
    write,
)
from indexer.cluster.names import fault_in_name
from indexer.errors import UsageError
from indexer.readers.records import record_from_document
from indexer.stored.aliases import COPIES_OF, MADE_FOR_COPIES
from indexer.stored.hits import FAMILY_FIELDS
from indexer.stored.jobs import Job, list_jobs
from indexer.stored.keyterms import FIELD
from indexer.stored.shards import ConcreteIndex, Shard, resolve_indices
from indexer.stored.writes import address, is_superseded, put_mapping, send

SHARD = f"{FIELD}.shard"
IS_COPY = {"exists": {"field": SHARD}}


def check_no_other_job_copies_there(cluster: Cluster, job: Job) -> None:
    for other in list_jobs(cluster):
        if other.into == job.destination and other.index != job.index:
            raise UsageError(
                f'Index "{other.into}" holds the key-terms of "{other.index}", and only those.\n'
                f"To bring it up to date: keyterms run {other.index}"
            )


def check_target(cluster: Cluster, job: Job) -> None:
    """The target must be new, empty, or filled by this job alone."""
    check_no_other_job_copies_there(cluster, job)
    if fault := fault_in_name(cluster, job.into):
        raise UsageError(f"{fault}\nGive --into the name of one other index.")
    found = index_uuids(cluster, job.into)
    if job.into == job.index or found.keys() - {job.into}:
        raise UsageError(f'--into needs the name of one other index, and "{job.into}" is not that.')
    if not found:
        _check_templates(cluster, job.into)
    refresh(cluster, job.into)
    if count(cluster, job.into, every(but=[IS_COPY])):
        raise UsageError(
            f'Index "{job.into}" holds documents that are not ours, which could be overwritten.\n'
            "Nothing was written. Give --into the name of a new index."
        )


def _check_templates(cluster: Cluster, target: str) -> None:
    if _would_be_a_stream(cluster, target):
        raise _kept_for_streams(target)
    simulated = path("_index_template", "_simulate_index", target)
    found = cluster.request("POST", simulated, allow=(400, 403, 404)) or {}
    if aliases := found.get("template", {}).get("aliases"):
        raise UsageError(
            f'An index template would put "{target}" into the alias "{min(aliases)}", whose users '
            "would see our copies.\nNothing was written. Give --into a name that it does not match."
        )


def _would_be_a_stream(cluster: Cluster, target: str) -> bool:
    """A simulation does not show this, so the template that would win is looked up."""
    listed = cluster.request("GET", "/_index_template", allow=(400, 403, 404)) or {}
    templates = (entry["index_template"] for entry in listed.get("index_templates", ()))
    matching = [t for t in templates if any(fnmatchcase(target, p) for p in t["index_patterns"])]
    return "data_stream" in max(matching, key=lambda t: t.get("priority", 0), default={})


def _kept_for_streams(target: str) -> UsageError:
    return UsageError(
        f'An index template keeps the name "{target}" for a data stream, which cannot hold our '
        "copies.\nNothing was written. Give --into a name that it does not match."
    )


def prepare_target(cluster: Cluster, job: Job, indices: list[ConcreteIndex]) -> None:
    """Create the target if it is missing, and give it our mapping."""
    # With the same shards and routing, ids that differ only in routing stay apart.
    own = {
        "settings": {"number_of_shards": max(concrete.shards for concrete in indices)},
        "mappings": {"_meta": {MADE_FOR_COPIES: True, COPIES_OF: job.index}},
    }
    try:
        cluster.create_index(job.into, compose(new_index_template(), own))
    except Refusal as refusal:
        # A role that may not read the templates learns of it only here.
        if "creates data streams only" in str(refusal):
            raise _kept_for_streams(job.into) from None
        raise
    (target,) = resolve_indices(cluster, Job(job.into))
    put_mapping(cluster, target)
    if (meta := target.mappings.get("_meta", {})).get(COPIES_OF) != job.index:
        named = {"_meta": meta | {COPIES_OF: job.index}}
        cluster.request("PUT", path(job.into, "_mapping"), body=named)


def check_has_no_copies(cluster: Cluster, index: str) -> None:
    """For a name with no saved job. If that was lost, its owner still wants it left untouched."""
    params = {"filter_path": f"*.mappings._meta.{COPIES_OF}"}
    found = cluster.request("GET", "/_mapping", params=params, allow=(403,)) or {}
    for target, entry in sorted(found.items()):
        if entry["mappings"]["_meta"][COPIES_OF] == index and count(cluster, target, IS_COPY):
            raise UsageError(
                f'The key-terms of "{index}" have been going to "{target}", and that choice is no '
                f"longer saved.\nNothing was written. To go on, add --into {target} and any "
                f'--field options again. To write in place, delete "{target}" first.'
            )


def remove_target(cluster: Cluster, target: str) -> int:
    """Delete our copies, and the index too if we made it and it holds nothing else."""
    found = cluster.request("GET", path(target, "_mapping"), allow=(404,))
    refresh(cluster, target)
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


def copy_id(index: ConcreteIndex, hit: Hit) -> str:
    return f"{hit['_index']}:{hit['_id']}" if index.shares_ids else str(hit["_id"])


def read_copies(cluster: Cluster, target: str, shard: Shard, hits: Sequence[Hit]) -> list[Hit]:
    """For each hit, the address of its copy, with our object if the copy exists."""
    addresses = [address(copy_id(shard.index, hit), hit.get("_routing")) for hit in hits]
    found = _fetch(cluster, target, addresses)
    return [copy | {"_routing": hit.get("_routing")} for copy, hit in zip(found, hits, strict=True)]


def _fetch(cluster: Cluster, target: str, addresses: list[dict[str, str]]) -> list[Hit]:
    if not addresses:
        return []
    params, body = {"_source_includes": FIELD}, {"docs": addresses}
    if (found := cluster.get_many(target, body, params=params)) is None:
        raise Interrupted(f'Index "{target}" was deleted during the run.')
    return found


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
    if refused := [a for a, o in zip(actions, outcomes, strict=True) if is_superseded(o)]:
        _check_arrived(cluster, refused)
    return [Outcome(HTTPStatus.OK) if is_superseded(outcome) else outcome for outcome in outcomes]


def _check_arrived(cluster: Cluster, actions: Sequence[Action]) -> None:
    """A write whose reply was lost conflicts with its own repeat, and the copy is then as sent.

    Our object is enough to compare, since its fingerprint covers the copied fields.
    """
    target = actions[0].index
    found = _fetch(cluster, target, [address(action.id, action.routing) for action in actions])
    if [copy.get("_source", {}).get(FIELD) for copy in found] != [a.body[FIELD] for a in actions]:
        # The source has not changed, so the document would not come round by itself.
        raise Interrupted(f'Something else wrote to "{target}" at the same moment.')


def delete_copies(cluster: Cluster, copies: Sequence[Hit]) -> None:
    write(cluster, [deletion(copy) for copy in copies if copy["found"]])

"""Removes what a job wrote: our object from each document, or our copies, and then our state."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from http import HTTPStatus

from indexer.cluster import Cluster, Refusal, path
from indexer.cluster.documents import Hit, count, every, pages
from indexer.errors import InputError, KeytermsError
from indexer.labels.assign import forget
from indexer.statistics.snapshots import delete_snapshot
from indexer.stored import copies, safety
from indexer.stored.jobs import Job, delete_job, indices_run, job_for, saved_job, state_keys_of
from indexer.stored.keyterms import FIELD, HAS_KEYTERMS, is_our_key, is_surely_ours, stored_in
from indexer.stored.shards import (
    ConcreteIndex,
    Shard,
    count_documents,
    may_refresh,
    resolve_indices,
)
from indexer.stored.writes import Write, failure_of, is_superseded, write_objects
from indexer.sync.history import forget_runs
from indexer.sync.leases import delete_leases, holding
from indexer.sync.sweep import drop_state

_MOST_ROUNDS = 10
_PAGE = 1000
_MOST_NAMED = 10


def undo(
    cluster: Cluster, index: str, progress: Callable[[int, int], None] = lambda done, total: None
) -> int:
    """The number of documents that had key-terms. If it is cut short, call it again.

    Having removed all that it can, it raises if any key-terms are left.
    """
    job = job_for(cluster, index)
    parts = _remaining_parts(cluster, job)
    if not job.into:
        copies.check_target(cluster, job)
    keys = state_keys_of(cluster, index) | {part.key for part in parts}
    with holding(cluster, f"undo-{uuid.uuid4().hex[:7]}") as held:
        held.acquire(keys, lambda _: True, threading.Event())
        # From here on a run would start from the beginning, as it must if this is cut short.
        for lease in held.leases.values():
            lease.cursors = {}
        held.save()
        left: list[str] = []
        if job.into:
            removed = copies.remove_target(cluster, job.into)
        else:
            removed, left = _strip(cluster, parts, progress)
            left += _closed(cluster, job)
        # While some documents keep their labels, the fields and rules behind those stay too.
        if not left:
            left = _out_of_reach(cluster, job, parts)
            _forget(cluster, job, keys)
    if left:
        more = [f"And {len(left) - _MOST_NAMED:,} more."] * (len(left) > _MOST_NAMED)
        heading = f"Documents whose key-terms were removed: {removed:,}. Some are left:"
        raise KeytermsError("\n".join([heading, *left[:_MOST_NAMED], *more]))
    return removed


def _forget(cluster: Cluster, job: Job, keys: set[str]) -> None:
    drop_state(cluster, keys)
    forget_runs(cluster, job.index)
    delete_snapshot(cluster, job.destination)
    forget(cluster, job.destination)
    delete_job(cluster, job.index)
    # Last, since a run that has been waiting starts as soon as they are gone.
    delete_leases(cluster, keys)


def _remaining_parts(cluster: Cluster, job: Job) -> list[ConcreteIndex]:
    """The state of an index that has been deleted can still be removed."""
    try:
        return resolve_indices(cluster, job)
    except Refusal as refusal:
        if refusal.status == HTTPStatus.NOT_FOUND and saved_job(cluster, job.index):
            return []
        raise


def _closed(cluster: Cluster, job: Job) -> list[str]:
    params = {"expand_wildcards": "open,closed", "flat_settings": "true"}
    found = cluster.request("GET", path(job.index), params=params, allow=(404,)) or {}
    return [
        f'Index "{name}" is closed. Open it, and run undo again.'
        for name, entry in sorted(found.items())
        if "index.verified_before_close" in entry["settings"]
        and FIELD in entry.get("mappings", {}).get("properties", {})
    ]


def _out_of_reach(cluster: Cluster, job: Job, parts: list[ConcreteIndex]) -> list[str]:
    """Key-terms that have to do with this job, in indices that it does not write now."""
    if job.into:
        return [
            f'"{part.name}" itself holds key-terms, and --into leaves it untouched. '
            "To remove those too, run undo again."
            for part in parts
            if next(_holders(cluster, part), None)
        ]
    former = indices_run(cluster, job.index) - {part.name for part in parts}
    return [
        f'"{name}" is no longer part of "{job.index}". To remove its own: keyterms undo {name}'
        for name in sorted(former)
        if not saved_job(cluster, name) and _may_hold_keyterms(cluster, name)
    ]


def _may_hold_keyterms(cluster: Cluster, index: str) -> bool:
    try:
        return count(cluster, index, HAS_KEYTERMS) > 0
    except Refusal:  # closed, or not for this role to read
        return True


def _strip(
    cluster: Cluster, parts: list[ConcreteIndex], progress: Callable[[int, int], None]
) -> tuple[int, list[str]]:
    """How many objects were removed, and why others could not be."""
    for part in parts:
        may_refresh(cluster, part.name)
    total = count_documents(cluster, parts, HAS_KEYTERMS) if parts else 0
    removed, left = 0, {}
    for part in parts:
        try:
            for hit, reason in _removals(cluster, part):
                removed += not reason
                progress(removed, max(removed, total))
                if reason:
                    left[part.name, hit["_id"]] = f'"{hit["_id"]}" in "{part.name}": {reason}'
        except safety.Unsafe as error:
            advice = f'Index its documents again without "{FIELD}".'
            left[part.name, ""] = f"{str(error).splitlines()[0]} {advice}"
        except Refusal as error:
            left[part.name, ""] = str(error)
    return removed, list(left.values())


def _removals(cluster: Cluster, part: ConcreteIndex) -> Iterator[tuple[Hit, str]]:
    """Each document that had our object, and why it still has it, if so."""
    for _ in range(_MOST_ROUNDS):
        superseded = False
        for hits in filter(None, _holders(cluster, part)):
            safety.check_updatable(part)
            safety.check_versions(Shard(part), hits)
            outcomes = write_objects(cluster, part, [Write(hit, None) for hit in hits])
            superseded |= any(map(is_superseded, outcomes))
            for hit, outcome in zip(hits, outcomes, strict=True):
                if not is_superseded(outcome):
                    yield hit, failure_of(outcome)
        if not may_refresh(cluster, part.name) and superseded:
            time.sleep(1)  # the index's own refresh has to do
        if not superseded:
            return
    raise KeytermsError(f'Documents of "{part.name}" keep changing under us. Run undo again.')


def _holders(cluster: Cluster, part: ConcreteIndex) -> Iterator[list[Hit]]:
    """The documents with our object, from one page at a time.

    All are read: no query finds an object that the owner copied in before our mapping was there.
    """
    if not (safety.may_hold_our_field(part) and part.has_sequence_numbers):
        return
    is_ours = _is_ours if safety.has_our_mapping(part) else is_surely_ours
    versions = {"version": True, "seq_no_primary_term": True}
    body = {"query": every(part.filter), "_source": [FIELD], **versions}
    for hits in pages(cluster, part.name, body, min(_PAGE, part.largest_page)):
        yield list(filter(is_ours, hits))


def _is_ours(hit: Hit) -> bool:
    """Under our mapping, also what an owner's re-index has left of an object."""
    source = hit.get("_source", {})
    with suppress(InputError):
        stored_in(hit)
        return any(is_our_key(name) and value is not None for name, value in source.items())
    return False

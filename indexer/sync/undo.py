"""Removes what a job wrote: our object from each document, or our copies, and then our state."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from http import HTTPStatus

from indexer.cluster import Cluster, Refusal
from indexer.corpus.jobs import Job, delete_job, job_for, parts_of, saved_job
from indexer.corpus.labels import forget
from indexer.corpus.queries import Query, count, every, pages, refused_write
from indexer.corpus.snapshots import delete_snapshot
from indexer.errors import KeytermsError
from indexer.sync import copies, safety
from indexer.sync.history import forget_runs
from indexer.sync.leases import delete_leases, holding
from indexer.sync.payload import FIELD, HAS_KEYTERMS
from indexer.sync.source import Part, may_refresh, parts_for
from indexer.sync.sweep import drop_state
from indexer.sync.write_back import conditional, is_superseded, send

# A partial document can only set the field to null, which would stay in the owner's _source.
_REMOVAL = {"script": {"source": f"ctx._source.remove('{FIELD}')"}}
_MOST_ROUNDS = 10
_PAGE = 500


def undo(
    cluster: Cluster, index: str, progress: Callable[[int, int], None] = lambda done, total: None
) -> int:
    """The number of documents that had key-terms. If it is cut short, call it again."""
    job = job_for(cluster, index)
    parts = _remaining_parts(cluster, job)
    if not job.into:
        copies.check_target(cluster, job)
    keys = parts_of(cluster, index) | {part.key for part in parts}
    with holding(cluster, f"undo-{uuid.uuid4().hex[:7]}") as held:
        held.acquire(keys, lambda _: True, threading.Event())
        # From here on a run would start from the beginning, as it must if this is cut short.
        for lease in held.leases.values():
            lease.cursors = {}
        held.save()
        if job.into:
            removed = copies.remove_target(cluster, job.into)
        else:
            removed = _strip(cluster, job, parts, progress)
        delete_job(cluster, index)
    drop_state(cluster, keys)
    delete_leases(cluster, keys)
    forget_runs(cluster, index)
    delete_snapshot(cluster, job.destination)
    forget(cluster, job.destination)
    return removed


def _remaining_parts(cluster: Cluster, job: Job) -> list[Part]:
    """The state of an index that has been deleted can still be removed."""
    try:
        return parts_for(cluster, job)
    except Refusal as refusal:
        if refusal.status == HTTPStatus.NOT_FOUND and saved_job(cluster, job.index):
            return []
        raise


def _strip(
    cluster: Cluster, job: Job, parts: list[Part], progress: Callable[[int, int], None]
) -> int:
    if parts:
        may_refresh(cluster, job.index)
    held = {part.name: count(cluster, part.name, _ours(part)) for part in parts}
    parts = [part for part in parts if safety.has_our_mapping(part) and held[part.name]]
    for part in parts:
        safety.check_mapping(part)
    removed = 0
    for part in parts:
        for done in _removals(cluster, part):
            removed += done
            progress(removed, sum(held.values()))
    return removed


def _removals(cluster: Cluster, part: Part) -> Iterator[int]:
    body = {"query": _ours(part), "_source": False, "seq_no_primary_term": True}
    for _ in range(_MOST_ROUNDS):
        superseded = False
        for hits in pages(cluster, part.name, body, min(_PAGE, part.largest_page)):
            outcomes = send(cluster, [conditional(hit, _REMOVAL) for hit in hits])
            if failed := [o for o in outcomes if not (o.ok or is_superseded(o))]:
                raise refused_write(part.name, failed[0])
            superseded |= any(map(is_superseded, outcomes))
            yield sum(outcome.ok for outcome in outcomes)
        if not may_refresh(cluster, part.name) and superseded:
            time.sleep(1)  # the index's own refresh has to do
        if not superseded:
            return
    raise KeytermsError(f'Documents of "{part.name}" keep changing under us. Run undo again.')


def _ours(part: Part) -> Query:
    return every(part.filter, HAS_KEYTERMS)

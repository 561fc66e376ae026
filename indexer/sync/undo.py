"""Removes what a job wrote: our object from each document, or our copies, and then our state."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from http import HTTPStatus

from indexer.cluster import Cluster, Refusal
from indexer.corpus.jobs import Job, delete_job, job_for, parts_of, saved_job
from indexer.corpus.labels import forget
from indexer.corpus.queries import Hit, count, every, pages
from indexer.corpus.snapshots import delete_snapshot
from indexer.errors import KeytermsError
from indexer.sync import copies, safety
from indexer.sync.history import forget_runs
from indexer.sync.leases import delete_leases, holding
from indexer.sync.payload import FIELD, HAS_KEYTERMS, is_surely_ours
from indexer.sync.source import Part, Shard, may_refresh, parts_for
from indexer.sync.sweep import drop_state
from indexer.sync.write_back import conditional, count_written, send

log = logging.getLogger(__name__)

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
    if job.into and any(_begins_with_reindexed(cluster, part) for part in parts):
        log.warning(
            '"%s" itself holds key-terms that were re-indexed into it, and --into leaves it '
            "untouched. To remove those too, run undo again.",
            index,
        )
    return removed


def _begins_with_reindexed(cluster: Cluster, part: Part) -> bool:
    return not safety.has_our_mapping(part) and bool(next(_holders(cluster, part), None))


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
    try:
        held = [(part, documents) for part in parts if (documents := _removable(cluster, part))]
    except safety.Unsafe as error:
        cause = str(error).partition("\n")[0]
        raise safety.Unsafe(
            f'{cause}\nNothing was removed. Index its documents again without "{FIELD}".'
        ) from None
    total = sum(documents for _, documents in held)
    removed = 0
    for part, _ in held:
        for done in _removals(cluster, part):
            removed += done
            progress(removed, total)
    return removed


def _removable(cluster: Cluster, part: Part) -> int:
    """The number of documents with our object. Raises if removing it would do harm."""
    if safety.has_our_mapping(part):
        documents = count(cluster, part.name, every(part.filter, HAS_KEYTERMS))
    else:
        documents = 0
        for hits in _holders(cluster, part):
            safety.check_versions(Shard(part), hits)
            documents += len(hits)
    if documents:
        safety.check_updatable(part)
    return documents


def _removals(cluster: Cluster, part: Part) -> Iterator[int]:
    for _ in range(_MOST_ROUNDS):
        superseded = False
        for hits in _holders(cluster, part):
            actions = [conditional(hit, _REMOVAL) for hit in hits]
            removed = count_written(actions, send(cluster, actions))
            superseded |= removed < len(hits)
            yield removed
        if not may_refresh(cluster, part.name) and superseded:
            time.sleep(1)  # the index's own refresh has to do
        if not superseded:
            return
    raise KeytermsError(f'Documents of "{part.name}" keep changing under us. Run undo again.')


def _holders(cluster: Cluster, part: Part) -> Iterator[list[Hit]]:
    """The documents with our object, a page at a time."""
    size, versions = min(_PAGE, part.largest_page), {"version": True, "seq_no_primary_term": True}
    if safety.has_our_mapping(part):
        body = {"query": every(part.filter, HAS_KEYTERMS), "_source": False, **versions}
        yield from pages(cluster, part.name, body, size)
    elif safety.may_hold_our_field(part) and part.has_sequence_numbers:
        # An owner's `_reindex` brings our objects but not our mapping, so no query can find them.
        body = {"query": every(part.filter), "_source": [FIELD], **versions}
        for hits in pages(cluster, part.name, body, size):
            yield [hit for hit in hits if is_surely_ours(hit.get("_source", {}).get(FIELD))]

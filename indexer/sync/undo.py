"""Removes what a job wrote: our object from each document, or our copies, and then our state."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from http import HTTPStatus
from typing import NamedTuple

from indexer.cluster import Cluster, Refusal
from indexer.corpus.jobs import Job, delete_job, job_for, parts_of, saved_job
from indexer.corpus.labels import forget
from indexer.corpus.queries import Hit, Query, count, every, pages
from indexer.corpus.snapshots import delete_snapshot
from indexer.errors import KeytermsError
from indexer.sync import copies, safety
from indexer.sync.history import forget_runs
from indexer.sync.leases import delete_leases, holding
from indexer.sync.payload import FIELD, HAS_KEYTERMS, is_surely_ours
from indexer.sync.source import Part, Shard, may_refresh, parts_for, shards_of
from indexer.sync.sweep import drop_state
from indexer.sync.write_back import conditional, count_written, send

log = logging.getLogger(__name__)

# A partial document can only set the field to null, which would stay in the owner's _source.
_REMOVAL = {"script": {"source": f"ctx._source.remove('{FIELD}')"}}
_MOST_ROUNDS = 10
_PAGE = 500
_VERSIONS = {"version": True, "seq_no_primary_term": True}


class _Held(NamedTuple):
    """How many documents of an index have our object."""

    part: Part
    indexed: int
    reindexed: int  # the owner copied them in without our mapping, so no query finds them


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
    return bool(next(_reindexed(cluster, Shard(part)), None))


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
        held = [_removable(cluster, job, part) for part in parts]
    except safety.Unsafe as error:
        cause = str(error).partition("\n")[0]
        raise safety.Unsafe(
            f'{cause}\nNothing was removed. Index its documents again without "{FIELD}".'
        ) from None
    total = sum(each.indexed + each.reindexed for each in held)
    removed = 0
    for each in held:
        for done in _removals(cluster, each):
            removed += done
            progress(removed, total)
    return removed


def _removable(cluster: Cluster, job: Job, part: Part) -> _Held:
    """Raises if removing them would do harm."""
    indexed = count(cluster, part.name, _indexed(part)) if safety.has_our_mapping(part) else 0
    reindexed = 0
    for shard in shards_of(cluster, job, [part], refreshable=True):
        for hits in _reindexed(cluster, shard):
            safety.check_versions(shard, hits)
            reindexed += len(hits)
    if indexed or reindexed:
        safety.check_updatable(part)
    return _Held(part, indexed, reindexed)


def _removals(cluster: Cluster, held: _Held) -> Iterator[int]:
    part = held.part
    for _ in range(_MOST_ROUNDS):
        superseded = False
        for hits in _holders(cluster, held):
            actions = [conditional(hit, _REMOVAL) for hit in hits]
            removed = count_written(actions, send(cluster, actions))
            superseded |= removed < len(hits)
            yield removed
        if not may_refresh(cluster, part.name) and superseded:
            time.sleep(1)  # the index's own refresh has to do
        if not superseded:
            return
    raise KeytermsError(f'Documents of "{part.name}" keep changing under us. Run undo again.')


def _holders(cluster: Cluster, held: _Held) -> Iterator[list[Hit]]:
    """The documents with our object, a page at a time."""
    part = held.part
    if held.reindexed:
        yield from _reindexed(cluster, Shard(part))
    if held.indexed:
        body = {"query": _indexed(part), "_source": False, **_VERSIONS}
        yield from pages(cluster, part.name, body, min(_PAGE, part.largest_page))


def _indexed(part: Part) -> Query:
    return every(part.filter, HAS_KEYTERMS)


def _reindexed(cluster: Cluster, shard: Shard) -> Iterator[list[Hit]]:
    part = shard.part
    if not (safety.may_hold_our_field(part) and part.has_sequence_numbers):
        return
    query = every(part.filter, but=[HAS_KEYTERMS] if safety.has_our_mapping(part) else [])
    body = {"query": query, "_source": [FIELD], **_VERSIONS}
    for hits in pages(cluster, part.name, body, min(_PAGE, part.largest_page), shard.params):
        yield [hit for hit in hits if is_surely_ours(hit.get("_source", {}).get(FIELD))]

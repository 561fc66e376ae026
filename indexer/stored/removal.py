"""Removes our object from the documents of an index that was written in place."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from indexer.cluster import Cluster, Refusal, path
from indexer.cluster.documents import CLOSED, Hit, count, every, may_refresh, pages
from indexer.errors import InputError, KeytermsError
from indexer.stored import safety
from indexer.stored.aliases import meant_indices
from indexer.stored.jobs import Job, list_jobs
from indexer.stored.keyterms import FIELD, HAS_KEYTERMS, is_our_key, is_surely_ours, stored_in
from indexer.stored.shards import ConcreteIndex, Shard, count_documents
from indexer.stored.writes import Write, failure_of, is_superseded, write_objects

_MOST_ROUNDS = 10
_PAGE = 1000


def remove_objects(
    cluster: Cluster, indices: list[ConcreteIndex], progress: Callable[[int, int], None]
) -> tuple[int, list[str]]:
    """How many objects were removed, and why others could not be."""
    for concrete in indices:
        may_refresh(cluster, concrete.name)
    total = count_documents(cluster, indices, HAS_KEYTERMS) if indices else 0
    removed, left = 0, {}
    for concrete in indices:
        try:
            for hit, reason in _removals(cluster, concrete):
                removed += not reason
                progress(removed, max(removed, total))
                if reason:
                    left[concrete.name, hit["_id"]] = (
                        f'"{hit["_id"]}" in "{concrete.name}": {reason}'
                    )
        except safety.Unsafe as error:
            advice = f'Index its documents again without "{FIELD}".'
            left[concrete.name, ""] = f"{str(error).splitlines()[0]} {advice}"
        except Refusal as error:
            left[concrete.name, ""] = str(error)
    return removed, list(left.values())


def _removals(cluster: Cluster, concrete: ConcreteIndex) -> Iterator[tuple[Hit, str]]:
    """Each document that had our object, and why it still has it, if so."""
    for _ in range(_MOST_ROUNDS):
        superseded = False
        for hits in filter(None, hits_with_object(cluster, concrete)):
            safety.check_updatable(concrete)
            safety.check_versions(Shard(concrete), hits)
            outcomes = write_objects(cluster, concrete, [Write(hit, None) for hit in hits])
            superseded |= any(map(is_superseded, outcomes))
            for hit, outcome in zip(hits, outcomes, strict=True):
                if not is_superseded(outcome):
                    yield hit, failure_of(outcome)
        if not may_refresh(cluster, concrete.name) and superseded:
            time.sleep(1)  # the index's own refresh has to do
        if not superseded:
            return
    raise KeytermsError(f'Documents of "{concrete.name}" keep changing under us. Run undo again.')


def hits_with_object(cluster: Cluster, concrete: ConcreteIndex) -> Iterator[list[Hit]]:
    """The documents with our object, from one page at a time.

    All are read: no query finds an object that the owner copied in before our mapping was there.
    """
    if not (safety.may_hold_our_field(concrete) and concrete.has_sequence_numbers):
        return
    is_ours = _is_ours if safety.has_our_mapping(concrete) else is_surely_ours
    versions = {"version": True, "seq_no_primary_term": True}
    body = {"query": every(concrete.filter), "_source": [FIELD], **versions}
    for hits in pages(cluster, concrete.name, body, min(_PAGE, concrete.largest_page)):
        yield list(filter(is_ours, hits))


def _is_ours(hit: Hit) -> bool:
    """Under our mapping, also what an owner's re-index has left of an object."""
    source = hit.get("_source", {})
    with suppress(InputError):
        stored_in(hit)
        return any(is_our_key(name) and value is not None for name, value in source.items())
    return False


def closed_with_objects(cluster: Cluster, job: Job) -> list[str]:
    """A message for each closed index that has our mapping."""
    params = {"expand_wildcards": "open,closed", "flat_settings": "true"}
    found = cluster.request("GET", path(job.index), params=params, allow=(404,)) or {}
    return [
        f'Index "{name}" is closed. Open it, and run undo again.'
        for name, entry in sorted(found.items())
        if CLOSED in entry["settings"] and FIELD in entry.get("mappings", {}).get("properties", {})
    ]


def outside_every_filter(cluster: Cluster, job: Job, indices: list[ConcreteIndex]) -> list[str]:
    """A message for each index in which documents with key-terms have left the job's alias.

    They are only named, since a service with another state prefix may have written them.
    """
    filtered, messages = {index.name for index in indices if index.filter}, []
    names = [job.index, *(other.index for other in list_jobs(cluster) if not other.into)]
    for index in meant_indices(cluster, job.index) if filtered else ():
        filters = [every(index.filter_for(name)) for name in names if index.is_reached_by(name)]
        if left := count(cluster, index.name, every(HAS_KEYTERMS, but=filters)):
            messages.append(
                f'{left:,} in "{index.name}" are outside "{job.index}". To remove them, with those '
                f"of its other aliases: keyterms undo {index.name}"
            )
    return messages


def may_hold_keyterms(cluster: Cluster, index: str) -> bool:
    try:
        return count(cluster, index, HAS_KEYTERMS) > 0
    except Refusal:  # closed, or not for this role to read
        return True

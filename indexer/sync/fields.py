"""Refuses a field mapping that would find no text, and offers the fields that there are."""

import logging

from indexer.cluster import Cluster
from indexer.corpus.jobs import Job, saved_job
from indexer.corpus.queries import Hit, Query, count, every
from indexer.errors import KeytermsError
from indexer.readers.fields import TEXT_FIELDS
from indexer.readers.records import values_at
from indexer.sync.payload import HAS_KEYTERMS
from indexer.sync.reading import record_of, wanted_fields
from indexer.sync.safety import quoted
from indexer.sync.source import Part, text_paths

log = logging.getLogger(__name__)

# For fields that are in _source but not indexed, which no query can find.
_SAMPLE = 100


def check_fields(cluster: Cluster, job: Job, parts: list[Part]) -> bool:
    """Refuse fields that match no document. False if there is no document to tell by."""
    # Fields that have worked stay good: where the owner emptied them, the terms have to go.
    if saved_job(cluster, job.index) == job and count(cluster, job.destination, HAS_KEYTERMS):
        return True
    size = _SAMPLE // len(parts) + 1
    samples = [hit for part in parts for hit in _sample(cluster, job, part, None, size)]
    if not samples:
        return False
    chosen = {path for name, paths in job.fields.mapped.items() if name != "id" for path in paths}
    held = {
        path
        for path in {*job.fields.text_paths, *chosen}
        if _hold(samples, path) or any(_has_readable(cluster, job, part, path) for part in parts)
    }
    missing = sorted(chosen - held)
    if not missing and held.isdisjoint(job.fields.text_paths):
        missing = list(job.fields.text_paths or TEXT_FIELDS)
    if missing:
        raise _no_match(cluster, job, missing)
    return True


def _has_readable(cluster: Cluster, job: Job, part: Part, path: str) -> bool:
    hits = _sample(cluster, job, part, {"exists": {"field": path}}, 5)
    if hits and not _hold(hits, path) and (part.filters_source or not part.has_source):
        log.warning(
            '"%s" of "%s" is neither in _source nor stored: it is not read.', path, part.name
        )
    return _hold(hits, path)


def _sample(cluster: Cluster, job: Job, part: Part, query: Query | None, size: int) -> list[Hit]:
    body = {
        "size": min(size, part.largest_page),
        "track_total_hits": False,
        "query": every(part.filter, query),
    }
    found = cluster.search(part.name, body | wanted_fields(part, job.fields))
    return list(found["hits"]["hits"])


def _hold(hits: list[Hit], path: str) -> bool:
    return any(values_at(record_of(hit), path) for hit in hits)


def _no_match(cluster: Cluster, job: Job, missing: list[str]) -> KeytermsError:
    types = text_paths(cluster, job.index)
    texts = [path for path, kind in types.items() if "text" in kind and path not in missing]
    offer = f" Its text fields are {quoted(texts[:20])}." if texts else ""
    return KeytermsError(
        f'No document of "{job.index}" has a readable field {quoted(missing, " or ")}.{offer}\n'
        "Nothing was written. Say which fields to read, as in: "
        f"--field text={texts[0] if texts else 'body.content'}"
    )

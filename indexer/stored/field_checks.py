"""Refuses a field mapping that can find no text, and offers the fields that there are."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from indexer.cluster import Cluster
from indexer.cluster.documents import Hit, Query, count, every, scroll
from indexer.errors import KeytermsError
from indexer.readers.fields import TEXT_FIELDS
from indexer.readers.records import values_at
from indexer.stored.hits import record_of, wanted_fields
from indexer.stored.jobs import Job, saved_job
from indexer.stored.keyterms import FIELD, HAS_KEYTERMS
from indexer.stored.safety import quoted
from indexer.stored.shards import ConcreteIndex, resolve_indices, text_paths

log = logging.getLogger(__name__)

_SAMPLE = 100
# No query finds a field that is in _source but not in the mapping, so documents are read for it.
_MOST_SAMPLES = 100
# A value of this many words is text, rather than an id or a name.
_WORDS_OF_TEXT = 5
# The mapping does not show what is inside these.
_OPAQUE = ("object", "nested", "flat_object", "flattened")
_MOST_OFFERED = 100


class WrongFields(KeytermsError):
    """The fields to read do not suit the index."""


def check_fields(cluster: Cluster, job: Job, indices: list[ConcreteIndex]) -> bool:
    """Refuse fields that cannot work. False if there is no document to tell by."""
    # Fields that have worked stay good: where the owner emptied them, the terms have to go.
    if _have_worked(cluster, job):
        return True
    if not (samples := _samples(cluster, job, indices)):
        return False
    if warning := _warning(cluster, job, indices, samples):
        log.warning("%s", warning)
    return True


def review_fields(cluster: Cluster, job: Job, indices: list[ConcreteIndex]) -> str:
    """For `doctor`: what a run would warn of, if anything. Raises if documents would fail."""
    if _have_worked(cluster, job):
        return ""
    if not (samples := _samples(cluster, job, indices)):
        return "The index is empty, so they cannot be checked."
    found = [hit for path in job.fields.text_paths for hit in _holding(cluster, job, indices, path)]
    if failing := _with_objects(job, samples + found):
        raise _holds_objects(job, failing)
    return _warning(cluster, job, indices, samples)


def unread_fields(cluster: Cluster, job: Job, indices: list[ConcreteIndex]) -> list[str]:
    """A sentence for each field to be read that documents have, but the index does not keep."""
    return [
        f'"{index.name}" leaves "{path}" out of _source and does not store it, so it is not read.'
        for index in indices
        if index.filters_source or not index.has_source
        for path in job.fields.source_paths
        if (hits := _holding(cluster, job, [index], path)) and not _hold(hits, path)
    ]


def choosable_paths(cluster: Cluster, index: str) -> dict[str, str]:
    """The mapped fields with their types, and the text that a sample has in `_source` alone."""
    indices, types = resolve_indices(cluster, Job(index)), text_paths(cluster, index)
    size = _SAMPLE // len(indices) + 1
    # What is mapped may be large, and is known already.
    others = {"_source": {"excludes": [FIELD, *(p for p in types if types[p] not in _OPAQUE)]}}
    readable = (each for each in indices if each.has_source and not each.blocks_reads)
    hits = (hit for each in readable for hit in _search(cluster, each, None, size, others))
    found = Counter(path[1:] for hit in hits for path, _ in _strings(record_of(hit), ""))
    inner = sorted(path for path, _ in found.most_common(_MOST_OFFERED))
    mapped = {path: kind for path, kind in types.items() if kind not in _OPAQUE}
    return mapped | {path: "only in _source" for path in inner if path not in mapped}


def _have_worked(cluster: Cluster, job: Job) -> bool:
    is_saved = saved_job(cluster, job.index) == job
    return is_saved and count(cluster, job.destination, HAS_KEYTERMS) > 0


def _warning(cluster: Cluster, job: Job, indices: list[ConcreteIndex], samples: list[Hit]) -> str:
    """A warning of fields that are empty so far. Raises where a mistake is the likelier cause."""
    if len(failing := _with_objects(job, samples)) > len(samples) / 2:
        raise _holds_objects(job, failing)
    chosen = {path for name, paths in job.fields.mapped.items() if name != "id" for path in paths}
    texts, types = set(job.fields.text_paths), text_paths(cluster, job.index)
    held, unreadable = set(), set()
    for path in texts | chosen:
        hits = samples if _hold(samples, path) else _holding(cluster, job, indices, path)
        if _hold(hits, path):
            held.add(path)
        elif hits:
            unreadable.add(path)
            log.warning('"%s" is neither in _source nor stored: it is not read.', path)

    def missing() -> set[str]:
        return chosen - held or (texts or set(TEXT_FIELDS) if held.isdisjoint(texts) else set())

    if unmapped := missing() - types.keys() - unreadable:
        held |= _in_source_only(cluster, indices, unmapped)
    if not (empty := missing()):
        return ""
    cause = f'No document of "{job.index}" has a readable field {quoted(sorted(empty), " or ")}'
    if left_out := empty & unreadable:
        cause += f" (the index leaves {quoted(sorted(left_out))} out of _source)"
    others = [path for path, kind in types.items() if "text" in kind and path not in empty]
    offer = f" Its text fields are {quoted(others[:20])}." if others else ""
    advice = f"as in: --field text={others[0] if others else 'body.content'}"
    expected = empty & (types.keys() - unreadable)
    if empty <= chosen:
        is_mistake = expected != empty
    else:
        is_mistake = not expected and (not texts or bool(unreadable) or _has_text(cluster, indices))
    # Saved fields were accepted once, as for an index that was empty when its watch began.
    if is_mistake and saved_job(cluster, job.index) != job:
        raise WrongFields(
            f"{cause}.{offer}\nNothing was written. Say which fields to read, {advice}"
        )
    return f"{cause} yet.{offer}\nIt is read once it is filled. Or name other fields, {advice}"


def _samples(cluster: Cluster, job: Job, indices: list[ConcreteIndex]) -> list[Hit]:
    size = _SAMPLE // len(indices) + 1
    asked = ((index, wanted_fields(index, job.fields)) for index in indices)
    return [hit for index, wanted in asked for hit in _search(cluster, index, None, size, wanted)]


def _holding(cluster: Cluster, job: Job, indices: list[ConcreteIndex], path: str) -> list[Hit]:
    """A few documents in which the path is indexed. Nested ones do not show so."""
    exists = {"exists": {"field": path}}
    found = (
        _search(cluster, index, exists, 5, wanted_fields(index, job.fields)) for index in indices
    )
    return next(filter(None, found), [])


def _search(
    cluster: Cluster,
    index: ConcreteIndex,
    query: Query | None,
    size: int,
    wanted: Mapping[str, Any],
) -> list[Hit]:
    body = {
        "size": min(size, index.largest_page),
        "track_total_hits": False,
        "query": every(index.filter, query),
    }
    return list(cluster.search(index.name, {**body, **wanted})["hits"]["hits"])


def _in_source_only(cluster: Cluster, indices: list[ConcreteIndex], paths: set[str]) -> set[str]:
    def pages() -> Iterator[list[Hit]]:
        for index in indices:
            if index.has_source:
                body = {"query": every(index.filter), "_source": sorted(paths)}
                yield from scroll(cluster, index.name, body, min(_SAMPLE, index.largest_page))

    held: set[str] = set()
    for hits in islice(pages(), _MOST_SAMPLES):
        held |= {path for path in paths if _hold(hits, path)}
        if held == paths:
            break
    return held


def _has_text(cluster: Cluster, indices: list[ConcreteIndex]) -> bool:
    """Whether the documents have text in any field at all, or are records that await theirs."""
    hits = (hit for index in indices for hit in _search(cluster, index, None, 10, {}))
    strings = (string for hit in hits for _, string in _strings(record_of(hit), ""))
    return any(len(string.split(maxsplit=_WORDS_OF_TEXT)) >= _WORDS_OF_TEXT for string in strings)


def _hold(hits: list[Hit], path: str) -> bool:
    return any(values_at(record_of(hit), path) for hit in hits)


def _objects(hits: list[Hit], path: str) -> list[Any]:
    values = (value for hit in hits for value in values_at(record_of(hit), path))
    return [value for value in values if value and isinstance(value, dict)]


def _with_objects(job: Job, hits: list[Hit]) -> list[Hit]:
    return [hit for hit in hits if any(_objects([hit], path) for path in job.fields.text_paths)]


def _holds_objects(job: Job, failing: list[Hit]) -> WrongFields:
    """The advice has every option, since those of a run replace all that were saved."""
    better = {
        path: _text_inside(objects, path)
        for path in job.fields.text_paths
        if (objects := _objects(failing, path))
    }
    options = [
        f"--field {name}={','.join(filter(None, (better.get(path, path) for path in paths)))}"
        for name, paths in {**job.fields.paths, **job.fields.mapped}.items()
        if name in job.fields.mapped or not better.keys().isdisjoint(paths)
    ]
    return WrongFields(
        f'Documents of "{job.index}" have an object in {quoted(list(better))}, not text, and so '
        f"will fail.\nNothing was written. Name the part that holds the text: {' '.join(options)}"
    )


def _text_inside(objects: list[Any], path: str) -> str:
    """The path of the English version if there is one, else of the longest text, else none."""
    found = sorted(_strings(objects, path), key=lambda s: (s[0].endswith(".en"), len(s[1])))
    return found[-1][0] if found else ""


def _strings(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, path)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _strings(item, f"{path}.{key}")

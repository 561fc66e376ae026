"""What is remembered of how an index is run: its field mapping, and where its key-terms go."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from indexer.cluster import Cluster, path
from indexer.cluster.documents import Query, digest, every
from indexer.cluster.state import StateIndex
from indexer.readers.fields import DEFAULT_FIELDS, Fields
from indexer.stored.aliases import IndexMetadata, have_same_filters, meant_indices

_MOST_JOBS = 10_000


@dataclass(frozen=True)
class Job:
    """`index` is the name as the user gave it: an index, alias, pattern or data stream."""

    index: str
    fields: Fields = DEFAULT_FIELDS
    into: str = ""
    # The job as it was read from the cluster. Where this one differs, the caller has changed it.
    as_read: "Job | None" = field(default=None, compare=False, repr=False)

    @property
    def destination(self) -> str:
        """Where the key-terms are. Labels, rules and statistics go by this name."""
        return self.into or self.index


def saved_job(cluster: Cluster, index: str) -> Job | None:
    stored = _stored(cluster, index)
    return _job(stored) if stored else None


def job_for(cluster: Cluster, index: str) -> Job:
    """The saved job; else one with the fields that the same documents have under another name."""
    if job := saved_job(cluster, index):
        return job
    indices = meant_indices(cluster, index)
    sharing = list_jobs(cluster, {"terms": {"uuids": _uuids(indices)}})
    others = [other for other in sharing if have_same_filters(indices, index, other.index)]
    return _as_read(Job(index, others[0].fields) if others else Job(index))


def fields_for(cluster: Cluster, index: str) -> Fields:
    return job_for(cluster, index).fields


def list_jobs(cluster: Cluster, query: Query | None = None) -> list[Job]:
    body = {"query": every(query), "size": _MOST_JOBS, "sort": ["index"]}
    found = cluster.search(cluster.state_index("jobs", create=False), body, allow=(404,))
    return [_job(hit["_source"]) for hit in found["hits"]["hits"]] if found else []


def save_job(cluster: Cluster, job: Job, parts: Mapping[str, str] | None = None) -> Job:
    """Save what the caller has changed, keep what others have, and give the job as it now is.

    `parts` has each concrete index's name, by the key of its state. By default they stay.
    """
    while True:
        found = _get(cluster, job.index)
        stored = found["_source"] if found else {}
        merged = merged_with(job, _job(stored) if found else None)
        run_in_place = _indices_run(cluster, stored)
        if parts and not merged.into:
            run_in_place.update(filter(None, parts.values()))
        names = _parts(stored) if parts is None else parts
        body = {
            "index": job.index,
            "fields": merged.fields.to_json(),
            "into": merged.into,
            "uuids": _uuids(meant_indices(cluster, job.index)),
            "parts": sorted(names),
            "part_names": dict(names),
            "run_in_place": sorted(run_in_place),
        }
        if body == stored or StateIndex(cluster, "jobs").put(digest(job.index), body, over=found):
            return _as_read(merged)


def merged_with(job: Job, saved: Job | None) -> Job:
    """The saved job, with whatever the caller has changed in `job` since reading it."""
    if saved is None or job.as_read is None:
        return job
    fields = saved.fields if job.fields == job.as_read.fields else job.fields
    return Job(job.index, fields, saved.into if job.into == job.as_read.into else job.into, saved)


def state_keys_of(cluster: Cluster, index: str) -> set[str]:
    return set(index_names(cluster, index))


def index_names(cluster: Cluster, index: str) -> dict[str, str]:
    """The name of each of the job's concrete indices, by the key of its state; "" if unknown."""
    return _parts(_stored(cluster, index))


def _parts(stored: dict[str, Any]) -> dict[str, str]:
    return {key: stored.get("part_names", {}).get(key, "") for key in stored.get("parts", ())}


def indices_run(cluster: Cluster, index: str) -> set[str]:
    """Every concrete index that the job has been run on in place. Some may no longer exist."""
    return _indices_run(cluster, _stored(cluster, index))


def _indices_run(cluster: Cluster, stored: dict[str, Any]) -> set[str]:
    if "run_in_place" in stored or not stored or stored["into"]:
        return set(stored.get("run_in_place", ()))
    # The first release kept only UUIDs.
    found = cluster.request("GET", path("*", "_settings", "index.uuid"), allow=(403,)) or {}
    return {
        n for n, entry in found.items() if entry["settings"]["index"]["uuid"] in stored["uuids"]
    }


def delete_job(cluster: Cluster, index: str) -> None:
    target = path(cluster.state_index("jobs", create=False), "_doc", digest(index))
    cluster.request("DELETE", target, params={"refresh": True}, allow=(404,))


def _get(cluster: Cluster, index: str) -> Any:
    target = path(cluster.state_index("jobs", create=False), "_doc", digest(index))
    return cluster.request("GET", target, allow=(404,))


def _stored(cluster: Cluster, index: str) -> dict[str, Any]:
    found = _get(cluster, index)
    return dict(found["_source"]) if found else {}


def _job(stored: dict[str, Any]) -> Job:
    return _as_read(Job(stored["index"], Fields.from_json(stored["fields"]), stored["into"]))


def _as_read(job: Job) -> Job:
    return replace(job, as_read=replace(job, as_read=None))


def _uuids(indices: list[IndexMetadata]) -> list[str]:
    return sorted(uuid for index in indices if (uuid := index.settings.get("index.uuid")))

"""What is remembered of how an index is run: its field mapping, and where its key-terms go."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from indexer.cluster import Cluster
from indexer.cluster.documents import Query, digest, index_uuids
from indexer.cluster.state import StateIndex
from indexer.readers.fields import DEFAULT_FIELDS, Fields
from indexer.stored.aliases import have_same_filters, is_deleted, meant_indices, uuids_of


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
    job = job_serving(cluster, index)
    if job and job.index == index:
        return job
    return _as_read(Job(index, job.fields) if job else Job(index))


def job_serving(cluster: Cluster, index: str) -> Job | None:
    """The saved job; else that of the same documents under another name, such as their alias."""
    if job := saved_job(cluster, index):
        return job
    indices = meant_indices(cluster, index)
    sharing = list_jobs(cluster, {"terms": {"uuids": sorted(uuids_of(indices))}})
    return next((job for job in sharing if have_same_filters(indices, index, job.index)), None)


def fields_for(cluster: Cluster, index: str) -> Fields:
    return job_for(cluster, index).fields


def list_jobs(cluster: Cluster, query: Query | None = None) -> list[Job]:
    return [_job(hit["_source"]) for hit in StateIndex(cluster, "jobs").find(query, sort=["index"])]


def current_jobs(cluster: Cluster) -> list[Job]:
    """Less those of deleted indices, which stay saved for a successor."""
    return [job for job in list_jobs(cluster) if not is_deleted(cluster, job.index)]


def save_job(cluster: Cluster, job: Job, indices: Mapping[str, str] | None = None) -> Job:
    """Save what the caller has changed, keep what others have, and give the job as it now is.

    `indices` has each concrete index's name, by the key of its state. By default they stay.
    """
    jobs = StateIndex(cluster, "jobs")
    while True:
        found = jobs.get(digest(job.index))
        stored = found["_source"] if found else {}
        merged = merged_with(job, _job(stored) if found else None)
        run_in_place = _indices_run(cluster, stored)
        if indices and not merged.into:
            run_in_place.update(filter(None, indices.values()))
        names = _index_names(stored) if indices is None else indices
        body = {
            "index": job.index,
            "fields": merged.fields.to_json(),
            "into": merged.into,
            "uuids": sorted(uuids_of(meant_indices(cluster, job.index))),
            "parts": sorted(names),
            "part_names": dict(names),
            "run_in_place": sorted(run_in_place),
        }
        if body == stored or jobs.put(digest(job.index), body, over=found):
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
    return _index_names(_stored(cluster, index))


def _index_names(stored: dict[str, Any]) -> dict[str, str]:
    return {key: stored.get("part_names", {}).get(key, "") for key in stored.get("parts", ())}


def indices_run(cluster: Cluster, index: str) -> set[str]:
    """Every concrete index that the job has been run on in place. Some may no longer exist."""
    return _indices_run(cluster, _stored(cluster, index))


def _indices_run(cluster: Cluster, stored: dict[str, Any]) -> set[str]:
    if "run_in_place" in stored or not stored or stored["into"]:
        return set(stored.get("run_in_place", ()))
    # The first release kept only UUIDs.
    found = index_uuids(cluster, "*", allow=(403,))
    return {name for name, uuid in found.items() if uuid in stored["uuids"]}


def delete_job(cluster: Cluster, index: str) -> None:
    StateIndex(cluster, "jobs").delete(digest(index))


def _stored(cluster: Cluster, index: str) -> dict[str, Any]:
    found = StateIndex(cluster, "jobs").get(digest(index))
    return dict(found["_source"]) if found else {}


def _job(stored: dict[str, Any]) -> Job:
    return _as_read(Job(stored["index"], Fields.from_json(stored["fields"]), stored["into"]))


def _as_read(job: Job) -> Job:
    return replace(job, as_read=replace(job, as_read=None))

"""What is remembered of how an index is run: its field mapping, and where its key-terms go."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from indexer.cluster import Cluster, path
from indexer.corpus.queries import Query, digest, every
from indexer.readers.fields import DEFAULT_FIELDS, Fields

_MOST_JOBS = 10_000


@dataclass(frozen=True)
class Job:
    """`index` is the name as the user gave it: an index, alias, pattern or data stream."""

    index: str
    fields: Fields = DEFAULT_FIELDS
    into: str = ""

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
    others = jobs_sharing(cluster, index)
    return Job(index, others[0].fields) if others else Job(index)


def fields_for(cluster: Cluster, index: str) -> Fields:
    return job_for(cluster, index).fields


def list_jobs(cluster: Cluster, query: Query | None = None) -> list[Job]:
    body = {"query": every(query), "size": _MOST_JOBS, "sort": ["index"]}
    found = cluster.search(cluster.state_index("jobs", create=False), body, allow=(404,))
    return [_job(hit["_source"]) for hit in found["hits"]["hits"]] if found else []


def jobs_sharing(cluster: Cluster, index: str) -> list[Job]:
    """The saved jobs that reach any of the same concrete indices."""
    return list_jobs(cluster, {"terms": {"uuids": _uuids(cluster, index)}})


def save_job(cluster: Cluster, job: Job, parts: Iterable[str] | None = None) -> None:
    """`parts` name the state of the job's concrete indices. By default they stay as they are."""
    stored = _stored(cluster, job.index)
    body = {
        "index": job.index,
        "fields": job.fields.to_json(),
        "into": job.into,
        "uuids": _uuids(cluster, job.index),
        "parts": stored.get("parts", []) if parts is None else sorted(parts),
    }
    if body != stored:
        target = path(cluster.state_index("jobs"), "_doc", digest(job.index))
        cluster.request("PUT", target, params={"refresh": True}, body=body)


def parts_of(cluster: Cluster, index: str) -> set[str]:
    return set(_stored(cluster, index).get("parts", ()))


def delete_job(cluster: Cluster, index: str) -> None:
    target = path(cluster.state_index("jobs", create=False), "_doc", digest(index))
    cluster.request("DELETE", target, params={"refresh": True}, allow=(404,))


def _stored(cluster: Cluster, index: str) -> dict[str, Any]:
    target = path(cluster.state_index("jobs", create=False), "_doc", digest(index))
    found = cluster.request("GET", target, allow=(404,))
    return dict(found["_source"]) if found else {}


def _job(stored: dict[str, Any]) -> Job:
    return Job(stored["index"], Fields.from_json(stored["fields"]), stored["into"])


def _uuids(cluster: Cluster, index: str) -> list[str]:
    found = cluster.request("GET", path(index, "_settings", "index.uuid"), allow=(403, 404))
    return sorted(entry["settings"]["index"]["uuid"] for entry in (found or {}).values())

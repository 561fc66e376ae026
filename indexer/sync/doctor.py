"""Checks a set-up without writing anything, and says what to fix."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from indexer.cluster import Cluster, connect
from indexer.corpus.jobs import Job
from indexer.corpus.resources import extractor_for
from indexer.errors import KeytermsError
from indexer.settings import Settings
from indexer.sync import copies, safety
from indexer.sync.fields import check_fields
from indexer.sync.privileges import missing_privileges
from indexer.sync.source import Part, count_documents, may_refresh, parts_for, shards_of
from indexer.sync.status import index_status


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "warning", "problem"]
    subject: str
    text: str


class _Doubt(KeytermsError):
    """Runs will work, but not as well as they could."""


def examine(
    settings: Settings, index: str | None, job_of: Callable[[Cluster, str], Job]
) -> Iterator[Finding]:
    try:
        cluster = connect(settings)
        yield Finding("ok", "connection", _server(cluster))
    except KeytermsError as error:
        yield Finding("problem", "connection", str(error))
        return
    yield _finding("health", _health, cluster)
    yield _finding("model", _model, settings, cluster)
    try:
        job = job_of(cluster, index) if index else None
        parts = parts_for(cluster, job) if job else []
    except KeytermsError as error:
        yield Finding("problem", "index", str(error))
        job, parts = Job(index or ""), []
    yield _finding("privileges", _privileges, cluster, job, parts)
    if job and parts:
        yield _finding("changes", _changes, cluster, job, parts)
        yield _finding("mapping", _mapping, cluster, job, parts)
        yield _finding("fields", _fields, cluster, job, parts)
        yield _finding("coverage", _coverage, cluster, job)


def _finding(subject: str, check: Callable[..., str], *arguments: object) -> Finding:
    try:
        return Finding("ok", subject, check(*arguments))
    except KeytermsError as error:
        return Finding("warning" if isinstance(error, _Doubt) else "problem", subject, str(error))


def _server(cluster: Cluster) -> str:
    version = f" {number}" if (number := cluster.version()) else ""
    name = "OpenSearch" if cluster.kind == "opensearch" else "Elasticsearch"
    return f"{name}{version} at {cluster.address}"


def _health(cluster: Cluster) -> str:
    health = cluster.request("GET", "/_cluster/health", allow=(403, 404, 410))
    if health is None:
        return "The cluster does not show it to this role."
    if health["status"] == "red":
        raise _Doubt("Red: some shards are down, and a run on their index stops.")
    return f"{health['status'].capitalize()}, with {health['number_of_nodes']} node(s)."


def _model(settings: Settings, cluster: Cluster) -> str:
    return f"It loads, with fingerprint {extractor_for(settings, cluster).fingerprint}."


def _privileges(cluster: Cluster, job: Job | None, parts: list[Part]) -> str:
    missing = missing_privileges(cluster, job, any(map(safety.lacks_mapping, parts)))
    if missing is None:
        return "The cluster does not list them. It has no security, or is not Elasticsearch."
    if not missing:
        return "This role has all that is needed."
    text = "\n".join(f'Grant {", ".join(need.names)} on "{need.index}".' for need in missing)
    if all(need.optional for need in missing):
        raise _Doubt(f"Without these, every run reads every document.\n{text}")
    raise KeytermsError(text)


def _changes(cluster: Cluster, job: Job, parts: list[Part]) -> str:
    shards = shards_of(cluster, job, parts, may_refresh(cluster, job.index))
    if not all(shard.has_feed for shard in shards):
        raise _Doubt(
            "No change feed is available, so every run reads every document.\n"
            "The feed needs sequence numbers, and the privileges monitor and maintenance."
        )
    return f"Followed by sequence number, in {len(shards)} shard(s) of {len(parts)} index(es)."


def _mapping(cluster: Cluster, job: Job, parts: list[Part]) -> str:
    copies.check_target(cluster, job)
    if job.into:
        return f'The index is only read, and the key-terms go to "{job.into}".'
    shards = shards_of(cluster, job, parts, may_refresh(cluster, job.index))
    safety.check_shards(cluster, shards, shards)
    if blocked := next(filter(safety.block_of, parts), None):
        raise _Doubt(
            f'"{blocked.name}" is read-only ({safety.block_of(blocked)}): writes will fail.'
        )
    if any(part.source_mode == "synthetic" for part in parts):
        raise _Doubt("Synthetic _source sorts arrays, so labels will not come back best first.")
    lacking = any(map(safety.lacks_mapping, parts))
    return "Safe to update." + " The next run adds our mapping." * lacking


def _fields(cluster: Cluster, job: Job, parts: list[Part]) -> str:
    if not check_fields(cluster, job, parts):
        raise _Doubt("The index is empty, so they cannot be checked.")
    counts = {
        f"{name} from {path}" if name != path else name: found
        for name, paths in job.fields.paths.items()
        for path in paths
        if name != "id" and (found := count_documents(cluster, parts, {"exists": {"field": path}}))
    }
    listed = ", ".join(f"{name} ({found:,})" for name, found in counts.items())
    return f"Documents with each: {listed}." if counts else "They are in _source, though unmapped."


def _coverage(cluster: Cluster, job: Job) -> str:
    status = index_status(cluster, job)
    text = f"{status.covered:,} of {status.documents:,} documents have key-terms."
    if status.backlog:
        text += f" The next run reads {status.backlog:,}."
    if status.failed:
        raise _Doubt(f"{text}\n{status.failed:,} have failed. See: keyterms failures {job.index}")
    return text

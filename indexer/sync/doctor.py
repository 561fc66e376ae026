"""Checks a set-up without writing anything, and says what to fix."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from indexer.cluster import Cluster, connect
from indexer.cluster.documents import may_refresh
from indexer.cluster.state import state_problems
from indexer.errors import KeytermsError
from indexer.labels.rule_store import check_no_rule_is_lost
from indexer.settings import Settings
from indexer.statistics.extractors import extractor_for
from indexer.stored import safety
from indexer.stored.field_checks import WrongFields, review_fields, unread_fields
from indexer.stored.jobs import Job
from indexer.stored.privileges import missing_privileges
from indexer.stored.shards import ConcreteIndex, count_documents, resolve_indices, shards_of
from indexer.sync import rebuild
from indexer.sync.status import Status, index_status
from indexer.sync.survey import Survey


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "warning", "problem"]
    subject: str
    text: str


class _Caveat(KeytermsError):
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
    yield _finding("state", _state, cluster)
    yield _finding("model", _model, settings, cluster)
    try:
        job = job_of(cluster, index) if index else None
        indices = resolve_indices(cluster, job) if job else []
    except KeytermsError as error:
        yield Finding("problem", "index", str(error))
        job, indices = Job(index or ""), []
    yield _finding("privileges", _privileges, cluster, job, indices)
    if job and indices:
        yield _finding("changes", _changes, cluster, job, indices)
        yield _finding("mapping", _mapping, settings, cluster, job, indices)
        yield _finding("fields", _fields, cluster, job, indices)
        yield _finding("coverage", _coverage, settings, cluster, job)
        if not job.into:
            yield Finding("ok", "rebuilds", rebuild.advice(job.index))


def _finding(subject: str, check: Callable[..., str], *arguments: object) -> Finding:
    try:
        return Finding("ok", subject, check(*arguments))
    except KeytermsError as error:
        return Finding("warning" if isinstance(error, _Caveat) else "problem", subject, str(error))


def _server(cluster: Cluster) -> str:
    version = f" {number}" if (number := cluster.version()) else ""
    name = "OpenSearch" if cluster.kind == "opensearch" else "Elasticsearch"
    return f"{name}{version} at {cluster.address}"


def _health(cluster: Cluster) -> str:
    health = cluster.request("GET", "/_cluster/health", allow=(403, 404, 410))
    if health is None:
        return "The cluster does not show it to this role."
    if health["status"] == "red":
        raise _Caveat("Red: some shards are down, and a run on their index stops.")
    return f"{health['status'].capitalize()}, with {health['number_of_nodes']} node(s)."


def _state(cluster: Cluster) -> str:
    if problems := list(dict.fromkeys(state_problems(cluster))):
        raise KeytermsError("\n".join(problems))
    return "Our own indices can be used. A run creates any that are missing."


def _model(settings: Settings, cluster: Cluster) -> str:
    return f"It loads, with fingerprint {extractor_for(settings, cluster).fingerprint}."


def _privileges(cluster: Cluster, job: Job | None, indices: list[ConcreteIndex]) -> str:
    missing = missing_privileges(cluster, job, any(map(safety.lacks_mapping, indices)))
    if missing is None and cluster.kind == "opensearch":
        return (
            "The cluster does not list them. With OpenSearch's security plugin, give this user "
            "the role in es_templates/role_opensearch.json: see Roles in docs/setup.md."
        )
    if missing is None:
        return "The cluster does not list them, as it has no security."
    if not missing:
        return "This role has all that is needed."
    text = "\n".join(f'Grant {", ".join(need.names)} on "{need.index}".' for need in missing)
    if all(need.optional for need in missing):
        raise _Caveat(f"Without these, every run reads every document.\n{text}")
    raise KeytermsError(text)


def _changes(cluster: Cluster, job: Job, indices: list[ConcreteIndex]) -> str:
    shards = shards_of(cluster, job, indices, may_refresh(cluster, job.index))
    if any(index.has_moving_filter for index in indices):
        raise _Caveat(
            "The alias's filter can match other documents with no write (it has now, a lookup "
            "or a script), so every run reads every document."
        )
    if not all(shard.has_feed for shard in shards):
        raise _Caveat(
            "No change feed is available, so every run reads every document.\n"
            "The feed needs sequence numbers, and the privileges monitor and maintenance."
        )
    return f"Followed by sequence number, in {len(shards)} shard(s) of {len(indices)} index(es)."


def _mapping(settings: Settings, cluster: Cluster, job: Job, indices: list[ConcreteIndex]) -> str:
    survey = Survey(cluster, job, to_write=True)
    with suppress(WrongFields):  # the survey's last check, which has a finding of its own
        survey.shards()
    if survey.skipped:
        raise KeytermsError("\n".join(survey.skipped.values()))
    check_no_rule_is_lost(cluster, job.destination)
    if not survey.destination.in_place:
        return f'The index is only read, and the key-terms go to "{job.into}".'
    if blocked := next(filter(safety.block_of, indices), None):
        text = f'"{blocked.name}" is read-only ({safety.block_of(blocked)})'
        if all(map(safety.block_of, indices)) and _has_work(index_status(settings, cluster, job)):
            raise KeytermsError(
                f"{text}, and has documents to be processed.\n"
                "Lift the block, or write to another index with --into."
            )
        raise _Caveat(f"{text}: its key-terms cannot be changed.")
    if any(index.source_mode == "synthetic" for index in indices):
        raise _Caveat("Synthetic _source sorts arrays, so labels will not come back best first.")
    if dynamic := next(filter(safety.has_dynamic_mapping, indices), None):
        raise _Caveat(
            f'"{dynamic.name}" met our objects before our mapping. Runs, facets and search work, '
            "but a query over all fields matches our bookkeeping.\nWhere keyterms.labels is text, "
            "your own queries need keyterms.labels.keyword. For the next index: keyterms template"
        )
    lacking = any(map(safety.lacks_mapping, indices))
    return "Safe to update." + " The next run adds our mapping." * lacking


def _has_work(status: Status) -> bool:
    return bool(status.backlog or status.waiting)


def _fields(cluster: Cluster, job: Job, indices: list[ConcreteIndex]) -> str:
    if doubt := review_fields(cluster, job, indices) or "\n".join(
        unread_fields(cluster, job, indices)
    ):
        raise _Caveat(doubt)
    counts = {
        f"{name} from {path}" if name != path else name: found
        for name, paths in job.fields.paths.items()
        for path in paths
        if name != "id"
        and (found := count_documents(cluster, indices, {"exists": {"field": path}}))
    }
    listed = ", ".join(f"{name} ({found:,})" for name, found in counts.items())
    return f"Documents with each: {listed}." if counts else "They are nested, or only in _source."


def _coverage(settings: Settings, cluster: Cluster, job: Job) -> str:
    status = index_status(settings, cluster, job)
    text = status.describe()
    if status.backlog:
        text += f" The next run reads {status.backlog:,}."
    if status.failed:
        raise _Caveat(f"{text}\nTo list those that failed: keyterms failures {job.index}")
    return text

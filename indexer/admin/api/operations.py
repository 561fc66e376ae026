"""Indices, runs, failures and schedules."""

from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus
from typing import Annotated, Any, Literal

from pydantic import Field

from indexer.admin.api.endpoints import Api, Input, shape
from indexer.admin.overview import summaries, summary_of
from indexer.admin.service import service
from indexer.readers.fields import Fields
from indexer.schedules import schedule as schedules
from indexer.schedules.schedule import Mode
from indexer.schedules.timing import Timing
from indexer.stored.jobs import Job
from indexer.sync.failures import Failure, list_failures
from indexer.sync.history import Counts, Run
from indexer.sync.run import Progress
from indexer.sync.status import Status

api = Api("operations")


class NewIndex(Input):
    fields: dict[str, list[str]] = Field(default={})
    """As `--field`: {"text": ["body.content"]}."""
    into: str = ""
    """Write to this index, and leave the source untouched."""


class NewRun(Input):
    index: str
    mode: Literal[Mode, "retry"] = "incremental"


class NewSchedule(Input):
    index: str
    mode: Mode = "incremental"
    every: str = ""
    """An interval, as "15 minutes" or "6h". Give this or `cron`."""
    cron: str = ""
    timezone: str = "UTC"


class Pause(Input):
    paused: bool


class OfIndex(Input):
    index: str | None = None


class Newest(Input):
    limit: Annotated[int, Field(ge=1, le=10_000)] = 100


class NewestOfIndex(OfIndex, Newest):
    pass


@dataclass(kw_only=True)
class RunRecord(Counts):
    """`progress` is there while this server has the run under way."""

    id: str
    index: str
    mode: str
    trigger: str
    host: str
    status: Literal["running", "finished", "stopped", "failed", "lost"]
    started: datetime
    updated: datetime
    finished: datetime | None
    error: str
    progress: Progress | None = None


@dataclass
class IndexRecord:
    index: str
    fields: dict[str, list[str]]
    into: str
    status: Status | None
    error: str
    last_run: RunRecord | None
    next_run: datetime | None


@dataclass
class ScheduleRecord:
    id: str
    index: str
    mode: Mode
    every: str
    cron: str
    timezone: str
    description: str
    paused: bool
    next_times: list[datetime]


@api.endpoint("GET", "/api/indices", shape("Indices", indices=list[IndexRecord]))
def list_indices() -> dict[str, Any]:
    """Each index that has been added or run, with its coverage and backlog."""
    return {"indices": [summary.to_json() for summary in summaries(service())]}


@api.endpoint("PUT", "/api/indices/<index>", IndexRecord)
def add_index(index: str, body: NewIndex) -> dict[str, Any]:
    """Add an index, or change its fields. Nothing is written to it until it is run."""
    job = service().add(Job(index, Fields.from_json(body.fields), body.into))
    return summary_of(service(), job).to_json()


@api.endpoint(
    "GET", "/api/indices/<index>/failures", shape("Failures", total=int, failures=list[Failure])
)
def failures(index: str, query: Newest) -> dict[str, Any]:
    """The documents that could not be given key-terms. A run in mode "retry" tries them again."""
    total = service().index(index).count_failures()
    # Unlike `Index.failures`, this also answers for an index that has been deleted.
    found = list_failures(service().cluster, index, query.limit)
    return {"total": total, "failures": [failure.to_json() for failure in found]}


@api.endpoint("GET", "/api/runs", shape("Runs", runs=list[RunRecord]))
def list_runs(query: NewestOfIndex) -> dict[str, Any]:
    """The history, newest first."""
    return {"runs": [_run_json(run) for run in service().runs(query.index, query.limit)]}


@api.endpoint("POST", "/api/runs", RunRecord, HTTPStatus.ACCEPTED)
def start_run(body: NewRun) -> dict[str, Any]:
    """Start a run, and answer at once. 409 if one is under way on this index."""
    job = service().job(body.index)
    return _run_json(service().runner.start(job, Run(job.index, body.mode, "api")).run)


@api.endpoint("GET", "/api/runs/<id>", RunRecord)
def get_run(id: str) -> dict[str, Any]:
    """One run, with its progress."""
    return _run_json(service().run(id))


@api.endpoint("POST", "/api/runs/<id>/cancel", RunRecord, HTTPStatus.ACCEPTED)
def cancel_run(id: str) -> dict[str, Any]:
    """Stop a run after the batches in hand."""
    return _run_json(service().cancel(id).run)


@api.endpoint("GET", "/api/schedules", shape("Schedules", schedules=list[ScheduleRecord]))
def list_schedules(query: OfIndex) -> dict[str, Any]:
    """The schedules, soonest first."""
    found = schedules.list_schedules(service().cluster, query.index)
    return {"schedules": [schedule.to_json() for schedule in found]}


@api.endpoint("POST", "/api/schedules", ScheduleRecord, HTTPStatus.CREATED)
def add_schedule(body: NewSchedule) -> dict[str, Any]:
    """Add a schedule. Sending the same one again changes nothing."""
    job, timing = service().job(body.index), Timing(body.every, body.cron, body.timezone)
    schedule = schedules.new_schedule(job.index, body.mode, timing)
    return schedules.save_schedule(service().cluster, schedule).to_json()


@api.endpoint("PATCH", "/api/schedules/<id>", ScheduleRecord)
def pause_schedule(id: str, body: Pause) -> dict[str, Any]:
    """Pause a schedule, or let it go on."""
    return schedules.set_paused(service().cluster, service().schedule(id), body.paused).to_json()


@api.endpoint("DELETE", "/api/schedules/<id>", ScheduleRecord)
def delete_schedule(id: str) -> dict[str, Any]:
    """Delete a schedule, and give it back as it was."""
    schedule = service().schedule(id)
    schedules.delete_schedule(service().cluster, id)
    return schedule.to_json()


def _run_json(run: Run) -> dict[str, Any]:
    active = service().runner.find(run.id)
    return run.to_json() | {"progress": active and vars(active.progress)}

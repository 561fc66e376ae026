"""A summary of each index, for the overview, the API and the metrics."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

from indexer.admin.service import Service
from indexer.cluster.link import is_outage
from indexer.errors import KeytermsError
from indexer.index import Index
from indexer.schedules.runner import Active
from indexer.schedules.schedule import Schedule, list_schedules
from indexer.stored.jobs import Job, current_jobs
from indexer.sync.history import Run
from indexer.sync.status import Status


@dataclass(frozen=True)
class Summary:
    """Where there is no `status`, as for an index that is closed, `trouble` says why."""

    job: Job
    status: Status | None
    trouble: str
    last_run: Run | None
    active: Active | None
    schedules: list[Schedule]

    @property
    def next_run(self) -> datetime | None:
        return self.schedules[0].next_run if self.schedules else None

    @property
    def is_due(self) -> bool:
        return self.next_run is not None and self.next_run <= datetime.now(UTC)

    def to_json(self) -> dict[str, Any]:
        return {
            "index": self.job.index,
            "fields": self.job.fields.to_json(),
            "into": self.job.into,
            "status": self.status and asdict(self.status),
            "error": self.trouble,
            "last_run": self.last_run and self.last_run.to_json(),
            "next_run": self.next_run and self.next_run.isoformat(),
        }


def summary_of(service: Service, job: Job) -> Summary:
    # Read first: a run that ends meanwhile is then not shown as over beside the old counts.
    active = service.runner.active().get(job.index)
    last_run = next(iter(service.runs(job.index, 1)), None)
    status, trouble = None, ""
    try:
        status = Index(job.index, service.settings, service.cluster).status()
    except KeytermsError as error:
        if is_outage(error):
            raise
        trouble = str(error)
    schedules = list_schedules(service.cluster, job.index)
    return Summary(job, status, trouble, last_run, active, schedules)


def summaries(service: Service) -> list[Summary]:
    return [summary_of(service, job) for job in current_jobs(service.cluster)]

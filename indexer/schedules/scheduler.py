"""Fires the schedules. APScheduler has a job for each, and a claim decides which server fires."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger

from indexer.cluster import Cluster
from indexer.cluster.link import Link, is_outage
from indexer.errors import KeytermsError
from indexer.schedules.runner import Runner
from indexer.schedules.schedule import (
    Schedule,
    claim,
    delete_schedule,
    find_schedule,
    list_schedules,
)
from indexer.settings import Settings
from indexer.stored.aliases import is_deleted
from indexer.stored.jobs import list_jobs, saved_job
from indexer.sync.history import Run

log = logging.getLogger(__name__)
# It warns whenever a job is skipped because its last call is still waiting for the cluster.
logging.getLogger("apscheduler").setLevel(logging.ERROR)

# How soon this server hears of a schedule that has been saved, paused or deleted.
LOOK_SECONDS = 5
_LOOK = "look"


@dataclass
class _Trigger(BaseTrigger):  # type: ignore[misc]
    """First the time that is stored, then the schedule's times that are still to come."""

    schedule: Schedule

    def get_next_fire_time(self, previous: datetime | None, now: datetime) -> datetime | None:
        return self.schedule.time_after(now) if previous else self.schedule.next_run


class Scheduler:
    def __init__(self, settings: Settings, link: Link) -> None:
        self.runner = Runner(settings, link, on_end=self._look_soon)
        self._link = link
        self._last_error = ""
        self._clock = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})

    def start(self) -> None:
        self._clock.add_job(self.look, "interval", id=_LOOK, seconds=LOOK_SECONDS)
        self._clock.start()
        self._look_soon()

    def close(self) -> None:
        if self._clock.running:
            self._clock.remove_all_jobs()
            self._clock.shutdown(wait=False)
        self.runner.close()

    def look(self) -> None:
        """Read the stored schedules, fire those left overdue, and give each its APScheduler job."""
        with self._reporting_errors():
            cluster = self._link.cluster()
            schedules = list_schedules(cluster)  # the longest overdue first
            indices = {job.index for job in list_jobs(cluster)} if schedules else set()
            for schedule in schedules:
                if schedule.index not in indices:
                    _drop_if_undone(cluster, schedule)
                else:
                    self._fire_if_due(cluster, schedule)
            self._set_jobs({s.id: s for s in schedules if s.next_run and s.index in indices})

    def _look_soon(self) -> None:
        with suppress(JobLookupError):  # not started, or closed
            self._clock.modify_job(_LOOK, next_run_time=datetime.now(UTC))

    def _set_jobs(self, schedules: dict[str, Schedule]) -> None:
        held = {job.id: job.trigger for job in self._clock.get_jobs() if job.id != _LOOK}
        for id in held.keys() - schedules.keys():
            with suppress(JobLookupError):  # closed meanwhile
                self._clock.remove_job(id)
        for id, schedule in schedules.items():
            if (trigger := _Trigger(schedule)) != held.get(id):
                self._clock.add_job(self._on_time, trigger, [id], id=id, replace_existing=True)

    def _on_time(self, id: str) -> None:
        with self._reporting_errors():
            cluster = self._link.cluster()
            # Since the last look it may have been paused, deleted or fired by another server.
            if schedule := find_schedule(cluster, id):
                self._fire_if_due(cluster, schedule)

    def _fire_if_due(self, cluster: Cluster, schedule: Schedule) -> None:
        """One that cannot start stays due, for the look that follows the end of each run."""
        if schedule.is_due and (job := saved_job(cluster, schedule.index)):
            if is_deleted(cluster, job.index):
                if claim(cluster, schedule):
                    log.warning('A schedule is passed over, since "%s" does not exist.', job.index)
                return
            with self.runner.lock:
                if not self.runner.obstacle(job.index) and claim(cluster, schedule):
                    self.runner.start(job, Run(job.index, schedule.mode, trigger="schedule"))

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        """Logs an error once, however often it recurs. The link logs an outage."""
        try:
            yield
            self._last_error = ""
        except KeytermsError as error:
            self._link.note(error)
            if not is_outage(error) and str(error) != self._last_error:
                log.warning("Schedules cannot fire: %s", error)
            self._last_error = str(error)


def _drop_if_undone(cluster: Cluster, schedule: Schedule) -> None:
    """A run would put back what `keyterms undo` has removed."""
    if saved_job(cluster, schedule.index) is None:
        delete_schedule(cluster, schedule.id)
        log.info('Deleted a schedule of "%s", whose key-terms were undone.', schedule.index)

"""Fires the schedules. The cluster holds the truth; APScheduler wakes us to look at it."""

import logging
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.background import BackgroundScheduler

from indexer.cluster import Cluster
from indexer.cluster.link import Link, is_outage
from indexer.errors import KeytermsError
from indexer.schedules.runner import Runner
from indexer.schedules.schedule import Schedule, claim, delete_schedule, list_schedules
from indexer.settings import Settings
from indexer.stored.jobs import Job, list_jobs, saved_job
from indexer.sync.history import Run

log = logging.getLogger(__name__)
# It warns whenever a look is skipped because the last one is still waiting for the cluster.
logging.getLogger("apscheduler").setLevel(logging.ERROR)

# How soon this server hears of a schedule that another has saved.
LOOK_SECONDS = 5
_LOOK = "look"


class Scheduler:
    def __init__(self, settings: Settings, link: Link) -> None:
        self.runner = Runner(settings, link, on_end=self.wake)
        self._link = link
        self._trouble = ""
        self._clock = BackgroundScheduler(timezone=UTC)

    def start(self) -> None:
        self._clock.add_job(
            self.look,
            "interval",
            id=_LOOK,
            seconds=LOOK_SECONDS,
            next_run_time=datetime.now(UTC),
            misfire_grace_time=None,
        )
        self._clock.start()

    def close(self) -> None:
        if self._clock.running:
            self._clock.remove_all_jobs()
            self._clock.shutdown(wait=False)
        self.runner.close()

    def wake(self, at: datetime | None = None) -> None:
        with suppress(JobLookupError):  # not started, or closed
            self._clock.modify_job(_LOOK, next_run_time=at or datetime.now(UTC))

    def look(self) -> None:
        try:
            self._look(self._link.cluster())
            self._trouble = ""
        except KeytermsError as error:
            self._link.note(error)
            if not is_outage(error) and str(error) != self._trouble:
                log.warning("Schedules cannot fire: %s", error)
            self._trouble = str(error)

    def _look(self, cluster: Cluster) -> None:
        """Fire what is due, the longest overdue first, and be awake for what is about to be."""
        schedules = list_schedules(cluster)
        jobs = {job.index: job for job in list_jobs(cluster)} if schedules else {}
        now, coming = datetime.now(UTC), []
        for schedule in schedules:
            if schedule.index not in jobs:
                _drop_if_undone(cluster, schedule)
            elif schedule.next_run and schedule.next_run <= now:
                self._fire(cluster, schedule, jobs[schedule.index])
            elif schedule.next_run:
                coming.append(schedule.next_run)
        if coming and min(coming) < now + timedelta(seconds=LOOK_SECONDS):
            self.wake(min(coming))

    def _fire(self, cluster: Cluster, due: Schedule, job: Job) -> None:
        # One that cannot start stays due, and fires when the run in its way has ended.
        with self.runner.lock:
            if not self.runner.obstacle(job.index) and claim(cluster, due, datetime.now(UTC)):
                self.runner.start(job, Run(job.index, due.mode, trigger="schedule"))


def _drop_if_undone(cluster: Cluster, schedule: Schedule) -> None:
    """A run would put back what `keyterms undo` has removed."""
    if saved_job(cluster, schedule.index) is None:
        delete_schedule(cluster, schedule.id)
        log.info('Deleted a schedule of "%s", whose key-terms were undone.', schedule.index)

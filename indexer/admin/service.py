"""What the pages and the API share: the connection, extractors, scheduler and look-ups."""

from dataclasses import dataclass, field, replace
from typing import Self, cast

from flask import abort, current_app

from features.document import Document
from indexer.admin.extractors import Extractors
from indexer.cluster import Cluster
from indexer.cluster.documents import Query, every
from indexer.cluster.link import Link
from indexer.errors import InputError, UsageError
from indexer.index import Index, Resources
from indexer.retrieval.collection import IndexedDocument
from indexer.retrieval.description import describe_topic
from indexer.retrieval.own_filter import checked_filter
from indexer.retrieval.searcher import Searcher
from indexer.retrieval.steering import Steering
from indexer.retrieval.topics import Topic
from indexer.schedules.runner import Active, Busy, Runner
from indexer.schedules.schedule import Schedule, find_schedule
from indexer.schedules.scheduler import Scheduler
from indexer.settings import Settings
from indexer.stored.jobs import Job, saved_job
from indexer.sync.history import Run, find_run, list_runs


@dataclass(frozen=True)
class Service:
    settings: Settings
    link: Link
    extractors: Extractors
    scheduler: Scheduler
    # The model that was last trained on each index, until it is stored.
    trained: dict[str, bytes] = field(default_factory=dict)

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Needs no cluster."""
        link = Link(settings)
        return cls(settings, link, Extractors(settings, link), Scheduler(settings, link))

    @property
    def cluster(self) -> Cluster:
        return self.link.cluster()

    @property
    def runner(self) -> Runner:
        return self.scheduler.runner

    @property
    def resources(self) -> Resources:
        return Resources(self.settings, self.cluster)

    def job(self, index: str) -> Job:
        """Only an index that has been added, or run from the command line, is served."""
        return saved_job(self.cluster, index) or abort(
            404, f'The index "{index}" has not been added. Check its name, or add it.'
        )

    def index(self, name: str) -> Index:
        return Index(self.job(name).index, self.settings, self.cluster)

    def candidate(self, name: str) -> Index:
        """An index that may not have been added yet."""
        return Index(index_name(name), self.settings, self.cluster)

    def patient(self, name: str) -> Index:
        """For long work, which connects with a run's time limits in place of a page's."""
        return Index(index_name(name), self.settings)

    def check_idle(self, index: str) -> None:
        if index in self.runner.active():
            raise Busy(self.runner.obstacle(index))

    def add(self, job: Job) -> Job:
        return self.candidate(job.index).configure(fields=job.fields, into=job.into)

    def searcher(self, index: str) -> Searcher:
        return self.index(index).searcher()

    def entry(self, index: str, id: str, within: Query | None = None) -> IndexedDocument:
        """One that the caller's own filter hides is not found."""
        collection = self.searcher(index).collection
        if own := checked_filter(self.cluster, collection.index, within):
            collection = replace(collection, scope=every(collection.scope, own))
        try:
            return collection.get(id)
        except InputError as error:
            abort(404, str(error))

    def topic(self, index: str, document: Document, steering: Steering | None = None) -> Topic:
        return describe_topic(document, self.extractors.get(index), steering)

    def schedule(self, id: str) -> Schedule:
        return find_schedule(self.cluster, id) or abort(404, f'There is no schedule "{id}".')

    def run(self, id: str) -> Run:
        active = self.runner.find(id)
        run = active.run if active else find_run(self.cluster, id)
        return run or abort(404, f'There is no run "{id}".')

    def runs(self, index: str | None, limit: int) -> list[Run]:
        """The history, with this server's own runs as they stand this moment."""
        own = [a.run for a in self.runner.active().values() if index in (None, a.run.index)]
        runs = {run.id: run for run in (*list_runs(self.cluster, index, limit), *own)}
        return sorted(runs.values(), key=lambda run: run.started, reverse=True)[:limit]

    def cancel(self, id: str) -> Active:
        """Works with the cluster down, too."""
        active = self.runner.find(id)
        if active is None:
            run = self.run(id)
            elsewhere = f"Another process, on {run.host}, has this run. Stop it there."
            abort(409, elsewhere if run.status == "running" else "This run has already ended.")
        self.runner.cancel(active)
        return active


def index_name(name: str) -> str:
    """In a path, a name like "_all" or "_cat" is one of the engine's endpoints."""
    if name.startswith("_") or "/" in name or not name.strip("."):
        raise UsageError(f'"{name}" is not the name of an index, alias or pattern. Give one.')
    return name


def service() -> Service:
    return cast(Service, current_app.extensions["keyterms"])

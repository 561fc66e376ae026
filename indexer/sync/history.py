"""The record of each run, kept in the cluster."""

import logging
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, Self

from indexer.cluster import Cluster
from indexer.cluster.documents import Query, equal, every
from indexer.cluster.state import StateIndex
from indexer.errors import ClusterError

log = logging.getLogger(__name__)

KEPT_DAYS = 90
_BUSY_SECONDS, _IDLE_SECONDS = 2, 30
_LOST_AFTER = timedelta(seconds=3 * _IDLE_SECONDS)
_TIMES = ("started", "updated", "finished")


def _now() -> datetime:
    return datetime.now(UTC)


@dataclass
class Counts:
    """`read` is the sum of the rest. A `superseded` document changed before our write arrived."""

    read: int = 0
    written: int = 0
    unchanged: int = 0
    failed: int = 0
    superseded: int = 0

    def add(self, other: "Counts") -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)


@dataclass
class Run:
    index: str
    mode: Literal["incremental", "full", "watch", "retry", "statistics"]
    trigger: str = "manual"
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    host: str = field(default_factory=socket.gethostname)
    status: Literal["running", "finished", "stopped", "failed", "lost"] = "running"
    started: datetime = field(default_factory=_now)
    updated: datetime = field(default_factory=_now)
    finished: datetime | None = None
    counts: Counts = field(default_factory=Counts)
    error: str = ""

    @property
    def read(self) -> int:
        return self.counts.read

    @property
    def written(self) -> int:
        return self.counts.written

    @property
    def unchanged(self) -> int:
        return self.counts.unchanged

    @property
    def failed(self) -> int:
        return self.counts.failed

    @property
    def writes(self) -> bool:
        """Whether it writes key-terms, or only counts."""
        return self.mode != "statistics"

    def to_json(self) -> dict[str, Any]:
        stored = asdict(self)
        times = {n: stored[n].isoformat(timespec="milliseconds") for n in _TIMES if stored[n]}
        return {**stored.pop("counts"), **stored, **times}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        counts = Counts(**{name: stored.pop(name) for name in Counts.__annotations__})
        times = {name: datetime.fromisoformat(stored[name]) for name in _TIMES if stored[name]}
        run = cls(**{**stored, **times}, counts=counts)
        if run.status == "running" and _now() - run.updated > _LOST_AFTER:
            run.status = "lost"
        return run


def list_runs(
    cluster: Cluster, index: str | None = None, limit: int = 20, query: Query | None = None
) -> list[Run]:
    """The newest first. One that was killed shows as "lost"."""
    wanted = every(equal("index", index) if index else None, query)
    hits = StateIndex(cluster, "runs").find(wanted, limit, sort=[{"started": {"order": "desc"}}])
    return [Run.from_json(hit["_source"]) for hit in hits]


def find_run(cluster: Cluster, id: str) -> Run | None:
    found = StateIndex(cluster, "runs").get(id)
    return Run.from_json(found["_source"]) if found else None


def forget_runs(cluster: Cluster, index: str) -> None:
    with _optional(f'The history of "{index}" was not removed'):
        StateIndex(cluster, "runs").delete_matching(equal("index", index))


@contextmanager
def _optional(consequence: str) -> Iterator[None]:
    """No work depends on the history, so trouble with it stops none."""
    try:
        yield
    except ClusterError as error:
        log.warning("%s: %s", consequence, error)


@contextmanager
def recorded(cluster: Cluster, run: Run) -> Iterator[None]:
    """Keep the run's record current until the block ends, and then say how it ended."""
    with suppress(ClusterError):  # if it lasts, it is reported at the end
        save_run(cluster, run)
    ended = threading.Event()
    keeper = threading.Thread(target=_keep_current, args=(cluster, run, ended), daemon=True)
    keeper.start()
    try:
        yield
    except BaseException as error:
        run.status, run.error = "failed", str(error) or type(error).__name__
        raise
    finally:
        ended.set()
        keeper.join()
        run.status = "finished" if run.status == "running" else run.status
        run.finished = _now()
        with _optional("The end of this run is not on record"):
            save_run(cluster, run)
            _forget_old_runs(cluster)


def _keep_current(cluster: Cluster, run: Run, ended: threading.Event) -> None:
    read, saved = 0, time.monotonic()
    while not ended.wait(_BUSY_SECONDS):
        if run.counts.read != read or time.monotonic() - saved >= _IDLE_SECONDS:
            read, saved = run.counts.read, time.monotonic()
            with suppress(ClusterError):  # the run itself reports a cluster that is down
                save_run(cluster, run, visible=False)


def save_run(cluster: Cluster, run: Run, visible: bool = True) -> None:
    run.updated = _now()
    StateIndex(cluster, "runs").put(run.id, run.to_json(), visible=visible)


def _forget_old_runs(cluster: Cluster) -> None:
    old = {"range": {"updated": {"lt": f"now-{KEPT_DAYS}d"}}}
    StateIndex(cluster, "runs").delete_matching(old)

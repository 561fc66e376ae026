"""Schedules, kept in the cluster. Each holds its next time, and moving that on is the claim."""

import uuid
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from itertools import islice
from typing import Any, Literal

from indexer.cluster import Cluster
from indexer.cluster.documents import Hit, digest, equal
from indexer.cluster.state import StateIndex
from indexer.schedules.timing import Timing

Mode = Literal["incremental", "full", "statistics"]


@dataclass(frozen=True)
class Schedule:
    """`next_run` is None while it is paused. `version` is the condition for writing it back."""

    id: str
    index: str
    mode: Mode
    timing: Timing
    next_run: datetime | None
    version: dict[str, int] = field(default_factory=dict, compare=False)

    @property
    def is_due(self) -> bool:
        return self.next_run is not None and self.next_run <= datetime.now(UTC)

    def time_after(self, moment: datetime) -> datetime | None:
        return next(self.timing.times_after(moment, self.next_run), None)

    def next_times(self, count: int = 3) -> list[datetime]:
        if self.next_run is None:
            return []
        later = self.timing.times_after(max(self.next_run, datetime.now(UTC)), self.next_run)
        return [self.next_run, *islice(later, count - 1)]

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "index": self.index,
            "mode": self.mode,
            **asdict(self.timing),
            "description": self.timing.describe(),
            "paused": self.next_run is None,
            "next_times": [time.isoformat() for time in self.next_times()],
        }


def new_schedule(index: str, mode: Mode, timing: Timing) -> Schedule:
    """Named after its content, so that saving it twice makes one."""
    id = digest(index, mode, timing.describe(), timing.timezone)[:12]
    return Schedule(id, index, mode, timing, _first_time(timing))


def save_schedule(cluster: Cluster, schedule: Schedule) -> Schedule:
    """The schedule as it is stored: one that is there already keeps its next time."""
    _write(cluster, schedule, over=None)
    return find_schedule(cluster, schedule.id) or schedule


def find_schedule(cluster: Cluster, id: str) -> Schedule | None:
    found = _stored(cluster).get(id)
    return _schedule(found) if found else None


def list_schedules(cluster: Cluster, index: str | None = None) -> list[Schedule]:
    """The soonest first, and the paused ones last."""
    query = equal("index", index) if index else None
    hits = _stored(cluster).find(query, sort=["next_run"], seq_no_primary_term=True)
    return [_schedule(hit) for hit in hits]


def set_paused(cluster: Cluster, schedule: Schedule, paused: bool) -> Schedule:
    """What came due during a pause is not made up for."""
    if paused != (schedule.next_run is None):
        schedule = replace(schedule, next_run=None if paused else _first_time(schedule.timing))
        _write(cluster, schedule)
    return schedule


def delete_schedule(cluster: Cluster, id: str) -> None:
    _stored(cluster).delete(id)


def claim(cluster: Cluster, due: Schedule) -> bool:
    """Move it past now, however many times were missed. Of several servers, one succeeds."""
    moved = replace(due, next_run=due.time_after(datetime.now(UTC)))
    mark = uuid.uuid4().hex
    if _write(cluster, moved, due.version, mark):
        return True
    # A write whose reply was lost conflicts with its own repeat.
    stored = _stored(cluster).get(due.id)
    return stored is not None and stored["_source"]["claim"] == mark


def _first_time(timing: Timing) -> datetime:
    return next(timing.times_after(datetime.now(UTC).replace(microsecond=0)))


def _stored(cluster: Cluster) -> StateIndex:
    return StateIndex(cluster, "schedules")


def _write(cluster: Cluster, schedule: Schedule, over: Any = ..., mark: str = "") -> bool:
    body = {
        "index": schedule.index,
        "mode": schedule.mode,
        "timing": asdict(schedule.timing),
        "next_run": schedule.next_run and schedule.next_run.isoformat(),
        "claim": mark,
    }
    return _stored(cluster).put(schedule.id, body, over=over)


def _schedule(hit: Hit) -> Schedule:
    stored = hit["_source"]
    return Schedule(
        id=hit["_id"],
        index=stored["index"],
        mode=stored["mode"],
        timing=Timing(**stored["timing"]),
        next_run=stored["next_run"] and datetime.fromisoformat(stored["next_run"]),
        version={name: hit[name] for name in ("_seq_no", "_primary_term")},
    )

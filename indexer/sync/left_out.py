"""The indices of a pattern or alias that a run goes on without, because they fail or are closed."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from indexer.cluster import Cluster, Refusal, path
from indexer.cluster.documents import NO_INDEX, Interrupted
from indexer.errors import KeytermsError
from indexer.stored.aliases import closed_indices
from indexer.stored.jobs import Job, index_names
from indexer.stored.shards import Shard
from indexer.sync.feed import Cursor
from indexer.sync.leases import read_leases
from indexer.sync.survey import Survey

log = logging.getLogger(__name__)


class LeftOut:
    def __init__(self) -> None:
        # The error of each index that failed during this run, by its name.
        self.failed: dict[str, str] = {}
        # Why each index was not brought up to date by the last round.
        self.unfinished: dict[str, str] = {}
        self._announced: set[str] = set()

    def begin_round(self, shards: list[Shard], skipped: Mapping[str, str]) -> None:
        """If every index has failed, all are tried again."""
        self._announce(skipped)
        if not self.usable(shards):
            self.failed.clear()

    def usable(self, shards: list[Shard]) -> list[Shard]:
        return [shard for shard in shards if shard.index.name not in self.failed]

    @contextmanager
    def catching(self, indices: Sequence[str]) -> Iterator[None]:
        """Note an error that names some of several indices, in place of raising it."""
        try:
            yield
        except KeytermsError as error:
            if isinstance(error, Refusal) and error.kind in (NO_INDEX, "index_closed_exception"):
                # It may be the owner's index or ours. The next survey shows what is left.
                raise Interrupted(str(error)) from None
            said = str(error).partition("\n")[0]
            named = [n for n in filter(None, indices) if f'"{n}"' in said or f"{path(n)}/" in said]
            if isinstance(error, Interrupted) or not 0 < len(named) < len(indices):
                raise
            for name in named:
                self.failed.setdefault(name, str(error))
            self._announce(self.failed)

    def _announce(self, reasons: Mapping[str, str]) -> None:
        for name in sorted(reasons.keys() - self._announced):
            log.warning('Going on without "%s". %s', name, reasons[name].partition("\n")[0])
            self._announced.add(name)

    def end_round(self, skipped: Mapping[str, str]) -> None:
        self.unfinished = {**self.failed, **skipped}
        # An index that has recovered is announced again if it fails again.
        self._announced &= self.unfinished.keys()


@dataclass(frozen=True)
class Members:
    """The indices whose state a job keeps. Some may be closed or down, and come back."""

    # Their names, by the key of their state.
    indices: dict[str, str]
    shard_keys: list[str]
    # What to tell the user of each that cannot be brought up to date, by its name.
    skipped: dict[str, str] = field(compare=False)


def members_of(cluster: Cluster, job: Job, shards: list[Shard], survey: Survey) -> Members:
    shards = [*shards, *survey.skipped_shards]
    indices = {shard.index.key: shard.index.name for shard in shards}
    closed = closed_indices(cluster, job.index)
    cursors: dict[str, Cursor] = {}
    if absent := {*closed, *survey.skipped}.difference(indices.values()):
        saved = index_names(cluster, job.index).items()
        # A job saved by the first release has no names for its keys.
        kept = {key: name for key, name in saved if name in ("", *absent) and key not in indices}
        for lease in read_leases(cluster, list(kept)).values() if kept else ():
            cursors |= lease.cursors
        indices |= kept
    unread = {
        name: f'Index "{name}" is closed, and has changes that no run has read.\n'
        f"Open it and run again, or leave it out of {job.index}."
        for name in closed
        if not _is_finished(cluster, name, cursors)
    }
    keys = sorted([*(shard.key for shard in shards), *cursors])
    return Members(indices, keys, survey.skipped | unread)


def _is_finished(cluster: Cluster, name: str, cursors: Mapping[str, Cursor]) -> bool:
    """Whether the cursors have passed every write to a closed index. False if we cannot tell."""
    params = {"level": "shards", "forbid_closed_indices": "false"}
    found = cluster.request("GET", path(name, "_stats", "docs"), params=params, allow=(400, 403))
    shards = (found or {}).get("indices", {}).get(name, {}).get("shards", {})
    for number, (copy, *_) in shards.items():
        ending = f"/{number}/{copy['commit']['user_data']['history_uuid']}"
        cursor = next((c for key, c in cursors.items() if key.endswith(ending)), Cursor())
        if cursor.foreign_within(cursor.written, copy["seq_no"]["max_seq_no"]):
            return False
    return bool(shards)

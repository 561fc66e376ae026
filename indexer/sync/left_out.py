"""The indices of a pattern or alias that a run goes on without, because they fail or are closed."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from indexer.cluster import Cluster, path
from indexer.corpus.jobs import Job, part_names
from indexer.corpus.queries import Interrupted
from indexer.errors import KeytermsError
from indexer.sync.cursors import Cursor
from indexer.sync.leases import read_leases
from indexer.sync.source import Part

log = logging.getLogger(__name__)

_CLOSED = "index.verified_before_close"


class LeftOut:
    def __init__(self) -> None:
        # The error of each index that failed during this run, by its name.
        self.failed: dict[str, str] = {}
        self._announced: set[str] = set()

    @contextmanager
    def catching(self, parts: Sequence[Part]) -> Iterator[None]:
        """Note an error that names one of several indices, in place of raising it."""
        try:
            yield
        except KeytermsError as error:
            said = str(error).partition("\n")[0]
            named = [p.name for p in parts if f'"{p.name}"' in said or f"{path(p.name)}/" in said]
            if isinstance(error, Interrupted) or len(named) != 1 or len(parts) == 1:
                raise
            self.failed.setdefault(named[0], str(error))
            self.announce(self.failed)

    def announce(self, reasons: Mapping[str, str]) -> None:
        for name in sorted(reasons.keys() - self._announced):
            log.warning('Going on without "%s". %s', name, reasons[name].partition("\n")[0])
            self._announced.add(name)

    def forget_all_but(self, names: Mapping[str, str]) -> None:
        """An index that has recovered is announced again if it fails again."""
        self._announced &= names.keys()


@dataclass(frozen=True)
class Closed:
    """A job's closed indices. Their state is kept, since they may be opened again."""

    # Their names, by the key of their state.
    parts: dict[str, str]
    shard_keys: list[str]
    # What to tell the user of each that has changes which no run has read.
    unfinished: dict[str, str]


def closed_indices(cluster: Cluster, job: Job) -> Closed:
    params = {"expand_wildcards": "open,closed", "flat_settings": "true"}
    found = cluster.request(
        "GET", path(job.index, "_settings", _CLOSED), params=params, allow=(403,)
    )
    names = [name for name, entry in (found or {}).items() if _CLOSED in entry["settings"]]
    if not names:
        return Closed({}, [], {})
    # A job saved by the first release has no names for its keys.
    parts = {k: name for k, name in part_names(cluster, job.index).items() if name in ("", *names)}
    leases = read_leases(cluster, list(parts)).values() if parts else ()
    cursors = {key: cursor for lease in leases for key, cursor in lease.cursors.items()}
    unfinished = {
        name: f'Index "{name}" is closed, and has documents that no run has read.\n'
        f"Open it and run again, or leave it out of {job.index}."
        for name in names
        if not _is_finished(cluster, name, cursors)
    }
    return Closed(parts, list(cursors), unfinished)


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

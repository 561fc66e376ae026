"""Notices what others do to our state during a run: a changed job, or a deleted state index."""

from indexer.cluster import Cluster
from indexer.cluster.documents import Interrupted
from indexer.cluster.state import state_uuids
from indexer.errors import KeytermsError
from indexer.stored.jobs import Job, merged_with, save_job, saved_job, state_keys_of
from indexer.sync.context import RunContext
from indexer.sync.leases import delete_leases
from indexer.sync.left_out import Members
from indexer.sync.sweep import drop_state

_STATE = ("jobs", "leases", "statistics", "blobs", "failures", "objects", "labels", "rules")


class StateTracker:
    """A state index that was deleted and made again has another UUID."""

    def __init__(self) -> None:
        self.uuids: dict[str, str] = {}
        # True until the cursors have been rewound for it.
        self.labels_were_deleted = False

    def update(self, context: RunContext) -> None:
        before, self.uuids = self.uuids, state_uuids(context.cluster, _STATE)
        replaced = {name for name, uuid in before.items() if uuid != self.uuids[name]}
        self.labels_were_deleted |= "labels" in replaced
        if replaced & {"labels", "rules"}:
            context.forget_labels()
        context.update()


class JobKeeper:
    """Keeps a run's job and the saved one in step. `job` has the changes of both."""

    def __init__(self, cluster: Cluster, job: Job, state: StateTracker) -> None:
        self.job = job
        self._cluster = cluster
        self._state = state
        # What this run last saved, and the UUID of the jobs index at that time.
        self._saved: tuple[Job, Members] | None = None
        self._saved_in = ""

    @property
    def has_saved(self) -> bool:
        return self._saved is not None

    def is_saved(self, members: Members) -> bool:
        return self._saved == (self.job, members) and self._saved_in == self._state.uuids["jobs"]

    def follow(self) -> bool:
        """Take up what others have changed in the job, and say whether there was any such thing."""
        saved = saved_job(self._cluster, self.job.index)
        if saved is None and self._saved_in == state_uuids(self._cluster, ["jobs"])["jobs"]:
            raise KeytermsError(
                f'The key-terms of "{self.job.index}" were undone, so the run ends.'
            )
        before, self.job = self.job, merged_with(self.job, saved)
        return self.job != before

    def save(self, members: Members) -> None:
        """Only under a lease. Drops the state of indices and shards that the job has lost."""
        if self.is_saved(members):
            return
        former = state_keys_of(self._cluster, self.job.index)
        if gone := former - members.indices.keys():
            delete_leases(self._cluster, gone)
        if former:
            drop_state(self._cluster, former, but=members.shard_keys)
        before, self.job = self.job, save_job(self._cluster, self.job, members.indices)
        self._saved, self._saved_in = (self.job, members), self._state.uuids["jobs"]
        if self.job != before:
            raise Interrupted("The job has changed.")

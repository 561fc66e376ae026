"""The main job: give an index's new and changed documents their key-terms, once or for good."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import TypeVar

from indexer.cluster import Cluster, Refusal
from indexer.cluster.documents import Interrupted, may_refresh
from indexer.errors import ClusterError, KeytermsError
from indexer.labels.migration import migrate
from indexer.labels.renewal import follow_indices
from indexer.settings import Settings
from indexer.statistics.snapshots import Snapshot, current_snapshot
from indexer.stored.jobs import Job, merged_with, saved_job
from indexer.stored.shards import Shard, indices_in, shard_stats
from indexer.sync import rebuild
from indexer.sync.context import RunContext
from indexer.sync.history import Counts, Run, recorded
from indexer.sync.pipeline import Progress, Stopped
from indexer.sync.round import Rounds
from indexer.sync.workers import Workers

__all__ = ["Progress", "perform", "refresh_statistics", "retry_failures", "run_index"]

log = logging.getLogger(__name__)
OnProgress = Callable[[Progress], None]
Result = TypeVar("Result")

POLL_SECONDS = 0.5
# An idle watch looks this often for a new model, lexicon or field mapping. Any watch tries
# this often whether an index that failed has recovered.
LOOK_AROUND_SECONDS = 30.0
# A one-off run goes round again for what changed meanwhile, but it has to end on a busy index.
_MOST_ROUNDS = 3
_MOST_INTERRUPTIONS = 10
_FINAL_STATUSES = (400, 401, 403)
_SECONDS_AFTER_ERROR = 1.0
# A watch that has to scan spends at most a fifth of its time on that.
_REST_AFTER_SCAN = 4


def run_index(
    settings: Settings,
    cluster: Cluster,
    job: Job,
    *,
    full: bool = False,
    watch: bool = False,
    dask: str | None = None,
    progress: OnProgress | None = None,
    cancel: threading.Event | None = None,
    trigger: str = "manual",
    like: Job | None = None,
) -> Run:
    """`full` extracts again for every document. `watch` goes on until `cancel` is set.

    Where some of several indices could not be finished, the run's `error` names them.
    """
    run = Run(job.index, "watch" if watch else "full" if full else "incremental", trigger)
    return perform(run, settings, cluster, job, progress, cancel, dask, full, like)


def retry_failures(
    settings: Settings,
    cluster: Cluster,
    job: Job,
    progress: OnProgress | None = None,
    cancel: threading.Event | None = None,
) -> Run:
    """A run that first goes over the documents that have failed."""
    return perform(Run(job.index, "retry"), settings, cluster, job, progress, cancel)


def refresh_statistics(
    settings: Settings,
    cluster: Cluster,
    job: Job,
    progress: OnProgress | None = None,
    cancel: threading.Event | None = None,
    trigger: str = "manual",
) -> Snapshot | None:
    """Bring the records up to date and take a snapshot. None if it was stopped before that."""
    run = perform(Run(job.index, "statistics", trigger), settings, cluster, job, progress, cancel)
    if run.status == "failed":
        raise KeytermsError(f"The snapshot was taken without counting every index.\n{run.error}")
    return current_snapshot(cluster, job.destination) if run.status == "finished" else None


def perform(
    run: Run,
    settings: Settings,
    cluster: Cluster,
    job: Job,
    progress: OnProgress | None,
    cancel: threading.Event | None,
    dask: str | None = None,
    full: bool = False,
    like: Job | None = None,
) -> Run:
    """Carry out a run whose id the caller needs beforehand."""
    cancel, full = cancel or threading.Event(), full or run.mode == "full"
    with ExitStack() as stack:
        job = merged_with(job, saved := saved_job(cluster, job.index))
        context = RunContext(settings, cluster, job)
        # The failure of a saved job belongs in its history. A mistyped name leaves no trace.
        if known := saved is not None:
            stack.enter_context(recorded(cluster, run))
        workers = stack.enter_context(closing(Workers(settings, run.id, dask)))
        rounds = Rounds(
            run, context, workers, cancel, progress or (lambda _: None), full, bool(like)
        )
        stack.callback(rounds.close)
        try:
            migrate(cluster, job.destination)
            shards = _restarting(rounds.surveyed_shards, cancel)
            if like:
                rebuild.inherit(cluster, job, like, shards)
            elif run.writes and not job.into and context.destination.unmapped(indices_in(shards)):
                log.info("%s", rebuild.advice(job.index))
            follow_indices(cluster, job, full)
            if not known:
                stack.enter_context(recorded(cluster, run))
            (_watch if run.mode == "watch" else _catch_up)(rounds, shards)
        except (Stopped, KeytermsError) as error:
            # Stopping cuts retries short, and a signal to the whole group ends the workers too.
            if not (isinstance(error, Stopped) or cancel.is_set()):
                _show_writes(rounds)
                raise
        if unfinished := rounds.left_out.unfinished:
            run.status, run.error = "failed", "\n".join(dict.fromkeys(unfinished.values()))
        if cancel.is_set():
            run.status = "stopped"
            _show_writes(rounds)
    if like and run.status == "finished":
        rebuild.forget_deleted(cluster, job, like)
    return run


def _catch_up(rounds: Rounds, surveyed: list[Shard]) -> None:
    """Do rounds until the shards have stood still for one, or `_MOST_ROUNDS` are done."""
    cancel, waiting = rounds.cancel, [surveyed]
    reached: list[Shard] = []

    def next_round() -> Counts | None:
        nonlocal reached
        shards = waiting.pop() if waiting else rounds.surveyed_shards()
        if shards == reached and not rounds.survey.scans:
            return None
        counts = rounds.bring_up_to(shards)
        reached = shards
        return counts

    for _ in range(_MOST_ROUNDS):
        counts = _restarting(next_round, cancel)
        if counts is None or rounds.run.mode in ("statistics", "watch"):
            return
        if rounds.survey.scans and not counts.superseded:
            return


def _watch(rounds: Rounds, surveyed: list[Shard]) -> None:
    """Catch up, and then do a round whenever the shards' statistics change or a sweep is due."""
    cancel, index = rounds.cancel, rounds.run.index
    try:
        _catch_up(rounds, surveyed)
    except ClusterError as error:
        # The first round may take hours, and an outage must not end it. A wrong set-up should.
        if cancel.is_set() or not rounds.keeper.has_saved or _is_final(error):
            raise
        log.warning("%s", error)
    log.info('Watching "%s". Stop with Ctrl-C.', index)
    seen, wake, pause, trouble = None, 0.0, 0.0, ""
    next_try = time.monotonic() + LOOK_AROUND_SECONDS
    while not cancel.wait(pause):
        pause, started = POLL_SECONDS, time.monotonic()
        try:
            stats = None if rounds.survey.scans else shard_stats(rounds.context.cluster, index)
            if stats is not None and stats == seen and started < wake:
                continue
            if started >= next_try:
                rounds.left_out.failed.clear()
                next_try = started + LOOK_AROUND_SECONDS
            rounds.keeper.follow()
            rounds.bring_up_to(rounds.surveyed_shards())
        except ClusterError as error:
            if str(error) != trouble and not cancel.is_set():
                log.warning("%s\nStill watching.", error)
            pause, trouble = _SECONDS_AFTER_ERROR, str(error)
            continue
        seen, trouble, ended = stats, "", time.monotonic()
        wake = min(ended + LOOK_AROUND_SECONDS, rounds.sweeper.next_turn)
        if rounds.survey.scans:
            pause = max(POLL_SECONDS, _REST_AFTER_SCAN * (ended - started))
        else:
            pause = max(POLL_SECONDS - (ended - started), POLL_SECONDS / 2)


def _is_final(error: ClusterError) -> bool:
    return isinstance(error, Refusal) and error.status in _FINAL_STATUSES


def _restarting(step: Callable[[], Result], cancel: threading.Event) -> Result:
    """Start a step again when things change under it."""
    for _ in range(_MOST_INTERRUPTIONS):
        try:
            return step()
        except Interrupted as error:
            log.info("%s Going on from the last saved place.", str(error).partition("\n")[0])
            if cancel.wait(_SECONDS_AFTER_ERROR):
                raise Stopped from None
    return step()


def _show_writes(rounds: Rounds) -> None:
    if rounds.run.counts.written:
        with suppress(ClusterError):
            may_refresh(rounds.context.cluster, rounds.keeper.job.destination)

"""The runs that this server has under way: starting, following and cancelling them.

Each has a process of its own, which neither holds up the server's threads nor takes it down.
"""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from indexer.cluster import connect
from indexer.cluster.link import Link
from indexer.errors import KeytermsError
from indexer.settings import Settings
from indexer.stored.jobs import Job
from indexer.sync.history import Run, save_run
from indexer.sync.run import Progress, perform

log = logging.getLogger(__name__)

# One run can use every core. A second keeps a long one from holding up all the other indices.
MOST_AT_ONCE = 2
SECONDS_TO_STOP = 20
# Requests come first where the cores are short. The run's workers inherit it.
NICENESS = 5


class Busy(KeytermsError):
    """No run can start just now."""


@dataclass
class Active:
    run: Run
    process: BaseProcess
    pipe: Connection
    progress: Progress = field(default_factory=lambda: Progress("starting"))
    cancelled: bool = False
    ended: threading.Event = field(default_factory=threading.Event)


class Runner:
    """One run at a time on an index. Between servers, the index's lease ensures that."""

    def __init__(self, settings: Settings, link: Link, on_end: Callable[[], None]) -> None:
        self._settings = settings
        self._link = link
        self._on_end = on_end
        self._active: dict[str, Active] = {}
        self._closed = False
        # Reentrant, so that the scheduler can hold a place while it claims a schedule.
        self.lock = threading.RLock()

    def active(self) -> dict[str, Active]:
        """The runs under way, by index."""
        return self._active.copy()

    def find(self, id: str) -> Active | None:
        return next((active for active in self.active().values() if active.run.id == id), None)

    def obstacle(self, index: str) -> str:
        """Why a run on this index cannot start now, or nothing."""
        if self._closed:
            return "The server is stopping."
        if index in self._active:
            return f'A run on "{index}" is under way. Wait for its end, or cancel it.'
        if len(self._active) >= MOST_AT_ONCE:
            return f"{MOST_AT_ONCE} runs are under way. Wait for one to end, or cancel it."
        return ""

    def check_room(self, index: str) -> None:
        if obstacle := self.obstacle(index):
            raise Busy(obstacle)

    def start(self, job: Job, run: Run, like: Job | None = None) -> Active:
        with self.lock:
            self.check_room(job.index)
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            with theirs:
                arguments = (self._settings, job, run, like, theirs)
                process = context.Process(target=_run_in_child, args=arguments)
                process.start()
            self._active[job.index] = active = Active(run, process, ours)
        threading.Thread(target=self._follow, args=(active,), daemon=True).start()
        return active

    def cancel(self, active: Active) -> None:
        """It stops after the batches in hand. What is written stays, and the next run goes on."""
        if not active.cancelled:
            active.cancelled = True
            with suppress(OSError):  # it has just ended
                active.pipe.send_bytes(b"cancel")

    def close(self) -> None:
        with self.lock:
            self._closed = True
        stopping = self.active().values()
        for active in stopping:
            self.cancel(active)
        for active in stopping:
            if not active.ended.wait(SECONDS_TO_STOP):
                active.process.kill()

    def _follow(self, active: Active) -> None:
        """The run shows as ended only once its index is free for the next."""
        run = active.run
        try:
            with suppress(EOFError, OSError):
                while True:
                    run, progress = active.pipe.recv()
                    if progress is None:
                        break
                    active.run, active.progress = run, progress
            active.process.join()
            self._conclude(replace(run), active.process.exitcode)
        finally:
            del self._active[active.run.index]
            active.pipe.close()
            active.ended.set()
            self._on_end()

    def _conclude(self, run: Run, exit_code: int | None) -> None:
        if run.status == "running":
            run.status = "failed"
            run.error = (
                f"The run's process ended unexpectedly (exit code {exit_code}). "
                "See the server's log, and check its memory. The next run goes on from here."
            )
        if run.finished is None:
            run.finished = datetime.now(UTC)
            with suppress(KeytermsError):
                save_run(self._link.cluster(), run)
        outcome = run.error or f"{run.counts.written:,} written, {run.counts.failed:,} failed."
        log.info('Run %s (%s) on "%s" %s: %s', run.id, run.mode, run.index, run.status, outcome)


def _run_in_child(
    settings: Settings, job: Job, run: Run, like: Job | None, server: Connection
) -> None:
    """Sends (run, progress) as it goes, and (run, None) at the end. Any message back cancels it."""
    os.nice(NICENESS)
    cancel = threading.Event()
    # A signal to the whole group reaches the server too, which then cancels in good order.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    threading.Thread(target=_listen_for_cancel, args=(server, cancel), daemon=True).start()

    def report(progress: Progress | None) -> None:
        with suppress(OSError):
            server.send((run, progress))

    try:
        perform(run, settings, connect(settings, cancel), job, report, cancel, like=like)
    except KeytermsError as error:
        run.status, run.error = "failed", str(error)
    report(None)


def _listen_for_cancel(server: Connection, cancel: threading.Event) -> None:
    # The pipe also wakes us by closing, so a run never outlives a server that was killed.
    server.poll(None)
    cancel.set()

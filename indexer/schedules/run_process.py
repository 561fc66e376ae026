"""A run in a process of its own, which neither holds up the server's threads nor takes it down."""

import os
import signal
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

from indexer.cluster import connect
from indexer.errors import KeytermsError
from indexer.settings import Settings
from indexer.stored.jobs import Job
from indexer.sync.history import Run
from indexer.sync.run import Progress, perform

# Requests come first where the cores are short. The run's workers inherit it.
_NICENESS = 5


def main(settings: Settings, job: Job, run: Run, server: Connection) -> None:
    """Sends (run, progress) as it goes, and (run, None) at the end. Any word back cancels it."""
    os.nice(_NICENESS)
    cancel = threading.Event()
    # A signal to the whole group reaches the server too, which then cancels in good order.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    threading.Thread(target=_listen, args=(server, cancel), daemon=True).start()

    def report(progress: Progress | None) -> None:
        with suppress(OSError):
            server.send((run, progress))

    try:
        perform(run, settings, connect(settings, cancel), job, report, cancel)
    except KeytermsError as error:
        run.status, run.error = "failed", str(error)
    report(None)


def _listen(server: Connection, cancel: threading.Event) -> None:
    # The pipe also wakes us by closing, so a run never outlives a server that was killed.
    server.poll(None)
    cancel.set()

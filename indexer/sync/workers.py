"""Where batches run: in threads, in processes once there is enough work, or on Dask.

There are more batches under way than cores, so reading, extraction and writing overlap.
"""

import multiprocessing
import os
import signal
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait

from indexer.cluster import connect
from indexer.errors import KeytermsError, UsageError
from indexer.process import tune_process, usable_cores
from indexer.settings import Settings, load_settings
from indexer.stored.jobs import Job
from indexer.sync.context import RunContext
from indexer.sync.feed import Batch
from indexer.sync.tasks import Report

Task = Callable[[RunContext, Batch], Report]

THREADS = 3
# A Dask worker has these of its own. No secret passes through the scheduler.
_LOCAL_SETTINGS = ("api_key", "username", "password", "admin_token", "ca_file", "home")


@dataclass(frozen=True)
class _Order:
    """What another process needs to set up its own workbench."""

    run: str
    settings: Settings
    job: Job
    on_dask: bool
    # Changes with each pass, which is when a worker looks for new resources.
    edition: str


class Workers:
    def __init__(self, settings: Settings, run: str, dask: str | None = None) -> None:
        self._settings = settings
        self._run = run
        self._thread_count = min(THREADS, settings.workers or THREADS)
        self._threads = ThreadPoolExecutor(self._thread_count)
        # Worker processes end when this closes, as it also does if the run is killed.
        self._lifeline: Connection | None = None
        self._remote: Executor | None = None
        self._on_dask = dask is not None
        self._closing = ExitStack()
        self._edition = ""
        self.width = self._thread_count
        if dask is not None:
            self._join_dask(dask)

    def begin_pass(self) -> None:
        self._edition = uuid.uuid4().hex

    def submit(self, task: Task, bench: RunContext, batch: Batch) -> Future[Report]:
        if self._remote is None:
            return self._threads.submit(task, bench, batch)
        settings = self._settings.model_copy(update={"url": bench.cluster.settings.url})
        if self._on_dask:
            settings = settings.model_copy(update=dict.fromkeys(_LOCAL_SETTINGS))
        order = _Order(self._run, settings, bench.job, self._on_dask, self._edition)
        return self._remote.submit(_work, task, order, batch)

    def start_processes(self) -> None:
        """They take seconds to start and hold their own tables, so small runs do without."""
        if self._remote is None and self._settings.workers != 1 and usable_cores() > 1:
            self.width = self._settings.workers or usable_cores() + 1
            context = multiprocessing.get_context("spawn")
            theirs, self._lifeline = context.Pipe(duplex=False)
            self._remote = ProcessPoolExecutor(self.width, context, _start_process, (theirs,))

    def stop_processes(self) -> None:
        if self._remote and self._lifeline:
            self._remote.shutdown(wait=False, cancel_futures=True)
            self._lifeline.close()
            self._remote, self._lifeline, self.width = None, None, self._thread_count

    def close(self) -> None:
        self.stop_processes()
        self._threads.shutdown(cancel_futures=True)
        self._closing.close()

    def _join_dask(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise UsageError(
                '--dask needs Dask. Install it with: pip install "keyterms[dask]"'
            ) from None
        try:
            client = self._closing.enter_context(Client(address, timeout=10, set_as_default=False))
            client.wait_for_workers(1, timeout=60)
        except (OSError, ValueError) as error:
            self._closing.close()
            raise KeytermsError(
                f"No Dask scheduler with a worker answers at {address} ({error}).\n"
                "Check --dask, or start `dask scheduler` and `dask worker ADDRESS --nworkers auto`."
            ) from None
        self._remote = client.get_executor(pure=False)
        self.width = sum(client.nthreads().values())


def _start_process(lifeline: Connection) -> None:
    # Ctrl-C is left to the run, which stops in good order.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_process()

    def end_with_the_run() -> None:
        wait([lifeline])
        os._exit(0)

    threading.Thread(target=end_with_the_run, daemon=True).start()


_MOST_BENCHES = 4
_benches: dict[str, tuple[_Order, RunContext]] = {}
_benches_lock = threading.Lock()


def _work(task: Task, order: _Order, batch: Batch) -> Report:
    with _benches_lock:
        last, bench = _benches.pop(order.run, (order, None))
        if bench is None or last.job != order.job:
            bench = _set_up(order)
        elif last.edition != order.edition:
            bench.update()
        _benches[order.run] = order, bench
        if len(_benches) > _MOST_BENCHES:
            del _benches[next(iter(_benches))]
    return task(bench, batch)


def _set_up(order: _Order) -> RunContext:
    settings = order.settings
    if order.on_dask:
        own = load_settings()
        settings = settings.model_copy(update={n: getattr(own, n) for n in _LOCAL_SETTINGS})
    return RunContext(settings, connect(settings), order.job)

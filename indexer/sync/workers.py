"""Where batches run: in threads, in processes once there is enough work, or on Dask.

There are more batches under way than cores, so reading, extraction and writing overlap.
"""

import os
import signal
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait

from indexer.cluster import connect
from indexer.errors import KeytermsError, UsageError
from indexer.parallel import tune_process, usable_cores
from indexer.settings import Settings, load_settings
from indexer.stored.jobs import Job
from indexer.sync.context import RunContext
from indexer.sync.failures import Failure
from indexer.sync.feed import Batch, SequenceRange
from indexer.sync.history import Counts


@dataclass
class Report:
    """What a worker did with a batch. `own` has the sequence numbers of its writes."""

    counts: Counts = field(default_factory=Counts)
    characters: int = 0
    own: list[SequenceRange] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)


Task = Callable[[RunContext, Batch], Report]

THREADS = 3
# A Dask worker has these of its own. No secret passes through the scheduler.
_LOCAL_SETTINGS = (
    "api_key",
    "username",
    "password",
    "admin_token",
    "client_token",
    "ca_file",
    "home",
)


@dataclass(frozen=True)
class _Setup:
    """What another process needs to set up its own RunContext."""

    run: str
    settings: Settings
    job: Job
    on_dask: bool
    # Changes with each pass, which is when a worker looks for a new model, snapshot or rule.
    pass_id: str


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
        self._pass_id = ""
        self.width = self._thread_count
        if dask is not None:
            self._join_dask(dask)

    def begin_pass(self) -> None:
        self._pass_id = uuid.uuid4().hex

    def submit(self, task: Task, context: RunContext, batch: Batch) -> Future[Report]:
        if self._remote is None:
            return self._threads.submit(task, context, batch)
        settings = self._settings.model_copy(update={"url": context.cluster.settings.url})
        if self._on_dask:
            settings = settings.model_copy(update=dict.fromkeys(_LOCAL_SETTINGS))
        setup = _Setup(self._run, settings, context.job, self._on_dask, self._pass_id)
        return self._remote.submit(_work, task, setup, batch)

    def start_processes(self) -> None:
        """They take seconds to start and hold their own tables, so small runs do without."""
        if self._remote is None and self._settings.workers != 1 and usable_cores() > 1:
            self.width = self._settings.workers or usable_cores() + 1
            from joblib.externals.loky.backend import get_context

            # Unlike "spawn", it does not run the user's script again in each process.
            spawn = get_context("loky")
            theirs, self._lifeline = spawn.Pipe(duplex=False)
            self._remote = ProcessPoolExecutor(self.width, spawn, _start_process, (theirs,))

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


_MOST_CONTEXTS = 4
_contexts: dict[str, tuple[_Setup, RunContext]] = {}
_contexts_lock = threading.Lock()


def _work(task: Task, setup: _Setup, batch: Batch) -> Report:
    with _contexts_lock:
        last, context = _contexts.pop(setup.run, (setup, None))
        if context is None or last.job != setup.job:
            context = _context_for(setup)
        elif last.pass_id != setup.pass_id:
            context.update()
        _contexts[setup.run] = setup, context
        if len(_contexts) > _MOST_CONTEXTS:
            del _contexts[next(iter(_contexts))]
    return task(context, batch)


def _context_for(setup: _Setup) -> RunContext:
    settings = setup.settings
    if setup.on_dask:
        own = load_settings()
        settings = settings.model_copy(update={n: getattr(own, n) for n in _LOCAL_SETTINGS})
    return RunContext(settings, connect(settings), setup.job)

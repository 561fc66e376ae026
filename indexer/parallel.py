"""Our own processes, the commands and their workers: tuning them, and using every core."""

import atexit
import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

Batch = TypeVar("Batch")
Output = TypeVar("Output")

# Starting processes pays only after about this many batches.
BATCHES_BEFORE_SPREADING = 2

_work: Callable[[Any], Any]


def tune_process() -> None:
    # A batch is a great many small objects. By default, checking them is a sixth of a run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Nothing here multiplies matrices, and the library's threads spin when they start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def place_kernels(folder: Path) -> None:
    """Keep compiled code in `folder` if the install is read-only. Call it before Numba loads.

    Otherwise it stays beside its source like bytecode, so that a new home compiles nothing.
    """
    bytecode = Path(__file__).with_name("__pycache__")
    if not os.access(bytecode if bytecode.exists() else bytecode.parent, os.W_OK):
        os.environ.setdefault("NUMBA_CACHE_DIR", str(folder))


def usable_cores() -> int:
    from joblib import cpu_count  # unlike the standard library, it knows a container's quota

    return int(cpu_count())


def on_all_cores(
    work: Callable[[Batch], Output], batches: Iterator[Batch], workers: int | None
) -> Iterator[Output]:
    """The output of each batch, in order. It is sent between processes, so text is best."""
    yield from map(work, islice(batches, None if workers == 1 else BATCHES_BEFORE_SPREADING))
    if not (following := list(islice(batches, 1))):
        return
    import multiprocessing  # not at the top, which `--help` waits for
    from concurrent.futures import Future, ProcessPoolExecutor

    batches, workers = chain(following, batches), workers or usable_cores()
    # A fork shares the tables, and the kernels that the first batches loaded. joblib
    # streams results only from fresh processes, which would load both again.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    with ProcessPoolExecutor(workers, context, _adopt, (work,)) as pool:
        pending: deque[Future[Output]] = deque()
        for batch in batches:
            pending.append(pool.submit(_work_on, batch))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _adopt(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _work_on(batch: Any) -> Any:
    return _work(batch)

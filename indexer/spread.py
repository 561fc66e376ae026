"""Work on a stream of documents on every core, with the results in the order of the stream."""

import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

from features.candidates.batches import in_chunks
from features.document import Document
from indexer.process import usable_cores

Result = TypeVar("Result")

# Starting processes pays only after about this many batches.
BATCHES_BEFORE_SPREADING = 2

_work: Callable[[list[Document]], Any]


def on_all_cores(
    work: Callable[[list[Document]], Result], documents: Iterable[Document], workers: int | None
) -> Iterator[Result]:
    """A result for each batch. It is sent between processes, so text is best."""
    chunks = in_chunks(documents)
    yield from map(work, islice(chunks, None if workers == 1 else BATCHES_BEFORE_SPREADING))
    if not (following := list(islice(chunks, 1))):
        return
    chunks, workers = chain(following, chunks), workers or usable_cores()
    # A fork shares the tables, and the kernels that the first batches loaded.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    with ProcessPoolExecutor(workers, context, _adopt, (work,)) as pool:
        pending: deque[Future[Result]] = deque()
        for chunk in chunks:
            pending.append(pool.submit(_work_on, chunk))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _adopt(work: Callable[[list[Document]], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _work_on(chunk: list[Document]) -> Any:
    return _work(chunk)

"""Extraction from a stream of documents on every core, in the order of the stream."""

import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice

from features.candidates import in_chunks
from features.document import Document
from indexer.extractor import Extraction, Extractor

# Starting processes pays only after about this many batches.
BATCHES_BEFORE_SPREADING = 4

_extractor: Extractor


def analyse_on_all_cores(
    extractor: Extractor,
    documents: Iterable[Document],
    top: int,
    min_score: float,
    workers: int | None,
) -> Iterator[tuple[Document, Extraction]]:
    chunks = in_chunks(documents)
    workers = workers or os.cpu_count() or 1
    for chunk in islice(chunks, BATCHES_BEFORE_SPREADING if workers > 1 else None):
        yield from zip(chunk, extractor.analyse(chunk, top, min_score), strict=True)
    # A fork shares the tables, and the kernels that the first batches loaded.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    with ProcessPoolExecutor(workers, context, _adopt, (extractor,)) as pool:
        pending: deque[tuple[list[Document], Future[list[Extraction]]]] = deque()
        while True:
            for chunk in islice(chunks, 2 * workers - len(pending)):
                pending.append((chunk, pool.submit(_analyse, chunk, top, min_score)))
            if not pending:
                return
            chunk, extractions = pending.popleft()
            yield from zip(chunk, extractions.result(), strict=True)


def _adopt(extractor: Extractor) -> None:
    global _extractor
    _extractor = extractor
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _analyse(chunk: list[Document], top: int, min_score: float) -> list[Extraction]:
    return _extractor.analyse(chunk, top, min_score)

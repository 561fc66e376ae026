"""Keeps the workers supplied with a pass's batches, and hands their reports back in order."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Future, wait
from dataclasses import dataclass
from typing import NamedTuple

import psutil

from indexer.errors import KeytermsError
from indexer.stored.shards import Shard
from indexer.sync.context import RunContext
from indexer.sync.feed import Batch, BatchSizer, Pass, batches_of, outstanding
from indexer.sync.leases import Holding
from indexer.sync.workers import Report, Task, Workers

# Processes are started when the pass has this many seconds to go, and cores are to spare: beside a
# busy engine they would only add their own start-up, caches and memory.
WORTH_PROCESSES = 10.0
ENOUGH_TO_JUDGE = 2.0
SPARE_CORES = 0.7
_SECONDS_TO_DRAIN = 5
_SECONDS_TO_FINISH = 120

_Queue = deque[tuple[Batch, Future[Report]]]


class Stopped(Exception):
    """The run was told to stop. What is finished is on record."""


@dataclass(frozen=True)
class Progress:
    phase: str
    done: int = 0
    total: int | None = None


class _Clock(NamedTuple):
    seconds: float
    idle: float  # summed over the machine's cores

    @classmethod
    def now(cls) -> "_Clock":
        return cls(time.monotonic(), psutil.cpu_times().idle)


@dataclass(frozen=True)
class Pipeline:
    """No batch is handed out unless the leases are still `held`."""

    context: RunContext
    workers: Workers
    held: Holding
    cancel: threading.Event
    progress: Callable[[Progress], None]

    def over_changes(
        self, stage: Pass, tasks: Sequence[tuple[Task, Shard]]
    ) -> Iterator[tuple[Batch, Report]]:
        """Run each task on all that lies between its shard's cursor and checkpoint."""
        cluster, cursor = self.context.cluster, self.held.cursor
        sizer = BatchSizer(self.context.settings.rate)
        total = sum(outstanding(cluster, shard, cursor(shard), stage) for _, shard in tasks)
        work = (
            (task, batch)
            for task, shard in tasks
            for batch in batches_of(cluster, shard, cursor(shard), stage, sizer)
        )
        return self.over("counting" if stage == "counted" else "writing", work, total, sizer)

    def over(
        self,
        phase: str,
        work: Iterable[tuple[Task, Batch]],
        total: int,
        sizer: BatchSizer | None = None,
    ) -> Iterator[tuple[Batch, Report]]:
        """Run each task on its batch. The `sizer` learns from the reports."""
        rate = self.context.settings.rate
        self.workers.begin_pass()
        queue: _Queue = deque()
        # Timed from the first report, which has waited for the kernels to load or compile.
        warm: _Clock | None = None
        done = 0

        def oldest() -> tuple[Batch, Report]:
            nonlocal warm, done
            report = self._result(queue[0][1])
            if sizer:
                sizer.learn(report.counts.read, report.characters)
            done += report.counts.read
            if done:
                warm = warm or _Clock.now()
                self.progress(Progress(phase, done, total))
                self._widen_if_long(warm, done, total)
            return queue.popleft()[0], report

        try:
            next_turn = time.monotonic()
            for task, batch in work:
                if self.cancel.wait(next_turn - time.monotonic()):
                    break
                next_turn = time.monotonic() + (batch.size / rate if rate else 0)
                self.held.check()
                queue.append((batch, self._submit(task, batch)))
                while self._without_cancelled(queue) and (
                    len(queue) >= 2 * self.workers.width or queue[0][1].done()
                ):
                    yield oldest()
            while self._without_cancelled(queue):
                yield oldest()
            if self.cancel.is_set():
                raise Stopped
        except KeytermsError:
            yield from _unaffected(queue)
            raise
        finally:
            # No write may still be on its way when the lease is given up.
            _drain(queue)

    def _without_cancelled(self, queue: _Queue) -> _Queue:
        """Once told to stop, only the batches that have begun stay. Their writes are counted."""
        while queue and self.cancel.is_set() and queue[-1][1].cancel():
            queue.pop()
        return queue

    def _submit(self, task: Task, batch: Batch) -> Future[Report]:
        if batch.size:
            try:
                return self.workers.submit(task, self.context, batch)
            except BrokenExecutor:
                raise _worker_lost() from None
        nothing: Future[Report] = Future()
        nothing.set_result(Report())
        return nothing

    def _widen_if_long(self, since: _Clock, done: int, total: int) -> None:
        now, rate = _Clock.now(), self.context.settings.rate
        seconds = now.seconds - since.seconds
        spare = now.idle - since.idle >= SPARE_CORES * seconds or self.context.settings.workers
        held_back = rate is not None and done > seconds * rate / 2
        to_go = seconds * (total - done) / done
        if seconds >= ENOUGH_TO_JUDGE and to_go >= WORTH_PROCESSES and spare and not held_back:
            self.workers.start_processes()

    def _result(self, future: Future[Report]) -> Report:
        """Once told to stop, it waits for a slow worker, but not for one stuck on an outage."""
        waited = 0
        while True:
            try:
                return future.result(1)
            except TimeoutError:
                waited += self.cancel.is_set()
                if waited > (_SECONDS_TO_FINISH if self.held.is_renewed else _SECONDS_TO_DRAIN):
                    raise Stopped from None
            except (BrokenExecutor, CancelledError):
                raise _worker_lost() from None


def _drain(queue: _Queue) -> None:
    wait([future for _, future in queue if not future.cancel()], _SECONDS_TO_DRAIN)


def _unaffected(queue: _Queue) -> Iterator[tuple[Batch, Report]]:
    """After an error, the finished batches that follow no unfinished one of their shard."""
    _drain(queue)
    broken = set()
    for batch, future in queue:
        if not future.done() or future.cancelled() or future.exception():
            broken.add(batch.shard.key)
        elif batch.shard.key not in broken:
            yield batch, future.result()


def _worker_lost() -> KeytermsError:
    return KeytermsError(
        "A worker ended unexpectedly, perhaps for want of memory.\n"
        "Run again to go on from here, with fewer --workers if it recurs."
    )

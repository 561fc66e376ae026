"""`run --watch`: the delay before a new document has its terms, the idle cost, and memory.

python -m benchmarks.watch [--data ../shared/data] [--documents 20000] [--cycles 300]
"""

import argparse
import random
import statistics
import time
from itertools import islice
from pathlib import Path

from benchmarks.indexing import COLLECTIONS, load, measure, megabytes, scratch_cluster, start
from indexer.cluster import Action
from indexer.cluster.documents import count, every
from indexer.readers import read_documents, record_from_document
from indexer.stored.keyterms import HAS_KEYTERMS


def delay(cluster, index, documents):
    """From their being searchable to their terms' being so."""
    actions = [Action("index", index, d.id, record_from_document(d)) for d in documents]
    cluster.bulk(actions, params={"refresh": True}, may_create=True)
    started = time.perf_counter()
    done = every({"ids": {"values": [document.id for document in documents]}}, HAS_KEYTERMS)
    while count(cluster, index, done) < len(documents):
        time.sleep(0.02)
        assert time.perf_counter() - started < 120, "the watch has stopped"
    return time.perf_counter() - started


def cpu_seconds(process):
    times = process.cpu_times()
    return times.user + times.system


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--documents", type=int, default=20_000)
    parser.add_argument("--cycles", type=int, default=300)
    parser.add_argument("--idle-seconds", type=int, default=60)
    options = parser.parse_args()
    records, chance = read_documents([options.data / COLLECTIONS["acm"][0][0]]), random.Random(1)
    with scratch_cluster() as cluster:
        index = load(cluster, "watched", islice(records, options.documents))
        measure(cluster, "run", index)
        watch = start(cluster, "run", index, "--watch")
        try:
            delay(cluster, index, [next(records)])  # waits for the start-up
            delays, memory = [], []
            for _ in range(options.cycles):
                time.sleep(chance.uniform(0, 0.5))
                delays.append(delay(cluster, index, list(islice(records, 20))))
                memory.append(megabytes(watch))
            time.sleep(2)
            before = cpu_seconds(watch)
            time.sleep(options.idle_seconds)
            idle = (cpu_seconds(watch) - before) / options.idle_seconds
            after_idling = megabytes(watch)
        finally:
            watch.terminate()
            watch.wait()
    median, high = statistics.median(delays), statistics.quantiles(delays, n=20)[-1]
    print(f"{options.cycles} cycles of 20 new documents, on an index of {options.documents:,}.")
    print(f"Delay: median {median:.2f} s, 95th percentile {high:.2f} s, worst {max(delays):.2f} s.")
    print(f"Idle: {idle:.2%} of a core.")
    marks = ", ".join(f"{memory[(len(memory) - 1) * n // 5]:.0f}" for n in range(6))
    print(f"MB at the start and after each fifth: {marks}; after idling: {after_idling:.0f}.")


if __name__ == "__main__":
    main()

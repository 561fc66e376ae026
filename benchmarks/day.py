"""A day of `run --watch` with its pauses left out: does memory stay flat?

    python -m benchmarks.day [--data ../shared/data] [--hours 24]

Each half minute of that day, the owner adds 20 documents, and edits and deletes two older ones.
"""

import argparse
import threading
from itertools import islice
from pathlib import Path

import psutil

from benchmarks.indexing import COLLECTIONS, load, megabytes, scratch_cluster
from indexer.cluster import Action
from indexer.parallel import tune_process
from indexer.readers import read_documents, record_from_document
from indexer.stored.jobs import job_for
from indexer.sync.run import POLL_SECONDS, run_index

POLLS_AN_HOUR = round(3600 / POLL_SECONDS)
POLLS_BETWEEN_WRITES = round(30 / POLL_SECONDS)


class Day(threading.Event):
    """Stands in for the signal to stop, on which a watch waits between two polls."""

    def __init__(self, cluster, index, documents, hours):
        super().__init__()
        self.cluster, self.index, self.documents = cluster, index, documents
        self.polls, self.last_poll = 0, hours * POLLS_AN_HOUR

    def wait(self, timeout=None):
        if timeout >= POLL_SECONDS / 2:
            self.polls += 1
            if self.polls % POLLS_BETWEEN_WRITES == 0:
                self.write(list(islice(self.documents, 20)))
            if self.polls % POLLS_AN_HOUR == 0:
                hour = self.polls // POLLS_AN_HOUR
                print(f"Hour {hour}: {megabytes(psutil.Process()):.0f} MB", flush=True)
            if self.polls == self.last_poll:
                self.set()
        return self.is_set()

    def write(self, new):
        actions = [Action("index", self.index, d.id, record_from_document(d)) for d in new]
        if self.polls > POLLS_BETWEEN_WRITES:
            edit = {"doc": {"title": f"Heat pump {self.polls}"}}
            actions += [Action("update", self.index, id, edit) for id in self.older[:2]]
            actions += [Action("delete", self.index, id) for id in self.older[2:4]]
        assert all(outcome.ok for outcome in self.cluster.bulk(actions))
        self.older = [document.id for document in new]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--hours", type=int, default=24)
    options = parser.parse_args()
    tune_process()
    documents = read_documents([options.data / COLLECTIONS["acm"][0][0]])
    with scratch_cluster() as cluster:
        index = load(cluster, "day", islice(documents, 20_000))
        day = Day(cluster, index, documents, options.hours)
        run = run_index(cluster.settings, cluster, job_for(cluster, index), watch=True, cancel=day)
    print(f"{day.polls:,} polls, and {run.counts.written:,} documents written.")


if __name__ == "__main__":
    main()

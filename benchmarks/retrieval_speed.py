"""How long `search` and `similar` take on the ACM records, beside the engine's BM25.

Ours gives a page of ten with passages and the total, and for a topic extracts its key-terms too.
The two take turns, so that a busy moment slows both.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.retrieval_baselines import Baselines
from benchmarks.retrieval_tasks import Task, collection_of, options, prepared
from features.document import Document
from indexer.cluster import Cluster, connect
from indexer.retrieval.searcher import Searcher
from indexer.settings import load_settings

SMALL = 18_000
TITLES = 150
PASSES = 3  # all but the last warm the engine up


def print_times(
    cluster: Cluster, name: str, task: Task, index: str, asked: Sequence[Document]
) -> None:
    engine = Baselines.prepared(cluster, task, f"{index}-baselines")
    searcher = Searcher.open(prepared(cluster, task, index), cluster)
    ours = searcher.similar if task.has_topics else lambda query: searcher.search(query.text)
    for _ in range(PASSES):
        times = [[_milliseconds(system, one) for system in (engine.bm25, ours)] for one in asked]
    (bm25, median), (_, slow) = np.percentile(times, [50, 95], axis=0)
    print(f"| {name} | {median:.1f} | {slow:.1f} | {bm25:.1f} | {median / bm25:.1f} |", flush=True)


def _milliseconds(system: Callable[[Document], object], asked: Document) -> float:
    start = time.perf_counter()
    system(asked)
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    arguments = options(__doc__).parse_args()
    cluster, index = connect(load_settings()), f"{arguments.prefix}-acm"
    queries = Task("", arguments.data / "retrieval" / "acm", has_topics=False)
    topics, small = replace(queries, has_topics=True), replace(queries, most_documents=SMALL)
    titles = [Document(text=d.title) for d in list(collection_of(small))[:: SMALL // TITLES]]
    print(
        "| Milliseconds | Median | 95th percentile | BM25's median | Ratio |\n" + "|---" * 5 + "|"
    )
    print_times(cluster, "`search`, a paragraph", queries, index, queries.asked)
    print_times(cluster, f"`search`, a title, on {SMALL:,}", small, f"{index}-small", titles)
    print_times(cluster, "`similar`", topics, index, topics.asked)


if __name__ == "__main__":
    main()

"""Chooses the ranking's weights with one collection left out, and scores them on that one."""

from dataclasses import dataclass, replace
from itertools import product
from statistics import mean

import numpy as np

from benchmarks.retrieval_baselines import Baselines
from benchmarks.retrieval_tasks import DEPTH, Task, chosen_tasks, options, prepared
from indexer.cluster import Cluster, connect
from indexer.retrieval.pool import Pool
from indexer.retrieval.rerank import DEFAULT_WEIGHTS, Signals, Weights, combine, signals_of
from indexer.retrieval.searcher import Searcher
from indexer.retrieval.topics import topic_of_query
from indexer.settings import load_settings

GRID = {
    "engine": (0.75, 1.5),
    "cosine": (0.0, 0.4),
    "shared_terms": (0.0, 0.3),
    "term_likeness": (0.0, 0.3),
    "feedback": (0.3, 0.6, 0.9),
    "smoothing": (0.0, 0.2),
}
# One collection alone has classes and dates, so these are chosen on half its topics at a time.
PATENT_GRID = {"classes": (0.5, 1.0, 1.5), "class_likeness": (0.0, 0.15), "age": (0.0, 1.5, 3.0)}


@dataclass(frozen=True)
class Case:
    """One query's pool, ready to be ranked under any weights."""

    signals: Signals
    is_relevant: np.ndarray
    relevant: int
    bm25: float

    def average_precision(self, weights: Weights) -> float:
        order = np.argsort(-combine(self.signals, weights), kind="stable")
        ranks = 1 + np.flatnonzero(self.is_relevant[order[:DEPTH]])
        return float((np.arange(1, len(ranks) + 1) / ranks).sum() / self.relevant)


def cases_of(cluster: Cluster, task: Task, index: str) -> list[Case]:
    engine = Baselines.prepared(cluster, task, f"{index}-baselines")
    searcher = Searcher.open(prepared(cluster, task, index), cluster)
    bm25 = task.average_precisions({asked.id: engine.bm25(asked) for asked in task.asked})
    cases = []
    for asked, baseline in zip(task.asked, bm25, strict=True):
        topic = searcher.topic(asked) if task.has_topics else topic_of_query(asked.text)
        relevant = {q.doc_id for q in task.qrels if q.query_id == asked.id and q.relevance > 0}
        entries = searcher.candidates(topic).entries
        is_relevant = np.array([entry.document.id in relevant for entry in entries])
        signals = signals_of(Pool.of(entries, topic))
        cases.append(Case(signals, is_relevant, len(relevant), baseline))
    return cases


def ratio(cases: list[Case], weights: Weights) -> float:
    return sum(case.average_precision(weights) for case in cases) / sum(c.bm25 for c in cases)


def settings_in(grid: dict[str, tuple[float, ...]]) -> list[Weights]:
    points = (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
    return [replace(DEFAULT_WEIGHTS, **point) for point in points]


def leave_one_out(cases: dict[Task, list[Case]]) -> None:
    ratios = {w: {task: ratio(cases[task], w) for task in cases} for w in settings_in(GRID)}

    def best(left_out: str) -> Weights:
        seen = [task for task in cases if task.collection != left_out]
        return max(ratios, key=lambda weights: mean(ratios[weights][task] for task in seen))

    held_out = {task: ratios[best(task.collection)][task] for task in cases}
    for task, value in held_out.items():
        print(f"{task.name}: {value:.3f} times BM25, with {best(task.collection)}")
    print(f"Mean: {mean(held_out.values()):.3f}\nChosen on all collections: {best('')}")


def by_halves(cases: list[Case]) -> None:
    halves, total = (cases[0::2], cases[1::2]), 0.0
    for seen, unseen in (halves, halves[::-1]):
        best = max(settings_in(PATENT_GRID), key=lambda weights: ratio(seen, weights))
        total += sum(case.average_precision(best) for case in unseen)
        print(f"Chosen on half the patent topics: {best}")
    print(f"MAP@100 on the other halves: {total / len(cases):.3f}")


def main() -> None:
    arguments = options(__doc__).parse_args()
    cluster = connect(load_settings())
    cases = {
        task: cases_of(cluster, task, f"{arguments.prefix}-{task.collection}")
        for task in chosen_tasks(arguments)
    }
    leave_one_out(cases)
    for task in cases:
        if task.collection == "patents":
            by_halves(cases[task])


if __name__ == "__main__":
    main()

"""MAP@100 of `search` and `similar` beside the engine's own rankings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from statistics import mean

import numpy as np
from scipy.stats import permutation_test

from benchmarks.retrieval_baselines import TUNED, Baselines, engine_ranking
from benchmarks.retrieval_tasks import DEPTH, Ranking, System, Task, chosen_tasks, options, prepared
from features.document import Document
from indexer.cluster import Cluster, connect
from indexer.retrieval.description import topic_of
from indexer.retrieval.results import Results
from indexer.retrieval.searcher import Searcher
from indexer.retrieval.topics import Topic
from indexer.settings import load_settings

BM25, OURS, OFF = "BM25", "keyterms", "- key-terms off"
# The engine gives each string the standard analyser, which does not stem. Dates stay text.
UNSTEMMED = {"mappings": {"date_detection": False}}
Scores = dict[str, list[float]]


@dataclass(frozen=True)
class Ours:
    """`change` takes one kind of evidence out of a topic."""

    searcher: Searcher
    task: Task
    change: Callable[[Document, Topic], Topic] = lambda _, topic: topic

    def __call__(self, asked: Document) -> Ranking:
        return self._results(asked).run()

    def printed_query(self, asked: Document) -> Ranking:
        collection = self.searcher.collection
        return engine_ranking(collection.cluster, collection.index, self._results(asked).query)

    def _results(self, asked: Document) -> Results:
        if not self.task.has_topics:
            return self.searcher.search(asked.text, top=DEPTH, highlight=False)
        topic = self.change(asked, self.searcher.topic(asked))
        return self.searcher.similar(topic, top=DEPTH, highlight=False)


def systems(cluster: Cluster, task: Task, index: str) -> dict[str, System]:
    engine = Baselines.prepared(cluster, task, f"{index}-baselines")
    ours = Ours(Searcher.open(prepared(cluster, task, index), cluster), task)
    found: dict[str, System] = {BM25: engine.bm25, "LMDirichlet": engine.lm_dirichlet}
    if task.has_topics:
        found["more_like_this"] = engine.more_like_this
        found["more_like_this, tuned"] = partial(engine.more_like_this, **TUNED)
    found |= {OURS: ours, OFF: without_keyterms(ours)}
    if task.collection == "patents":
        found["- classes off"] = replace(ours, change=lambda _, t: replace(t, classes=()))
    if task.collection != "acm":  # to spare a second copy of the one large collection
        unstemmed = Searcher.open(prepared(cluster, task, f"{index}-unstemmed", UNSTEMMED), cluster)
        found["- on an index that does not stem"] = replace(ours, searcher=unstemmed)
    return found | {"- its printed query alone": ours.printed_query}


def without_keyterms(ours: Ours) -> Ours:
    collection = ours.searcher.collection
    plain = replace(collection, layout=replace(collection.layout, has_keyterms=False))
    return Ours(Searcher(plain, ours.searcher.extractor), ours.task, lambda d, _: topic_of(d, ()))


def p_value(first: list[float], second: list[float]) -> float:
    """Fisher's paired randomisation test, two-sided."""
    differences = np.subtract(first, second)
    test = permutation_test((differences,), np.mean, permutation_type="samples", rng=0)
    return float(test.pvalue)


def print_quality(scores: dict[str, Scores]) -> None:
    print("MAP@100 (p: of the difference from keyterms)\n")
    print(_row("", *scores, "Mean ratio to BM25"), _row(*["---"] * (len(scores) + 2)), sep="\n")
    for system in max(scores.values(), key=len):
        have = [task for task in scores.values() if system in task]
        ratio = mean(mean(task[system]) / mean(task[BM25]) for task in have)
        cells = (_cell(task, system) for task in scores.values())
        print(_row(system, *cells, f"{ratio:.3f}" if len(have) == len(scores) else ""))
    ratios = (f"{mean(task[OURS]) / mean(task[BM25]):.3f}" for task in scores.values())
    print(_row("keyterms / BM25", *ratios, ""))
    gains = [mean(task[OURS]) / mean(task[OFF]) for task in scores.values()]
    print(_row("keyterms / key-terms off", *(f"{gain:.3f}" for gain in (*gains, mean(gains)))))


def _cell(task: Scores, system: str) -> str:
    if system not in task:
        return ""
    if system == OURS:
        return f"**{mean(task[system]):.3f}**"
    p = p_value(task[system], task[OURS])
    return f"{mean(task[system]):.3f} (p {'<.001' if p < 0.001 else f'{p:.3f}'})"


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def main() -> None:
    arguments = options(__doc__).parse_args()
    cluster = connect(load_settings())
    scores = {}
    for task in chosen_tasks(arguments):
        found = systems(cluster, task, f"{arguments.prefix}-{task.collection}")
        scores[task.name] = {name: task.scored(system) for name, system in found.items()}
    print_quality(scores)


if __name__ == "__main__":
    main()

"""MAP@100 with each collection left out, in turn, of the choice of every weight and constant.

Settings are drawn at random from the ranges below, and scored on a sample of each task. A
collection is then searched, with and without key-terms, under the mean of the tenth that did best
on the other collections. The single best draw would mostly be the luckiest.
"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields
from functools import partial
from importlib import import_module
from statistics import mean
from unittest.mock import patch

import numpy as np
from scipy.stats import qmc

from benchmarks.retrieval import BM25, OFF, OURS, Ours, print_quality, without_keyterms
from benchmarks.retrieval_baselines import TUNED, Baselines
from benchmarks.retrieval_tasks import DEPTH, Task, chosen_tasks, options, prepared
from features.document import Document
from indexer.cluster import connect
from indexer.retrieval.candidates import Candidates, candidates
from indexer.retrieval.pool import Pool
from indexer.retrieval.rerank import Signals, Weights, combine, signals_of
from indexer.retrieval.searcher import Searcher
from indexer.retrieval.topics import Topic, topic_of_query
from indexer.settings import load_settings

Ranges = Mapping[str, tuple[float, float]]
Setting = dict[str, float]

# A name with a dot is a constant in a module of indexer.retrieval. A draw of these costs searches,
QUERY: Ranges = {
    "engine_query.TITLE_BOOST": (0.1, 0.9),
    "engine_query.KEY_TERM_BOOST": (0.1, 0.8),
    "engine_query.CLASS_BOOST": (0.0, 0.4),
    "engine_query.FEEDBACK_BOOST": (0.2, 1.0),
    "feedback.FEEDBACK_HITS": (5, 15),
    "feedback.FEEDBACK_WORDS": (10, 30),
    "feedback.SHARPNESS": (1.0, 7.0),
    "topics.DAMPING": (0.3, 1.0),
    "description.TITLE_COUNT": (1.0, 3.0),
    "description.KEY_TERM_COUNT": (0.0, 4.0),
}
# a draw of these a reading of the pools,
POOL: Ranges = {
    "pool.ROOT_LETTERS": (4, 7),
    "rerank.TITLE_COUNT": (1.0, 4.0),
    "rerank.PRIOR_WORDS": (100.0, 700.0),
    "rerank.POOL_BIAS": (0.1, 0.6),
    "rerank.PRIOR_KEYNESS": (0.1, 0.6),
    "rerank.NEIGHBOURS": (3, 16),
}
# and a draw of these next to nothing.
WEIGHTS: Ranges = {
    "likelihood": (0.0, 0.8),
    "cosine": (0.0, 0.8),
    "phrases": (0.0, 0.4),
    "variants": (0.0, 0.8),
    "shared_terms": (0.0, 0.4),
    "classes": (0.0, 0.8),
    "feedback": (0.0, 1.5),
    "smoothing": (0.0, 1.5),
    "rerank.TEMPERATURE": (0.7, 2.5),
}


@dataclass(frozen=True)
class Case:
    """One query's hits, ready to be ranked under any setting."""

    topic: Topic
    found: Candidates
    is_relevant: np.ndarray
    relevant: int

    @classmethod
    def of(cls, ours: Ours, asked: Document) -> "Case":
        task, searcher = ours.task, ours.searcher
        topic = searcher.topic(asked) if task.has_topics else topic_of_query(asked.text)
        relevant = {q.doc_id for q in task.qrels if q.query_id == asked.id and q.relevance > 0}
        found = candidates(searcher.collection, topic)
        is_relevant = np.array([entry.document.id in relevant for entry in found.entries])
        return cls(topic, found, is_relevant, len(relevant))

    def signals(self) -> Signals:
        return signals_of(Pool.of(self.found.entries, self.found.topic_scores, self.topic))

    def average_precision(self, signals: Signals, weights: Weights) -> float:
        order = np.argsort(-combine(signals, weights), kind="stable")
        ranks = 1 + np.flatnonzero(self.is_relevant[order[:DEPTH]])
        return float((np.arange(1, len(ranks) + 1) / ranks).sum() / self.relevant)


@contextmanager
def applied(setting: Setting) -> Iterator[Weights]:
    """The constants are replaced for as long as this is open."""
    with ExitStack() as stack:
        for name, value in setting.items():
            if "." in name:
                module_name, constant = name.split(".")
                module = import_module(f"indexer.retrieval.{module_name}")
                is_whole = isinstance(getattr(module, constant), int)
                stack.enter_context(
                    patch.object(module, constant, round(value) if is_whole else value)
                )
        yield Weights(**{f.name: setting[f.name] for f in fields(Weights) if f.name in setting})


def draws(ranges: Ranges, number: int, chance: np.random.Generator) -> list[Setting]:
    points = qmc.LatinHypercube(len(ranges), rng=chance).random(number)
    scaled = qmc.scale(points, *zip(*ranges.values(), strict=True))
    return [dict(zip(ranges, point, strict=True)) for point in scaled.tolist()]


def trials(ours: Ours, step: int, query_draws: int) -> Iterator[tuple[Setting, float]]:
    """Settings, the same for every task, with their summed precision on each `step`th query."""
    chance = np.random.default_rng(0)
    for query in draws(QUERY, query_draws, chance):
        with applied(query):
            cases = [Case.of(ours, asked) for asked in ours.task.asked[::step]]
        for pool in draws(POOL, 2, chance):
            with applied(pool):
                ready = [(case, case.signals()) for case in cases if case.found.entries]
            for setting in draws(WEIGHTS, 30, chance):
                with applied(setting) as weights:
                    total = sum(case.average_precision(signals, weights) for case, signals in ready)
                yield query | pool | setting, total


def chosen(settings: list[Setting], ratios: Mapping[Task, np.ndarray], left_out: str) -> Setting:
    seen = np.mean([r for task, r in ratios.items() if task.collection != left_out], axis=0)
    best = [settings[n] for n in np.argsort(-seen)[: len(settings) // 10]]
    return {name: round(mean(setting[name] for setting in best), 2) for name in best[0]}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--draws", type=int, default=4, help="of the queries' constants")
    parser.add_argument("--sample", type=int, default=80, help="most queries a task, to choose on")
    arguments = parser.parse_args()
    cluster = connect(load_settings())
    searches, ratios, scores, settings = {}, {}, {}, []
    for task in chosen_tasks(arguments):
        index = f"{arguments.prefix}-{task.collection}"
        engine = Baselines.prepared(cluster, task, f"{index}-baselines")
        scores[task.name] = {BM25: task.scored(engine.bm25)}
        if task.has_topics:
            tuned = task.scored(partial(engine.more_like_this, **TUNED))
            scores[task.name]["more_like_this, tuned"] = tuned
        searches[task] = Ours(Searcher.open(prepared(cluster, task, index), cluster), task)
        step = -(-len(task.asked) // arguments.sample)
        tried = list(trials(searches[task], step, arguments.draws))
        settings = [setting for setting, _ in tried]
        ratios[task] = np.array([total for _, total in tried]) / sum(
            scores[task.name][BM25][::step]
        )
    spread = np.percentile(np.mean(list(ratios.values()), axis=0), [0, 50, 100]).round(3)
    print(f"The worst, median and best draw on the samples: {spread} times BM25")
    print(f"Chosen on all collections: {chosen(settings, ratios, '')}", flush=True)
    for task, ours in searches.items():
        with (
            applied(chosen(settings, ratios, task.collection)) as weights,
            patch("indexer.retrieval.rerank.WEIGHTS", weights),
        ):
            scores[task.name] |= {OURS: task.scored(ours), OFF: task.scored(without_keyterms(ours))}
    print_quality(scores)


if __name__ == "__main__":
    main()

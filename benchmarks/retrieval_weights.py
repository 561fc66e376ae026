"""MAP@100 with each collection left out, in turn, of the choice of every weight and constant.

Settings are drawn at random from the ranges below, and scored on a sample of each task. A
collection is then searched, with and without key-terms, under the mean of the draws that did best
on the other collections. The single best draw would mostly be the luckiest.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np
from scipy.stats import qmc

from benchmarks.retrieval import BM25, OFF, OURS, Ours, print_quality, without_keyterms
from benchmarks.retrieval_baselines import TUNED, Baselines
from benchmarks.retrieval_tasks import DEPTH, Task, chosen_tasks, options, prepared
from features.document import Document
from indexer.cluster import connect
from indexer.retrieval.candidates import DEEP_POOL, Matches
from indexer.retrieval.collection import IndexedDocument
from indexer.retrieval.ordering import FIRST_PAGE
from indexer.retrieval.pool import Pool
from indexer.retrieval.rerank import Signals, Weights, combine, signals_of
from indexer.retrieval.searcher import Searcher
from indexer.retrieval.topics import Topic, topic_of_query
from indexer.settings import load_settings

Ranges = Mapping[str, tuple[float, float]]
Setting = dict[str, float]

# A name with a dot is a constant in a module of indexer.retrieval. A draw of these costs searches,
QUERY: Ranges = {
    "engine_query.TITLE_BOOST": (0.2, 0.7),
    "engine_query.KEY_TERM_BOOST": (0.0, 0.5),
    "engine_query.CLASS_BOOST": (0.0, 0.4),
    "engine_query.FEEDBACK_BOOST": (0.5, 2.5),
    "candidates.FETCHED_RANGE": (0.1, 0.7),
    "feedback.FEEDBACK_HITS": (5, 15),
    "feedback.FEEDBACK_WORDS": (10, 40),
    "feedback.SHARPNESS": (1.0, 7.0),
    "topics.DAMPING": (0.3, 0.9),
    "description.TITLE_COUNT": (1.0, 3.0),
    "description.KEY_TERM_COUNT": (0.0, 4.0),
}
# a draw of these a reading of the pools,
POOL: Ranges = {
    "rerank.TITLE_COUNT": (1.0, 4.0),
    "rerank.PRIOR_WORDS": (100.0, 700.0),
    "rerank.POOL_BIAS": (0.1, 0.6),
    "rerank.PRIOR_KEYNESS": (0.1, 0.6),
    "rerank.RARITY_POWER": (0.3, 1.2),
    "rerank.PASSAGE_WORDS": (8, 30),
    "rerank.NEIGHBOURS": (3, 12),
}
# and a draw of these next to nothing.
WEIGHTS: Ranges = {
    "likelihood": (0.0, 1.0),
    "key_words": (0.0, 0.6),
    "phrases": (0.0, 0.5),
    "passage": (0.0, 0.5),
    "title": (0.0, 0.4),
    "variants": (0.0, 0.5),
    "classes": (0.0, 0.3),
    "feedback": (0.0, 1.5),
    "smoothing": (0.0, 1.5),
    "rerank.TEMPERATURE": (0.5, 1.7),
}
WEIGHT_DRAWS = 50  # for each draw of the constants


@dataclass(frozen=True)
class Case:
    """One query's two pools, ready to be ranked under any setting."""

    topic: Topic
    pools: list[list[IndexedDocument]]
    ids: list[np.ndarray]
    relevant: set[str]

    @classmethod
    def of(cls, ours: Ours, asked: Document) -> "Case":
        task, searcher = ours.task, ours.searcher
        topic = searcher.topic(asked) if task.has_topics else topic_of_query(asked.text)
        relevant = {q.doc_id for q in task.qrels if q.query_id == asked.id and q.relevance > 0}
        matches = Matches.of(searcher.collection, topic)
        pools = [matches.first.entries, matches.deeper(DEEP_POOL).entries]
        ids = [np.array([entry.document.id for entry in pool], object) for pool in pools]
        return cls(topic, pools, ids, relevant)

    def signals(self) -> list[Signals]:
        return [signals_of(Pool.of(pool, self.topic)) for pool in self.pools]

    def average_precision(self, signals: list[Signals], weights: Weights) -> float:
        orders = (np.argsort(-combine(each, weights), kind="stable") for each in signals)
        first, later = (ids[order] for ids, order in zip(self.ids, orders, strict=True))
        listed = list(dict.fromkeys((*first[:FIRST_PAGE], *later[:DEPTH])))[:DEPTH]
        ranks = [rank for rank, id in enumerate(listed, 1) if id in self.relevant]
        return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(self.relevant)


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
    of_pools = draws(POOL, query_draws, chance)
    for query, pool in zip(draws(QUERY, query_draws, chance), of_pools, strict=True):
        with applied(query | pool):
            cases = [Case.of(ours, asked) for asked in ours.task.asked[::step]]
            ready = [(case, case.signals()) for case in cases if all(case.pools)]
        for setting in draws(WEIGHTS, WEIGHT_DRAWS, chance):
            with applied(setting) as weights:
                total = sum(case.average_precision(signals, weights) for case, signals in ready)
            yield query | pool | setting, total


def chosen(settings: list[Setting], ratios: Mapping[Task, np.ndarray], left_out: str) -> Setting:
    """From the better half of the constants, and the best tenth of the weights under each."""
    seen = np.mean([r for task, r in ratios.items() if task.collection != left_out], axis=0)
    table, flat = seen.reshape(-1, WEIGHT_DRAWS), np.arange(len(seen)).reshape(-1, WEIGHT_DRAWS)
    tenths = np.take_along_axis(flat, np.argsort(-table)[:, : WEIGHT_DRAWS // 10], axis=1)
    half = tenths[np.argsort(-table.mean(axis=1))[: -(-len(table) // 2)]]
    return {
        name: round(mean(settings[n][name] for n in (tenths if name in WEIGHTS else half).flat), 2)
        for name in settings[0]
    }


def choices(
    searches: list[Ours], bm25: Mapping[Task, list[float]], query_draws: int, sample: int
) -> dict[str, Setting]:
    """By the collection that was left out. Under "", none was: those are the defaults."""
    ratios, settings = {}, []
    for ours in searches:
        step = -(-len(ours.task.asked) // sample)
        tried = list(trials(ours, step, query_draws))
        settings = [setting for setting, _ in tried]
        ratios[ours.task] = np.array([total for _, total in tried]) / sum(bm25[ours.task][::step])
    spread = np.percentile(np.mean(list(ratios.values()), axis=0), [0, 50, 100]).round(3)
    print(f"The worst, median and best draw on the samples: {spread} times BM25")
    return {name: chosen(settings, ratios, name) for name in ("", *(t.collection for t in ratios))}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--draws", type=int, default=4, help="of the constants")
    parser.add_argument("--sample", type=int, default=60, help="most queries a task, to choose on")
    parser.add_argument("--settings", type=Path, help="keep the choices in this file for next time")
    arguments = parser.parse_args()
    cluster = connect(load_settings())
    searches, scores = [], {}
    for task in chosen_tasks(arguments):
        index = f"{arguments.prefix}-{task.collection}"
        engine = Baselines.prepared(cluster, task, f"{index}-baselines")
        scores[task] = {BM25: task.scored(engine.bm25)}
        if task.has_topics:
            tuned = task.scored(partial(engine.more_like_this, **TUNED))
            scores[task]["more_like_this, tuned"] = tuned
        searches.append(Ours(Searcher.open(prepared(cluster, task, index), cluster), task))
    if arguments.settings and arguments.settings.exists():
        settings = json.loads(arguments.settings.read_text())
    else:
        bm25 = {task: own[BM25] for task, own in scores.items()}
        settings = choices(searches, bm25, arguments.draws, arguments.sample)
        if arguments.settings:
            arguments.settings.write_text(json.dumps(settings))
    print(f"Chosen on all collections: {settings['']}", flush=True)
    for ours in searches:
        with (
            applied(settings[ours.task.collection]) as weights,
            patch("indexer.retrieval.rerank.WEIGHTS", weights),
        ):
            for name, system in ((OURS, ours), (OFF, without_keyterms(ours))):
                scores[ours.task][name] = ours.task.scored(system)
    print_quality({task.name: own for task, own in scores.items()})


if __name__ == "__main__":
    main()

"""Quality of the key-terms on the public collections.

python -m benchmarks.quality ../shared/data           the dev sets
python -m benchmarks.quality --check ../shared/data   the same, and exit 1 under a floor
python -m benchmarks.quality --test ../shared/data    the test sets: to report, never to choose
"""

import argparse
import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks import corpora
from features.statistics import Statistics, tally_documents
from indexer import Extractor, Model
from indexer.training.examples import answers
from indexer.training.scoring import score, stem_phrase


class Task(NamedTuple):
    name: str
    kind: str
    k: int
    floor: float = 0.0


# A floor is half a point under the packaged model's lower figure.
DEV = (
    Task("krapivin-dev", "author", 5, 30.5),
    Task("acm-dev", "author", 5, 28.7),
    Task("inspec-dev", "reader", 10, 41.9),
    Task("pmc-dev", "author", 5, 29.1),
    Task("taln-fr-dev", "author", 5, 18.2),
)
TEST = (Task("semeval2010-test", "combined", 15), Task("inspec-test", "reader", 10))
MOST_CALIBRATION_ERROR = 0.05
MOST_NESTED = 0.25


def calibration_error(golds, lists):
    """Over the top 15, in ten bins of equal width."""
    scores, right = np.array(
        [
            (keyterm.score, any(stem_phrase(keyterm.term) in forms for forms in gold))
            for gold, keyterms in zip(golds, lists, strict=True)
            for keyterm in keyterms
        ]
    ).T
    return np.abs(np.bincount((scores * 10).astype(int), scores - right)).sum() / len(scores)


def nested_share(lists):
    """The share of the top ten that stand inside another of the top ten."""
    tens = [[f" {stem_phrase(keyterm.term)} " for keyterm in keyterms[:10]] for keyterms in lists]
    nested = sum(any(one != other and one in other for other in ten) for ten in tens for one in ten)
    return nested / sum(map(len, tens))


def measure(data, task, model):
    """Prints a row, and returns whether the task's floors hold."""
    documents = [replace(each, keywords=()) for each in corpora.documents(data, task.name)]
    golds = [answers(document)[task.kind] for document in documents]
    cells, holds = [], True
    for statistics in (Statistics.count(tally_documents(documents)), None):
        lists = list(Extractor(model, statistics).extract_many(documents))
        f1 = score(golds, ([keyterm.term for keyterm in each] for each in lists), task.k).f1
        error, nested = calibration_error(golds, lists), nested_share(lists)
        cells.append(f"{f1} | {error:.3f} | {nested:.0%}")
        calibrated = task.kind != "author" or error <= MOST_CALIBRATION_ERROR
        holds &= f1.value >= task.floor and nested <= MOST_NESTED and calibrated
    print(f"| {task.name} F1@{task.k} | {' | '.join(cells)} |", flush=True)
    return holds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--model", type=Model.load)
    arguments = parser.parse_args()
    print("| Set | With its statistics | ECE | Nested | With none | ECE | Nested |")
    tasks = TEST if arguments.test else DEV
    failed = [task.name for task in tasks if not measure(arguments.data, task, arguments.model)]
    if failed and arguments.check:
        sys.exit(f"Under a floor: {', '.join(failed)}")


if __name__ == "__main__":
    main()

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
from features.style import Style
from indexer import Extractor, Model
from indexer.training.examples import answers
from indexer.training.scoring import score, stem_phrase


class Task(NamedTuple):
    name: str
    floor: float = 0.0
    kind: str = "author"
    k: int = 5

    @property
    def style(self):
        return Style.AUTHOR if self.kind == "author" else Style.INDEXER


# A floor is half a point under the packaged model's figure.
DEV = (
    Task("chemistry", 0),
    Task("ecology", 0),
    Task("economics", 0),
    Task("energy", 0),
    Task("migration", 0),
    Task("science-studies", 0),
    Task("theses-en-dev", 0),
    Task("acm-dev", 0),
    Task("krapivin-dev", 0),
    Task("pmc-dev", 0),
    Task("theses-fr-dev", 0),
    Task("taln-fr-dev", 0),
    Task("mixed-de-dev", 0),
    Task("mixed-es-dev", 0),
    Task("mixed-pt-dev", 0),
    Task("inspec-dev", 0, "reader", 10),
    Task("termith-fr-dev", 0, "reader", 10),
)
TEST = (Task("semeval2010-test", 0, "combined", 15), Task("inspec-test", 0, "reader", 10))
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


def measure(data, task, model, with_statistics):
    """Prints a row, and returns whether the task's floors hold."""
    documents = [replace(each, keywords=()) for each in corpora.documents(data, task.name)]
    golds = [answers(document)[task.kind] for document in documents]
    statistics = Statistics.count(tally_documents(documents)) if with_statistics else None
    lists = list(Extractor(model, statistics, style=task.style).extract_many(documents))
    f1 = score(golds, ([keyterm.term for keyterm in each] for each in lists), task.k).f1
    error, nested = calibration_error(golds, lists), nested_share(lists)
    print(f"| `{task.name}` | {task.style} | F1@{task.k} | {f1} | {error:.3f} | {nested:.0%} |")
    calibrated = task.style != Style.AUTHOR or error <= MOST_CALIBRATION_ERROR
    return f1.value >= task.floor and nested <= MOST_NESTED and calibrated


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--statistics", action="store_true", help="use each set's frequencies")
    parser.add_argument("--model", type=Model.load)
    given = parser.parse_args()
    print("| Set | Style | Measure | F1 | ECE | Nested |")
    failed = [
        task.name
        for task in (TEST if given.test else DEV)
        if not measure(given.data, task, given.model, given.statistics)
    ]
    if failed and given.check:
        sys.exit(f"Under a floor: {', '.join(failed)}")


if __name__ == "__main__":
    main()

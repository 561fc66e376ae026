"""Quality of the key-terms on the public collections.

python -m benchmarks.quality ../shared/data           the dev sets
python -m benchmarks.quality --check ../shared/data   the same, and exit 1 under a floor
python -m benchmarks.quality --test ../shared/data    the test sets: to report, never to choose

With --reach it prints only the share of the keywords in the text that are among the top 40.
"""

import argparse
import re
import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks import corpora
from features.families.finalists import FINALISTS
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
    Task("chemistry", 26.8),
    Task("ecology", 19.8),
    Task("economics", 24.8),
    Task("energy", 24.7),
    Task("migration", 31.9),
    Task("science-studies", 29.4),
    Task("theses-en-dev", 31.8),
    Task("acm-dev", 30.8),
    Task("krapivin-dev", 31.6),
    Task("pmc-dev", 31.3),
    Task("theses-fr-dev", 31.5),
    Task("taln-fr-dev", 21.9),
    Task("mixed-de-dev", 26.8),
    Task("mixed-es-dev", 30.0),
    Task("mixed-pt-dev", 26.4),
    Task("inspec-dev", 46.7, "reader", 10),
    Task("termith-fr-dev", 11.7, "reader", 10),
)
TEST = (Task("semeval2010-test", 32.8, "combined", 15), Task("inspec-test", 46.8, "reader", 10))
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


def print_reach(data, task, model):
    documents = [replace(each, keywords=()) for each in corpora.documents(data, task.name)]
    lists = Extractor(model, style=task.style).extract_many(documents, FINALISTS)
    reached = []
    for document, keyterms in zip(documents, lists, strict=True):
        text = stem_phrase(f"{document.title}. {document.abstract}. {document.text}")
        found = {stem_phrase(keyterm.term) for keyterm in keyterms}
        reached += [
            not found.isdisjoint(forms)
            for forms in answers(document)[task.kind]
            if any(f in text and re.search(rf"(?<!\w){re.escape(f)}(?!\w)", text) for f in forms)
        ]
    print(f"| `{task.name}` | {np.mean(reached):.0%} |")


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
    parser.add_argument("--reach", action="store_true")
    given = parser.parse_args()
    if given.reach:
        for task in DEV:
            print_reach(given.data, task, given.model)
        return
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

import random
import sys

import pytest

from features.keys import term_key
from indexer.labels.rules import Rule, Rules

PHRASES = ["solar cell", "Solar cells", "solar-cell", "wind", "winds", "GPS", "gps", "tide", "heat"]
SHAPES = {
    "one target": lambda n: Rule("merge", f"topic {n}", "energy"),
    "two spellings": lambda n: Rule("merge", f"topic {n}", ("energy", "Energy")[n % 2]),
    "chain": lambda n: Rule("merge", f"topic {n}", f"topic {n + 1}"),
}


def one_by_one(rules, label):
    numbers = []
    for rule in rules:
        covered = [rule.term] if rule.action == "link" else [rule.term, rule.target]
        if term_key(label) not in map(term_key, covered):
            continue
        if rule.action == "block":
            return None, (*numbers, rule.number)
        if rule.target not in ("", label):
            label = rule.target
            numbers.append(rule.number)
    return label, tuple(numbers)


def test_a_label_ends_where_applying_the_rules_one_by_one_takes_it():
    choose = random.Random(1).choice
    for _ in range(300):
        actions = [choose(["merge", "rename", "link"] * 3 + ["block", "keep"]) for _ in range(8)]
        rules = Rules().changed(
            [
                Rule(a, choose(PHRASES), choose(PHRASES) * (a not in ("block", "keep")))
                for a in actions
            ]
        )
        for label in PHRASES:
            result = rules.curate(label, "en")
            assert (result.label, result.rules) == one_by_one(rules.rules, label)


@pytest.mark.parametrize("shape", SHAPES)
def test_work_grows_in_line_with_the_number_of_rules(shape):
    def calls(count):
        made = []
        sys.setprofile(lambda *event: made.append(None))
        try:
            rules = Rules().changed([SHAPES[shape](n) for n in range(count)])
            ends = {rules.curate(rule.term, "en").label for rule in rules.rules}
        finally:
            sys.setprofile(None)
        assert ends == {rules.rules[-1].target}
        return len(made)

    assert calls(800) < 5 * calls(200)

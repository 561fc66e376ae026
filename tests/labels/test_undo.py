"""Undoing a rule restores exactly what was there, whatever came before and after it."""

import os
import random

import pytest

from indexer.errors import UsageError
from indexer.index import Index
from indexer.labels.automatic import MIN_DEFINITIONS, MIN_DOCUMENTS
from indexer.labels.curation import settle
from indexer.labels.rule_store import change_rules, load_rules
from indexer.labels.rules import Rule, Rules
from indexer.stored.labelled import LabelledTerms

# Each takes a few seconds. After a change to the rules, try a hundred.
SEEDS = int(os.environ.get("KEYTERMS_TEST_SEEDS", "3"))
HCI = "human-computer interaction"
PHRASES = [HCI, "HCI", "heat pumps", "Heat-Pump", "waste water", "wastewater", "laser", "Valves"]
TEXTS = [
    "HCI; heat-pump; laser",
    "waste water; valve; HCI?",
    "laser; wastewater?",
    *[f"{HCI} (HCI); valves"] * MIN_DEFINITIONS,
    *["heat pumps; wastewater"] * MIN_DOCUMENTS,
]
ACTIONS = ["merge", "rename"] * 2 + ["block", "hide", "approve", "add", "remove", "publish"]


def random_rule(choose, action):
    term = choose(PHRASES) * (action != "publish")
    target = choose(PHRASES) * (action in ("merge", "rename"))
    return Rule(action, term, target, document=choose("012") * (action in ("add", "remove")))


def shown(objects):
    """Not the rules' numbers: where two rules have the same effect, either may be named."""
    return [[one[key] for key in ("terms", "labels", "hidden", "aliases")] for one in objects]


def test_any_chain_of_rules_is_undone_step_by_step(extraction):
    documents = [extraction(text).extraction.terms for text in TEXTS[:3]]
    originals = [LabelledTerms(terms, [t.term for t in terms], ()) for terms in documents]

    def state(rules):
        results = [rules.apply(one, "en", str(n)) for n, one in enumerate(originals)]
        assert [result.uncurated or result for result in results] == originals
        return rules.rules, results

    for seed in range(300):
        choose = random.Random(seed).choice
        rules = Rules().changed(
            [Rule("link", "HCI", HCI), Rule("respell", "heat-pump", "heat pumps")]
        )
        history = []
        for _ in range(8):
            history.append(state(rules))
            automatic = [rule for rule in rules.rules if rule.is_automatic]
            if automatic and choose(range(4)) == 0:
                rules = rules.without(choose(automatic).number)
            else:
                rules = rules.changed([random_rule(choose, choose(ACTIONS))])
        for before in reversed(history):
            rules = rules.without(max(rules.by_number))
            assert state(rules) == before, seed


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_documents_follow_a_chain_of_rules_and_its_undoing_in_any_order(shelf, settings, seed):
    shelf.add(TEXTS[0])
    shelf.add(*TEXTS[1:])
    originals = [LabelledTerms.from_json(stored) for stored in shelf.stored()]
    settle(shelf.cluster, shelf.index)
    index, chance = Index(shelf.index, settings, shelf.cluster), random.Random(seed)
    start = index.rules(), shelf.stored()
    assert [rule.action for rule in index.rules()] == ["link", "respell"]

    def check():
        rules = load_rules(shelf.cluster, shelf.index)
        expected = [rules.apply(one, "en", str(n)).to_json() for n, one in enumerate(originals)]
        assert shown(shelf.stored()) == shown(expected), [rule.describe() for rule in rules.rules]

    index.undo_rule(start[0][seed % 2].number)
    for action in chance.sample(ACTIONS, len(ACTIONS)):
        before = index.rules(), shown(shelf.stored())
        try:
            added = index.add_rules([random_rule(chance.choice, action)]).rules
        except UsageError:
            continue
        check()
        if added and chance.random() < 0.3:
            index.undo_rule(added[0].number)
            assert (index.rules(), shown(shelf.stored())) == before, added
    settle(shelf.cluster, shelf.index)
    curated = [rule for rule in index.rules() if not rule.is_automatic]
    for rule in chance.sample(curated, len(curated)):
        index.undo_rule(rule.number)
        check()
    assert (index.rules(), shelf.stored()) == start


def test_old_and_new_documents_of_each_language_agree_under_an_automatic_rule(shelf):
    french = "ontologie", "ontologiens"
    shelf.add("Ontologien", language="de")
    shelf.add(*french, language="fr")
    respelling = Rule("respell", "Ontologien", "Ontologie")
    change_rules(shelf.cluster, shelf.index, lambda rules: rules.changed([respelling]))
    settle(shelf.cluster, shelf.index, since=0)
    shelf.add(*french, language="fr")
    labels = shelf.labels()
    assert labels[:2] == [["Ontologie"], ["ontologie"]] and labels[1:3] == labels[3:]

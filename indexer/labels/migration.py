"""Moves a collection's labels and rules from keys of version 1 to today's."""

from collections import defaultdict
from dataclasses import replace

from features.keys import term_key
from indexer.cluster import Cluster
from indexer.labels.registry import Proposal, Registry
from indexer.labels.rule_store import change_rules
from indexer.labels.rules import Rule, Rules
from indexer.labels.version_1 import delete_old_labels, old_key, old_labels

_BY_CURATORS = ("block", "merge", "rename")


def migrate(cluster: Cluster, name: str) -> None:
    """Every label keeps its spelling. Of two that are now one concept, the commoner stays.

    The old entries go last, so a migration that is cut short is done again.
    """
    registry = Registry(cluster, name)
    labels = [Proposal(*entry) for entry in old_labels(cluster, name, registry.collection)]
    if labels:
        change_rules(cluster, name, lambda rules: _migrated(rules, labels))
        registry.claim(labels)
        delete_old_labels(cluster, registry.collection)


def _migrated(rules: Rules, labels: list[Proposal]) -> Rules:
    """A curator's rule lists the labels that it reached by their stems alone.

    A respelling into other words goes: those words now get a label of their own.
    """
    languages = {label.language for label in labels}
    spellings = [(label.spelling, label.language) for label in labels]
    spellings += [(r.target, language) for r in rules.rules if r.target for language in languages]
    by_stems = defaultdict(list)
    for spelling, language in spellings:
        by_stems[old_key(spelling, language), language].append(spelling)

    def reached(rule: Rule) -> tuple[str, ...]:
        named = list(filter(None, (rule.term, rule.target)))
        found = {
            label
            for language in languages
            for phrase in named
            for label in by_stems.get((old_key(phrase, language), language), ())
            if all(term_key(label, language) != term_key(each, language) for each in named)
        }
        return tuple(sorted(found))

    kept = [
        replace(rule, also=reached(rule)) if rule.action in _BY_CURATORS else rule
        for rule in rules.saved
        if rule.action != "respell"
        or any(term_key(rule.term, code) == term_key(rule.target, code) for code in languages)
    ]
    return Rules(kept, last_number=rules.last_number).changed()

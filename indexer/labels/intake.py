"""From the rules that a curator gives to those that are saved: spelled, checked, and each once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from features.keys import term_key
from indexer.cluster import Cluster
from indexer.cluster.documents import every
from indexer.errors import InputError, UsageError
from indexer.labels.lookup import Lookup
from indexer.labels.registry import Proposal, Registry
from indexer.labels.rules import CHAINED, EDITS, MARKS, Rule, Rules
from indexer.stored.aliases import scope_of
from indexer.stored.keyterms import FIELD, stored_in
from indexer.stored.labelled import LabelledTerms

_NAMED = 10
# Each acronym costs a request, and a spreadsheet has the labels themselves.
_ACRONYMS_LOOKED_UP = 50
# What is left of "β-lactam" or "TNF-α" in a file that was saved in a Windows code page.
_LOST_LETTER = re.compile(r"\?[\w-]|(?<!\w)\?|\ufffd")


class Intake(NamedTuple):
    rules: list[Rule]
    warnings: list[str]


def take_in(
    cluster: Cluster,
    destination: str,
    current: Rules,
    given: Sequence[Rule],
    as_written: bool,
    dry_run: bool = False,
) -> Intake:
    """Raises if an earlier rule covers one of them, or if its document is not there."""
    if as_written:
        return Intake(without_repeats(current, given, as_written), [])
    curated = Rules(rule for rule in current.rules if not rule.is_automatic)
    # A repeat must go before the checks, to which it is a rule that an earlier one covers.
    unmerged = [rule for rule in given if not _is_merged(rule, curated, is_alone=len(given) == 1)]
    rules = without_repeats(current, unmerged, as_written)
    for rule in rules:
        _check_not_overruled(rule, curated)
    held = _labels_of(cluster, destination, {rule.document for rule in rules} - {""})
    labels = _labels_meant(Lookup(cluster, destination), rules)
    _check_no_letter_is_lost(rules, labels)
    warnings = _warnings(rules, labels, held, current)
    # Later documents take the spelling of a label that is first added by hand.
    new = [t for rule in rules if rule.action == "add" for t in rule.terms if t not in labels]
    claimed = Registry(cluster, destination, dry_run).claim(
        [Proposal(term_key(term), term, "en") for term in new]
    )
    labels |= {term: claimed[term_key(term)] for term in new}
    return Intake(without_repeats(current, [_spelled(r, labels) for r in rules], False), warnings)


def without_repeats(current: Rules, given: Sequence[Rule], as_written: bool) -> list[Rule]:
    """The given rules, without the terms on which the same decision already holds.

    With `as_written`, a rule that the collection has is dropped too, even if a later one overrides
    it, so that importing a file again changes nothing.
    """
    known = {rule.unnumbered() for rule in current.rules} if as_written else set()
    decided = _Decisions(current.rules)
    new = []
    for rule in map(Rule.unnumbered, given):
        terms = [term for term in rule.terms if not decided.has(rule, term)]
        if rule not in known and (terms or not (rule.terms or decided.has(rule, ""))):
            new.append(rule.about(terms) if terms else rule)
            decided.add(rule)
    return new


class _Decisions:
    """The latest decision of each kind on each term. A rule that gives the same is a repeat."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._last: dict[tuple[str, str, str], tuple[str, str]] = {}
        for rule in rules:
            if not rule.is_automatic:
                self.add(rule)

    def add(self, rule: Rule) -> None:
        if rule.target:  # it is a label again, whatever became of it before
            self._last.pop(_subject(rule, rule.target), None)
        for term in rule.terms or ("",):
            self._last[_subject(rule, term)] = _verdict(rule)

    def has(self, rule: Rule, term: str) -> bool:
        return self._last.get(_subject(rule, term)) == _verdict(rule)


def _subject(rule: Rule, term: str) -> tuple[str, str, str]:
    kind = next((kind for kind in (CHAINED, MARKS, EDITS) if rule.action in kind), (rule.action,))
    return kind[0], rule.document, term_key(term)


def _verdict(rule: Rule) -> tuple[str, str]:
    return rule.action, rule.target if rule.action == "rename" else term_key(rule.target)


def _is_merged(rule: Rule, curated: Rules, is_alone: bool) -> bool:
    """Whether the two labels of a merge are one already, under whatever name.

    To merge that label back into a former name is a change of mind, unless it is one row of a sheet
    that is imported again.
    """
    if rule.action != "merge":
        return False
    end, *others = {curated.curate(phrase, "en").label for phrase in rule.phrases}
    if others or end is None:
        return False
    return not (is_alone and term_key(end) == term_key(rule.term) != term_key(rule.target))


def _check_not_overruled(rule: Rule, curated: Rules) -> None:
    if rule.action in (*CHAINED, "hide"):
        for term in rule.terms:
            result = curated.curate(term, "en")
            if term_key(result.label or "") != term_key(term):
                raise _overruled(term, result.rules, curated)
    for phrase in rule.terms if rule.action in ("add", "approve") else filter(None, [rule.target]):
        if (result := curated.curate(phrase, "en")).label is None:
            raise _overruled(phrase, result.rules, curated)


def _overruled(phrase: str, numbers: Sequence[int], rules: Rules) -> UsageError:
    rule = rules.by_number[numbers[-1]]
    return UsageError(
        f'Rule {rule.number} already covers "{phrase}": {rule.describe()}.\n'
        f"To change that, first undo rule {rule.number}."
    )


def _labels_of(cluster: Cluster, destination: str, ids: set[str]) -> dict[str, set[str]]:
    """The labels that each document has now, hidden ones included."""
    held = {}
    for id in ids:
        wanted = every(scope_of(cluster, destination), {"ids": {"values": [id]}})
        body = {"query": wanted, "size": 1, "_source": [FIELD]}
        if not (hits := cluster.search(destination, body)["hits"]["hits"]):
            raise UsageError(
                f'"{destination}" has no document "{id}". Give the id that search shows.'
            )
        labelled = LabelledTerms.from_json(stored_in(hits[0]))
        held[id] = {*labelled.labels, *labelled.hidden}
    return held


def _check_no_letter_is_lost(rules: Sequence[Rule], labels: Mapping[str, str]) -> None:
    """A rule on "?-lactam" would change "lactam", which has the same key."""
    for phrase in (phrase for rule in rules for phrase in rule.phrases):
        if _LOST_LETTER.search(phrase) and labels.get(phrase) != phrase:
            raise InputError(
                f'"{phrase}" has lost a letter. Nothing was changed.\n'
                "Put the letter back, and save a spreadsheet as CSV UTF-8 or as .xlsx."
            )


def _labels_meant(lookup: Lookup, rules: Sequence[Rule]) -> dict[str, str]:
    """By each phrase of the rules that stands for a label in use."""
    labels = lookup.variants({phrase for rule in rules for phrase in rule.phrases})
    loose = (
        phrase
        for rule in rules
        if rule.action != "rename"
        for phrase in ([rule.target] if rule.target else rule.terms)
        if phrase not in labels and " " not in phrase
    )
    for acronym in list(dict.fromkeys(loose))[:_ACRONYMS_LOOKED_UP]:
        if label := lookup.label(acronym):
            labels[acronym] = label
    return labels


def _spelled(rule: Rule, labels: Mapping[str, str]) -> Rule:
    if not rule.terms or rule.action == "keep":
        return rule
    if not rule.target:
        return rule.about([labels.get(term, term) for term in rule.terms])
    # To merge or rename a linked acronym is to part it from its long form, so it stays the acronym.
    terms = [own if _is_spelling(t, own := labels.get(t, t)) else t for t in rule.terms]
    target = labels.get(rule.target, rule.target)
    # Merging back the other way is a change of mind.
    if rule.action == "rename" or term_key(target) == term_key(rule.term):
        target = rule.target
    return replace(rule.about(terms), target=target)


def _is_spelling(typed: str, label: str) -> bool:
    return typed.lower() == label.lower() or term_key(typed) == term_key(label)


def _warnings(
    rules: Sequence[Rule], labels: Mapping[str, str], held: Mapping[str, set[str]], current: Rules
) -> list[str]:
    known = {*labels, *(rule.target for rule in rules if rule.action == "rename")}

    def is_hidden(label: str) -> bool:
        return current.mark(label, "en") == "hide"

    def doubts(rule: Rule) -> Iterator[tuple[str, str]]:
        if rule.action == "merge" and rule.target not in known:
            yield "No document has {}, so this makes a new label. Is it misspelt?", rule.target
        for term in rule.terms:
            label = labels.get(term, term)
            if rule.action == "add":
                if current.hiding(label, "en"):
                    yield "The facet will not show {} until it is approved.", term
            elif rule.action == "remove" and label not in held[rule.document]:
                yield "This document does not have the label {} now.", term
            elif term not in known:
                yield "No document has the label {} now.", term
            elif rule.action == "rename" and is_hidden(label) and not is_hidden(rule.target):
                yield "This brings the hidden label {} back into the facet.", term

    found: dict[str, dict[str, None]] = defaultdict(dict)
    for message, phrase in chain.from_iterable(map(doubts, rules)):
        found[message][phrase] = None
    return [message.format(_listed(list(phrases))) for message, phrases in found.items()]


def _listed(phrases: Sequence[str]) -> str:
    more = f" and {len(phrases) - _NAMED:,} more" * (len(phrases) > _NAMED)
    return ", ".join(f'"{phrase}"' for phrase in phrases[:_NAMED]) + more

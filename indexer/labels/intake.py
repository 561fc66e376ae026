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
from indexer.labels.counts import main_language
from indexer.labels.lookup import Lookup
from indexer.labels.registry import Proposal, Registry
from indexer.labels.repeats import is_merged, without_repeats
from indexer.labels.rules import CHAINED, Rule, Rules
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
    # The collection's main one, by whose keys they were compared with the earlier rules.
    language: str = "en"


def take_in(
    cluster: Cluster,
    destination: str,
    current: Rules,
    given: Sequence[Rule],
    as_written: bool,
    dry_run: bool = False,
) -> Intake:
    """Raises if an earlier rule covers one of them, or if its document is not there."""
    language = main_language(cluster, destination, scope_of(cluster, destination))
    if as_written:
        return Intake(without_repeats(current, given, language, as_written), [], language)
    curated = Rules(rule for rule in current.rules if not rule.is_automatic)
    # A repeat must go before the checks, to which it is a rule that an earlier one covers.
    unmerged = [r for r in given if not is_merged(r, curated, language, is_alone=len(given) == 1)]
    rules = without_repeats(current, unmerged, language)
    for rule in rules:
        _check_not_overruled(rule, curated, language)
    held = _labels_of(cluster, destination, {rule.document for rule in rules} - {""})
    labels = _labels_meant(Lookup(cluster, destination), rules)
    _check_no_letter_is_lost(rules, labels)
    warnings = _warnings(rules, labels, held, current, language)
    # Later documents take the spelling of a label that is first added by hand.
    added = (term for rule in rules if rule.action == "add" for term in rule.terms)
    new = [Proposal(term_key(t, language), t, language) for t in added if t not in labels]
    claimed = Registry(cluster, destination, dry_run).claim(new)
    labels |= {proposal.spelling: claimed[proposal.key] for proposal in new}
    spelled = [_spelled(rule, labels, language) for rule in rules]
    return Intake(without_repeats(current, spelled, language), warnings, language)


def _check_not_overruled(rule: Rule, curated: Rules, language: str) -> None:
    if rule.action in (*CHAINED, "hide"):
        for term in rule.terms:
            result = curated.curate(term, language)
            if term_key(result.label or "", language) != term_key(term, language):
                raise _overruled(term, result.rules, curated)
    for phrase in rule.terms if rule.action in ("add", "approve") else filter(None, [rule.target]):
        if (result := curated.curate(phrase, language)).label is None:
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


def _spelled(rule: Rule, labels: Mapping[str, str], language: str) -> Rule:
    def are_one(a: str, b: str) -> bool:
        return a.lower() == b.lower() or term_key(a, language) == term_key(b, language)

    if not rule.terms or rule.action == "keep":
        return rule
    if not rule.target:
        return rule.about([labels.get(term, term) for term in rule.terms])
    # To merge or rename a linked acronym is to part it from its long form, so it stays the acronym.
    terms = [own if are_one(t, own := labels.get(t, t)) else t for t in rule.terms]
    target = labels.get(rule.target, rule.target)
    # Merging back the other way is a change of mind.
    if rule.action == "rename" or are_one(target, rule.term):
        target = rule.target
    return replace(rule.about(terms), target=target)


def _warnings(
    rules: Sequence[Rule],
    labels: Mapping[str, str],
    held: Mapping[str, set[str]],
    current: Rules,
    language: str,
) -> list[str]:
    known = {*labels, *(rule.target for rule in rules if rule.action == "rename")}

    def is_hidden(label: str) -> bool:
        return current.mark(label, language) == "hide"

    def doubts(rule: Rule) -> Iterator[tuple[str, str]]:
        if rule.action == "merge" and rule.target not in known:
            yield "No document has {}, so this makes a new label. Is it misspelt?", rule.target
        for term in rule.terms:
            label = labels.get(term, term)
            if rule.action == "add":
                if current.hiding(label, language):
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
    warnings = [message.format(_listed(list(phrases))) for message, phrases in found.items()]
    if any(rule.action == "publish" for rule in rules) and not current.approves_any:
        warnings.append("No label is approved yet, so the facet is empty until you approve some.")
    return warnings


def _listed(phrases: Sequence[str]) -> str:
    more = f" and {len(phrases) - _NAMED:,} more" * (len(phrases) > _NAMED)
    return ", ".join(f'"{phrase}"' for phrase in phrases[:_NAMED]) + more

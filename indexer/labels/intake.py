"""From the rules that a curator gives to those that are saved: spelled, checked, and each once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from features.keys import term_key
from indexer.cluster import Cluster
from indexer.cluster.documents import count, every
from indexer.errors import UsageError
from indexer.labels.lookup import Lookup
from indexer.labels.registry import Proposal, Registry
from indexer.labels.rules import CHAINED, EDITS, MARKS, Rule, Rules
from indexer.stored.aliases import scope_of

_NAMED = 10
# Each acronym costs a request, and a spreadsheet has the labels themselves.
_ACRONYMS_LOOKED_UP = 50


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
    # A repeat must go before the checks, to which it is a rule that an earlier one covers.
    said = _Said(current.rules)
    rules = [
        rule
        for rule in given
        if rule.action not in CHAINED or not all(said.has(rule, term) for term in rule.terms)
    ]
    curated = Rules(rule for rule in current.rules if not rule.is_automatic)
    for rule in rules:
        _check_not_overruled(rule, curated)
        _check_document(cluster, destination, rule)
    labels = _labels_meant(Lookup(cluster, destination), rules)
    warnings = _warnings(rules, labels, current)
    # Later documents take the spelling of a label that is first added by hand.
    new = [t for rule in rules if rule.action == "add" for t in rule.terms if t not in labels]
    claimed = Registry(cluster, destination, dry_run).claim(
        [Proposal(term_key(term), term, "en") for term in new]
    )
    labels |= {term: claimed[term_key(term)] for term in new}
    return Intake(without_repeats(current, [_spelled(r, labels) for r in rules], False), warnings)


def without_repeats(current: Rules, given: Sequence[Rule], as_written: bool) -> list[Rule]:
    """Less what is in effect already. Of imported rules, less any that the collection has."""
    known = {rule.unnumbered() for rule in current.rules} if as_written else set()
    said = _Said(current.rules)
    new = []
    for rule in map(Rule.unnumbered, given):
        terms = [term for term in rule.terms if not said.has(rule, term)]
        if rule not in known and (terms or not (rule.terms or said.has(rule, ""))):
            new.append(rule.about(terms) if terms else rule)
            said.add(rule)
    return new


class _Said:
    """The last word on each term. To say the same again is a repeat, and anything else is not."""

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


def _check_not_overruled(rule: Rule, curated: Rules) -> None:
    if rule.action in (*CHAINED, "hide"):
        for term in rule.terms:
            result = curated.curate(term, "en")
            if term_key(result.label or "") != term_key(term):
                raise _overruled(term, result.rules, curated)
    for phrase in rule.terms if rule.action == "add" else filter(None, [rule.target]):
        if (result := curated.curate(phrase, "en")).label is None:
            raise _overruled(phrase, result.rules, curated)


def _overruled(phrase: str, numbers: Sequence[int], rules: Rules) -> UsageError:
    rule = rules.by_number[numbers[-1]]
    return UsageError(
        f'Rule {rule.number} already covers "{phrase}": {rule.describe()}.\n'
        f"To change that, first undo rule {rule.number}."
    )


def _check_document(cluster: Cluster, destination: str, rule: Rule) -> None:
    if rule.document:
        wanted = every(scope_of(cluster, destination), {"ids": {"values": [rule.document]}})
        if not count(cluster, destination, wanted):
            raise UsageError(
                f'"{destination}" has no document "{rule.document}". Give the id that search shows.'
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
    # To merge or rename a linked acronym is to part it from its long form, so only its case is set.
    terms = [own if (own := labels.get(t, t)).lower() == t.lower() else t for t in rule.terms]
    target = labels.get(rule.target, rule.target)
    # Merging back the other way is a change of mind.
    if rule.action == "rename" or term_key(target) == term_key(rule.term):
        target = rule.target
    return replace(rule.about(terms), target=target)


def _warnings(rules: Sequence[Rule], labels: Mapping[str, str], current: Rules) -> list[str]:
    found: dict[str, dict[str, None]] = defaultdict(dict)
    known = {*labels, *(rule.target for rule in rules if rule.action == "rename")}
    for rule in rules:
        if rule.action == "merge" and rule.target not in known:
            found["No document has {}, so this makes a new label. Is it misspelt?"][rule.target] = (
                None
            )
        for term in rule.terms:
            if rule.action == "add" and current.hiding(labels.get(term, term), "en"):
                found["The facet will not show {} until it is approved."][term] = None
            elif rule.action != "add" and term not in known:
                found["No document has the label {} now."][term] = None
    return [message.format(_listed(list(phrases))) for message, phrases in found.items()]


def _listed(phrases: Sequence[str]) -> str:
    more = f" and {len(phrases) - _NAMED:,} more" * (len(phrases) > _NAMED)
    return ", ".join(f'"{phrase}"' for phrase in phrases[:_NAMED]) + more

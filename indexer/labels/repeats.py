"""Tells the rules that would decide again what is decided already."""

from collections.abc import Sequence

from features.keys import term_key
from indexer.labels.rules import CHAINED, EDITS, MARKS, Rule, Rules


def without_repeats(
    current: Rules, given: Sequence[Rule], language: str, as_written: bool = False
) -> list[Rule]:
    """The given rules, without the terms on which the same decision already holds.

    With `as_written`, a rule that the collection has is dropped too, even if a later one overrides
    it, so that importing a file again changes nothing.
    """
    known = {rule.unnumbered() for rule in current.rules} if as_written else set()
    decided = _Decisions(current.rules, language)
    new = []
    for rule in map(Rule.unnumbered, given):
        terms = [term for term in rule.terms if not decided.has(rule, term)]
        if rule not in known and (terms or not (rule.terms or decided.has(rule, ""))):
            new.append(rule.about(terms) if terms else rule)
            decided.add(rule)
    return new


def is_merged(rule: Rule, curated: Rules, language: str, is_alone: bool) -> bool:
    """Whether the two labels of a merge are one already, under whatever name.

    To merge that label back into a former name is a change of mind, unless it is one row of a sheet
    that is imported again.
    """
    if rule.action != "merge":
        return False
    end, *others = {curated.curate(phrase, language).label for phrase in rule.phrases}
    if others or end is None:
        return False
    now, term, target = (term_key(phrase, language) for phrase in (end, rule.term, rule.target))
    return not (is_alone and now == term != target)


class _Decisions:
    """The latest decision of each kind on each term."""

    def __init__(self, rules: Sequence[Rule], language: str) -> None:
        self._language = language
        self._latest: dict[tuple[str, str, str], tuple[str, str]] = {}
        for rule in rules:
            if not rule.is_automatic:
                self.add(rule)

    def add(self, rule: Rule) -> None:
        if rule.target:  # it is a label again, whatever became of it before
            self._latest.pop(self._subject(rule, rule.target), None)
        for term in rule.terms or ("",):
            self._latest[self._subject(rule, term)] = self._decision(rule)

    def has(self, rule: Rule, term: str) -> bool:
        return self._latest.get(self._subject(rule, term)) == self._decision(rule)

    def _subject(self, rule: Rule, term: str) -> tuple[str, str, str]:
        kinds = (kind[0] for kind in (CHAINED, MARKS, EDITS) if rule.action in kind)
        return next(kinds, rule.action), rule.document, term_key(term, self._language)

    def _decision(self, rule: Rule) -> tuple[str, str]:
        is_exact = rule.action == "rename"
        return rule.action, rule.target if is_exact else term_key(rule.target, self._language)

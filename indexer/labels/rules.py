"""Curation rules, and what they do to a document's labels and terms."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from secrets import randbits

from features.keys import KeyTerm, term_key
from indexer.errors import InputError
from indexer.stored.labelled import LabelledTerms

MAX_TERM_CHARACTERS = 200
_CACHED_LABELS = 20_000

# A run makes these. Undoing one leaves a "keep", so that the next run does not make it again.
# They apply first, so that a curator's rule about a long form covers its acronym.
_AUTOMATIC = ("link", "respell")
_DESCRIPTIONS = {
    "block": 'block "{term}"',
    "merge": 'merge "{term}" into "{target}"',
    "rename": 'rename "{term}" to "{target}"',
    "link": 'link "{term}" to "{target}"',
    "respell": 'respell "{term}" as "{target}"',
    "keep": 'keep "{term}" as it is',
}


@dataclass(frozen=True, slots=True)
class Rule:
    """`term` stands for all spellings with its key, and so does each phrase in `also`.

    A number is given on saving, and never used again.
    """

    action: str
    term: str
    target: str = ""
    number: int = 0
    also: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.action not in _DESCRIPTIONS:
            raise InputError(f'"{self.action}" is not an action. Use block, merge or rename.')
        object.__setattr__(self, "term", _tidy(self.term, "term"))
        object.__setattr__(self, "also", tuple(_tidy(each, "term") for each in self.also))
        if "{target}" in _DESCRIPTIONS[self.action]:
            object.__setattr__(self, "target", _tidy(self.target, "target"))
        elif self.target:
            raise InputError(f"A {self.action} rule takes no target. Remove it, or use merge.")

    @property
    def is_automatic(self) -> bool:
        return self.action in _AUTOMATIC

    @property
    def phrases(self) -> tuple[str, ...]:
        """A rule also takes in its target's spellings, or a rename could split a concept."""
        return tuple(filter(None, (self.term, self.target, *self.also)))

    def describe(self) -> str:
        terms = '" and "'.join((self.term, *self.also))
        return _DESCRIPTIONS[self.action].format(term=terms, target=self.target)


def _tidy(text: str, role: str) -> str:
    tidy = " ".join(text.split())
    if not any(map(str.isalnum, tidy)) or not tidy.isprintable():
        raise InputError(f"The rule's {role} must be printable and hold a letter or a digit.")
    if len(tidy) > MAX_TERM_CHARACTERS:
        raise InputError(f"The rule's {role} is over {MAX_TERM_CHARACTERS} characters. Shorten it.")
    return tidy


def _order(rule: Rule) -> tuple[int, int]:
    return _AUTOMATIC.index(rule.action) if rule.is_automatic else len(_AUTOMATIC), rule.number


@dataclass(frozen=True, slots=True, eq=False)
class Curated:
    """What a label becomes (None: blocked), through the rule of `number` and then the `rest`.

    Labels along a chain of merges share its tail, so a chain takes memory in line with its length.
    """

    label: str | None
    number: int = 0
    rest: Curated | None = field(default=None, repr=False)

    @property
    def rules(self) -> tuple[int, ...]:
        """The numbers of the rules that made it so, in the order in which they applied."""
        numbers, result = [], self
        while result.rest:
            numbers.append(result.number)
            result = result.rest
        return tuple(numbers)


@dataclass(frozen=True, slots=True)
class _Step:
    target: str | None
    result: Curated


class _Outcomes:
    """Where the rules take any label of one language, worked out from the last rule to the first.

    A rule does nothing to a label that is its target already. So two rules matter for each key:
    its first, and its first with another target.
    """

    def __init__(self, rules: Sequence[Rule], language: str) -> None:
        self._steps: dict[str, list[_Step]] = {}
        for rule in reversed(rules):
            if rule.action == "keep":
                continue
            rest = Curated(None)
            if rule.target:
                rest = self.of(rule.target, term_key(rule.target, language))
            step = _Step(rule.target or None, Curated(rest.label, rule.number, rest))
            for key in {term_key(phrase, language) for phrase in rule.phrases}:
                others = [s for s in self._steps.get(key, ()) if s.target != step.target]
                self._steps[key] = [step, *others[:1]]

    def of(self, label: str, key: str) -> Curated:
        results = (step.result for step in self._steps.get(key, ()) if step.target != label)
        return next(results, None) or Curated(label)


class Rules:
    """A collection's rules. Each applies to the result of those before it, so none can loop.

    `curate(label, language)` says what one label becomes, and `apply` curates a whole document.
    """

    def __init__(self, rules: Iterable[Rule] = (), revision: int = 0, last_number: int = 0) -> None:
        self.rules = tuple(sorted(rules, key=_order))
        self.revision = revision
        self.last_number = last_number
        self._blocks = any(rule.action == "block" for rule in self.rules)
        self._outcomes = lru_cache(maxsize=None)(partial(_Outcomes, self.rules))
        self.curate = lru_cache(maxsize=_CACHED_LABELS)(self._curate)

    def __reduce__(self) -> tuple[object, ...]:
        """A worker process gets the rules without their caches."""
        return Rules, (self.rules, self.revision, self.last_number)

    def changed(self, add: Sequence[Rule] = (), remove: Collection[Rule] = ()) -> Rules:
        """The next revision. It is random, so that none recurs after `undo` clears the rules."""
        added = [replace(rule, number=n) for n, rule in enumerate(add, self.last_number + 1)]
        removed = set(remove)
        kept = [rule for rule in self.rules if rule not in removed]
        return Rules(kept + added, randbits(53), self.last_number + len(added))

    def apply(self, original: LabelledTerms, language: str) -> LabelledTerms:
        if not self.rules:
            return original
        results = {label: self.curate(label, language) for label in original.labels}
        numbers = {number for result in results.values() for number in result.rules}
        terms = []
        for term in original.terms:
            if blocking := self._blocking(term, language):
                numbers.update(blocking)
            else:
                terms.append(term)
        if not numbers:
            return original
        return LabelledTerms(
            terms=terms,
            labels=list(dict.fromkeys(result.label for result in results.values() if result.label)),
            aliases=[
                alias for alias in original.aliases if self.curate(alias.label, language).label
            ],
            rules=sorted(numbers),
            uncurated=original,
        )

    def _blocking(self, term: KeyTerm, language: str) -> Sequence[int]:
        if not self._blocks:
            return ()
        # An acronym that the document defines has its long form's key, and goes with that alone.
        result = self._outcomes(language).of(term.term, term.key)
        return () if result.label else result.rules

    def _curate(self, label: str, language: str) -> Curated:
        return self._outcomes(language).of(label, term_key(label, language))

"""Curation rules, and what they do to a document's labels and terms."""

from __future__ import annotations

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, partial
from secrets import randbits

from features.keys import KeyTerm, term_key
from indexer.errors import InputError
from indexer.stored.labelled import LabelledTerms

MAX_TERM_CHARACTERS = 200
_CACHED_LABELS = 20_000

# A run makes these. They apply first, so that a rule about a long form covers its acronym.
_AUTOMATIC = ("link", "respell")
# These turn a label into another, or into none, each working on the result of those before it.
CHAINED = ("block", "merge", "rename", *_AUTOMATIC)
# These say whether a label that comes out of the chain is in the facet. The last one holds.
MARKS = ("approve", "hide")
EDITS = ("add", "remove")
_DESCRIPTIONS = {
    "block": "block {terms}",
    "merge": 'merge {terms} into "{target}"',
    "rename": 'rename {terms} to "{target}"',
    "link": 'link {terms} to "{target}"',
    "respell": 'respell {terms} as "{target}"',
    "keep": "keep {terms} as it is",
    "approve": "approve {terms}",
    "hide": "hide {terms}",
    "publish": "publish approved labels only",
    "add": 'add {terms} to document "{document}"',
    "remove": 'remove {terms} from document "{document}"',
}
_TERMS_DESCRIBED = 3
# By Unicode category: controls, private and unassigned characters, and formatting marks.
_INVISIBLE = {"Cc": " ", "Co": " ", "Cn": " ", "Cf": ""}


@dataclass(frozen=True, slots=True)
class Rule:
    """`term` stands for all spellings with its key, and so does each further term in `also`.

    A number is given on saving, and never used again.
    """

    action: str
    term: str = ""
    target: str = ""
    number: int = 0
    also: tuple[str, ...] = ()
    document: str = ""

    def __post_init__(self) -> None:
        if not (shape := _DESCRIPTIONS.get(self.action)):
            actions = ", ".join(action for action in _DESCRIPTIONS if action not in _AUTOMATIC)
            raise InputError(f'"{self.action}" is not an action. Use one of: {actions}.')
        for part in ("term", "target", "document"):
            if f"{{{part}" not in shape:
                if getattr(self, part):
                    raise InputError(f'A "{self.action}" rule takes no {part}. Remove it.')
            elif part != "document":
                object.__setattr__(self, part, _tidy(getattr(self, part), part))
            elif not (self.document and self.document.isprintable()):
                raise InputError(f'A "{self.action}" rule needs the id of a document.')
        if self.also and not self.term:
            raise InputError(f'A "{self.action}" rule takes no term. Remove it.')
        object.__setattr__(self, "also", tuple(_tidy(each, "term") for each in self.also))

    @property
    def is_automatic(self) -> bool:
        return self.action in _AUTOMATIC

    @property
    def terms(self) -> tuple[str, ...]:
        return (self.term, *self.also) if self.term else ()

    @property
    def phrases(self) -> tuple[str, ...]:
        """A curator's also takes in its target's spellings, or a rename could split a concept."""
        return (*self.terms, self.target) if self.target and not self.is_automatic else self.terms

    def about(self, terms: Sequence[str]) -> Rule:
        return replace(self, term=terms[0], also=tuple(terms[1:]))

    def unnumbered(self) -> Rule:
        return replace(self, number=0)

    def describe(self) -> str:
        terms = ", ".join(f'"{term}"' for term in self.terms[:_TERMS_DESCRIBED])
        if (more := len(self.terms) - _TERMS_DESCRIBED) > 0:
            terms += f" and {more:,} more"
        shape = _DESCRIPTIONS[self.action]
        return shape.format(terms=terms, target=self.target, document=self.document)


def _tidy(text: str, role: str) -> str:
    """Labels with stray control characters are among those that most need a rule."""
    if not text.isprintable():
        text = "".join(_INVISIBLE.get(unicodedata.category(each), each) for each in text)
    tidy = " ".join(unicodedata.normalize("NFC", text).split())
    if not any(map(str.isalnum, tidy)) or not tidy.isprintable():
        raise InputError(f"The rule's {role} must be printable and hold a letter or a digit.")
    if len(tidy) > MAX_TERM_CHARACTERS:
        raise InputError(f"The rule's {role} is over {MAX_TERM_CHARACTERS} characters. Shorten it.")
    return tidy


def _order(rule: Rule) -> tuple[int, int]:
    return _AUTOMATIC.index(rule.action) if rule.is_automatic else len(_AUTOMATIC), rule.number


def _in_force(rules: Sequence[Rule]) -> tuple[Rule, ...]:
    """An automatic rule rests while a curator's rule keeps or changes its term.

    It is not removed, so that undoing the curator's rule brings it back as it was.
    """
    curated = (r for r in rules if r.action in (*CHAINED, "keep") and not r.is_automatic)
    named = {term_key(phrase) for rule in curated for phrase in rule.phrases}
    return tuple(r for r in rules if not (r.is_automatic and term_key(r.term) in named))


def _marks(rules: Sequence[Rule], language: str) -> dict[str, Rule]:
    """By key. A label that a curator chose as a target is approved, unless it is hidden."""
    chosen = {term_key(r.target, language): r for r in rules if r.target and not r.is_automatic}
    marked = (rule for rule in rules if rule.action in MARKS)
    return chosen | {term_key(term, language): rule for rule in marked for term in rule.terms}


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
            rest = Curated(None)
            if rule.target:
                rest = self.of(rule.target, term_key(rule.target, language))
            step = _Step(rule.target or None, Curated(rest.label, rule.number, rest))
            for key in {term_key(phrase, language) for phrase in rule.phrases}:
                others = [s for s in self._steps.get(key, ()) if s.target != step.target]
                self._steps[key] = [step, *others[:1]]

    @property
    def keys(self) -> Collection[str]:
        return self._steps

    def of(self, label: str, key: str) -> Curated:
        results = (step.result for step in self._steps.get(key, ()) if step.target != label)
        return next(results, None) or Curated(label)


class Rules:
    """A collection's rules. Each applies to the result of those before it, so none can loop.

    `curate(label, language)` says what one label becomes, and `apply` curates a whole document.
    `rules` are those in force, and `saved` has the resting automatic ones too.
    """

    def __init__(self, rules: Iterable[Rule] = (), revision: int = 0, last_number: int = 0) -> None:
        self.saved = tuple(sorted(rules, key=_order))
        self.rules = _in_force(self.saved)
        self.revision = revision
        self.last_number = last_number
        self.publishing = next((rule for rule in self.rules if rule.action == "publish"), None)
        self.edits: dict[str, list[Rule]] = {}
        for rule in self.rules:
            if rule.document:
                self.edits.setdefault(rule.document, []).append(rule)
        self.by_number = {rule.number: rule for rule in self.rules}
        self._blocks = any(rule.action == "block" for rule in self.rules)
        self._outcomes = cache(partial(_Outcomes, [r for r in self.rules if r.action in CHAINED]))
        self._marks = cache(partial(_marks, self.rules))
        self.curate = lru_cache(maxsize=_CACHED_LABELS)(self._curate)

    def __reduce__(self) -> tuple[object, ...]:
        """A worker process gets the rules without their caches."""
        return Rules, (self.saved, self.revision, self.last_number)

    def changed(self, add: Sequence[Rule] = (), remove: Collection[Rule] = ()) -> Rules:
        """The next revision. It is random, so that none recurs after `undo` clears the rules."""
        added = [replace(rule, number=n) for n, rule in enumerate(add, self.last_number + 1)]
        removed = set(remove)
        kept = [rule for rule in self.saved if rule not in removed]
        return Rules(kept + added, randbits(53), self.last_number + len(added))

    def without(self, number: int) -> Rules:
        """Undoing an automatic rule adds a "keep", or the next run would make it again."""
        if not (rule := self.by_number.get(number)):
            return self
        if rule.is_automatic:
            return self.changed([Rule("keep", rule.term)])
        return self.changed(remove=[rule])

    def edited_document(self, numbers: Iterable[int]) -> str:
        """The id of the document that one of these rules names, if any does."""
        named = (self.by_number[number].document for number in numbers if number in self.by_number)
        return next(filter(None, named), "")

    @property
    def approves_any(self) -> bool:
        return any(rule.action != "hide" for rule in self._marks("en").values())

    def mark(self, label: str, language: str) -> str:
        """Gives "approve", "hide", or "" for a label that nobody has reviewed."""
        rule = self._mark(label, language)
        return "" if rule is None else "hide" if rule.action == "hide" else "approve"

    def hiding(self, label: str, language: str) -> Rule | None:
        """The rule that keeps a curated label out of the facet."""
        rule = self._mark(label, language)
        return self.publishing if rule is None else rule if rule.action == "hide" else None

    def apply(self, original: LabelledTerms, language: str, document: str = "") -> LabelledTerms:
        """`document` is its id, for the labels that were added to it or removed from it."""
        if not self.rules:
            return original
        edits = self.edits.get(document, ())
        results = [self.curate(own, language) for own in self._edited(original, edits, language)]
        labels = {r.label: self.hiding(r.label, language) for r in results if r.label}
        numbers = {number for result in results for number in result.rules}
        numbers.update(rule.number for rule in (*edits, *labels.values()) if rule)
        terms, covered = [], self._outcomes(language).keys if self._blocks else ()
        for term in original.terms:
            if term.key in covered and (blocking := self._blocking(term, language)):
                numbers.update(blocking)
            else:
                terms.append(term)
        if not numbers:
            return original
        return LabelledTerms(
            terms=terms,
            labels=[label for label, hiding in labels.items() if not hiding],
            aliases=[
                alias for alias in original.aliases if self.curate(alias.label, language).label
            ],
            rules=sorted(numbers),
            uncurated=original,
            hidden=[label for label, hiding in labels.items() if hiding],
        )

    def _edited(self, original: LabelledTerms, edits: Sequence[Rule], language: str) -> list[str]:
        labels = list(original.labels)
        for edit in edits:
            if edit.action == "add":
                labels += edit.terms
            else:
                gone = {self._key_before(edit, term, language) for term in edit.terms}
                labels = [
                    own for own in labels if self._key_before(edit, own, language) not in gone
                ]
        return labels

    def _key_before(self, edit: Rule, label: str, language: str) -> str:
        """The key that the label had when the edit was made: a later merge must not widen it."""
        for rule in map(self.by_number.__getitem__, self.curate(label, language).rules):
            if rule.target and (rule.is_automatic or rule.number < edit.number):
                label = rule.target
        return term_key(label, language)

    def _mark(self, label: str, language: str) -> Rule | None:
        marks = self._marks(language)
        return marks.get(term_key(label, language)) if marks else None

    def _blocking(self, term: KeyTerm, language: str) -> Sequence[int]:
        # An acronym that the document defines has its long form's key, and goes with that alone.
        result = self._outcomes(language).of(term.term, term.key)
        return () if result.label else result.rules

    def _curate(self, label: str, language: str) -> Curated:
        return self._outcomes(language).of(label, term_key(label, language))

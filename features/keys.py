"""The key of a term: the one identity of a concept, in documents, labels, rules and lists.

Two phrases have the same key if they differ only in case, number, hyphens, spacing, or British and
American spelling. The rules are in the [key] table of each language's file. Users' indices hold
keys, so any change here or there needs a new KEY_VERSION.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import regex

from features.language_files import LANGUAGE_FILES
from features.text.cleaning import tidy, unaccented

KEY_VERSION = 2
CACHED_WORDS = 1 << 15
# Up to this length, a word that ends in a capital S is no plural: "GPS", "QoS".
LONGEST_WITH_OWN_S = 4

_WORD = re.compile(r"\w+(?:[.&]\w+)*[+#]*")
_POSSESSIVE = re.compile(r"'[sS]\b")
# Capitals that are no run of acronyms: "HEAT MAPS", but not "RF MEMS".
_SHOUTED = re.compile(r"[A-Z]{4}.*[ -]")
# "1-2" is not "12".
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[^\w.]+(?=\d)")
# Stands for a word whose form depends on the rest of its phrase.
_DEPENDS = "\0"


class KeyTerm(NamedTuple):
    term: str  # as the document spells it
    key: str  # normalised; an acronym that the document defines has its long form's
    score: float  # the chance that an author would choose it
    long_form: str = ""  # these two are set where the document defines the pair
    acronym: str = ""

    def to_json(self) -> dict[str, str | float]:
        return {"term": self.term, "key": self.key, "score": self.score}


@dataclass(frozen=True)
class _Rewrite:
    """A rule, in the parts that its patterns are made of."""

    letters: str
    after: str
    replaced: str
    before: str
    replacement: str

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(f"({self.after}){self.replaced}(?={self.before})", re.VERBOSE)

    def applied_to(self, form: str) -> str:
        return self.pattern.sub(lambda match: match[1] + self.replacement, form)


def _rewrites(rules: Sequence[Mapping[str, str]]) -> list[_Rewrite]:
    return [
        _Rewrite(
            rule["from"],
            rule.get("after", ""),
            rule["from"] + rule.get("and", ""),
            rule.get("before", ""),
            rule.get("to", rule["from"]),
        )
        for rule in rules
    ]


class _Endings:
    """Rules for the end of a word, as one pattern that reads backwards."""

    def __init__(self, rules: Sequence[_Rewrite]) -> None:
        choices = [f"(?:{rule.after})({rule.replaced})(?={rule.before})" for rule in rules]
        self._match = regex.compile("|".join(choices) or "(?!)", regex.X | regex.REVERSE).match
        self._replacements = ["", *(rule.replacement for rule in rules)]

    def applied_to(self, form: str) -> str:
        """By the first rule that fits."""
        if match := self._match(form):
            return form[: match.start(match.lastindex)] + self._replacements[match.lastindex]
        return form


class _KeyRules:
    """A language's [key] table, which en.toml explains."""

    def __init__(self, table: Mapping[str, Any]) -> None:
        self._spelling = _rewrites(table.get("spelling", ()))
        # Few words have any rule's letters, and this finds out at once.
        signs = [f"{rule.replaced}(?={rule.before})" for rule in self._spelling]
        self._may_be_respelt = re.compile("|".join(signs) or "(?!)", re.VERBOSE).search
        self._unaccented = re.compile(f"[^ -~](?<!(?={table.get('kept_accents', '(?!)')}).)")
        self.no_plural_alone = frozenset(table.get("no_plural_alone", "").split())
        self.head = self._cached_forms(table.get("singular", ()))
        self.modifier = self._cached_forms(table["modifier"]) if "modifier" in table else self.head
        self.forms = _Forms(self)

    def _cached_forms(self, endings: Sequence[Mapping[str, str]]) -> Callable[[str], str]:
        return lru_cache(CACHED_WORDS)(partial(self._form, _Endings(_rewrites(endings))))

    def _form(self, endings: _Endings, word: str) -> str:
        form = word.casefold()
        if word[-1] == "s" and len(word) > 2 and word[:-1].isupper():  # "GPUs"
            form = form[:-1]
        elif word[-1] != "S" or len(word) > LONGEST_WITH_OWN_S:
            form = endings.applied_to(form)
        if not form.isascii():
            form = self._unaccented.sub(lambda letter: _unaccented_letter(letter[0]), form)
        if self._may_be_respelt(form):
            for rule in self._spelling:
                if rule.letters in form:
                    form = rule.applied_to(form)
        return form


class _Forms(dict[str, str]):
    """Each word's part of a key. The last word of a phrase keeps its line feed."""

    def __init__(self, rules: _KeyRules) -> None:
        self._rules = rules

    def __missing__(self, written: str) -> str:
        word, end, _ = written.partition("\n")
        rules = self._rules
        if not word.isalpha() or word[-1] == "S" or word.lower() in rules.no_plural_alone:
            form = _DEPENDS
        else:
            form = rules.head(word) if end else rules.modifier(word)
        if len(self) >= CACHED_WORDS:
            self.clear()
        self[written] = form = form + end
        return form


_unaccented_letter = lru_cache(1024)(unaccented)


@lru_cache(64)
def _rules_of(language: str) -> _KeyRules:
    """English stands in for a language that is not supported."""
    if language not in LANGUAGE_FILES:
        return _rules_of("en")
    return _KeyRules(LANGUAGE_FILES[language]["key"])


def words_of(phrase: str) -> list[str]:
    if not phrase.isascii():
        phrase = tidy(phrase)
    spaced = phrase.replace("-", " ")
    if spaced.replace(" ", "").isalpha():
        return spaced.split()
    if "'" in phrase:
        phrase = _POSSESSIVE.sub("", phrase)
    return _WORD.findall(_BETWEEN_DIGITS.sub("_", phrase))


def term_key(phrase: str, language: str = "en") -> str:
    """Gives "tumorcell" for "Tumour Cells"."""
    rules, words = _rules_of(language), words_of(phrase)
    if not words:
        return ""
    last = words.pop()
    if not words:
        return last.lower() if last.lower() in rules.no_plural_alone else rules.head(last)
    if last[-1] == "S" and phrase.isupper() and _SHOUTED.search(phrase):
        last = last.lower()
    return "".join(map(rules.modifier, words)) + rules.head(last)


def term_keys(phrases: list[str], language: str) -> list[str]:
    """`term_key` of each tidy phrase, several times as fast."""
    words = "\n ".join([*phrases, ""]).replace("-", " ").split(" ")[:-1]
    keys = "".join(map(_rules_of(language).forms.__getitem__, words)).split("\n")[:-1]
    return [
        term_key(phrase, language) if _DEPENDS in key else key
        for phrase, key in zip(phrases, keys, strict=True)
    ]


def keys_of(phrase: str) -> dict[str, str]:
    """Its key in each language, for a phrase whose language is unknown, as a typed one's is."""
    return {language: term_key(phrase, language) for language in LANGUAGE_FILES}

"""The key of a term: the one identity of a concept, in documents, labels, rules and lists.

Two phrases have the same key if they differ only in case, number, hyphens, spacing, or British and
American spelling. The rules are in the [key] table of each language's file. Users' indices hold
keys, so any change here or there needs a new KEY_VERSION.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from features.language_files import LANGUAGE_FILES
from features.text.cleaning import tidy, unaccented

KEY_VERSION = 2
CACHED_WORDS = 1 << 15
# Up to this length, a word that ends in a capital S is no plural: "GPS", "QoS".
LONGEST_WITH_OWN_S = 4
LONGEST_ENDING = 4

_WORD = re.compile(r"\w+(?:[.&]\w+)*[+#]*")
_POSSESSIVE = re.compile(r"'[sS]\b")
# Capitals that are no run of acronyms: "HEAT MAPS", but not "RF MEMS".
_SHOUTED = re.compile(r"[A-Z]{4}.*[ -]")
# "1-2" is not "12".
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[^\w.]+(?=\d)")


class KeyTerm(NamedTuple):
    term: str  # as the document spells it
    key: str  # normalised; an acronym that the document defines has its long form's
    score: float  # the chance that an author would choose it
    long_form: str = ""  # these two are set where the document defines the pair
    acronym: str = ""

    def to_json(self) -> dict[str, str | float]:
        return {"term": self.term, "key": self.key, "score": self.score}


class _Rewrite(NamedTuple):
    letters: str  # looking for these first is far cheaper than the pattern
    pattern: re.Pattern[str]
    replacement: str


def _rewrites(rules: Sequence[Mapping[str, str]], before: str) -> list[_Rewrite]:
    return [
        _Rewrite(
            rule["from"],
            re.compile(
                f"({rule.get('after', '')}){rule['from']}{rule.get('and', '')}"
                f"(?={rule.get('before', before)})",
                re.VERBOSE,
            ),
            rf"\g<1>{rule.get('to', rule['from'])}",
        )
        for rule in rules
    ]


class _KeyRules:
    """A language's [key] table, which en.toml explains."""

    def __init__(self, table: Mapping[str, Any]) -> None:
        singular = _rewrites(table.get("singular", ()), "$")
        modifier = _rewrites(table["modifier"], "$") if "modifier" in table else None
        self._spelling = _rewrites(table.get("spelling", ()), "")
        self._unaccented = re.compile(f"(?!{table.get('kept_accents', '(?!)')})[^ -~]")
        self.no_plural_alone = frozenset(table.get("no_plural_alone", "").split())
        cached = lru_cache(CACHED_WORDS)
        self.head = cached(lambda word: self._form(word, singular))
        self.modifier = cached(lambda word: self._form(word, modifier)) if modifier else self.head

    def _form(self, word: str, endings: Sequence[_Rewrite]) -> str:
        form = word.casefold()
        if word[-1] == "s" and len(word) > 2 and word[:-1].isupper():  # "GPUs"
            form = form[:-1]
        elif word[-1] != "S" or len(word) > LONGEST_WITH_OWN_S:
            end = form[-LONGEST_ENDING:]
            for letters, pattern, replacement in endings:
                if letters in end and pattern.search(form):
                    form = pattern.sub(replacement, form, 1)
                    break
        if not form.isascii():
            form = self._unaccented.sub(lambda letter: unaccented(letter[0]), form)
        for letters, pattern, replacement in self._spelling:
            if letters in form:
                form = pattern.sub(replacement, form)
        return form


@lru_cache(64)
def _rules_of(language: str) -> _KeyRules:
    """English stands in for a language that is not supported."""
    if language not in LANGUAGE_FILES:
        return _rules_of("en")
    return _KeyRules(LANGUAGE_FILES[language]["key"])


def words_of(phrase: str) -> list[str]:
    if not phrase.isascii():
        phrase = tidy(phrase)
    elif phrase.replace(" ", "").isalpha():
        return phrase.split()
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


def keys_of(phrase: str) -> dict[str, str]:
    """Its key in each language, for a phrase whose language is unknown, as a typed one's is."""
    return {language: term_key(phrase, language) for language in LANGUAGE_FILES}

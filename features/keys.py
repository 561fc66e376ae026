"""The key of a term. Users' indices hold keys, so any change here needs a new KEY_VERSION."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from features.language import LANGUAGES, Language, rules_of
from features.text.cleaning import tidy, unaccented
from features.text.stemming import stems

KEY_VERSION = 1
CACHED_WORDS = 1 << 15
# Up to this length, a word that ends in a capital S is no plural: "GPS", "QoS".
LONGEST_WITH_OWN_S = 4

_WORD = re.compile(r"\w+(?:[.&]\w+)*[+#]*")
_POSSESSIVE = re.compile(r"'[sS]\b")


class KeyTerm(NamedTuple):
    term: str  # as the document spells it
    key: str  # normalised; an acronym that the document defines has its long form's
    score: float  # the chance that an author would choose it
    long_form: str = ""  # these two are set where the document defines the pair
    acronym: str = ""

    def to_json(self) -> dict[str, str | float]:
        return {"term": self.term, "key": self.key, "score": self.score}


def stem(word: str, language: Language) -> str:
    return stems([word.lower()], language)[0]


def _singular(word: str, language: Language) -> str:
    lower = word.lower()
    if not language.singular_rules:
        return stem(word, language)
    if word.endswith("s") and word[:-1].isupper() and len(word) > 2:  # "GPUs"
        return lower[:-1]
    if word.endswith("S") and len(word) <= LONGEST_WITH_OWN_S:
        return lower
    if lower.endswith(("s", "x")):
        for pattern, replacement in language.singular_rules:
            if pattern.search(lower):
                return unaccented(pattern.sub(replacement, lower))
    return unaccented(lower)


def _remembered(form: Callable[..., str]) -> dict[Language, Callable[[str], str]]:
    return {
        rules: lru_cache(CACHED_WORDS)(partial(form, language=rules))
        for rules in LANGUAGES.values()
    }


_STEM_IN, _SINGULAR_IN = _remembered(stem), _remembered(_singular)


def _words(phrase: str) -> list[str]:
    if not phrase.isascii():
        phrase = tidy(phrase)
    elif phrase.replace(" ", "").isalnum():
        return phrase.split()
    return _WORD.findall(_POSSESSIVE.sub("", phrase) if "'" in phrase else phrase)


def term_key(phrase: str, language: str = "en") -> str:
    """A phrase's stems. A word alone is only made singular: "animal" is not "animation"."""
    rules, words = rules_of(language), _words(phrase)
    if len(words) == 1:
        return _SINGULAR_IN[rules](words[0])
    return " ".join(map(_STEM_IN[rules], words))


def fold(phrase: str, language: str = "en") -> str:
    """The same for spellings that differ in case, plural, hyphens or spacing."""
    return "".join(map(_SINGULAR_IN[rules_of(language)], _words(phrase)))

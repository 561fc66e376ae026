"""The key of a term. Users' indices hold keys, so any change here needs a new KEY_VERSION."""

import re

from features.language import LANGUAGES, Language
from features.spelling import tidy, unaccented

KEY_VERSION = 1
LONGEST_ACRONYM = 4

_WORD = re.compile(r"\w+(?:[.&]\w+)*[+#]*")
_POSSESSIVE = re.compile(r"'[sS]\b")


def stem(word: str, language: Language) -> str:
    """The stem of a tidy, lower-case word."""
    stemmed = language.stemmer.stemWord(word) if len(word) > 2 else word
    return stemmed if stemmed.isascii() else unaccented(stemmed)


def _singular(word: str, language: Language) -> str:
    lower = word.lower()
    if not language.singular_rules:
        return stem(lower, language)
    if word.endswith("s") and word[:-1].isupper() and len(word) > 2:  # "GPUs"
        return lower[:-1]
    if word.endswith("S") and len(word) <= LONGEST_ACRONYM:  # "GPS", "QoS"
        return lower
    if lower.endswith(("s", "x")):
        for pattern, replacement in language.singular_rules:
            if pattern.search(lower):
                return unaccented(pattern.sub(replacement, lower))
    return unaccented(lower)


def _words(phrase: str) -> list[str]:
    if not phrase.isascii():
        phrase = tidy(phrase)
    return _WORD.findall(_POSSESSIVE.sub("", phrase) if "'" in phrase else phrase)


def term_key(phrase: str, language: str = "en") -> str:
    """A phrase's stems. A word alone is only made singular: "animal" is not "animation"."""
    rules, words = LANGUAGES.get(language, LANGUAGES["en"]), _words(phrase)
    if len(words) == 1:
        return _singular(words[0], rules)
    return " ".join([stem(word.lower(), rules) for word in words])


def fold(phrase: str, language: str = "en") -> str:
    """The same for spellings that differ in case, plural, hyphens or spacing."""
    rules = LANGUAGES.get(language, LANGUAGES["en"])
    return "".join([_singular(word, rules) for word in _words(phrase)])

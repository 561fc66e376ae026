"""The words that retrieval counts. They are our own, so ranking is the same under any analyser."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from features.keys import stem
from features.language import LANGUAGES, Language
from features.spelling import tidy

# Cut where the engines' standard tokenizer cuts, so that "802.11ax" and "Node.js" stay whole.
# A longer run is cut into pieces: in a script without spaces it would be a whole sentence.
WORD = re.compile(r"\w{1,40}(?:[.'’]\w{1,40}){0,5}(?:[+#]{1,2}(?!\w))?")
STOP = ""

# Citations such as [3, 14], and a patent's reference numerals such as (12a).
_POINTERS = re.compile(r"(?<=\s)[\[(]\d[\d\s,;-]{0,60}[a-z]?[\])]")
_CLITICS = re.compile(r"^(?:[cdjlmnst]|qu)'(?=[aeiouyhàâéèêîôœ])|'s$")
_OPERATORS = {"AND", "OR", "NOT", "TO"}


def rules_of(language: str) -> Language:
    return LANGUAGES.get(language, LANGUAGES["en"])


@cache
def stemmer(language: Language) -> Callable[[str], str]:
    """Gives a lower-case word's stem, or STOP for a word that says nothing of the subject."""
    stop_words = language.stop_words

    @lru_cache(maxsize=1 << 17)
    def stem_of(word: str) -> str:
        word = _CLITICS.sub("", tidy(word))
        return STOP if word in stop_words else stem(word, language)

    return stem_of


def stems(text: str, language: Language) -> list[str]:
    """The stem of every word in order, with STOP for each stop word."""
    plain = text if text.isascii() else tidy(text)
    return list(map(stemmer(language), WORD.findall(plain.lower())))


def content_words(text: str, language: Language) -> list[str]:
    """The words worth searching for, as they are spelt. "WHO" is one, and "who" is not."""
    words = WORD.findall(_POINTERS.sub(" ", tidy(text)))
    if language.elides:
        words = [_CLITICS.sub("", word) for word in words]
    stem_of = stemmer(language)
    has_acronyms = len(words) == 1 or not text.isupper()
    return [word for word in words if stem_of(word.lower()) or (has_acronyms and _is_acronym(word))]


def _is_acronym(word: str) -> bool:
    return len(word) > 1 and word.isupper() and word not in _OPERATORS

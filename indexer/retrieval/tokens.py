"""The words that retrieval counts. They are our own, so ranking is the same under any analyser."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from itertools import chain
from struct import pack
from typing import TypeVar
from zlib import crc32

from features.language import Language, Trait
from features.language_files import in_any_language
from features.text.cleaning import tidy
from features.text.stemming import stem

# Cut where the engines' standard tokenizer cuts, so that "802.11ax" and "Node.js" stay whole.
# A longer run is cut into pieces: in a script without spaces it would be a whole sentence.
WORD = re.compile(r"\w{1,40}(?:[.'’]\w{1,40}){0,5}(?:[+#]{1,2}(?!\w))?")
STOP = ""
# Stems that share this many first letters are taken to be akin: "oscillat" and "oscillatori".
ROOT_LETTERS = 5
# The NumPy type of a stem's id.
ID = "<i8"

T = TypeVar("T")

# Citations such as [3, 14], and a patent's reference numerals such as (12a).
_POINTERS = re.compile(r"(?<=\s)[\[(]\d[\d\s,;-]{0,60}[a-z]?[\])]")
_CLITICS = re.compile(in_any_language("clitic"), re.IGNORECASE)
_CACHE_SIZE = 1 << 17
_LONGEST_CACHED = 40
_OPERATORS = {"AND", "OR", "NOT", "TO"}


@cache
def stemmer(language: Language) -> Callable[[str], str]:
    """Gives a lower-case word's stem, or STOP for a word that says nothing of the subject."""
    stop_words = language.stop_words

    @lru_cache(maxsize=_CACHE_SIZE)
    def stem_of(word: str) -> str:
        word = _CLITICS.sub("", tidy(word))
        return STOP if word in stop_words else stem(word, language)

    return stem_of


class _Memo(dict[str, T]):
    """What a function gives for each run between spaces. A search has seen nearly all before."""

    def __init__(self, function: Callable[[str], T]) -> None:
        self._function = function

    def __missing__(self, run: str) -> T:
        found = self._function(run)
        if len(self) >= _CACHE_SIZE:
            self.clear()
        if len(run) <= _LONGEST_CACHED:
            self[run] = found
        return found


def _stems_of_run(run: str, language: Language) -> tuple[str, ...]:
    return tuple(map(stemmer(language), WORD.findall(tidy(run).lower())))


@cache
def _stems_in(language: Language) -> _Memo[tuple[str, ...]]:
    return _Memo(partial(_stems_of_run, language=language))


@cache
def _ids_in(language: Language) -> _Memo[bytes]:
    return _Memo(lambda run: packed_ids(filter(None, _stems_of_run(run, language))))


def stems(text: str, language: Language) -> list[str]:
    """The stem of every word in order, with STOP for each stop word."""
    return list(chain.from_iterable(map(_stems_in(language).__getitem__, text.split())))


def stem_ids(texts: Iterable[str], language: Language) -> list[bytes]:
    """For each text, `packed_ids` of its stems, less the stop words. Bytes are quickest to join."""
    ids_of = _ids_in(language).__getitem__
    return [b"".join(map(ids_of, text.split())) for text in texts]


def packed_ids(stems: Iterable[str]) -> bytes:
    """An ID for each: a hash of its root in the upper 32 bits, and of the whole in the lower."""
    encoded = ((stem[:ROOT_LETTERS].encode(), stem.encode()) for stem in stems)
    return b"".join(pack("<II", crc32(whole), crc32(root)) for root, whole in encoded)


def content_words(text: str, language: Language) -> list[str]:
    """The words worth searching for, as they are spelt. "WHO" is one, and "who" is not."""
    words = WORD.findall(_POINTERS.sub(" ", tidy(text)))
    if language.elides:
        words = [_CLITICS.sub("", word) for word in words]
    stem_of = stemmer(language)
    has_acronyms = len(words) == 1 or not text.isupper()
    return [word for word in words if stem_of(word.lower()) or (has_acronyms and is_acronym(word))]


def term_words(term: str, language: Language) -> list[str]:
    """The same for a phrase that names a thing, where "via" and "can" are nouns."""
    kept = set(content_words(term, language))
    words = (_CLITICS.sub("", w) if language.elides else w for w in WORD.findall(tidy(term)))
    return [w for w in words if w in kept or language.traits.get(w.lower(), 0) & Trait.NOUN_TOO]


def is_acronym(word: str) -> bool:
    return len(word) > 1 and word.isupper() and word not in _OPERATORS

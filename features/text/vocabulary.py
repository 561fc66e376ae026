"""What each distinct word is: its ids, stem and kind. A process works that out once a word."""

import re
from collections.abc import Callable, Iterable, Mapping
from itertools import repeat
from operator import add, itemgetter
from threading import Lock

import numpy as np

from features.hashing import find_slot, mask_for, text_ids
from features.kernels import Column, Ids, Rows, kernel
from features.language import LANGUAGES, Kind, Language, Trait
from features.language.endings import Lines
from features.text.cleaning import tidy
from features.text.stemming import stems

CACHED_WORDS = 1 << 18
LONGEST_WORD = 40
SUFFIX_LETTERS = 3

_ENTRY = np.dtype(
    {
        "names": ["id", "stem", "suffix", "kind", "patent_kind", "traits", "noun_like", "letters"],
        "formats": ["i8", "i8", "i8", "u1", "u1", "u1", "?", "u1"],
    },
    align=True,
)
# A number, perhaps with a letter as in "3A" or "12b". The exceptions are real words.
_NUMBER = re.compile(r"(?![1-4]d$|[2-6]g$|(?:16|18|23)s$)\d[\d.,]*(?:[a-z]|st|nd|rd|th)?")
# Host names, file names, abbreviations, identifiers and subject codes.
_JUNK = re.compile(r".*_|.*\.(?!js$|net$)[a-z]|[a-z]\.\d\.|www\.|.*\d{5}")
_WORD, _STOP = Kind.WORD.value, Kind.STOP.value
_SUFFIX = itemgetter(slice(-SUFFIX_LETTERS, None))


def suffix_ids(words: Iterable[str]) -> Ids:
    return text_ids(map(add, repeat("-"), map(_SUFFIX, words)))


def _kinds(words: list[str], lines: Lines, language: Language) -> Column:
    """As if the language listed none of them."""
    kinds = language.stop_pattern.found_in(lines) * _STOP
    is_plain = np.frombuffer(bytes(map(str.isalpha, words)), np.bool_)
    (odd,) = (~is_plain | (lines.lengths == 1) | (lines.lengths > LONGEST_WORD)).nonzero()
    kinds[odd] = [_odd_kind(words[row], language) for row in odd.tolist()]
    return kinds


def _odd_kind(word: str, language: Language) -> Kind:
    if len(word) > LONGEST_WORD:
        return Kind.JUNK
    if word.isalpha():
        return Kind.LETTER
    if _JUNK.match(word):
        return Kind.JUNK
    if _NUMBER.fullmatch(word):
        return Kind.NUMBER
    if language.contraction.search(word):
        return Kind.SUBJECT
    if not word.endswith("'s"):
        return Kind.WORD
    is_stop_word = Kind.ARTICLE < language.kinds.get(word[:-2], Kind.WORD) <= Kind.STOP
    return Kind.STOP if is_stop_word else Kind.POSSESSIVE  # "that's"


def _classify(entries: Column, words: list[str], lines: Lines, language: Language) -> None:
    listed = {row: word for row, word in enumerate(words) if word in language.listed}

    def overruled(guesses: Column, by: Mapping[str, int]) -> Column:
        values = guesses.copy()
        for row, word in listed.items():
            values[row] = by.get(word, values[row])
        return values

    entries["kind"] = kinds = overruled(_kinds(words, lines, language), language.kinds)
    entries["patent_kind"] = overruled(kinds, language.patent_kinds)
    # An ending is weak evidence of a stop word: "codons" ends like a verb.
    traits = (kinds == _STOP) * Trait.NOUN_TOO.value
    traits[[row for row, word in listed.items() if word in language.kinds]] = 0
    traits[language.plural.found_in(lines) & (kinds == _WORD)] = Trait.PLURAL.value
    entries["traits"] = overruled(traits, language.traits)


def _describe(words: list[str], language: Language) -> Column:
    words = [word if word.isascii() else tidy(word).lower() for word in words]
    owners = [word.removesuffix("'s").removesuffix("'") if "'" in word else word for word in words]
    lines = Lines(words)
    entries = np.empty(len(words), _ENTRY)
    entries["id"] = text_ids(words)
    entries["stem"] = text_ids(stems(owners, language))
    entries["suffix"] = suffix_ids(words)
    _classify(entries, words, lines, language)
    entries["noun_like"] = ~language.not_noun.found_in(lines)
    entries["letters"] = np.minimum(lines.lengths, LONGEST_WORD)
    return entries


def _as_bytes(entries: Column) -> Column:
    """NumPy copies these ten times as fast as records."""
    return entries.view(f"V{_ENTRY.itemsize}")


def joined(entries: Column, more: Column) -> Column:
    return np.concatenate((_as_bytes(entries), _as_bytes(more))).view(_ENTRY)


class Vocabulary:
    """The words that were met lately, by the scanner's hash. When it is full it starts anew."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._lock = Lock()
        self._start_anew(0)

    def _start_anew(self, room: int) -> None:
        self._slots = np.full(2 * room, -1, np.int32)
        self._hashes, self._entries = np.empty(room, np.int64), np.empty(room, _ENTRY)
        self._size = 0

    def entries(self, hashes: Ids, spell: Callable[[Column], list[str]]) -> Column:
        """A record for each of these distinct words. `spell` gives some of them in lower case."""
        with self._lock:
            if self._size + len(hashes) >= len(self._hashes):
                self._start_anew((mask_for(max(CACHED_WORDS, len(hashes))) + 1) // 2)
            rows = _find(self._slots, self._hashes, hashes)
            new = np.flatnonzero(rows < 0)
            if len(new):
                begin, end = self._size, self._size + len(new)
                _as_bytes(self._entries)[begin:end] = _as_bytes(
                    _describe(spell(new), self._language)
                )
                self._hashes[begin:end], rows[new] = hashes[new], np.arange(begin, end)
                self._size = end
                _add(self._slots, self._hashes, begin, end)
            return self._entries.take(rows)


@kernel
def _find(slots: Rows, known: Ids, hashes: Ids) -> Rows:
    rows = np.empty(len(hashes), np.int32)
    for place, hashed in enumerate(hashes):
        rows[place] = slots[find_slot(slots, len(slots) - 1, known, hashed)]
    return rows


@kernel
def _add(slots: Rows, known: Ids, begin: int, end: int) -> None:
    for row in range(begin, end):
        slots[find_slot(slots, len(slots) - 1, known, known[row])] = row


VOCABULARIES = {code: Vocabulary(language) for code, language in LANGUAGES.items()}

"""A batch of texts as columns with one row a word."""

import re
import struct
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import accumulate

import numpy as np

from features.compiled import Codes, Column, Ids, Rows, kernel
from features.hashing import number_distinct, span_ids, text_id
from features.keys import stem
from features.language import LANGUAGES, Kind, Language
from features.scanner import CLASSES, LOWER_CASE, PADDING, scan
from features.spelling import tidy

CACHED_WORDS = 1 << 17
LONGEST_WORD = 40
SUFFIX_LETTERS = 3

_ENTRY = np.dtype(
    {
        "names": ["id", "stem", "suffix", "kind", "patent_kind", "noun_like", "letters"],
        "formats": ["i8", "i8", "i8", "u1", "u1", "?", "u1"],
    },
    align=True,
)
_pack_entry = struct.Struct("qqqBB?B4x").pack
# A number, perhaps with a letter as in "3A" or "12b". The exceptions are real words.
_NUMBER = re.compile(r"(?![1-4]d$|[2-6]g$|(?:16|18|23)s$)\d[\d.,]*(?:[a-z]|st|nd|rd|th)?")
# Host names, file names, abbreviations, identifiers and subject codes.
_JUNK = re.compile(r".*_|.*\.(?!js$|net$)[a-z]|[a-z]\.\d\.|www\.|.*\d{5}")


@dataclass(frozen=True)
class Words:
    text: str
    start: Rows
    end: Rows
    gap: Codes
    case: Codes
    entry: Rows  # the word's row in `vocabulary`
    vocabulary: Column  # the distinct words, as _ENTRY records
    stem: Ids
    text_ends: Rows  # for each text, the row after its last word

    def spelling(self, first: int, last: int) -> str:
        return tidy(self.text[self.start[first] : self.end[last]])


def _kind(word: str, language: Language) -> Kind:
    if (listed := language.kinds.get(word)) is not None:
        return listed
    if len(word) > LONGEST_WORD:
        return Kind.JUNK
    if word.isalpha():
        if language.stop_pattern and language.stop_pattern.search(word):
            return Kind.STOP
        return Kind.WORD if len(word) > 1 else Kind.LETTER
    if _JUNK.match(word):
        return Kind.JUNK
    if _NUMBER.fullmatch(word):
        return Kind.NUMBER
    return Kind.POSSESSIVE if word.endswith("'s") else Kind.WORD


def _describe(language: Language, word: str) -> bytes:
    if not word.isascii():
        word = tidy(word).lower()
    kind = _kind(word, language)
    return _pack_entry(
        text_id(word),
        text_id(stem(word.removesuffix("'s").removesuffix("'"), language)),
        text_id("-" + word[-SUFFIX_LETTERS:]),
        kind,
        language.patent_kinds.get(word, kind),
        not language.not_noun.search(word),
        min(len(word), LONGEST_WORD),
    )


_DESCRIBERS: dict[str, Callable[[str], bytes]] = {
    code: lru_cache(CACHED_WORDS)(partial(_describe, language))
    for code, language in LANGUAGES.items()
}


@kernel
def _gather(text: Column, lower_case: Column, starts: Rows, ends: Rows, rows: Rows) -> Column:
    """The given words in lower case, each before a line feed, cut just past the longest word."""
    letters = np.empty(min(len(text), (LONGEST_WORD + 2) * len(rows)) + len(rows), np.uint16)
    size = 0
    for row in rows:
        for position in range(starts[row], min(ends[row], starts[row] + LONGEST_WORD + 1)):
            letters[size] = lower_case[text[position]]
            size += 1
        letters[size] = ord("\n")
        size += 1
    return letters[:size]


def split_words(texts: Sequence[str], language: Language, lines_break: Column) -> Words:
    """The words of all texts. Where `lines_break` is set, a text's lines are separate items."""
    text = "\n".join(texts) + PADDING
    characters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    ends = np.fromiter(accumulate(len(each) + 1 for each in texts), np.int64, len(texts))
    start, end, gap, case, hashes, text_ends = scan(
        characters, CLASSES, LOWER_CASE, ends, lines_break, language.elides
    )
    entry, firsts = number_distinct(hashes)
    distinct = _gather(characters, LOWER_CASE, start, end, firsts).tobytes().decode("utf-16-le")
    entries = map(_DESCRIBERS[language.code], distinct.split("\n")[:-1])
    vocabulary = np.frombuffer(b"".join(entries), _ENTRY)
    stems = np.ascontiguousarray(vocabulary["stem"]).take(entry)
    return Words(text, start, end, gap, case, entry, vocabulary, stems, text_ends)


def term_ids(phrases: Iterable[str], language: str = "en") -> Ids:
    """The id by which tables count each phrase; 0 for a phrase without words."""
    texts = list(phrases)
    rules = LANGUAGES.get(language, LANGUAGES["en"])
    words = split_words(texts, rules, np.zeros(len(texts), np.bool_))
    bounds = np.append(np.int32(0), words.text_ends)
    return span_ids(words.stem, bounds[:-1], bounds[1:])

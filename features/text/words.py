"""A batch of texts as columns with one row a word."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from features.hashing import number_distinct, span_ids
from features.kernels import Codes, Column, Ids, Rows, code_points, kernel, pick
from features.language import Language, rules_of
from features.text.cleaning import tidy
from features.text.scanner import CLASSES, LOWER_CASE, PADDING, scan
from features.text.vocabulary import LONGEST_WORD, VOCABULARIES


@dataclass(frozen=True)
class Words:
    text: str
    characters: Column  # the text's code points
    start: Rows
    end: Rows
    gap: Codes
    case: Codes
    entry: Rows  # the word's row in `vocabulary`
    vocabulary: Column  # a record for each distinct word
    stem: Ids
    text_ends: Rows  # for each text, the row after its last word

    def spelling(self, first: int, last: int) -> str:
        return tidy(self.text[self.start[first] : self.end[last]])

    def spellings(self, starts: Column, ends: Column) -> list[str]:
        """Of the words from each start up to its end, which no punctuation may part."""
        text, edges = (
            self.text,
            (self.start.take(starts).tolist(), self.end.take(ends - 1).tolist()),
        )
        joined = "\0".join([text[start:end] for start, end in zip(*edges, strict=True)])
        return list(map(str.strip, tidy(joined).split("\0"))) if len(starts) else []


@kernel
def _gather(text: Column, lower_case: Column, starts: Rows, ends: Rows, rows: Column) -> Column:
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
    text = "\n".join([*texts, PADDING])
    characters = code_points(text)
    ends = np.fromiter(accumulate(len(each) + 1 for each in texts), np.int64, len(texts))
    start, end, gap, case, hashes, text_ends = scan(
        characters, CLASSES, LOWER_CASE, ends, lines_break, language.elides
    )
    entry, firsts = number_distinct(hashes)

    def spell(distinct: Column) -> list[str]:
        letters = _gather(characters, LOWER_CASE, start, end, firsts.take(distinct))
        return letters.tobytes().decode("utf-16-le").split("\n")[:-1]

    vocabulary = VOCABULARIES[language.code].entries(hashes.take(firsts), spell)
    stems = pick(vocabulary["stem"], entry)
    return Words(text, characters, start, end, gap, case, entry, vocabulary, stems, text_ends)


def term_ids(phrases: Iterable[str], language: str = "en") -> Ids:
    """The id by which tables count each phrase; 0 for a phrase without words."""
    texts = list(phrases)
    rules = rules_of(language)
    words = split_words(texts, rules, np.zeros(len(texts), np.bool_))
    bounds = np.append(np.int32(0), words.text_ends)
    return span_ids(words.stem, bounds[:-1], bounds[1:])

"""Kernels that reduce a column of words to a column of candidates."""

import numpy as np

from features.compiled import Codes, Column, Floats, Ids, Rows, kernel
from features.headings import Zone
from features.language import Kind
from features.scanner import Gap

_MOST_SPELLINGS = 4


@kernel
def count_codes(codes: Codes, kinds: int, at: Rows, term: Rows, terms: int) -> Floats:
    """For each code and term: the occurrences whose word `at` has that code."""
    counts = np.zeros((kinds, terms), np.float32)
    for row in range(len(term)):
        counts[codes[at[row]], term[row]] += 1
    return counts


@kernel
def over_occurrences(values: Floats, at: Rows, term: Rows, terms: int) -> tuple[Floats, Floats]:
    """For each term: the sum and the highest of the values of the words `at`."""
    total, highest = np.zeros(terms, np.float32), np.zeros(terms, np.float32)
    for row in range(len(term)):
        total[term[row]] += values[at[row]]
        highest[term[row]] = max(highest[term[row]], values[at[row]])
    return total, highest


@kernel
def over_words(values: Floats, entry: Rows, kinds: Codes, starts: Rows, ends: Rows) -> Floats:
    """The lowest, highest and mean of `values[entry]` in each span, but for "of" and such."""
    result = np.empty((3, len(starts)), np.float32)
    for span in range(len(starts)):
        lowest = highest = total = values[entry[starts[span]]]
        count = 1
        for word in range(starts[span] + 1, ends[span]):
            if kinds[word] < Kind.ARTICLE.value:
                value = values[entry[word]]
                lowest, highest, total = min(lowest, value), max(highest, value), total + value
                count += 1
        result[0, span], result[1, span], result[2, span] = lowest, highest, total / count
    return result


@kernel
def ranks(values: Floats, ends: Rows) -> Floats:
    """Roughly how many rows of the same document are higher. Values must not be negative."""
    # Such floats order as their bits do, so their top bits sort them in one pass.
    levels = values.view(np.int32) >> 20
    result = np.empty(len(values), np.float32)
    higher = np.empty(1 << 11, np.int32)
    begin = 0
    for end in ends:
        if end > begin:
            lowest, highest = levels[begin:end].min(), levels[begin:end].max()
            higher[lowest : highest + 1] = 0
            for row in range(begin, end):
                higher[levels[row]] += 1
            total = 0
            for level in range(highest, lowest - 1, -1):
                higher[level], total = total, total + higher[level]
            for row in range(begin, end):
                result[row] = higher[levels[row]]
        begin = end
    return result


@kernel
def usual_spelling(
    entry: Rows,
    noun_like: Column,
    gaps: Codes,
    cases: Codes,
    zones: Codes,
    kinds: Codes,
    found: Rows,
    terms: int,
) -> tuple[Rows, Rows]:
    """Each term's commonest spelling, as the start and end of its least capitalised occurrence."""
    spellings: Ids = np.zeros((terms, _MOST_SPELLINGS), np.int64)
    votes = np.zeros((terms, _MOST_SPELLINGS), np.int32)
    capitals: Column = np.empty((terms, _MOST_SPELLINGS), np.int32)
    examples = np.empty((terms, _MOST_SPELLINGS), np.int32)
    for row in range(found.shape[1]):
        start, end, term = found[0, row], found[1, row], found[2, row]
        spelling, capital = np.int64(entry[start]), np.int64(cases[start])
        for word in range(start + 1, end):
            spelling = (spelling * 1_000_003 + entry[word]) * 2 + gaps[word]
            capital += cases[word]
        # What names the subject is in the title or abstract, and is not a verb with an object.
        vote = (
            4
            if zones[start] == Zone.TITLE.value
            else 2
            if zones[start] == Zone.ABSTRACT.value
            else 1
        )
        vote *= 2 if gaps[end] > Gap.HYPHEN.value or kinds[end] > Kind.ARTICLE.value else 1
        vote *= 16 if noun_like[entry[end - 1]] else 1
        for slot in range(_MOST_SPELLINGS):
            is_new = votes[term, slot] == 0
            if is_new or spellings[term, slot] == spelling:
                if is_new or capital < capitals[term, slot]:
                    capitals[term, slot], examples[term, slot] = capital, row
                spellings[term, slot] = spelling
                votes[term, slot] += vote
                break
    starts, ends = np.empty(terms, np.int32), np.empty(terms, np.int32)
    for term in range(terms):
        best = 0
        for slot in range(1, _MOST_SPELLINGS):
            if votes[term, slot] > votes[term, best]:
                best = slot
        starts[term], ends[term] = found[0, examples[term, best]], found[1, examples[term, best]]
    return starts, ends

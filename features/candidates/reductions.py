"""Kernels that reduce a column of words to a column of candidates."""

import numpy as np

from features.kernels import Codes, Column, Floats, Ids, Rows, kernel
from features.language import Kind
from features.text.headings import Zone
from features.text.scanner import Gap

_MOST_SPELLINGS = 4
_USUAL_WORDS = 4
# Indices are made unsigned, since Numba checks every other for being negative.


@kernel
def count_codes(codes: Codes, kinds: int, at: Rows, term: Rows, terms: int) -> Floats:
    """For each code and term: the occurrences whose word `at` has that code."""
    counts = np.zeros((kinds, terms), np.float32)
    for row in range(len(term)):
        counts[codes[np.uint32(at[row])], np.uint32(term[row])] += np.float32(1)
    return counts


@kernel
def over_occurrences(values: Floats, at: Rows, term: Rows, terms: int) -> tuple[Floats, Floats]:
    """For each term: the sum and the highest of the values `at` its occurrences."""
    total, highest = np.zeros(terms, np.float32), np.zeros(terms, np.float32)
    for row in range(len(term)):
        own, value = np.uint32(term[row]), values[np.uint32(at[row])]
        total[own] += value
        highest[own] = max(highest[own], value)
    return total, highest


@kernel
def neighbours(entry: Rows, punctuated: Column, at: Rows, step: int, otherwise: int) -> Rows:
    """The entry of the word `step` from each word `at`, unless punctuation precedes the latter."""
    found = np.empty(len(at), np.int32)
    for row in range(len(at)):
        word = entry[np.uint32(min(max(at[row] + step, 0), len(entry) - 1))]
        found[row] = word + punctuated[np.uint32(at[row])] * (otherwise - word)
    return found


@kernel
def sum_inside(values: Column, starts: Rows, ends: Rows) -> Rows:
    """Over each span but its first word."""
    sums = np.empty(len(starts), np.int32)
    for span in range(len(starts)):
        word, end = np.uint32(starts[span]), np.uint32(ends[span])
        # Few spans are longer than this. A fixed number of steps needs no branch.
        total = 0
        for step in range(1, _USUAL_WORDS):
            total += values[np.uint32(min(word + step, end - 1))] * (word + step < end)
        while word + _USUAL_WORDS < end:
            total += values[word + _USUAL_WORDS]
            word += np.uint32(1)
        sums[span] = total
    return sums


@kernel
def occurrences_of(found: Rows, rows: Rows, terms: int) -> Rows:
    """Those of the terms in `rows`, which are numbered anew."""
    numbers, kept = np.full(terms, -1, np.int32), np.empty(found.shape[1] + 1, np.int32)
    for number in range(len(rows)):
        numbers[rows[number]] = number
    count = 0
    for row in range(found.shape[1]):
        kept[np.uint64(count)] = row
        count += numbers[np.uint32(found[2, row])] >= 0
    own = np.empty((3, count), np.int32)
    for place in range(count):
        source = np.uint32(kept[place])
        own[0, place], own[1, place] = found[0, source], found[1, source]
        own[2, place] = numbers[np.uint32(found[2, source])]
    return own


@kernel
def number_by_document(entry: Rows, groups: Rows, document_ends: Rows) -> Rows:
    """Each word's number among the distinct groups of entries, with each document apart."""
    numbers, latest = np.empty(len(entry), np.int32), np.full(len(groups), -1, np.int32)
    begin = count = 0
    for end in document_ends:
        first = count
        for word in range(np.uint32(begin), np.uint32(end)):
            group = np.uint32(groups[np.uint32(entry[word])])
            is_new = latest[group] < first
            numbers[word] = latest[group] = max(latest[group], is_new * count)
            count += is_new
        begin = end
    return numbers


@kernel
def content_words(kinds: Codes, starts: Rows, ends: Rows) -> tuple[Rows, Rows]:
    """The words in the spans, but for "of" and such, and the span of each."""
    room = 0
    for span in range(len(starts)):
        room += ends[span] - starts[span]
    words, spans, count = np.empty(room, np.int32), np.empty(room, np.int32), 0
    for span in range(len(starts)):
        for word in range(np.uint32(starts[span]), np.uint32(ends[span])):
            words[np.uint64(count)], spans[np.uint64(count)] = word, span
            count += kinds[word] < Kind.ARTICLE.value
    return words[:count], spans[:count]


@kernel
def over_words(values: Floats, entries: Rows, spans: Rows, size: int) -> Floats:
    """The lowest, highest and mean of `values[entries]` in each span."""
    result = np.zeros((4, size), np.float32)
    lowest, highest, total, count = result[0], result[1], result[2], result[3]
    for place in range(size):
        lowest[place], highest[place] = np.inf, -np.inf
    for row in range(len(spans)):
        span, value = np.uint32(spans[row]), values[np.uint32(entries[row])]
        lowest[span], highest[span] = min(lowest[span], value), max(highest[span], value)
        total[span] += value
        count[span] += np.float32(1)
    for place in range(size):
        total[place] /= count[place]
    return result[:3]


@kernel
def ranks(values: Floats, ends: Rows) -> Floats:
    """Roughly how many rows of the same document are higher. Values must not be negative."""
    # Such floats order as their bits do, so their top bits sort them in one pass.
    bits, result = values.view(np.int32), np.empty(len(values), np.float32)
    higher, begin = np.empty(1 << 11, np.int32), 0
    for end in ends:
        rows, lowest, highest = range(np.uint32(begin), np.uint32(end)), len(higher), 0
        for row in rows:
            level = int(bits[row] >> 20)
            lowest, highest = min(lowest, level), max(highest, level)
        for level in range(lowest, highest + 1):
            higher[level] = 0
        for row in rows:
            higher[bits[row] >> 20] += 1
        total = 0
        for level in range(highest, lowest - 1, -1):
            higher[level], total = total, total + higher[level]
        for row in rows:
            result[row] = higher[bits[row] >> 20]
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
    spellings: Ids = np.empty((terms, _MOST_SPELLINGS), np.int64)
    votes = np.zeros((terms, _MOST_SPELLINGS), np.int32)
    capitals: Column = np.empty((terms, _MOST_SPELLINGS), np.int32)
    examples = np.empty((terms, _MOST_SPELLINGS), np.uint32)
    for row in range(found.shape[1]):
        start, end = np.uint32(found[0, row]), np.uint32(found[1, row])
        term = np.uint32(found[2, row])
        spelling, capital = np.int64(entry[start]), np.int64(cases[start])
        for word in range(np.uint32(start + 1), end):
            spelling = (spelling * 1_000_003 + entry[word]) * 2 + gaps[word]
            capital += cases[word]
        # What names the subject is in the title or abstract, and is not a verb with an object.
        doublings = 2 * (zones[start] == Zone.TITLE.value) + (zones[start] == Zone.ABSTRACT.value)
        doublings += (gaps[end] > Gap.HYPHEN.value) | (kinds[end] > Kind.ARTICLE.value)
        vote = 1 << doublings + 4 * noun_like[np.uint32(entry[np.uint32(end - 1)])]
        for slot in range(_MOST_SPELLINGS):
            is_new = votes[term, slot] == 0
            if is_new or spellings[term, slot] == spelling:
                if is_new or capital < capitals[term, slot]:
                    capitals[term, slot], examples[term, slot] = capital, row
                spellings[term, slot] = spelling
                votes[term, slot] += vote
                break
    starts, ends = np.empty(terms, np.int32), np.empty(terms, np.int32)
    for own in range(terms):
        best = 0
        for slot in range(1, _MOST_SPELLINGS):
            if votes[own, slot] > votes[own, best]:
                best = slot
        starts[own], ends[own] = found[0, examples[own, best]], found[1, examples[own, best]]
    return starts, ends

"""The best candidates of a first pass, and how they relate to one another."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from features.hashing import pair_ids, span_ids
from features.kernels import Codes, Column, Floats, Ids, Rows, kernel, lean_subroutine, pick
from features.language import Kind
from features.statistics import TERMS
from features.statistics.context import Context

FINALISTS = 40


class Overlaps(NamedTuple):
    """Scores of the other finalists that have words in common with each one."""

    best_longer: Floats  # the best of those that contain it
    best_shorter: Floats  # the best of those that it contains
    best_sharing: Floats  # the best of the rest
    all_sharing: Floats  # the sum over all three
    longer: Rows  # which is the best that contains it, or -1
    shorter: Rows


@kernel
def best_rows(scores: Floats, ends: Rows, size: int) -> tuple[Rows, Rows]:
    """Each document's `size` best rows, best first, and where each document's rows end."""
    rows, row_ends = np.empty(len(scores), np.int32), np.empty(len(ends), np.int32)
    # In order, after a place that nothing passes, and before one for what drops out.
    room = min(size, len(scores)) + 2
    best, best_scores = np.empty(room, np.int32), np.empty(room, scores.dtype)
    best_scores[0], one = np.inf, np.uint64(1)
    begin = count = 0
    for document, end in enumerate(ends):
        last = np.uint64(0)
        for row in range(np.uint32(begin), np.uint32(end)):
            place, score = last, scores[row]
            while best_scores[place] < score:
                best[place + one], best_scores[place + one] = best[place], best_scores[place]
                place -= one
            best[place + one], best_scores[place + one] = row, score
            last += np.uint64(np.int64(last) < size)
        for rank in range(last):
            rows[count] = best[rank + one]
            count += 1
        row_ends[document], begin = count, end
    return rows[:count], row_ends


@lean_subroutine
def contains(stems: Ids, start: int, end: int, inner_start: int, inner_end: int) -> bool:
    length, first = inner_end - inner_start, stems[np.uint32(inner_start)]
    for offset in range(start, end - length + 1):
        if stems[np.uint32(offset)] == first:
            matched = 1
            while matched < length and stems[offset + matched] == stems[inner_start + matched]:
                matched += 1
            if matched == length:
                return True
    return False


@lean_subroutine
def _relation(
    stems: Ids, kinds: Codes, start: int, stop: int, other_start: int, other_stop: int
) -> int:
    """The field of Overlaps that the other term counts for, or -1."""
    if contains(stems, other_start, other_stop, start, stop):
        return 0
    if contains(stems, start, stop, other_start, other_stop):
        return 1
    for word in range(start, stop):
        is_content = kinds[word] < Kind.ARTICLE.value
        if is_content and contains(stems, other_start, other_stop, word, word + 1):
            return 2
    return -1


@kernel
def _overlaps(
    stems: Ids, kinds: Codes, starts: Rows, stops: Rows, ends: Rows, scores: Floats
) -> tuple[Floats, Rows]:
    # Two bits of each word's id, in two masks, rule out nearly every pair that shares no word.
    masks = np.zeros((2, len(starts)), np.int64)
    for row in range(len(starts)):
        for word in range(starts[row], stops[row]):
            if kinds[word] < Kind.ARTICLE.value:
                masks[0, row] |= 1 << (stems[word] & 63)
                masks[1, row] |= 1 << (stems[word] >> 6 & 63)
    found, best = np.zeros((4, len(starts)), np.float32), np.full((3, len(starts)), -1, np.int32)
    near, begin = np.empty((FINALISTS * FINALISTS, 2), np.uint32), 0
    for end in ends:
        count = np.uint64(0)
        for row in range(np.uint32(begin), np.uint32(end)):
            low, high = masks[0, row], masks[1, row]
            for other in range(np.uint32(row + 1), np.uint32(end)):
                near[count, 0], near[count, 1] = row, other
                count += np.uint64((low & masks[0, other] != 0) & (high & masks[1, other] != 0))
        for pair in range(count):
            for side in range(2):
                one, two = near[pair, side], near[pair, 1 - side]
                relation = _relation(stems, kinds, starts[one], stops[one], starts[two], stops[two])
                if relation >= 0:
                    if scores[two] > found[relation, one]:
                        found[relation, one], best[relation, one] = scores[two], two
                    found[3, one] += scores[two]
        begin = end
    return found, best


@kernel
def _pairs_among(marked: Column, ends: Rows) -> tuple[Rows, Rows]:
    pairs = np.empty((2, len(marked) * FINALISTS // 2), np.int32)
    begin = count = 0
    for end in ends:
        for row in range(begin, end):
            if marked[row]:
                for other in range(row + 1, end):
                    pairs[0, count], pairs[1, count] = row, other
                    count += marked[other]
        begin = end
    return pairs[0, :count], pairs[1, :count]


@dataclass(frozen=True)
class Finalists:
    context: Context
    rows: Rows  # among the candidates, each document's best first
    ends: Rows
    score: Floats

    @classmethod
    def of(cls, context: Context, scores: Floats) -> "Finalists":
        rows, ends = best_rows(scores, context.terms.ends, FINALISTS)
        return cls(context, rows, ends, scores.take(rows))

    @cached_property
    def document(self) -> Column:
        return np.arange(len(self.ends)).repeat(np.minimum(self.context.terms.sizes, FINALISTS))

    @cached_property
    def rank(self) -> Column:
        return np.arange(len(self.rows)) - np.append(0, self.ends).take(self.document)

    @cached_property
    def total_score(self) -> Column:
        return self._document_sum(self.score)

    def document_mean(self, values: Column) -> Column:
        """Over each one's document, weighted by score."""
        return self._document_sum(values * self.score) / self.total_score

    def _document_sum(self, values: Column) -> Column:
        return np.bincount(self.document, values).take(self.document)

    @cached_property
    def overlaps(self) -> Overlaps:
        terms = self.context.terms
        starts, stops = map(self.own, terms.span)
        found, best = _overlaps(terms.words.stem, terms.kinds, starts, stops, self.ends, self.score)
        return Overlaps(found[0], found[1], found[2], found[3], best[0], best[1])

    def own(self, of_candidates: Column) -> Column:
        return pick(of_candidates, self.rows)

    def of_longer(self, values: Column) -> Column:
        """The value of the best finalist that contains each one, or 0."""
        return np.append(values, 0).take(self.overlaps.longer)

    def of_shorter(self, values: Column) -> Column:
        return np.append(values, 0).take(self.overlaps.shorter)

    @cached_property
    def ending(self) -> Floats:
        """The background's columns for all but each one's first word."""
        return self._part(1, 0)

    @cached_property
    def opening(self) -> Floats:
        """The same for all but its last word."""
        return self._part(0, 1)

    def _part(self, without_first: int, without_last: int) -> Floats:
        context = self.context
        starts, stops = map(self.own, context.terms.span)
        ids = span_ids(context.terms.words.stem, starts + without_first, stops - without_last)
        return context.background.statistics.phrases.look_up(ids)

    def share_of(self, part: Floats) -> Column:
        """Each one's background documents, over those of a part of it."""
        share: Column = (self.own(self.context.general[TERMS]) + 0.5) / (part[TERMS] + 2)
        return share

    @cached_property
    def keyword_count(self) -> Floats:
        return self.own(self.context.keyword_count)

    @cached_property
    def pairs(self) -> tuple[Column, Column, Floats]:
        """Both orders of each two finalists that authors have chosen together, and how often."""
        one, other = _pairs_among(self.keyword_count > 0, self.ends)
        ids = self.own(self.context.terms.ids)
        count = self.context.pair_count(pair_ids(ids.take(one), ids.take(other)))
        (seen,) = count.nonzero()
        one, other, count = one[seen], other[seen], count[seen]
        both = np.concatenate
        return both((one, other)), both((other, one)), both((count, count))

    def sum_over_pairs(self, values: Column) -> Column:
        return np.bincount(self.pairs[0], values, len(self.rows))

"""A document's best candidates by score, without fragments and without too many nested terms."""

import numpy as np

from features.families.finalists import best_rows, contains
from features.kernels import Column, Floats, Ids, Rows, kernel, lean_subroutine
from features.statistics import TERMS
from features.statistics.background import STANDING_WHOLE, Listed
from features.statistics.context import Context
from indexer.ranking.clauses import is_clause

# Of the first HEAD terms, at most this many stand inside another of them.
HEAD, MOST_NESTED = 10, 2
# One too many gives way to the phrase that holds it, if it scores at most this many times as much.
GIVES_WAY = 4
# A term is a known keyword if it was chosen in this share of the documents that offered it.
KNOWN_KEYWORD = 0.03
FRAGMENT_WHOLE_SHARE = 0.1


def ordered(context: Context, scores: Floats, top: int) -> tuple[Rows, Floats, Rows]:
    """Some more than `top` rows of each document, their scores, and where each document ends."""
    terms, general = context.terms, context.general
    # Only ever inside one longer phrase, and not known as a keyword.
    enclosed = np.maximum(terms.longer_left, terms.longer_right) >= terms.pooled_frequency
    enclosed &= context.chosen <= KNOWN_KEYWORD * context.offered
    enclosed &= context.listed & Listed.SUBJECT.value == 0
    # The background hardly ever has "wide web" standing whole either.
    fragment = enclosed & (general[STANDING_WHOLE] + 1 < FRAGMENT_WHOLE_SHARE * general[TERMS])
    scores = np.where(fragment | is_clause(context), np.float32(-1), scores)
    rows, ends = best_rows(scores, terms.ends, 2 * max(top, HEAD) + HEAD)
    always_enclosed = enclosed & (terms.frequency > 1)
    return _order(
        rows, ends, scores, always_enclosed, terms.definition, terms.words.stem, *terms.span
    )


@lean_subroutine
def _admitted(
    head: Rows, nested: Column, scores: Floats, stems: Ids, starts: Rows, stops: Rows
) -> int:
    """Settles whether the last of `head` stays, and returns how many do.

    `nested` marks those that stand inside another. To make room for a phrase, the weakest of these
    give way, unless they are far stronger than it.
    """
    last, marks = len(head) - 1, 0
    row = head[last]
    nested[last] = False
    for place in range(last):
        other = head[place]
        nested[last] |= contains(stems, starts[other], stops[other], starts[row], stops[row])
        inside = contains(stems, starts[row], stops[row], starts[other], stops[other])
        marks |= int(nested[place] | inside) << place
    marks |= int(nested[last]) << last
    leaving = count = 0
    for place in range(last + 1):
        count += marks >> place & 1
        if marks >> place & 1 and count > MOST_NESTED:
            if place == last or scores[head[place]] > GIVES_WAY * scores[row]:
                return last
            leaving |= 1 << place
    size = 0
    for place in range(last + 1):
        head[size], nested[size] = head[place], marks >> place & 1
        size += 1 - (leaving >> place & 1)
    return size


@kernel
def _order(
    rows: Rows,
    ends: Rows,
    scores: Floats,
    enclosed: Column,
    definitions: Rows,
    stems: Ids,
    starts: Rows,
    stops: Rows,
) -> tuple[Rows, Floats, Rows]:
    kept, kept_ends = np.empty_like(rows), np.empty_like(ends)
    nested, begin, count = np.empty(HEAD, np.bool_), 0, 0
    for document, end in enumerate(ends):
        first = count
        for row in rows[begin:end]:
            # It adds nothing to its own acronym or long form, or to itself with one more word.
            redundant = scores[row] < 0
            if enclosed[row] or definitions[row] >= 0:
                for other in kept[first:count]:
                    start, stop = starts[other], stops[other]
                    redundant |= 0 <= definitions[row] == definitions[other]
                    if enclosed[row] and stop - start == stops[row] - starts[row] + 1:
                        redundant |= contains(stems, start, stop, starts[row], stops[row])
            if redundant:
                continue
            kept[count] = row
            if count - first < HEAD:
                head = kept[first : count + 1]
                count = first + _admitted(head, nested, scores, stems, starts, stops)
            else:
                count += 1
        kept_ends[document], begin = count, end
    return kept[:count], scores[kept[:count]], kept_ends

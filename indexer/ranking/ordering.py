"""A document's best candidates by score, without fragments and without too many nested terms."""

import numpy as np

from features.families.finalists import best_rows, contains
from features.kernels import Column, Floats, Ids, Rows, kernel, subroutine
from features.statistics import TERMS
from features.statistics.background import STANDING_WHOLE, Listed
from features.statistics.context import Context
from indexer.ranking.clauses import is_clause

# Of the first HEAD terms, at most this many stand inside another of them.
HEAD, MOST_NESTED = 10, 2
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


@subroutine
def _nested(rows: Rows, stems: Ids, starts: Rows, stops: Rows) -> int:
    count = 0
    for row in rows:
        for other in rows:
            if other != row and contains(
                stems, starts[other], stops[other], starts[row], stops[row]
            ):
                count += 1
                break
    return count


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
    begin = count = 0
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
            in_head = count - first < HEAD
            if not in_head or _nested(kept[first : count + 1], stems, starts, stops) <= MOST_NESTED:
                count += 1
        kept_ends[document], begin = count, end
    return kept[:count], scores[kept[:count]], kept_ends

"""From scored candidates to each document's list of key-terms. Only the winners become strings."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from features.candidates import Candidates
from features.kernels import Floats, Rows
from features.keys import KeyTerm, term_key
from features.statistics.context import Context
from features.text.cleaning import tidy
from indexer.ranking.ordering import ordered

# A document's key-terms, best first, each under its row among the candidates.
Winners = dict[int, KeyTerm]


def select(context: Context, scores: Floats, top: int, min_score: float) -> Iterator[Winners]:
    """Each document's best terms, one for each concept."""
    return winners_of(context.terms, *ordered(context, scores, top), top, min_score)


def winners_of(
    terms: Candidates, best: Rows, best_scores: Floats, ends: Rows, top: int, min_score: float = 0
) -> Iterator[Winners]:
    """`best` has each document's rows in order, up to its place in `ends`."""
    words = terms.words
    columns = (
        best,
        best_scores.astype(np.float64).round(4),
        words.start.take(terms.span[0].take(best)),
        words.end.take(terms.span[1].take(best) - 1),
        terms.definition.take(best),
    )
    text, language = words.text, terms.language.code
    views = [column.data for column in columns]
    for begin, end in pairwise((0, *ends.tolist())):
        winners: Winners = {}
        seen: set[str] = set()
        # Few of the spare rows are reached, and a memoryview makes numbers of only those.
        own = [view[begin:end] for view in views]
        for row, score, start, stop, definition in zip(*own, strict=True):
            if score < min_score:
                break
            term = tidy(text[start:stop])
            long_form = acronym = ""
            if definition >= 0:
                long_form, acronym = _defined_pair(terms, definition)
            key = term_key(long_form or term, language)
            if key not in seen:
                seen.add(key)
                winners[row] = KeyTerm(term, key, score, long_form, acronym)
                if len(winners) == top:
                    break
        yield winners


def keyterm_of(terms: Candidates, row: int, score: float) -> KeyTerm:
    """For one candidate. `winners_of` is faster for many."""
    term, definition = (
        terms.words.spelling(terms.span[0][row], terms.span[1][row] - 1),
        terms.definition[row],
    )
    long_form, acronym = _defined_pair(terms, definition) if definition >= 0 else ("", "")
    return KeyTerm(
        term, term_key(long_form or term, terms.language.code), score, long_form, acronym
    )


def _defined_pair(terms: Candidates, definition: int) -> tuple[str, str]:
    long_form, acronym, end = (column[definition] for column in terms.definitions)
    return terms.words.spelling(long_form, acronym - 1), terms.words.spelling(acronym, end - 1)

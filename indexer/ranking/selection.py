"""From scored candidates to each document's list of key-terms. Only the winners become strings."""

from collections.abc import Iterator
from itertools import pairwise, repeat
from operator import attrgetter

import numpy as np

from features.candidates import Candidates
from features.kernels import Column, Floats, Rows, running_total
from features.keys import KeyTerm, term_key, term_keys
from features.statistics.context import Context
from indexer.ranking.ordering import ordered

# A document's key-terms, best first, each under its row among the candidates.
Winners = dict[int, KeyTerm]

_KEY = attrgetter("key")


def select(context: Context, scores: Floats, top: int, min_score: float) -> Iterator[Winners]:
    """Each document's best terms, one for each concept."""
    return winners_of(context.terms, *ordered(context, scores, top), top, min_score)


def winners_of(
    terms: Candidates, rows: Rows, scores: Floats, ends: Rows, top: int, min_score: float = 0
) -> Iterator[Winners]:
    """`rows` has each document's rows in order, up to its place in `ends`."""
    rounded = scores.astype(np.float64).round(4)
    bounds = np.append(0, ends)
    # Few documents need their spare rows, so only the first become strings.
    is_first = np.arange(len(rows)) < (bounds[:-1] + top).repeat(bounds[1:] - bounds[:-1])
    is_first &= rounded >= min_score
    first_rows = rows[is_first].tolist()
    firsts = _keyterms(terms, rows[is_first], rounded[is_first])
    first_bounds = running_total(is_first).take(bounds).tolist()
    for document, (begin, end) in enumerate(pairwise(first_bounds)):
        own = firsts[begin:end]
        if len(set(map(_KEY, own))) == len(own):
            yield dict(zip(first_rows[begin:end], own, strict=True))
        else:
            every = slice(*bounds[document : document + 2])
            keyterms = _keyterms(terms, rows[every], rounded[every])
            yield _one_for_each_key(rows[every], keyterms, top, min_score)


def _one_for_each_key(rows: Rows, keyterms: list[KeyTerm], top: int, min_score: float) -> Winners:
    by_key: dict[str, tuple[int, KeyTerm]] = {}
    for row, keyterm in zip(rows.tolist(), keyterms, strict=True):
        if keyterm.score >= min_score and len(by_key) < top:
            by_key.setdefault(keyterm.key, (row, keyterm))
    return dict(by_key.values())


def _keyterms(terms: Candidates, rows: Rows, scores: Column) -> list[KeyTerm]:
    words = terms.words
    spellings = words.spellings(terms.span[0].take(rows), terms.span[1].take(rows))
    named, long_forms, acronyms = spellings.copy(), [""] * len(rows), [""] * len(rows)
    definitions = terms.definition.take(rows)
    (defined,) = (definitions >= 0).nonzero()
    if len(defined):
        start, middle, end = (column.take(definitions[defined]) for column in terms.definitions)
        pairs = words.spellings(start, middle), words.spellings(middle, end)
        for place, long_form, acronym in zip(defined.tolist(), *pairs, strict=True):
            named[place], long_forms[place], acronyms[place] = long_form, long_form, acronym
    keys = term_keys(named, terms.language.code)
    fields = zip(spellings, keys, scores.tolist(), long_forms, acronyms, strict=True)
    return list(map(tuple.__new__, repeat(KeyTerm), fields))  # KeyTerm(...) runs Python code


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

"""From scored candidates to each document's list of key-terms. Only the winners become strings."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from features.candidates import Candidates
from features.compiled import Column, Floats
from features.corpus import STANDING_WHOLE, Corpus, Listed
from features.finalists import best_rows
from features.keys import term_key
from features.spelling import tidy
from features.statistics import TERMS

# Of the first HEAD terms, at most this many stand inside another of them.
HEAD, MOST_NESTED = 10, 2
# A term is a known keyword if it was chosen in this share of the documents that offered it.
KNOWN_KEYWORD = 0.03
FRAGMENT_WHOLE_SHARE = 0.1
_BYTES_A_WORD = 8


class KeyTerm(NamedTuple):
    term: str  # as the document spells it
    key: str  # normalised; an acronym that the document defines has its long form's
    score: float  # the chance that an author would choose it
    long_form: str = ""  # these two are set where the document defines the pair
    acronym: str = ""

    def to_json(self) -> dict[str, str | float]:
        return {"term": self.term, "key": self.key, "score": self.score}


class Winner(NamedTuple):
    row: int  # among the candidates
    keyterm: KeyTerm
    stems: bytes  # its words' ids, so that `in` tells whether one term is inside another


def select(corpus: Corpus, scores: Floats, top: int, min_score: float) -> Iterator[list[Winner]]:
    """Each document's best terms, one for each concept."""
    terms, words = corpus.terms, corpus.terms.words
    enclosed, fragment = _enclosed(corpus)
    scores = np.where(fragment, np.float32(-1), scores)
    rows, ends = best_rows(scores, terms.ends, 2 * max(top, HEAD) + HEAD)
    firsts, stops = (edge.take(rows) for edge in terms.span)
    rounded = scores.take(rows).astype(np.float64).round(4)
    spans = (firsts, stops, words.start.take(firsts), words.end.take(stops - 1))
    columns = (rows, rounded, enclosed.take(rows), terms.definition.take(rows), *spans)
    table, stem_ids = list(zip(*(each.tolist() for each in columns), strict=True)), words.stem.data

    def distinct(begin: int, end: int) -> Iterator[Winner]:
        seen: set[str] = set()
        better: list[bytes] = []
        for row, score, is_enclosed, definition, first, stop, left, right in table[begin:end]:
            stems = stem_ids[first:stop].tobytes()
            if score < 0 or (is_enclosed and any(_just_inside(stems, other) for other in better)):
                continue
            term = tidy(words.text[left:right])
            long_form, acronym = _defined_pair(terms, definition) if definition >= 0 else ("", "")
            key = term_key(long_form or term, terms.language.code)
            solid = (long_form or term).lower().replace("-", "").replace(" ", "").removesuffix("s")
            if key not in seen and solid not in seen:
                seen.update((key, solid))
                better.append(stems)
                yield Winner(row, KeyTerm(term, key, score, long_form, acronym), stems)

    for begin, end in pairwise([0, *ends.tolist()]):
        best = islice(_varied(distinct(begin, end)), top)
        yield [winner for winner in best if winner.keyterm.score >= min_score]


def _just_inside(stems: bytes, other: bytes) -> bool:
    return len(other) - len(stems) == _BYTES_A_WORD and stems in other


def _varied(winners: Iterator[Winner]) -> Iterator[Winner]:
    """A term that would make too much of the head nested waits, and scores as its last does."""
    outer: list[bytes] = []
    waiting: list[Winner] = []
    nested, score = 0, 1.0
    for winner in winners:
        stems = winner.stems
        is_inner = any(stems in other for other in outer)
        still_outer = outer if is_inner else [each for each in outer if each not in stems] + [stems]
        added = len(outer) + 1 - len(still_outer)
        if nested + added > MOST_NESTED:
            waiting.append(winner)
            continue
        outer, nested, score = still_outer, nested + added, winner.keyterm.score
        yield winner
        if len(outer) + nested == HEAD:
            break
    for winner in waiting:
        yield winner._replace(
            keyterm=winner.keyterm._replace(score=min(score, winner.keyterm.score))
        )
    yield from winners


def _enclosed(corpus: Corpus) -> tuple[Column, Column]:
    """Terms that occur only inside one longer phrase, and are not known as keywords.

    A repeated one is dropped behind that phrase. It is a fragment, and dropped in any case, where
    the background too hardly ever has it standing whole, as with "wide web".
    """
    terms, general = corpus.terms, corpus.general
    enclosed = np.maximum(terms.longer_left, terms.longer_right) >= terms.pooled_frequency
    enclosed &= (corpus.chosen <= KNOWN_KEYWORD * corpus.offered) & (
        corpus.listed & Listed.SUBJECT.value == 0
    )
    never_whole = general[STANDING_WHOLE] + 1 < FRAGMENT_WHOLE_SHARE * general[TERMS]
    return enclosed & (terms.frequency > 1), enclosed & never_whole


def _defined_pair(terms: Candidates, definition: int) -> tuple[str, str]:
    long_form, acronym, end = (column[definition] for column in terms.definitions)
    return terms.words.spelling(long_form, acronym - 1), terms.words.spelling(acronym, end - 1)

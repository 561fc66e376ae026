"""From scored candidates to each document's list of key-terms. Only the winners become strings."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from features.candidates import Candidates
from features.compiled import Column, Floats
from features.corpus import STANDING_WHOLE, Corpus
from features.finalists import best_rows
from features.keys import term_key
from features.spelling import tidy
from features.statistics import TERMS

KNOWN_KEYWORD = 0.03
FRAGMENT_WHOLE_SHARE = 0.1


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


def select(corpus: Corpus, scores: Floats, top: int, min_score: float) -> Iterator[list[Winner]]:
    """Each document's best terms, one for each concept."""
    terms = corpus.terms
    enclosed, fragment = _enclosed(corpus)
    scores = np.where(fragment, np.float32(-1), scores)
    rows, ends = best_rows(scores, terms.ends, 2 * top + 10)
    is_enclosed = enclosed.take(rows).tolist()
    words, language = terms.words, terms.language.code
    starts = words.start.take(terms.span[0].take(rows)).tolist()
    stops = words.end.take(terms.span[1].take(rows) - 1).tolist()
    rounded = scores.take(rows).astype(np.float64).round(4).tolist()
    definitions = terms.definition.take(rows).tolist()
    row_list = rows.tolist()
    begin = 0
    for end in ends.tolist():
        winners: list[Winner] = []
        seen: set[str] = set()
        for place in range(begin, end):
            if len(winners) == top or rounded[place] < min_score:
                break
            term = tidy(words.text[starts[place] : stops[place]])
            if is_enclosed[place] and any(term.lower() in w.keyterm.term.lower() for w in winners):
                continue
            long_form, acronym = _defined_pair(terms, definitions[place])
            key = term_key(long_form or term, language)
            solid = (long_form or term).lower().replace("-", "").replace(" ", "").removesuffix("s")
            if key not in seen and solid not in seen:
                seen.add(key)
                seen.add(solid)
                keyterm = KeyTerm(term, key, rounded[place], long_form, acronym)
                winners.append(Winner(row_list[place], keyterm))
        begin = end
        yield winners


def _enclosed(corpus: Corpus) -> tuple[Column, Column]:
    """Terms that occur only inside one longer phrase, and are not known as keywords.

    Such a term is dropped behind a longer one. It is a fragment, and dropped in any case, where
    the background too hardly ever has it standing whole, as with "wide web".
    """
    terms, general = corpus.terms, corpus.general
    enclosed = np.maximum(terms.longer_left, terms.longer_right) >= terms.pooled_frequency
    enclosed &= (corpus.chosen <= KNOWN_KEYWORD * corpus.offered) & (corpus.listed & 1 == 0)
    never_whole = general[STANDING_WHOLE] + 1 < FRAGMENT_WHOLE_SHARE * general[TERMS]
    return enclosed, enclosed & never_whole


def _defined_pair(terms: Candidates, definition: int) -> tuple[str, str]:
    if definition < 0:
        return "", ""
    long_form, acronym, end = (column[definition] for column in terms.definitions)
    return terms.words.spelling(long_form, acronym - 1), terms.words.spelling(acronym, end - 1)

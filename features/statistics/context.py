"""What is known of a batch's candidates from outside their documents."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntFlag
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from features.candidates import Candidates, Spread
from features.kernels import Column, Floats, Ids, Rows, pick
from features.statistics import CHOSEN, KEYWORDS, OFFERED, TERMS, Statistics
from features.statistics.lexicon import Lexicon
from features.statistics.tables import Table
from features.statistics.usage import Usage, word_profiles

# The background's phrases have two columns more than a collection's.
STANDING_WHOLE, LISTED = KEYWORDS + 1, KEYWORDS + 2
PHRASE_COLUMNS = LISTED + 1
# Beside a collection's own document frequencies, the background counts as this many documents.
BACKGROUND_WEIGHT = 1000
# About the share of candidates beside punctuation that are keywords.
CUE_OF_PUNCTUATION = 0.04


class Level(NamedTuple):
    """A value over a term's occurrences."""

    mean: Floats
    highest: Floats


class Listed(IntFlag):
    SUBJECT = 1  # a subject heading or topic: MeSH, CSO, WikiCSSH, and what users import
    NAME = 2  # of a thing: Gene Ontology, ChEBI, WordNet's nouns


@dataclass(frozen=True)
class Background:
    """The counts that ship with a model."""

    statistics: Statistics
    usage: Table

    @classmethod
    def empty(cls) -> "Background":
        statistics = Statistics(0, Table.empty(PHRASE_COLUMNS), Table.empty(1))
        return cls(statistics, Table.empty(2 * len(Usage)))

    def to_arrays(self) -> dict[str, Column]:
        return self.statistics.to_arrays() | self.usage.to_arrays("usage")

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Background":
        return cls(Statistics.from_arrays(arrays), Table.from_arrays(arrays, "usage"))


@dataclass(frozen=True)
class Context:
    terms: Candidates
    background: Background
    collection: Statistics
    lexicon: Lexicon

    @cached_property
    def general(self) -> Floats:
        """The candidates' columns in the background."""
        return self.background.statistics.phrases.look_up(self.terms.ids)

    @cached_property
    def local(self) -> Floats:
        """The candidates' columns in the collection."""
        return self.collection.phrases.look_up(self.terms.ids)

    @cached_property
    def keyword_count(self) -> Floats:
        return self.general[KEYWORDS] + self.local[KEYWORDS]

    @cached_property
    def chosen(self) -> Floats:
        return self.general[CHOSEN] + self.local[CHOSEN]

    @cached_property
    def offered(self) -> Floats:
        return np.maximum(self.general[OFFERED] + self.local[OFFERED], self.chosen)

    @cached_property
    def idf(self) -> Floats:
        return self._idf(self.general[TERMS], self.local[TERMS])

    def _idf(self, general: Floats, local: Floats) -> Floats:
        size = self.collection.size
        in_background = (general + 1) / (self.background.statistics.size + 1000)
        # One of the collection's documents that hold the term is the one in hand.
        others = np.maximum(local - 1, 0)
        idf: Floats = -np.log2(
            (others + BACKGROUND_WEIGHT * in_background) / (size + BACKGROUND_WEIGHT)
        )
        return np.maximum(idf, 0)

    @cached_property
    def listed(self) -> Column:
        imported = self.lexicon.terms.look_up(self.terms.ids)[0]
        return self.general[LISTED].astype(np.uint8) | (imported > 0)

    @cached_property
    def general_words(self) -> Floats:
        """The background's columns for each word of the vocabulary, as a term of its own."""
        return self.background.statistics.phrases.look_up(self.terms.words.vocabulary["stem"])

    @cached_property
    def word_idf(self) -> Spread:
        local = self.collection.phrases.look_up(self.terms.words.vocabulary["stem"])
        return self.terms.over_words(self._idf(self.general_words[TERMS], local[TERMS]))

    @cached_property
    def usage(self) -> Floats:
        return word_profiles(self.background.usage, self.terms.words.vocabulary)

    def of_first_word(self, usage: Usage) -> Floats:
        return pick(self.usage[usage], self.terms.first_entry)

    def of_last_word(self, usage: Usage) -> Floats:
        return pick(self.usage[usage], self.terms.last_entry)

    def of_previous_word(self, usage: Usage, at_punctuation: float) -> Level:
        return self._beside(usage, self.terms.previous_entry, at_punctuation)

    def of_next_word(self, usage: Usage, at_punctuation: float) -> Level:
        return self._beside(usage, self.terms.next_entry, at_punctuation)

    def _beside(self, usage: Usage, entry: Rows, at_punctuation: float) -> Level:
        values = np.concatenate((self.usage[usage], [at_punctuation]), dtype=np.float32)
        total, highest = self.terms.over_occurrences(values, entry)
        return Level(total / self.terms.frequency, highest)

    @cached_property
    def cues_before(self) -> Level:
        return self.of_previous_word(Usage.PRECEDES_CHOSEN, CUE_OF_PUNCTUATION)

    def pair_count(self, pairs: Ids) -> Floats:
        general = self.background.statistics.pairs.look_up(pairs)
        count: Floats = general[0] + self.collection.pairs.look_up(pairs)[0]
        return count

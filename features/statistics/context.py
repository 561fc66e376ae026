"""What is known of a batch's candidates from outside their documents."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from features.candidates import Candidates, Spread
from features.kernels import Column, Floats, Ids, Rows, pick
from features.language import Kind
from features.sharing import shared_property
from features.statistics import CHOSEN, KEYWORDS, OFFERED, TERMS, Statistics
from features.statistics.background import LISTED, Background
from features.statistics.lexicon import Lexicon
from features.statistics.topicality import Topical, topicality_of
from features.statistics.usage import Usage, word_profiles
from features.style import Style

# Beside a collection's own document frequencies, the background counts as this many documents.
BACKGROUND_WEIGHT = 1000
# About the share of candidates beside punctuation that are keywords.
CUE_OF_PUNCTUATION = 0.04


class Level(NamedTuple):
    """A value over a term's occurrences."""

    mean: Floats
    highest: Floats


@dataclass(frozen=True)
class Context:
    terms: Candidates
    background: Background
    collection: Statistics
    lexicon: Lexicon
    style: Style = Style.AUTHOR
    shared: dict[Any, Any] = field(default_factory=dict, init=False)

    def only(self, rows: Rows, ends: Rows) -> "Context":
        """That of these candidates alone."""
        some = replace(self, terms=self.terms.only(rows, ends))
        general, local = self.general.take(rows, axis=1), self.local.take(rows, axis=1)
        vars(some).update(shared=self.shared, general=general, local=local)
        return some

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
    def keyphraseness(self) -> Floats:
        share: Floats = (self.chosen + 0.05) / (self.offered + 2)
        return share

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

    @shared_property
    def general_words(self) -> Floats:
        """The background's columns for each word of the vocabulary, as a term of its own."""
        return self.background.statistics.phrases.look_up(self.terms.words.vocabulary["stem"])

    @cached_property
    def word_idf(self) -> Spread:
        local = self.collection.phrases.look_up(self.terms.words.vocabulary["stem"])
        return self.terms.over_words(self._idf(self.general_words[TERMS], local[TERMS]))

    @shared_property
    def topicality(self) -> Floats:
        return topicality_of(self.background.topicality, self.terms.words.vocabulary["stem"])

    @cached_property
    def words_in_keywords(self) -> Spread:
        return self.terms.over_words(self.topicality[Topical.IN_KEYWORD])

    @shared_property
    def usage(self) -> Floats:
        return word_profiles(self.background.usage, self.terms.words.vocabulary)

    @shared_property
    def nominal(self) -> Floats:
        """For each word of the vocabulary: roughly the chance that it is a noun or an adjective."""
        usage = self.usage
        verb = usage[Usage.AFTER_SUBJECT] + usage[Usage.BEFORE_ARTICLE] + usage[Usage.AFTER_COPULA]
        is_content = self.terms.words.vocabulary["kind"] < Kind.ARTICLE.value
        nominal: Floats = np.maximum(1 - 3 * verb, 0) * is_content
        return nominal

    def of_first_word(self, usage: Usage) -> Floats:
        return pick(self.usage[usage], self.terms.first_entry)

    def of_last_word(self, usage: Usage) -> Floats:
        return pick(self.usage[usage], self.terms.last_entry)

    def of_previous_word(self, usage: Usage, at_punctuation: float) -> Level:
        return self.beside(self.usage[usage], self.terms.previous_entry, at_punctuation)

    def of_next_word(self, usage: Usage, at_punctuation: float) -> Level:
        return self.beside(self.usage[usage], self.terms.next_entry, at_punctuation)

    def beside(self, of_words: Floats, entry: Rows, at_punctuation: float) -> Level:
        values = np.concatenate((of_words, [at_punctuation]), dtype=np.float32)
        total, highest = self.terms.over_occurrences(values, entry)
        return Level(total / self.terms.frequency, highest)

    @cached_property
    def cues_before(self) -> Level:
        return self.of_previous_word(Usage.PRECEDES_CHOSEN, CUE_OF_PUNCTUATION)

    def pair_count(self, pairs: Ids) -> Floats:
        general = self.background.statistics.pairs.look_up(pairs)
        count: Floats = general[0] + self.collection.pairs.look_up(pairs)[0]
        return count

"""What keyword lists and terminologies say of a term and its words."""

import numpy as np

from features.candidates import Candidates
from features.families.boundaries import whole_elsewhere
from features.families.registry import feature, relative_feature
from features.kernels import Column, pick
from features.statistics import TERMS
from features.statistics.background import PROMINENT, Listed
from features.statistics.context import Context
from features.statistics.topicality import Topical
from features.statistics.usage import Usage
from features.style import Style


@feature
def keywordness(terms: Candidates, context: Context) -> Column:
    """Documents that have it as an assigned keyword."""
    return context.keyword_count


@feature
def keyphraseness(terms: Candidates, context: Context) -> Column:
    """Times chosen as a keyword over times present."""
    return context.keyphraseness


@feature
def times_offered(terms: Candidates, context: Context) -> Column:
    """Keyworded documents in which it was a candidate."""
    return context.offered


@relative_feature
def keyword_informativeness(terms: Candidates, context: Context) -> Column:
    """Keyphraseness times its occurrences, as a rank in the document."""
    return terms.rank(context.keyphraseness * terms.pooled_frequency)


@feature
def keyword_excess(terms: Candidates, context: Context) -> Column:
    """Times assigned as a keyword over times present."""
    return (context.keyword_count + 0.05) / (context.offered + 2)


@feature
def in_terminology(terms: Candidates, context: Context) -> Column:
    """It is in a subject terminology."""
    return context.listed & Listed.SUBJECT.value


@feature
def in_any_lexicon(terms: Candidates, context: Context) -> Column:
    """It is in a terminology, an ontology or the dictionary."""
    return context.listed > 0


@feature
def wikipedia_keyphraseness(terms: Candidates, context: Context) -> Column:
    """Share of Wikipedia's articles holding it in which it is a link."""
    return context.lexicon.anchors.look_up(terms.ids)[0]


@feature
def last_word_chosen(terms: Candidates, context: Context) -> Column:
    """How often phrases that end in its last word are keywords."""
    return context.of_last_word(Usage.CHOSEN_LAST)


@feature
def first_word_chosen(terms: Candidates, context: Context) -> Column:
    """How often phrases that start with its first word are keywords."""
    return context.of_first_word(Usage.CHOSEN_FIRST)


@feature
def last_word_chosen_alone(terms: Candidates, context: Context) -> Column:
    """How often its last word is a keyword by itself."""
    return context.of_last_word(Usage.CHOSEN_ALONE)


@feature
def best_word_chosen_alone(terms: Candidates, context: Context) -> Column:
    """How often its strongest word is a keyword by itself."""
    return terms.over_words(context.usage[Usage.CHOSEN_ALONE]).highest


@feature
def weakest_word_chosen(terms: Candidates, context: Context) -> Column:
    """How often its weakest word starts or ends a keyword."""
    return terms.over_words(
        context.usage[Usage.CHOSEN_LAST] + context.usage[Usage.CHOSEN_FIRST]
    ).lowest


@feature
def keywords_wanted(terms: Candidates, context: Context) -> Column:
    """Keywords that one assigns to a document in this style."""
    return np.full(len(terms), 6 if context.style == Style.AUTHOR else 15, np.float32)


@feature
def for_indexer(terms: Candidates, context: Context) -> Column:
    """The terms are wanted in an indexer's style."""
    return np.full(len(terms), context.style == Style.INDEXER)


@feature
def in_encyclopedia(terms: Candidates, context: Context) -> Column:
    """An encyclopedia has an article on it."""
    return context.listed & Listed.ARTICLE.value


@feature
def prominent_elsewhere(terms: Candidates, context: Context) -> Column:
    """Share of the background documents holding it that repeat it or have it in the title."""
    return (context.general[PROMINENT] + 0.4) / (context.general[TERMS] + 2)


@feature
def weakest_word_in_keywords(terms: Candidates, context: Context) -> Column:
    """How often its weakest word is part of a keyword."""
    return context.words_in_keywords.lowest


@feature
def first_word_in_keywords(terms: Candidates, context: Context) -> Column:
    """How often its first word is part of a keyword."""
    return pick(context.topicality[Topical.IN_KEYWORD], terms.first_entry)


@feature
def last_word_in_keywords(terms: Candidates, context: Context) -> Column:
    """How often its last word is part of a keyword."""
    return pick(context.topicality[Topical.IN_KEYWORD], terms.last_entry)


@feature
def first_word_repeated(terms: Candidates, context: Context) -> Column:
    """How often a document that has its first word repeats it."""
    return pick(context.topicality[Topical.REPEATED], terms.first_entry)


@feature
def last_word_repeated(terms: Candidates, context: Context) -> Column:
    """How often a document that has its last word repeats it."""
    return pick(context.topicality[Topical.REPEATED], terms.last_entry)


@feature
def expected_keyphraseness(terms: Candidates, context: Context) -> Column:
    """Keyphraseness, drawn towards what its words suggest where it is rare."""
    prior = 0.5 * context.words_in_keywords.lowest * whole_elsewhere(terms, context)
    return (context.chosen + 5 * prior) / (context.offered + 5)


@feature
def in_dictionary(terms: Candidates, context: Context) -> Column:
    """An ontology or the dictionary has it as a name."""
    return context.listed & Listed.NAME.value

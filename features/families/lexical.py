"""What keyword lists and terminologies say of a term and its words."""

import numpy as np

from features.candidates import Candidates
from features.families.registry import feature
from features.kernels import Column
from features.statistics.context import Context, Listed
from features.statistics.usage import Usage

LONGEST_ABSTRACT = 1000
# Chosen on the dev sets. A higher number favours an indexer's longer terms over an author's.
WANTED, WANTED_OF_ABSTRACT, WANTED_OF_LONE_ABSTRACT = 5, 6, 7


def is_full_text(terms: Candidates) -> Column:
    return terms.document_length >= LONGEST_ABSTRACT


@feature
def keywordness(terms: Candidates, context: Context) -> Column:
    """Documents that have it as an assigned keyword."""
    return context.keyword_count


@feature
def keyphraseness(terms: Candidates, context: Context) -> Column:
    """Times chosen as a keyword over times present."""
    return (context.chosen + 0.05) / (context.offered + 2)


@feature
def times_offered(terms: Candidates, context: Context) -> Column:
    """Keyworded documents in which it was a candidate."""
    return context.offered


@feature
def keyword_informativeness(terms: Candidates, context: Context) -> Column:
    """Keyphraseness times its occurrences, as a rank in the document."""
    return terms.rank(keyphraseness(terms, context) * terms.pooled_frequency)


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
    """Keywords that one would assign to a document of this length."""
    # Training gives the real number here. That keeps a brief author apart from a thorough indexer.
    is_abstract = ~is_full_text(terms) & (terms.language.code == "en")
    of_abstract = WANTED_OF_ABSTRACT if context.collection.size else WANTED_OF_LONE_ABSTRACT
    return np.where(is_abstract, of_abstract, WANTED)

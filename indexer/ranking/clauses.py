"""Candidates that hold a verb. With no tagger, the background's word usage says which words are."""

import numpy as np

from features.kernels import Column, pick
from features.language import Kind, Trait
from features.statistics.context import Context
from features.statistics.usage import Usage
from features.text.scanner import Case, Gap

# A verb follows "we" or "can", or precedes an article, this often; and a noun follows articles.
LEAST_AS_VERB, VERB_OVER_NOUN = 0.06, 5
LEAST_AFTER_SUBJECT, LEAST_BEFORE_ARTICLE = 0.025, 0.12
LEAST_ENDING_PHRASES, LEAST_AS_NOUN = 0.2, 0.01
# No text repeats a clause more often: "polar bear ancestry" is a term.
MOST_REPEATS = 3


def is_clause(context: Context) -> Column:
    """For each candidate: it is spelt with a verb, and is not known as a term."""
    terms, usage, words = context.terms, context.usage, context.terms.words
    after_subject, before_article = usage[Usage.AFTER_SUBJECT], usage[Usage.BEFORE_ARTICLE]
    as_verb = after_subject + before_article
    can_be_verb = (after_subject > LEAST_AFTER_SUBJECT) | (before_article > LEAST_BEFORE_ARTICLE)
    can_be_verb &= usage[Usage.FAMILIAR] > 0  # an ending alone is too little to go by
    mostly_verb = as_verb > np.maximum(VERB_OVER_NOUN * usage[Usage.AFTER_ARTICLE], LEAST_AS_VERB)
    is_plural_noun = words.vocabulary["traits"] & Trait.PLURAL.value > 0
    is_plural_noun &= usage[Usage.ENDS_PHRASE] > np.maximum(LEAST_ENDING_PHRASES, 2 * as_verb)

    is_verb = pick(mostly_verb, words.entry)
    # After a plural noun, a word that can be a verb is one: "membranes separate".
    is_verb[1:] |= pick(is_plural_noun, words.entry[:-1]) & (terms.gaps[1:-1] == Gap.SPACE.value)
    is_verb &= pick(can_be_verb, words.entry) & (terms.kinds[:-1] == Kind.WORD.value)
    # Not in a compound or a name.
    is_verb &= (terms.gaps[:-1] != Gap.HYPHEN.value) & (terms.gaps[1:] != Gap.HYPHEN.value)
    is_verb &= (terms.telling_case == Case.LOWER.value) | (terms.telling_case == len(Case))
    start, end = terms.span
    verbs = terms.count_inside(is_verb) + is_verb.take(start)
    # At the edge of a phrase that the text repeats, it is a noun after all: "double-strand breaks".
    noun_too = is_verb & pick(usage[Usage.AFTER_ARTICLE] > LEAST_AS_NOUN, words.entry)
    at_edges = noun_too.take(start).astype(np.int32) + noun_too.take(end - 1)
    # A word alone is looked up by its stem, which the verb shares with its noun.
    is_known = (context.listed > 0) | (context.keyword_count > 0) | (terms.frequency > MOST_REPEATS)
    is_known &= terms.length > 1
    clauses: Column = (verbs > at_edges * (terms.frequency > 1)) & ~is_known
    return clauses

"""Candidates that hold a verb. With no tagger, the background's word usage says which words are."""

import numpy as np

from features.kernels import Column, pick
from features.language import Kind, Trait
from features.statistics.context import Context
from features.statistics.usage import Usage
from features.text.scanner import Case, Gap

# A verb follows "we" or "can", or precedes an article, this often; and a noun follows articles.
LEAST_AS_VERB, VERB_OVER_NOUN = 0.06, 5
# After a plural noun a word that can be a verb is one: "membranes separate".
LEAST_AFTER_SUBJECT = 0.025
LEAST_ENDING_PHRASES = 0.2


def is_clause(context: Context) -> Column:
    """For each candidate: it is spelt with a verb, and is not known as a term."""
    terms, usage, words = context.terms, context.usage, context.terms.words
    as_verb = usage[Usage.AFTER_SUBJECT] + usage[Usage.BEFORE_ARTICLE]
    can_be_verb = usage[Usage.AFTER_SUBJECT] > LEAST_AFTER_SUBJECT
    mostly_verb = as_verb > np.maximum(VERB_OVER_NOUN * usage[Usage.AFTER_ARTICLE], LEAST_AS_VERB)
    is_plural_noun = (words.vocabulary["traits"] & Trait.PLURAL.value > 0) & (as_verb < LEAST_AS_VERB)
    is_plural_noun &= usage[Usage.ENDS_PHRASE] > LEAST_ENDING_PHRASES

    is_verb = pick(mostly_verb, words.entry)
    is_verb[1:] |= pick(is_plural_noun, words.entry[:-1]) & (terms.gaps[1:-1] == Gap.SPACE.value)
    is_verb &= pick(can_be_verb, words.entry) & (terms.kinds[:-1] == Kind.WORD.value)
    # Not in a compound, a name or a title.
    is_verb &= (terms.gaps[:-1] != Gap.HYPHEN.value) & (terms.gaps[1:] != Gap.HYPHEN.value)
    is_verb &= words.case == Case.LOWER.value
    holds_verb: Column = terms.count_inside(is_verb) + is_verb.take(terms.span[0]) > 0
    return holds_verb & (context.listed == 0) & (context.keyword_count == 0)

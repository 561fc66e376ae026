"""Whether a term is a whole phrase or a fragment of one."""

import numpy as np

from features.candidates import GAP_CONTEXT, Candidates
from features.families.registry import feature
from features.kernels import Column, pick
from features.language import Kind
from features.statistics import TERMS
from features.statistics.background import STANDING_WHOLE
from features.statistics.context import CUE_OF_PUNCTUATION, Context
from features.statistics.usage import Usage
from features.text.scanner import Gap


@feature
def standing_whole(terms: Candidates, context: Context) -> Column:
    """Occurrences as a whole run between stop words or punctuation."""
    return terms.whole


@feature
def whole_share(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences that stand whole."""
    return terms.whole / terms.frequency


@feature
def whole_elsewhere(terms: Candidates, context: Context) -> Column:
    """Share of the background documents holding it in which it stands whole."""
    return (context.general[STANDING_WHOLE] + 0.3) / (context.general[TERMS] + 1)


@feature
def extended_left(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences taken by its commonest extension to the left."""
    return terms.longer_left / terms.frequency


@feature
def extended_right(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences taken by its commonest extension to the right."""
    return terms.longer_right / terms.frequency


@feature
def independent_frequency(terms: Candidates, context: Context) -> Column:
    """Occurrences outside its commonest extension."""
    return terms.pooled_frequency - np.maximum(terms.longer_left, terms.longer_right)


@feature
def after_word(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences that follow another content word."""
    return terms.before[: Kind.ARTICLE].sum(axis=0)


@feature
def after_article(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences that follow an article."""
    return terms.before[Kind.ARTICLE]


@feature
def after_verb_cue(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences that follow a pronoun or an auxiliary verb."""
    return terms.before[Kind.SUBJECT] + terms.before[Kind.COPULA]


@feature
def opens_sentence(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences that open a sentence."""
    return terms.before[GAP_CONTEXT + Gap.SENTENCE]


@feature
def before_word(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences that another content word follows."""
    return terms.after[: Kind.ARTICLE].sum(axis=0)


@feature
def before_article(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences that an article follows."""
    return terms.after[Kind.ARTICLE]


@feature
def before_genitive(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences that "of" follows."""
    return terms.after[Kind.GENITIVE]


@feature
def before_verb(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences that an auxiliary verb follows."""
    return terms.after[Kind.COPULA] + terms.after[Kind.SUBJECT]


@feature
def before_punctuation(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences that punctuation follows."""
    return terms.after[GAP_CONTEXT + Gap.PAUSE :].sum(axis=0)


@feature
def followed_by_noun(terms: Candidates, context: Context) -> Column:
    """How far the words right after it tend to end noun phrases."""
    return context.of_next_word(Usage.ENDS_PHRASE, 0).mean


@feature
def preceded_by_modifier(terms: Candidates, context: Context) -> Column:
    """How far the words right before it tend to start keywords."""
    return context.of_previous_word(Usage.CHOSEN_FIRST, 0).mean


@feature
def cue_before(terms: Candidates, context: Context) -> Column:
    """How often the words right before it stand before a keyword."""
    return context.cues_before.mean


@feature
def best_cue_before(terms: Candidates, context: Context) -> Column:
    """How often the most telling word right before it, such as "called", precedes a keyword."""
    return context.cues_before.highest


@feature
def cue_after(terms: Candidates, context: Context) -> Column:
    """How often the words right after it stand after a keyword."""
    return context.of_next_word(Usage.FOLLOWS_CHOSEN, CUE_OF_PUNCTUATION).mean


@feature
def after_link(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences that follow a preposition or a conjunction."""
    return terms.before[Kind.LINK]


@feature
def after_genitive(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences that follow "of"."""
    return terms.before[Kind.GENITIVE]


@feature
def before_pause(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences that a comma or a colon follows."""
    return terms.after[GAP_CONTEXT + Gap.PAUSE]


@feature
def before_bracket(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences that a bracket follows."""
    return terms.after[GAP_CONTEXT + Gap.BRACKET]


@feature
def open_left(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences after a word that could be part of its phrase."""
    return context.beside(context.nominal, terms.previous_entry, 0).mean


@feature
def open_right(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences before a word that could be part of its phrase."""
    return context.beside(context.nominal, terms.next_entry, 0).mean


@feature
def clean_occurrences(terms: Candidates, context: Context) -> Column:
    """Occurrences with no noun or adjective on either side."""
    closed = np.append(1 - context.nominal, np.float32(1))
    both = pick(closed, terms.previous_entry) * pick(closed, terms.next_entry)
    return np.bincount(terms.found_term, both, len(terms))

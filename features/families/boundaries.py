"""Whether a term is a whole phrase or a fragment of one."""

import numpy as np

from features.candidates import GAP_CONTEXT, Candidates
from features.compiled import Column
from features.corpus import STANDING_WHOLE, Corpus
from features.families.registry import feature
from features.language import Kind
from features.scanner import Gap
from features.statistics import TERMS
from features.usage import Usage


@feature
def standing_whole(terms: Candidates, corpus: Corpus) -> Column:
    """Occurrences as a whole run between stop words or punctuation."""
    return terms.whole


@feature
def whole_share(terms: Candidates, corpus: Corpus) -> Column:
    """Share of its occurrences that stand whole."""
    return terms.whole / terms.frequency


@feature
def whole_elsewhere(terms: Candidates, corpus: Corpus) -> Column:
    """Share of the background documents holding it in which it stands whole."""
    return (corpus.general[STANDING_WHOLE] + 0.3) / (corpus.general[TERMS] + 1)


@feature
def extended_left(terms: Candidates, corpus: Corpus) -> Column:
    """Share of its occurrences taken by its commonest extension to the left."""
    return terms.longer_left / terms.frequency


@feature
def extended_right(terms: Candidates, corpus: Corpus) -> Column:
    """Share of its occurrences taken by its commonest extension to the right."""
    return terms.longer_right / terms.frequency


@feature
def independent_frequency(terms: Candidates, corpus: Corpus) -> Column:
    """Occurrences outside its commonest extension."""
    return terms.pooled_frequency - np.maximum(terms.longer_left, terms.longer_right)


@feature
def after_word(terms: Candidates, corpus: Corpus) -> Column:
    """Share of its occurrences that follow another content word."""
    return terms.before[: Kind.ARTICLE].sum(axis=0)


@feature
def after_article(terms: Candidates, corpus: Corpus) -> Column:
    """Share of its occurrences that follow an article."""
    return terms.before[Kind.ARTICLE]


@feature
def after_preposition(terms: Candidates, corpus: Corpus) -> Column:
    """Share of its occurrences that follow a preposition or "and"."""
    return terms.before[Kind.GENITIVE] + terms.before[Kind.LINK]


@feature
def after_verb_cue(terms: Candidates, corpus: Corpus) -> Column:
    """Share of its occurrences that follow a pronoun or an auxiliary verb."""
    return terms.before[Kind.SUBJECT] + terms.before[Kind.COPULA]


@feature
def after_pause(terms: Candidates, corpus: Corpus) -> Column:
    """Share of its occurrences that follow a comma or colon."""
    return terms.before[GAP_CONTEXT + Gap.PAUSE]


@feature
def opens_sentence(terms: Candidates, corpus: Corpus) -> Column:
    """Share of its occurrences that open a sentence."""
    return terms.before[GAP_CONTEXT + Gap.SENTENCE]


@feature
def before_word(terms: Candidates, corpus: Corpus) -> Column:
    """Share of its occurrences that another content word follows."""
    return terms.after[: Kind.ARTICLE].sum(axis=0)


@feature
def before_article(terms: Candidates, corpus: Corpus) -> Column:
    """Share of its occurrences that an article follows."""
    return terms.after[Kind.ARTICLE]


@feature
def before_genitive(terms: Candidates, corpus: Corpus) -> Column:
    """Share of its occurrences that "of" follows."""
    return terms.after[Kind.GENITIVE]


@feature
def before_verb(terms: Candidates, corpus: Corpus) -> Column:
    """Share of its occurrences that an auxiliary verb follows."""
    return terms.after[Kind.COPULA] + terms.after[Kind.SUBJECT]


@feature
def before_punctuation(terms: Candidates, corpus: Corpus) -> Column:
    """Share of its occurrences that punctuation follows."""
    return terms.after[GAP_CONTEXT + Gap.PAUSE :].sum(axis=0)


@feature
def followed_by_noun(terms: Candidates, corpus: Corpus) -> Column:
    """How far the words right after it tend to end noun phrases."""
    nouns = corpus.usage[Usage.ENDS_PHRASE].take(terms.words.entry)
    joined = np.append(nouns, np.float32(0)) * (terms.context_from < Kind.ARTICLE.value)
    return terms.over_occurrences(joined, terms.found_end)[0] / terms.frequency


@feature
def followed_by_head(terms: Candidates, corpus: Corpus) -> Column:
    """How far the words right after it tend to end keywords."""
    nouns = corpus.usage[Usage.CHOSEN_LAST].take(terms.words.entry)
    joined = np.append(nouns, np.float32(0)) * (terms.context_from < Kind.ARTICLE.value)
    return terms.over_occurrences(joined, terms.found_end)[0] / terms.frequency


@feature
def preceded_by_modifier(terms: Candidates, corpus: Corpus) -> Column:
    """How far the words right before it tend to start keywords."""
    modifiers = corpus.usage[Usage.CHOSEN_FIRST].take(terms.words.entry)
    joined = np.append(np.float32(0), modifiers) * (terms.context_before < Kind.ARTICLE.value)
    return terms.over_occurrences(joined, terms.found_start)[0] / terms.frequency


@feature
def preceded_by_adjective(terms: Candidates, corpus: Corpus) -> Column:
    """How far the words right before it tend to follow an article."""
    modifiers = corpus.usage[Usage.AFTER_ARTICLE].take(terms.words.entry)
    joined = np.append(np.float32(0), modifiers) * (terms.context_before < Kind.ARTICLE.value)
    return terms.over_occurrences(joined, terms.found_start)[0] / terms.frequency

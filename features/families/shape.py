"""How a term is written, and how its words behave in general."""

import numpy as np

from features.candidates import Candidates
from features.families.registry import feature
from features.kernels import Column, pick
from features.language import Kind, Trait
from features.statistics.context import Context
from features.statistics.usage import Usage
from features.text.scanner import Case, Gap


@feature
def length(terms: Candidates, context: Context) -> Column:
    """Words in the term."""
    return terms.length


@feature
def characters(terms: Candidates, context: Context) -> Column:
    """Characters in the term."""
    # Not from the text, where a ligature or a soft hyphen would change the count.
    letters = terms.of_each_word("letters")
    return terms.count_inside(letters + 1) + letters.take(terms.span[0])


@feature
def inner_stop_words(terms: Candidates, context: Context) -> Column:
    """Words such as "of" and "and" inside it."""
    if terms.language.head_first:
        return conjunctions(terms, context)
    return terms.links


@feature
def hyphens(terms: Candidates, context: Context) -> Column:
    """Hyphens inside it."""
    return terms.count_inside(terms.gaps == Gap.HYPHEN.value)


@feature
def conjunctions(terms: Candidates, context: Context) -> Column:
    """Conjunctions and prepositions other than "of" inside it."""
    return terms.count_inside(terms.kinds == Kind.LINK.value)


@feature
def odd_words(terms: Candidates, context: Context) -> Column:
    """Single letters and numbers in it."""
    odd = (terms.kinds == Kind.LETTER.value) | (terms.kinds == Kind.NUMBER.value)
    return terms.count_inside(odd) + odd.take(terms.span[0])


@feature
def capitalised(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences with a capital in mid-sentence."""
    return terms.case_counts[Case.CAPITALISED] / terms.frequency


@feature
def acronym_case(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences that start with a word written like an acronym."""
    return terms.case_counts[Case.ACRONYM] / terms.frequency


@feature
def own_share(terms: Candidates, context: Context) -> Column:
    """Its share of the occurrences of itself and its acronym or long form."""
    return terms.frequency / terms.pooled_frequency


@feature
def last_word_ends_phrases(terms: Candidates, context: Context) -> Column:
    """How often its last word ends a noun phrase in general."""
    return context.of_last_word(Usage.ENDS_PHRASE)


@feature
def last_word_modifies(terms: Candidates, context: Context) -> Column:
    """How often its last word stands before another content word in general."""
    return context.of_last_word(Usage.BEFORE_WORD)


@feature
def last_word_is_predicate(terms: Candidates, context: Context) -> Column:
    """How often its last word follows "is" or "has" in general."""
    return context.of_last_word(Usage.AFTER_COPULA)


@feature
def first_word_after_article(terms: Candidates, context: Context) -> Column:
    """How often its first word follows an article in general."""
    return context.of_first_word(Usage.AFTER_ARTICLE)


@feature
def first_word_takes_object(terms: Candidates, context: Context) -> Column:
    """How often its first word stands before an article in general."""
    return context.of_first_word(Usage.BEFORE_ARTICLE)


@feature
def first_word_is_name(terms: Candidates, context: Context) -> Column:
    """How often its first word has a capital in general."""
    return context.of_first_word(Usage.CAPITALISED)


@feature
def holds_verb(terms: Candidates, context: Context) -> Column:
    """How verb-like its most verb-like word is."""
    return terms.over_words(
        context.usage[Usage.AFTER_SUBJECT] + context.usage[Usage.BEFORE_ARTICLE]
    ).highest


@feature
def first_word_everyday(terms: Candidates, context: Context) -> Column:
    """How common its first word is in every field."""
    return context.of_first_word(Usage.EVERYDAY)


@feature
def least_familiar_word(terms: Candidates, context: Context) -> Column:
    """How common its rarest word is in any field."""
    return terms.over_words(context.usage[Usage.FAMILIAR]).lowest


@feature
def head_first(terms: Candidates, context: Context) -> Column:
    """Its language puts a noun before its modifiers."""
    return np.full(len(terms), terms.language.head_first)


@feature
def first_word_ends_phrases(terms: Candidates, context: Context) -> Column:
    """How often its first word ends a noun phrase in general."""
    return context.of_first_word(Usage.ENDS_PHRASE)


@feature
def first_word_modifies(terms: Candidates, context: Context) -> Column:
    """How often its first word stands before another content word in general."""
    return context.of_first_word(Usage.BEFORE_WORD)


@feature
def last_word_after_article(terms: Candidates, context: Context) -> Column:
    """How often its last word follows an article in general."""
    return context.of_last_word(Usage.AFTER_ARTICLE)


@feature
def last_word_is_name(terms: Candidates, context: Context) -> Column:
    """How often its last word has a capital in general."""
    return context.of_last_word(Usage.CAPITALISED)


@feature
def last_word_everyday(terms: Candidates, context: Context) -> Column:
    """How common its last word is in every field."""
    return context.of_last_word(Usage.EVERYDAY)


@feature
def has_acronym(terms: Candidates, context: Context) -> Column:
    """The document defines an acronym for it, or it as one."""
    return terms.definition >= 0


@feature
def last_word_letters(terms: Candidates, context: Context) -> Column:
    """Letters in its last word."""
    return pick(terms.words.vocabulary["letters"], terms.last_entry)


@feature
def loose_links(terms: Candidates, context: Context) -> Column:
    """Words such as "of" inside it, unless it is a known phrase or the document repeats it."""
    return terms.count_inside((terms.kinds >= Kind.ARTICLE.value) & ~terms.established)


@feature
def inner_plurals(terms: Candidates, context: Context) -> Column:
    """Plurals before another of its words, as in a clause."""
    return terms.inner_plurals


@feature
def possessives(terms: Candidates, context: Context) -> Column:
    """Possessives before its last word."""
    return terms.count_inside(terms.kinds_before == Kind.POSSESSIVE.value)


@feature
def opens_with_noun(terms: Candidates, context: Context) -> Column:
    """Its first word does not end like a verb or an adjective."""
    return pick(terms.words.vocabulary["noun_like"], terms.first_entry)


@feature
def ends_with_noun(terms: Candidates, context: Context) -> Column:
    """Its last word does not end like a verb or an adjective."""
    return pick(terms.words.vocabulary["noun_like"], terms.last_entry)


@feature
def is_plural(terms: Candidates, context: Context) -> Column:
    """Its last word is a plural."""
    return pick(terms.words.vocabulary["traits"], terms.last_entry) & Trait.PLURAL.value


@feature
def spelling_share(terms: Candidates, context: Context) -> Column:
    """Share of its occurrences that end in the word that is shown."""
    same = pick(terms.words.entry, terms.found_end - 1) == pick(terms.last_entry, terms.found_term)
    return np.bincount(terms.found_term, same, len(terms)) / terms.frequency


@feature
def ends_in_compound(terms: Candidates, context: Context) -> Column:
    """Its last word follows a hyphen."""
    return pick(terms.gaps, terms.span[1] - 1) == Gap.HYPHEN.value

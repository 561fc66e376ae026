"""How much a document is about a term."""

import numpy as np

from features.candidates import Candidates
from features.families.registry import feature, relative_feature
from features.kernels import Column
from features.statistics import TERMS
from features.statistics.context import Context

SINGLE_WORD_PHRASENESS = np.float32(0.1)


@feature
def frequency(terms: Candidates, context: Context) -> Column:
    """Occurrences, with those of its acronym or long form."""
    return terms.pooled_frequency


@feature
def density(terms: Candidates, context: Context) -> Column:
    """Occurrences per word of the document."""
    return terms.pooled_frequency / terms.document_length


@relative_feature
def frequency_rank(terms: Candidates, context: Context) -> Column:
    """Candidates of the document that occur more often."""
    return terms.rank(terms.pooled_frequency)


@feature
def informativeness(terms: Candidates, context: Context) -> Column:
    """TF-IDF: frequent in this document and rare in the collection."""
    return terms.pooled_frequency / terms.document_length * context.idf


@relative_feature
def informativeness_rank(terms: Candidates, context: Context) -> Column:
    """Candidates with a higher TF-IDF, where longer terms count for more."""
    return terms.rank(terms.pooled_frequency * context.idf * np.minimum(terms.length, 3))


@feature
def phraseness(terms: Candidates, context: Context) -> Column:
    """Generalised Dice coefficient: how closely its words stick together."""
    dice = np.log10(terms.frequency) * terms.frequency / terms.word_frequency.mean
    return np.where(terms.length > 1, dice, SINGLE_WORD_PHRASENESS)


@feature
def rarity(terms: Candidates, context: Context) -> Column:
    """Inverse document frequency."""
    return context.idf


@feature
def general_frequency(terms: Candidates, context: Context) -> Column:
    """Share of background documents that hold it."""
    return context.general[TERMS] / max(context.background.statistics.size, 1)


@feature
def collection_share(terms: Candidates, context: Context) -> Column:
    """Share of the collection's other documents that hold it."""
    return np.maximum(context.local[TERMS] - 1, 0) / (context.collection.size + 30)


@feature
def commonest_word(terms: Candidates, context: Context) -> Column:
    """Inverse document frequency of its commonest word."""
    return context.word_idf.lowest


@feature
def least_repeated_word(terms: Candidates, context: Context) -> Column:
    """Occurrences of its least repeated word."""
    return terms.word_frequency.lowest


@feature
def most_repeated_word(terms: Candidates, context: Context) -> Column:
    """Share of the document taken by its most repeated word."""
    return terms.word_frequency.highest / terms.document_length


@feature
def word_informativeness(terms: Candidates, context: Context) -> Column:
    """Mean TF-IDF of its words."""
    return terms.word_frequency.mean * context.word_idf.mean / terms.document_length


@feature
def share_of_first_word(terms: Candidates, context: Context) -> Column:
    """Share of its first word's occurrences that are in it."""
    return terms.frequency / terms.stem_frequency.take(terms.stem_number.take(terms.span[0]))


@feature
def share_of_last_word(terms: Candidates, context: Context) -> Column:
    """Share of its last word's occurrences that are in it."""
    return terms.frequency / terms.stem_frequency.take(terms.stem_number.take(terms.span[1] - 1))


@relative_feature
def share_of_top_frequency(terms: Candidates, context: Context) -> Column:
    """Its occurrences over those of the document's commonest candidate."""
    top = np.maximum.reduceat(np.append(terms.pooled_frequency, 1), terms.ends - terms.sizes)
    return terms.pooled_frequency / terms.per_document(top)

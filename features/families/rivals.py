"""Step 5: what the other finalists say of a term, by co-occurrence as keywords and shared words."""

import numpy as np

from features.families.finalists import Finalists
from features.families.registry import finalist_feature
from features.kernels import Column
from features.statistics import CHOSEN, OFFERED, TERMS
from features.statistics.background import LISTED


@finalist_feature
def co_occurrence(finalists: Finalists) -> Column:
    """Scores of the other terms, each times the chance that an author who chose this chose it."""
    term, other, together = finalists.pairs
    chance = np.minimum(together / finalists.keyword_count.take(term), 1)
    return finalists.sum_over_pairs(chance * finalists.score.take(other))


@finalist_feature
def suggested_by_others(finalists: Finalists) -> Column:
    """Scores of the other terms, each times the chance that an author who chose it chose this."""
    _, other, together = finalists.pairs
    chance = together / (finalists.keyword_count.take(other) + 2)
    return finalists.sum_over_pairs(chance * finalists.score.take(other))


@finalist_feature
def first_pass_score(finalists: Finalists) -> Column:
    """Its score before the other terms were considered."""
    return finalists.score


@finalist_feature
def first_pass_rank(finalists: Finalists) -> Column:
    """Candidates that scored higher on their own."""
    return finalists.rank


@finalist_feature
def competition(finalists: Finalists) -> Column:
    """Sum of the scores of the document's best candidates."""
    return finalists.total_score


@finalist_feature
def against_longer(finalists: Finalists) -> Column:
    """Score of the best term that contains it, over its own."""
    return finalists.overlaps.best_longer / finalists.score


@finalist_feature
def against_shorter(finalists: Finalists) -> Column:
    """Score of the best term that it contains, over its own."""
    return finalists.overlaps.best_shorter / finalists.score


@finalist_feature
def against_overlapping(finalists: Finalists) -> Column:
    """Score of the best other term that shares a word with it, over its own."""
    return finalists.overlaps.best_sharing / finalists.score


@finalist_feature
def shared_words(finalists: Finalists) -> Column:
    """Sum of the scores of the terms that share a word with it."""
    return finalists.overlaps.all_sharing


@finalist_feature
def familiar_subject(finalists: Finalists) -> Column:
    """Share of the document's best candidates that authors have used as keywords."""
    return finalists.document_mean(finalists.keyword_count > 0)


@finalist_feature
def subject_popularity(finalists: Finalists) -> Column:
    """How often authors have used the document's best candidates as keywords."""
    return finalists.document_mean(np.log1p(finalists.keyword_count))


@finalist_feature
def longer_frequency(finalists: Finalists) -> Column:
    """Occurrences of the best term that contains it, over its own."""
    own = finalists.own(finalists.context.terms.pooled_frequency)
    return finalists.of_longer(own) / own


@finalist_feature
def shorter_frequency(finalists: Finalists) -> Column:
    """Occurrences of the best term that it contains, over its own."""
    own = finalists.own(finalists.context.terms.pooled_frequency)
    return finalists.of_shorter(own) / own


@finalist_feature
def longer_keyphraseness(finalists: Finalists) -> Column:
    """How often the best term that contains it is chosen as a keyword."""
    return finalists.of_longer(finalists.own(finalists.context.keyphraseness))


@finalist_feature
def shorter_keyphraseness(finalists: Finalists) -> Column:
    """How often the best term that it contains is chosen as a keyword."""
    return finalists.of_shorter(finalists.own(finalists.context.keyphraseness))


@finalist_feature
def longer_listed(finalists: Finalists) -> Column:
    """The best term that contains it is in a lexicon."""
    return finalists.of_longer(finalists.own(finalists.context.listed) > 0)


@finalist_feature
def share_of_its_ending(finalists: Finalists) -> Column:
    """Share of the background documents holding all but its first word that hold it."""
    return finalists.share_of(finalists.ending)


@finalist_feature
def share_of_its_opening(finalists: Finalists) -> Column:
    """Share of the background documents holding all but its last word that hold it."""
    return finalists.share_of(finalists.opening)


@finalist_feature
def rank_among_concepts(finalists: Finalists) -> Column:
    """Terms that scored higher, counting only the best of those that stand inside one another."""
    overlaps = finalists.overlaps
    is_best = finalists.score >= np.maximum(overlaps.best_longer, overlaps.best_shorter)
    before: Column = np.cumsum(is_best) - is_best
    return before - before.take(np.arange(len(before)) - finalists.rank)


@finalist_feature
def typical_length(finalists: Finalists) -> Column:
    """Words in the document's best candidates, on average."""
    return finalists.document_mean(finalists.own(finalists.context.terms.length))


@finalist_feature
def relative_keyphraseness(finalists: Finalists) -> Column:
    """Its keyphraseness over that of the document's best candidates."""
    own = finalists.own(finalists.context.keyphraseness)
    return own / finalists.document_mean(own)


@finalist_feature
def ending_listed(finalists: Finalists) -> Column:
    """A lexicon has all but its first word."""
    return finalists.ending[LISTED] > 0


@finalist_feature
def opening_listed(finalists: Finalists) -> Column:
    """A lexicon has all but its last word."""
    return finalists.opening[LISTED] > 0


@finalist_feature
def ending_keyphraseness(finalists: Finalists) -> Column:
    """How often all but its first word is chosen as a keyword."""
    return finalists.ending[CHOSEN] / (finalists.ending[OFFERED] + 2)


@finalist_feature
def opening_keyphraseness(finalists: Finalists) -> Column:
    """How often all but its last word is chosen as a keyword."""
    return finalists.opening[CHOSEN] / (finalists.opening[OFFERED] + 2)


@finalist_feature
def familiar_phrases(finalists: Finalists) -> Column:
    """Share of the document's best phrases that the background has."""
    is_phrase = finalists.own(finalists.context.terms.length) > 1
    known = finalists.document_mean(
        is_phrase & (finalists.own(finalists.context.general[TERMS]) > 0)
    )
    return (known + 0.02) / (finalists.document_mean(is_phrase) + 0.04)


@finalist_feature
def familiar_words(finalists: Finalists) -> Column:
    """How rare the commonest words of the document's best candidates are."""
    return finalists.document_mean(finalists.own(finalists.context.word_idf.lowest))

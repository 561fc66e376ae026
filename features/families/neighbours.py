"""Step 5: what the other finalists say of a term, by co-occurrence as keywords and shared words."""

import numpy as np

from features.families.finalists import Finalists
from features.families.registry import neighbour_feature
from features.kernels import Column


@neighbour_feature
def co_occurrence(finalists: Finalists) -> Column:
    """Scores of the other terms, each times the chance that an author who chose this chose it."""
    term, other, together = finalists.pairs
    chance = np.minimum(together / finalists.keyword_count.take(term), 1)
    return finalists.sum_over_pairs(chance * finalists.score.take(other))


@neighbour_feature
def suggested_by_others(finalists: Finalists) -> Column:
    """Scores of the other terms, each times the chance that an author who chose it chose this."""
    _, other, together = finalists.pairs
    chance = together / (finalists.keyword_count.take(other) + 2)
    return finalists.sum_over_pairs(chance * finalists.score.take(other))


@neighbour_feature
def first_pass_score(finalists: Finalists) -> Column:
    """Its score before the other terms were considered."""
    return finalists.score


@neighbour_feature
def first_pass_rank(finalists: Finalists) -> Column:
    """Candidates that scored higher on their own."""
    return finalists.rank


@neighbour_feature
def competition(finalists: Finalists) -> Column:
    """Sum of the scores of the document's best candidates."""
    return finalists.total_score


@neighbour_feature
def against_longer(finalists: Finalists) -> Column:
    """Score of the best term that contains it, over its own."""
    return finalists.overlaps.best_longer / finalists.score


@neighbour_feature
def against_shorter(finalists: Finalists) -> Column:
    """Score of the best term that it contains, over its own."""
    return finalists.overlaps.best_shorter / finalists.score


@neighbour_feature
def against_overlapping(finalists: Finalists) -> Column:
    """Score of the best other term that shares a word with it, over its own."""
    return finalists.overlaps.best_sharing / finalists.score


@neighbour_feature
def shared_words(finalists: Finalists) -> Column:
    """Sum of the scores of the terms that share a word with it."""
    return finalists.overlaps.all_sharing


@neighbour_feature
def familiar_subject(finalists: Finalists) -> Column:
    """Share of the document's best candidates that authors have used as keywords."""
    return finalists.document_mean(finalists.keyword_count > 0)


@neighbour_feature
def subject_popularity(finalists: Finalists) -> Column:
    """How often authors have used the document's best candidates as keywords."""
    return finalists.document_mean(np.log1p(finalists.keyword_count))


@neighbour_feature
def best_longer(finalists: Finalists) -> Column:
    """Score of the best term that contains it."""
    return finalists.overlaps.best_longer


@neighbour_feature
def best_shorter(finalists: Finalists) -> Column:
    """Score of the best term that it contains."""
    return finalists.overlaps.best_shorter


@neighbour_feature
def longer_frequency(finalists: Finalists) -> Column:
    """Occurrences of the best term that contains it, over its own."""
    own = finalists.own(finalists.context.terms.pooled_frequency)
    return finalists.of_longer(own) / own


@neighbour_feature
def shorter_frequency(finalists: Finalists) -> Column:
    """Occurrences of the best term that it contains, over its own."""
    own = finalists.own(finalists.context.terms.pooled_frequency)
    return finalists.of_shorter(own) / own


@neighbour_feature
def longer_keyphraseness(finalists: Finalists) -> Column:
    """How often the best term that contains it is chosen as a keyword."""
    return finalists.of_longer(finalists.own(finalists.context.keyphraseness))


@neighbour_feature
def shorter_keyphraseness(finalists: Finalists) -> Column:
    """How often the best term that it contains is chosen as a keyword."""
    return finalists.of_shorter(finalists.own(finalists.context.keyphraseness))


@neighbour_feature
def longer_listed(finalists: Finalists) -> Column:
    """The best term that contains it is in a lexicon."""
    return finalists.of_longer(finalists.own(finalists.context.listed) > 0)


@neighbour_feature
def share_of_its_ending(finalists: Finalists) -> Column:
    """Share of the background documents holding all but its first word that hold it."""
    return finalists.share_of_part(1, 0)


@neighbour_feature
def share_of_its_opening(finalists: Finalists) -> Column:
    """Share of the background documents holding all but its last word that hold it."""
    return finalists.share_of_part(0, 1)


@neighbour_feature
def share_of_scores(finalists: Finalists) -> Column:
    """Its share of the scores of the document's best candidates."""
    return finalists.score / finalists.total_score


@neighbour_feature
def rank_among_concepts(finalists: Finalists) -> Column:
    """Terms that scored higher, counting only the best of those that stand inside one another."""
    overlaps = finalists.overlaps
    is_best = finalists.score >= np.maximum(overlaps.best_longer, overlaps.best_shorter)
    before: Column = np.cumsum(is_best) - is_best
    return before - before.take(np.arange(len(before)) - finalists.rank)


@neighbour_feature
def typical_length(finalists: Finalists) -> Column:
    """Words in the document's best candidates, on average."""
    return finalists.document_mean(finalists.own(finalists.context.terms.length))


@neighbour_feature
def relative_keyphraseness(finalists: Finalists) -> Column:
    """Its keyphraseness over that of the document's best candidates."""
    own = finalists.own(finalists.context.keyphraseness)
    return own / finalists.document_mean(own)

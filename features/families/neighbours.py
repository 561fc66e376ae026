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

"""The order of a pool: query likelihood and the other evidence, then likeness to the best hits.

Every statistic here is the pool's own. That needs no request, is blind to deleted copies, to the
index's analyser and to documents that the caller may not see.
"""

from dataclasses import dataclass

import numpy as np

from indexer.retrieval.pool import Column, Numbers, Pool

# The document model counts a word of the abstract once, and one of the title this often.
TITLE_COUNT = 2.52
PRIOR_WORDS = 340.0  # Dirichlet's mu
# The pool was chosen for holding the topic's words, so they are only this common elsewhere.
POOL_BIAS = 0.39
# Before any is seen, a word's keyness is as if it had this in one hit.
PRIOR_KEYNESS = 0.48
# A word of the topic counts by its rarity in the pool to this power.
RARITY_POWER = 1.03
PASSAGE_WORDS = 23
NEIGHBOURS = 7
# A hit that is this many standard deviations below the best counts 1/e as much in feedback.
TEMPERATURE = 1.11
# BM25's usual constants.
K1, B = 1.2, 0.75


@dataclass(frozen=True)
class Signals:
    """Each hit's evidence in standard deviations, and how like each other hit it is.

    `neighbours` is `likeness` for the nearest few alone, in rows that sum to 1.
    """

    engine: Column
    likelihood: Column
    key_words: Column
    phrases: Column
    passage: Column
    title: Column
    variants: Column
    classes: Column
    likeness: Column
    neighbours: Column


@dataclass(frozen=True)
class Weights:
    """Beside the engine's score at 1. See `benchmarks/retrieval_weights.py`."""

    likelihood: float = 0.5
    key_words: float = 0.26
    phrases: float = 0.25
    passage: float = 0.25
    title: float = 0.18
    variants: float = 0.31
    classes: float = 0.15
    feedback: float = 0.9
    smoothing: float = 0.81


WEIGHTS = Weights()


def scores_of(pool: Pool) -> Column:
    """A score for each hit; higher is better."""
    return combine(signals_of(pool), WEIGHTS)


def signals_of(pool: Pool) -> Signals:
    in_terms = np.sqrt(pool.term_words)
    counts = pool.abstracts + TITLE_COUNT * pool.titles + in_terms
    holders, lengths = np.count_nonzero(counts, axis=0), counts.sum(axis=1)
    keyness, rarity = _keyness(in_terms, holders), _rarity(holders, len(counts))
    importance = np.sqrt(keyness) * rarity**RARITY_POWER
    own, weights = pool.asked, np.zeros(len(holders))
    weights[own] = pool.topic * importance[own]
    found = counts[:, own]
    background = POOL_BIAS * (holders[own] + 0.5) / (holders.sum() + 1)
    likeness = _cosines(np.log1p(counts) * np.sqrt(keyness * rarity, dtype=np.float32), holders)
    return Signals(
        engine=_standard(pool.engine_scores),
        likelihood=_standard(
            log_likelihoods(found, lengths, background) @ (pool.topic * np.sqrt(keyness[own]))
        ),
        key_words=_standard(
            _saturated(found, lengths) @ (pool.topic * keyness[own] * np.sqrt(rarity[own]))
        ),
        phrases=_standard(_phrases(pool.phrases, weights[pool.phrase_words])),
        passage=_standard(_best_passage(pool, weights[own])),
        title=_standard(_share_of_title(np.sign(pool.titles), importance**2, own)),
        variants=_standard((_has_akin(pool, counts) & (found == 0)) @ weights[own]),
        classes=_standard(pool.classes @ _rarity(pool.classes.sum(axis=0), len(counts))),
        likeness=likeness,
        neighbours=_nearest(likeness),
    )


def combine(signals: Signals, weights: Weights) -> Column:
    own = _standard(
        signals.engine
        + weights.likelihood * signals.likelihood
        + weights.key_words * signals.key_words
        + weights.phrases * signals.phrases
        + weights.passage * signals.passage
        + weights.title * signals.title
        + weights.variants * signals.variants
        + weights.classes * signals.classes
    )
    scores = (
        own
        + weights.feedback * _standard(_likeness_to_best(signals.likeness, own))
        + weights.smoothing * (signals.neighbours @ own)
    )
    # It may be the one document that the user is looking for, so no crowd may push it down.
    best = own > own.max() - 1e-6
    scores[best] = max(scores[best].max(), scores[~best].max(initial=0) + 0.01)
    return np.asarray(scores)


def log_likelihoods(counts: Column, lengths: Column, background: Column) -> Column:
    """log P(word|hit), with Dirichlet smoothing and, unlike Lucene's, unclamped."""
    chances = (counts + PRIOR_WORDS * background) / (lengths[:, None] + PRIOR_WORDS)
    return np.asarray(np.log(chances))


def _keyness(in_terms: Column, holders: Column) -> Column:
    """How far the hits that hold a word have it in their key-terms.

    It tells "zeolite" from "describe", which are as rare as each other in a pool that was chosen
    for both. Without key-terms, all words are alike.
    """
    totals = in_terms.sum(axis=0)
    keyness: Column = (totals + PRIOR_KEYNESS) / (holders + 1)
    return keyness if totals.any() else np.ones(len(holders))


def _saturated(counts: Column, lengths: Column) -> Column:
    relative = lengths / (lengths.mean() or 1)
    return np.asarray(counts / (counts + K1 * (1 - B + B * relative[:, None])))


def _phrases(counts: Column, word_weights: Column) -> Column:
    """A pair of words counts as much as its words, and a repeat of it less."""
    weights = word_weights.prod(axis=1) * _rarity(np.count_nonzero(counts, axis=0), len(counts))
    return np.asarray(counts / (counts + 1) @ np.sqrt(weights))


def _best_passage(pool: Pool, weights: Column) -> Column:
    """The most weight of different topic words that a short stretch of the abstract holds."""
    tokens = pool.abstract_tokens
    at = np.flatnonzero(pool.akin[tokens.columns] >= 0)
    rows, words = tokens.rows[at], pool.akin[tokens.columns[at]]
    places = at + rows * PASSAGE_WORDS  # so that no stretch reaches into the next hit
    so_far = np.zeros((len(at) + 1, len(weights)), np.int32)
    so_far[np.arange(1, len(at) + 1), words] = 1
    np.cumsum(so_far, axis=0, out=so_far)
    held = so_far[places.searchsorted(places + PASSAGE_WORDS)] > so_far[:-1]
    best = np.zeros(tokens.height)
    np.maximum.at(best, rows, held @ weights)
    return best


def _share_of_title(in_title: Column, weights: Column, asked: Numbers) -> Column:
    return np.asarray(in_title[:, asked] @ weights[asked] / (in_title @ weights + 0.1))


def _has_akin(pool: Pool, counts: Column) -> Column:
    """For each word of the topic, the hits with one of its root, which the engine misses."""
    near = np.flatnonzero(pool.akin >= 0)
    return np.asarray(counts[:, near] @ (pool.akin[near, None] == np.arange(len(pool.topic))) > 0)


def _likeness_to_best(likeness: Column, scores: Column) -> Column:
    """A hit counts as only as like itself as its nearest neighbour, or it would confirm itself."""
    shares = np.exp((scores - scores.max()) / TEMPERATURE)
    return np.asarray(likeness @ shares + likeness.max(axis=1) * shares)


def _nearest(likeness: Column) -> Column:
    least = np.sort(likeness, axis=1)[:, -min(NEIGHBOURS, len(likeness))]
    near = np.where(likeness >= least[:, None], likeness, 0) ** 2
    return np.asarray(near / (near.sum(axis=1, keepdims=True) + 1e-9))


def _cosines(vectors: Column, holders: Column) -> Column:
    """Between different hits: the diagonal is 0, so a word of only one needs no column."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-12)
    shared = vectors[:, holders > 1] / lengths[:, None]
    cosines = (shared @ shared.T).astype(float)
    np.fill_diagonal(cosines, 0)
    return np.asarray(cosines)


def _rarity(holders: Column, hits: int) -> Column:
    return np.log((hits + 1) / (holders + 0.5))


def _standard(values: Column) -> Column:
    """A spread that is only rounding counts for nothing."""
    centred = values - values.mean()
    spread = np.sqrt(centred @ centred / len(values))
    return np.asarray(centred / spread if spread > 1e-5 * np.abs(values).max() else 0.0 * centred)

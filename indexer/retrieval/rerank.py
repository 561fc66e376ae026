"""The order of a pool: query likelihood and the other evidence, then likeness to the best hits.

Every statistic here is the pool's own. That needs no request, is blind to deleted copies, to the
index's analyser and to documents that the caller may not see.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from indexer.retrieval.pool import Column, Evidence, Pool

# The document model counts a word of the abstract once, and one of the title this often.
TITLE_COUNT = 2.0
PRIOR_WORDS = 300.0  # Dirichlet's mu
# The pool was chosen for holding the topic's words, so they are only this common elsewhere.
POOL_BIAS = 0.3
# Before any is seen, a word's keyness is as if it had this in one hit.
PRIOR_KEYNESS = 0.3
NEIGHBOURS = 8
# A hit that is this many standard deviations below the best counts 1/e as much in feedback.
TEMPERATURE = 1.5


@dataclass(frozen=True)
class Signals:
    """Each hit's evidence in standard deviations, and how like each other hit it is.

    `neighbours` is `likeness` for the nearest few alone, in rows that sum to 1.
    """

    engine: Column
    likelihood: Column
    cosine: Column
    phrases: Column
    variants: Column
    shared_terms: Column
    classes: Column
    likeness: Column
    neighbours: Column


@dataclass(frozen=True)
class Weights:
    """Beside the engine's score at 1. See `benchmarks/retrieval_weights.py`."""

    likelihood: float = 0.3
    cosine: float = 0.6
    phrases: float = 0.2
    variants: float = 0.4
    shared_terms: float = 0.15
    classes: float = 0.3
    feedback: float = 0.6
    smoothing: float = 1.0


WEIGHTS = Weights()


def scores_of(pool: Pool) -> Column:
    """A score for each hit; higher is better."""
    return combine(signals_of(pool), WEIGHTS)


def signals_of(pool: Pool) -> Signals:
    in_terms = pool.term_words.sqrt()
    counts = pool.text.hits + TITLE_COUNT * pool.titles + in_terms
    # Keyness: how far the hits that hold a word have it in their key-terms. It tells "zeolite"
    # from "describe", which are as rare as each other in a pool that was chosen for both.
    keyness = (in_terms.sum(axis=0) + PRIOR_KEYNESS) / (_holders(counts) + 1)
    importance = np.sqrt(keyness * _rarity(counts))
    asked = pool.text.topic * importance
    vectors = _unit_vectors(counts.log1p(), importance)
    likeness = _cosines(vectors)
    return Signals(
        engine=_standard(pool.engine_scores),
        likelihood=_standard(query_likelihood(Evidence(counts, pool.text.topic * keyness**0.5))),
        cosine=_standard(vectors @ asked),
        phrases=_standard(_phrases(pool.phrases, asked[pool.phrase_words])),
        variants=_standard(_variants(pool, counts) @ asked[pool.root_words]),
        shared_terms=_standard(_overlap(pool.keys)),
        classes=_standard(_overlap(pool.classes)),
        likeness=likeness,
        neighbours=_nearest(likeness),
    )


def combine(signals: Signals, weights: Weights) -> Column:
    own = _standard(
        signals.engine
        + weights.likelihood * signals.likelihood
        + weights.cosine * signals.cosine
        + weights.phrases * signals.phrases
        + weights.variants * signals.variants
        + weights.shared_terms * signals.shared_terms
        + weights.classes * signals.classes
    )
    scores = (
        own
        + weights.feedback * _standard(_likeness_to_best(signals.likeness, own))
        + weights.smoothing * (signals.neighbours @ own)
    )
    # It may be the one document that the user is looking for, so no crowd may push it down.
    best = own == own.max()
    scores[best] = np.maximum(scores[best], scores[~best].max(initial=0) + 0.01)
    return np.asarray(scores)


def query_likelihood(words: Evidence) -> Column:
    """Sum of P(w|topic) log P(w|hit), with Dirichlet smoothing and, unlike Lucene's, unclamped."""
    asked = np.flatnonzero(words.topic)
    counts = words.hits[:, asked].toarray()
    lengths = words.hits.sum(axis=1)
    background = POOL_BIAS * ((counts > 0).sum(axis=0) + 0.5) / (words.hits.nnz + 1)
    chances = (counts + PRIOR_WORDS * background) / (lengths[:, None] + PRIOR_WORDS)
    return np.asarray(np.log(chances) @ words.topic[asked])


def _phrases(counts: Column, word_weights: Column) -> Column:
    """A pair of words counts as much as its words, and a repeat of it less."""
    weights = word_weights.prod(axis=1) * _rarity(csr_array(counts))
    return np.asarray(counts / (counts + 1) @ np.sqrt(weights))


def _variants(pool: Pool, counts: csr_array) -> Column:
    """Where a hit lacks a word of the topic but has one akin to it, which the engine missed."""
    return np.asarray((pool.roots > 0) & (counts[:, pool.root_words].toarray() == 0))


def _likeness_to_best(likeness: Column, scores: Column) -> Column:
    """A hit counts as only as like itself as its nearest neighbour, or it would confirm itself."""
    shares = np.exp((scores - scores.max()) / TEMPERATURE)
    return np.asarray(likeness @ shares + likeness.max(axis=1) * shares)


def _nearest(likeness: Column) -> Column:
    least = np.sort(likeness, axis=1)[:, -min(NEIGHBOURS, len(likeness))]
    near = np.where(likeness >= least[:, None], likeness, 0) ** 2
    return np.asarray(near / (near.sum(axis=1, keepdims=True) + 1e-9))


def _overlap(evidence: Evidence) -> Column:
    return np.asarray(evidence.hits.sqrt() @ (np.sqrt(evidence.topic) * _rarity(evidence.hits)))


def _cosines(vectors: csr_array) -> Column:
    """Between different hits: the diagonal is 0."""
    cosines = (vectors @ vectors.T).toarray()
    np.fill_diagonal(cosines, 0)
    return np.asarray(cosines)


def _holders(matrix: csr_array) -> Column:
    return np.bincount(matrix.indices, minlength=matrix.shape[1]).astype(float)


def _rarity(matrix: csr_array) -> Column:
    return np.asarray(np.log((matrix.shape[0] + 1) / (_holders(matrix) + 0.5)))


def _unit_vectors(matrix: csr_array, weights: Column) -> csr_array:
    values = matrix.data * weights[matrix.indices]
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    lengths = np.sqrt(np.bincount(rows, values**2) + 1e-12)
    return csr_array((values / lengths[rows], matrix.indices, matrix.indptr), matrix.shape)


def _standard(values: Column) -> Column:
    spread = values.std()
    return (values - values.mean()) / spread if spread > 1e-9 else np.zeros_like(values)

"""The order of a pool: query likelihood and the other evidence, then feedback and smoothing.

Every statistic here is the pool's own. That needs no request, is blind to deleted copies and to
the index's analyser, and gives most weight to the words that tell these hits from each other.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from indexer.retrieval.pool import Column, Evidence, Pool

# The document model counts a word of the abstract once. These are for the title and term_text.
TITLE_COUNT = 3.0
KEY_TERM_COUNT = 0.3
PRIOR_WORDS = 300.0  # Dirichlet's mu
FEEDBACK_HITS = 10
NEIGHBOURS = 5
YEARS_TO_PUBLICATION = 2.0
# A hit counts as like itself by its nearest neighbour's likeness, plus this share of the rest.
# At 1, feedback would only confirm the first order; at 0, a lone best hit could lose its place.
SELF_LIKENESS = 0.3


@dataclass(frozen=True)
class Signals:
    """Each hit's evidence in standard deviations, and the cosines between hits."""

    likelihood: Column
    engine: Column
    cosine: Column
    shared_terms: Column
    classes: Column
    age: Column
    word_likeness: Column
    term_likeness: Column
    class_likeness: Column


@dataclass(frozen=True)
class Weights:
    """Beside query likelihood and word likeness at 1. See `benchmarks/retrieval_weights.py`."""

    engine: float = 1.5
    cosine: float = 0.4
    shared_terms: float = 0.3
    term_likeness: float = 0.3
    feedback: float = 0.6
    smoothing: float = 0.2
    classes: float = 1.0
    class_likeness: float = 0.15
    age: float = 3.0


DEFAULT_WEIGHTS = Weights()


def signals_of(pool: Pool) -> Signals:
    counts = pool.text.hits + TITLE_COUNT * pool.titles + KEY_TERM_COUNT * pool.term_words
    vectors = _unit_vectors(counts.log1p())
    return Signals(
        likelihood=_standard(query_likelihood(Evidence(counts, pool.text.topic))),
        engine=_standard(pool.engine_scores),
        cosine=_standard(vectors @ (pool.text.topic * _rarity(counts))),
        shared_terms=_standard(_overlap(pool.keys)),
        classes=_standard(_overlap(pool.classes)),
        age=_log_chance_of_being_earlier(pool.years_before),
        word_likeness=_cosines(vectors),
        term_likeness=_cosines(_unit_vectors(pool.keys.hits.sqrt())),
        class_likeness=_cosines(_unit_vectors(pool.classes.hits)),
    )


def combine(signals: Signals, weights: Weights = DEFAULT_WEIGHTS) -> Column:
    """A score for each hit; higher is better."""
    scores = _standard(
        signals.likelihood
        + weights.engine * signals.engine
        + weights.cosine * signals.cosine
        + weights.shared_terms * signals.shared_terms
        + weights.classes * signals.classes
        + weights.age * signals.age
    )
    likeness = (
        signals.word_likeness
        + weights.term_likeness * signals.term_likeness
        + weights.class_likeness * signals.class_likeness
    )
    np.fill_diagonal(likeness, 0)
    scores += weights.feedback * _standard(_feedback(likeness, scores))
    return scores + weights.smoothing * _neighbours_mean(likeness, scores)


def query_likelihood(words: Evidence) -> Column:
    """Sum of P(w|topic) log P(w|hit), with Dirichlet smoothing and, unlike Lucene's, unclamped."""
    asked = np.flatnonzero(words.topic)
    counts = words.hits[:, asked].toarray()
    lengths = words.hits.sum(axis=1)
    # The pool was chosen for holding these words, so it overstates how common they are.
    background = 0.3 * ((counts > 0).sum(axis=0) + 0.5) / (words.hits.nnz + 1)
    chances = (counts + PRIOR_WORDS * background) / (lengths[:, None] + PRIOR_WORDS)
    return np.asarray(np.log(chances) @ words.topic[asked])


def _feedback(likeness: Column, scores: Column) -> Column:
    """Likeness to the best hits, the better ones counting for more."""
    shares = np.exp((scores - scores.max()) / 1.5)
    shares[np.argsort(-scores, kind="stable")[FEEDBACK_HITS:]] = 0
    to_itself = SELF_LIKENESS + (1 - SELF_LIKENESS) * likeness.max(axis=1)
    return np.asarray(likeness @ shares + to_itself * shares)


def _neighbours_mean(likeness: Column, scores: Column) -> Column:
    least = np.sort(likeness, axis=1)[:, -min(NEIGHBOURS, len(scores))]
    near = np.where(likeness >= least[:, None], likeness, 0) ** 2
    return np.asarray(near @ scores / (near.sum(axis=1) + 1e-9))


def _log_chance_of_being_earlier(years_before: Column) -> Column:
    """A patent is filed well before it is published, so the latest hits are seldom prior art."""
    return np.nan_to_num(np.log1p(-0.9 * np.exp(-years_before / YEARS_TO_PUBLICATION)))


def _overlap(evidence: Evidence) -> Column:
    return np.asarray(evidence.hits.sqrt() @ (np.sqrt(evidence.topic) * _rarity(evidence.hits)))


def _cosines(vectors: csr_array) -> Column:
    return np.asarray((vectors @ vectors.T).toarray())


def _rarity(matrix: csr_array) -> Column:
    holders = np.bincount(matrix.indices, minlength=matrix.shape[1])
    return np.asarray(np.log((matrix.shape[0] + 1) / (holders + 0.5)))


def _unit_vectors(matrix: csr_array) -> csr_array:
    weighted = matrix @ diags_array(_rarity(matrix))
    return diags_array(1 / np.sqrt(weighted.power(2).sum(axis=1) + 1e-12)) @ weighted


def _standard(values: Column) -> Column:
    spread = values.std()
    return (values - values.mean()) / spread if spread > 1e-9 else np.zeros_like(values)

"""The search for a document's nearest neighbours."""

import numpy as np

from features.hashing import text_ids
from indexer.neighbours.search import Bags, Vectors

IDS = text_ids(map(str, range(40)))


def bags_of(counts):
    _, words = counts.nonzero()
    ends = (counts > 0).sum(axis=1).cumsum().astype(np.int32)
    return Bags(IDS[words], counts[counts > 0].astype(np.float32), ends)


def test_it_finds_what_comparing_every_pair_finds():
    counts = np.random.default_rng(0).poisson(0.4, (60, len(IDS)))
    weights = np.where(counts, 1 + np.log(counts.clip(1)), 0) * np.log(61 / (counts > 0).sum(0))
    units = weights / np.linalg.norm(weights, axis=1, keepdims=True)
    stored = Vectors.of(bags_of(counts), len(IDS)).to_arrays("it")
    rows, similarities = Vectors.from_arrays(stored, "it").nearest(bags_of(counts), 5)
    np.testing.assert_array_equal(rows, np.argsort(-units @ units.T)[:, :5])
    np.testing.assert_allclose(similarities, -np.sort(-units @ units.T)[:, :5], atol=1e-5)


def test_a_document_finds_itself_however_short_the_vectors_and_an_empty_one_finds_nothing():
    counts = np.random.default_rng(0).poisson(1, (30, len(IDS)))
    counts[3] = 0
    _, similarities = Vectors.of(bags_of(counts), 6).nearest(bags_of(counts), 2)
    np.testing.assert_allclose(similarities[:, 0], counts.any(axis=1), atol=1e-5)
    assert not Vectors.of(bags_of(counts[:0]), 6).nearest(bags_of(counts), 2).similarities.any()

import numpy as np
from scipy.sparse import random_array

from indexer.subjects.regression import Regression


def test_an_example_gets_the_weights_that_it_would_have_as_a_new_document():
    vectors = random_array((12, 30), density=0.3, rng=0, dtype=np.float32).tocsr()
    among = Regression.of(vectors).weights(vectors[[11]], np.array([11]))
    outside = Regression.of(vectors[:11]).weights(vectors[[11]], None)
    assert among[0, 11] == 0
    np.testing.assert_allclose(among[:, :11], outside, atol=1e-5)

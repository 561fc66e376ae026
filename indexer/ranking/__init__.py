"""Trees, post-ranking, training, evaluation and the packaged model."""

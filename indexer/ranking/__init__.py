"""Scoring candidates with a model, choosing the key-terms, and explaining them."""

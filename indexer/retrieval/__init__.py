"""Facets, search and topic descriptions."""

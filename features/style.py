"""Whose choice of terms a list imitates. This module is light enough for `--help`."""

from enum import StrEnum


class Style(StrEnum):
    AUTHOR = "author"  # a few broad terms
    INDEXER = "indexer"  # a fuller list, of longer ones

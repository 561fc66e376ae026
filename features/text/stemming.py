"""Stems, which the ids in statistics are made of: a change here needs a new STEM_VERSION."""

from features.language import Language
from features.text.cleaning import unaccented

STEM_VERSION = 1


def stem(word: str, language: Language) -> str:
    return stems([word.lower()], language)[0]


def stems(words: list[str], language: Language) -> list[str]:
    """The stems of tidy, lower-case words."""
    stemmed = zip(words, language.stemmer.stemWords(words), strict=True)
    found = [stem if len(word) > 2 else word for word, stem in stemmed]
    return [stem if stem.isascii() else unaccented(stem) for stem in found]

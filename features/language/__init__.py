"""The supported languages, and which one a document is in."""

import re
from dataclasses import dataclass
from enum import IntEnum, IntFlag
from functools import cached_property
from typing import Any

import Stemmer

from features.language.detection import language_of
from features.language.endings import Ending
from features.language_files import LANGUAGE_FILES

__all__ = ["LANGUAGES", "Kind", "Language", "Trait", "language_of", "rules_of"]


class Kind(IntEnum):
    """What a word may do in a term. The kinds before ARTICLE can stand at its edge."""

    WORD = 0
    POSSESSIVE = 1
    # These four make no term without one of the two above.
    TAIL = 2
    GENERAL = 3
    LETTER = 4
    NUMBER = 5
    ARTICLE = 6
    GENITIVE = 7
    LINK = 8
    SUBJECT = 9
    COPULA = 10
    STOP = 11
    JUNK = 12
    # These three are settled in context.
    POINTER = 13
    BOUND = 14
    PREFIX = 15


class Trait(IntFlag):
    """What else a listed word can be. en.toml says what each means."""

    NOUN_TOO = 1
    MODIFIER = 2
    DRAFTING_NOUN = 4
    PREPOSITION = 8
    DETERMINER = 16
    FINITE = 32
    PLURAL = 64


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    stemmer: Stemmer.Stemmer
    kinds: dict[str, Kind]
    tails: frozenset[str]
    patent_kinds: dict[str, Kind]
    traits: dict[str, Trait]
    contraction: re.Pattern[str]
    plural: Ending
    patent_phrases: tuple[str, ...]
    not_noun: Ending
    stop_pattern: Ending
    headings: dict[str, str]
    elides: bool
    head_first: bool
    capitalises_nouns: bool

    @cached_property
    def listed(self) -> frozenset[str]:
        return frozenset((*self.kinds, *self.patent_kinds, *self.traits))

    @property
    def stop_words(self) -> frozenset[str]:
        return frozenset(w for w, kind in self.kinds.items() if Kind.ARTICLE <= kind <= Kind.STOP)


def _kinds(lists: dict[str, str]) -> dict[str, Kind]:
    """A word in two lists takes the kind of the first."""
    return {w: Kind[kind.upper()] for kind, words in reversed(lists.items()) for w in words.split()}


def _traits(lists: dict[str, str]) -> dict[str, Trait]:
    traits: dict[str, Trait] = {}
    for name, words in lists.items():
        for word in words.split():
            traits[word] = traits.get(word, Trait(0)) | Trait[name.upper()]
    return traits


def _language(code: str, spec: dict[str, Any]) -> Language:
    return Language(
        code=code,
        stemmer=Stemmer.Stemmer(spec["stemmer"], 0),
        kinds=_kinds(spec["words"]),
        tails=frozenset(spec["words"]["tail"].split()),
        patent_kinds=_kinds(spec["patent_words"]),
        traits=_traits(spec["traits"]),
        contraction=re.compile(spec.get("contraction", "(?!)")),
        plural=Ending(spec.get("plural", "")),
        patent_phrases=tuple(spec["patent_phrases"].split(",")),
        not_noun=Ending(spec.get("not_noun", "")),
        stop_pattern=Ending(spec.get("stop_pattern", "")),
        headings=spec["headings"],
        elides=spec.get("elides", False),
        head_first=spec.get("head_first", False),
        capitalises_nouns=spec.get("capitalises_nouns", False),
    )


LANGUAGES = {code: _language(code, spec) for code, spec in LANGUAGE_FILES.items()}


def rules_of(code: str) -> Language:
    """English stands in for a language that is not supported."""
    return LANGUAGES.get(code) or LANGUAGES["en"]

"""The supported languages, and which one a document is in."""

import re
from dataclasses import dataclass
from enum import IntEnum, IntFlag
from typing import Any

import gcld3
import Stemmer

from features.document import Document
from features.language_files import LANGUAGE_FILES, language_code

DETECTION_CHARACTERS = 540
# A text is in a supported language if this much of it is.
LEAST_SHARE = 0.3
LEAST_PROBABILITY = 0.9
FEWEST_WORDS = 7
TITLE_CHARACTERS = 200
# Text with less than this share of ASCII is in another script.
LEAST_ASCII = 0.6
# With this many of these words, the detector is not needed. For a title, one is enough.
PLAINLY_ENGLISH, _ENGLISH = 7, (" the ", " of ", " and ", " to ", " for ", " that ")
UNDETERMINED = "und"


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
    plural: re.Pattern[str]
    patent_phrases: tuple[str, ...]
    not_noun: re.Pattern[str]
    stop_pattern: re.Pattern[str] | None
    headings: dict[str, str]
    elides: bool
    head_first: bool
    capitalises_nouns: bool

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
        plural=re.compile(spec.get("plural", "(?!)")),
        patent_phrases=tuple(spec["patent_phrases"].split(",")),
        not_noun=re.compile(spec.get("not_noun", "(?!)"), re.VERBOSE),
        stop_pattern=re.compile(spec["stop_pattern"]) if "stop_pattern" in spec else None,
        headings=spec["headings"],
        elides=spec.get("elides", False),
        head_first=spec.get("head_first", False),
        capitalises_nouns=spec.get("capitalises_nouns", False),
    )


LANGUAGES = {code: _language(code, spec) for code, spec in LANGUAGE_FILES.items()}


def rules_of(code: str) -> Language:
    """English stands in for a language that is not supported."""
    return LANGUAGES.get(code) or LANGUAGES["en"]


_LIKELY_IN_LATIN_SCRIPT = re.compile(
    "af|az|bs|ca|cs|cy|da|es|et|eu|fi|gl|hr|hu|id|is|it|lt|lv|ms|nl|no|pl|pt|ro|sk|sl|sq|sr|sv|tr|vi"
)
_BEYOND_LATIN = re.compile("[^ -~À-ž’]")
# The detector would call "β-lactamase" Greek.
_NOT_EVIDENCE = re.compile(r"[^\w '’]+|(?<![α-ω])[α-ω](?![α-ω])")
_DETECTOR = gcld3.NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=1000)
_OWN_STOP_WORDS = {
    code: language.stop_words - LANGUAGES["en"].stop_words for code, language in LANGUAGES.items()
}


def language_of(document: Document) -> str:
    """The declared language, else the detected one. Too little text to tell counts as English."""
    if code := language_code(document.language):
        return code
    body = document.abstract or document.text or " ".join(document.claims[:3])
    if len(body) > 2 * DETECTION_CHARACTERS:
        # Several places, so that a table, or an abstract in another language, does not decide.
        starts = (fifth * len(body) // 5 for fifth in (1, 2, 3))
        body = " ".join(body[start : start + DETECTION_CHARACTERS // 3] for start in starts)
    sample = f"{body[:DETECTION_CHARACTERS]} {document.title[:TITLE_CHARACTERS]}".replace("\n", " ")
    if sample.isascii() and _is_plainly_english(sample):
        return "en"
    return _detected(_NOT_EVIDENCE.sub(" ", sample) if _BEYOND_LATIN.search(sample) else sample)


def _is_plainly_english(sample: str) -> bool:
    if len(sample) > TITLE_CHARACTERS:
        return sum(map(sample.count, _ENGLISH)) >= PLAINLY_ENGLISH
    return any(word in sample for word in (" the ", " and ", " with "))


def _detected(sample: str) -> str:
    # There is a guess for each script in the text, the commonest first.
    guesses = _DETECTOR.FindTopNMostFreqLangs(sample, 2)
    words = sample.lower().split()
    enough = len(set(filter(str.isalpha, words))) >= FEWEST_WORDS or not sample.isascii()
    for guess in guesses:
        if guess.language in LANGUAGES and guess.proportion >= LEAST_SHARE:
            is_sure = enough and guess.probability >= LEAST_PROBABILITY
            if is_sure or not _OWN_STOP_WORDS[guess.language].isdisjoint(words):
                return str(guess.language)
    code = language_code(guesses[0].language)
    is_sure = enough and guesses[0].probability >= LEAST_PROBABILITY
    if len(sample.encode("ascii", "ignore")) < LEAST_ASCII * len(sample):
        return code if code and is_sure else UNDETERMINED
    # Short titles get wild guesses, lists of species pass for Latin, and part numbers for Xhosa.
    return code if is_sure and _LIKELY_IN_LATIN_SCRIPT.fullmatch(code) else "en"

"""The supported languages, and which one a document is in."""

import re
import tomllib
from dataclasses import dataclass
from enum import IntEnum
from importlib.resources import files

import pycld2
import Stemmer

from features.document import Document

DETECTION_CHARACTERS = 600


class Kind(IntEnum):
    """What a word may do in a term. The kinds before ARTICLE can stand at its edge."""

    WORD = 0
    TAIL = 1
    POSSESSIVE = 2
    LETTER = 3
    NUMBER = 4
    ARTICLE = 5
    GENITIVE = 6
    LINK = 7
    SUBJECT = 8
    COPULA = 9
    STOP = 10
    JUNK = 11
    POINTER = 12  # settled in context, as WORD or JUNK


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    stemmer: Stemmer.Stemmer
    kinds: dict[str, Kind]
    tails: frozenset[str]
    drafting_words: frozenset[str]
    stop_pattern: re.Pattern[str] | None
    singular_rules: tuple[tuple[re.Pattern[str], str], ...]
    headings: dict[str, str]
    elides: bool
    capitalises_nouns: bool

    @property
    def stop_words(self) -> frozenset[str]:
        return frozenset(w for w, kind in self.kinds.items() if Kind.ARTICLE <= kind <= Kind.STOP)


def _load(code: str) -> Language:
    spec = tomllib.loads((files("features") / "languages" / f"{code}.toml").read_text("utf-8"))
    drafting = spec["words"].pop("drafting").split()
    # A word in two lists takes the kind of the first.
    lists = reversed(spec["words"].items())
    return Language(
        code=code,
        stemmer=Stemmer.Stemmer(spec["stemmer"], 0),
        kinds={word: Kind[kind.upper()] for kind, words in lists for word in words.split()},
        tails=frozenset(spec["words"]["tail"].split()),
        drafting_words=frozenset(drafting),
        stop_pattern=re.compile(spec["stop_pattern"]) if "stop_pattern" in spec else None,
        singular_rules=tuple(
            (re.compile(rule["pattern"]), rule["replace"]) for rule in spec.get("singular", ())
        ),
        headings=spec["headings"],
        elides=spec.get("elides", False),
        capitalises_nouns=spec.get("capitalises_nouns", False),
    )


LANGUAGES = {code: _load(code) for code in ("en", "fr", "de")}

_OTHER_NAMES = {
    name: code
    for code, names in {
        "en": "eng english anglais englisch",
        "fr": "fra fre french français francais französisch",
        "de": "deu ger german deutsch allemand",
    }.items()
    for name in names.split()
}
_UNDECLARED = {"", "und", "unknown", "mul", "auto"}
# The detector refuses control characters, and would call "β-lactamase" Greek.
_NOT_EVIDENCE = re.compile(r"[^\w ]+|(?<![α-ω])[α-ω](?![α-ω])")


def language_code(declared: str) -> str:
    """ "en" for "en-GB", "eng" or "English"; "" where nothing is declared."""
    name = declared.strip().lower().replace("_", "-").partition("-")[0]
    return "" if name in _UNDECLARED else _OTHER_NAMES.get(name, name)


def language_of(document: Document) -> str:
    """The declared language, else the detected one. Too little text to tell counts as English."""
    if code := language_code(document.language):
        return code
    body = document.abstract or document.text or " ".join(document.claims[:3])
    # A third of the way in is past the authors, and past an abstract in another language.
    start = len(body) // 3 if len(body) > 5 * DETECTION_CHARACTERS else 0
    sample = f"{body[start : start + DETECTION_CHARACTERS]} {document.title[:200]}"
    if not (sample.isascii() and sample.isprintable()):
        sample = _NOT_EVIDENCE.sub(" ", sample)
    reliable, _, guesses = pycld2.detect(sample, isPlainText=True)
    return language_code(guesses[0][1]) if reliable else "en"

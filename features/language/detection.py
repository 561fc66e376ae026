"""Which language a document is in, or which each of its parts is in.

A few function words give each supported language away. CLD3 is asked only where they do not.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import gcld3

from features.document import Document
from features.language.own_words import own_words
from features.language_files import LANGUAGE_FILES, language_code

UNDETERMINED = "und"
# In characters: how much is read at each place, how far apart, and how far into a field.
WINDOW, STEP, FRONT = 220, 600, 5000
# A language is clear with this many of its own words, and this many times those of all others.
CLEAR, LEAD = 3, 3
# Less of a document than this is a quotation or a translated summary, and gets no terms.
LEAST_PART = 0.2

# For CLD3. A text is in a supported language if this much of it is.
LEAST_SHARE = 0.3
LEAST_PROBABILITY = 0.9
FEWEST_WORDS = 7
# Text with less than this share of ASCII is in another script.
LEAST_ASCII = 0.6

_LISTED = {code: set(" ".join(f["words"].values()).split()) for code, f in LANGUAGE_FILES.items()}
_NOT_ENGLISH = {code: words - _LISTED["en"] for code, words in _LISTED.items()}
_LIKELY_IN_LATIN_SCRIPT = re.compile(
    "af|az|bs|ca|cs|cy|da|et|eu|fi|gl|hr|hu|id|is|it|lt|lv|ms|nl|no|pl|ro|sk|sl|sq|sr|sv|tr|vi"
)
_BEYOND_LATIN = re.compile("[^ -~À-ž’]")
# The detector would call "β-lactamase" Greek.
_NOT_EVIDENCE = re.compile(r"[^\w '’]+|(?<![α-ω])[α-ω](?![α-ω])")
_SENTENCE = re.compile(r".+?(?:[.!?]\s+|\n\s*\n| [/|=] |\Z)", re.DOTALL)
_DETECTOR = gcld3.NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=1000)


class Part(NamedTuple):
    language: str
    document: Document  # with only the text in that language


def language_of(document: Document) -> str:
    """The stated language unless the text contradicts it. Too little text counts as English."""
    return parts_by_language(document)[0].language


def parts_by_language(document: Document) -> list[Part]:
    """Nearly always the whole document. Of several parts, the first is the main one."""
    stated = language_code(document.language)
    body = document.text or " ".join(document.claims[:3])
    windows = [*_windows(document.abstract), *_windows(body)]
    codes = own_words(" ".join(windows))
    if len(codes) >= CLEAR and len(set(codes)) == 1:
        return [Part(codes[0], document)]
    found = [own_words(window) for window in windows]
    leaders = [_leader(words, CLEAR - 1) for words in found]
    languages = set(filter(None, leaders))
    if not any(code and len(words) >= CLEAR for code, words in zip(leaders, found, strict=True)):
        sample = " ".join((*windows[-3:], document.title[:WINDOW]))
        return [Part(_unclear(stated, sample), document)]
    if len(languages) > 1:
        return _split(document, languages, stated)
    return [Part(languages.pop(), document)]


def _windows(text: str) -> list[str]:
    """Several places, so that a table, or an abstract in another language, does not decide."""
    last = len(text) - WINDOW
    if last <= 0:
        return [text] if text else []
    ends = [last] if len(text) <= FRONT else [fifth * last // 5 for fifth in (1, 2, 3)]
    return [text[start : start + WINDOW] for start in (*range(0, min(last, FRONT), STEP), *ends)]


def _leader(codes: list[str], least: int) -> str:
    """The language that clearly has most of the words, if one does."""
    for code in set(codes):
        count = codes.count(code)
        if count >= least and count >= LEAD * (len(codes) - count):
            return code
    return ""


def _split(document: Document, languages: set[str], stated: str) -> list[Part]:
    texts: dict[str, dict[str, str]] = {}
    sizes: Counter[str] = Counter()
    for name in ("abstract", "text"):
        for code, sentence in _sentences(getattr(document, name), languages):
            fields = texts.setdefault(code, {"title": "", "abstract": "", "text": ""})
            fields[name] += sentence
            sizes[code] += len(sentence)
    # The abstract says most, however long the body in another language is.
    kept = [
        code
        for code, fields in texts.items()
        if sizes[code] >= LEAST_PART * sizes.total()
        or 2 * len(fields["abstract"]) > len(document.abstract)
    ] or [sizes.most_common(1)[0][0]]
    kept.sort(key=lambda code: code != stated)
    for line in filter(str.strip, re.split(r"\n| [/|=] ", document.title)):
        code = _unclear("", line[:WINDOW])
        texts[code if code in kept else kept[0]]["title"] += f"{line}\n"
    parts = []
    for code in kept:
        title, abstract, text = (field.strip() for field in texts[code].values())
        parts.append(Part(code, replace(document, title=title, abstract=abstract, text=text)))
    return parts


def _sentences(text: str, languages: set[str]) -> Iterator[tuple[str, str]]:
    """Runs of sentences, each with its language. One that shows none goes with the next."""
    code, start, decided = min(languages), 0, 0
    for sentence in _SENTENCE.finditer(text):
        if (own := _leader(own_words(sentence[0]), 1)) in languages:
            if own != code and decided:
                # Unless a paragraph ends between them.
                change = max(decided, text.rfind("\n\n", decided, sentence.start()))
                yield code, text[start:change]
                start = change
            code, decided = own, sentence.end()
    if text:
        yield code, text[start:]


def _unclear(stated: str, sample: str) -> str:
    """For a short text, or one in a language that is not supported."""
    words = own_words(sample)
    if code := _leader(words, CLEAR):
        return code
    likely = _leader(words, 1)
    if stated and likely in ("", stated) and (stated in LANGUAGE_FILES or not sample.strip()):
        return stated
    if likely == "en" and len(words) > 1 and sample.isascii():
        return likely
    sample = sample.replace("\n", " ")
    code = _detected(_NOT_EVIDENCE.sub(" ", sample) if _BEYOND_LATIN.search(sample) else sample)
    if stated in LANGUAGE_FILES:
        return code if code == likely else stated
    if code:
        return stated if stated.isalpha() and code not in LANGUAGE_FILES else code
    # Nothing is sure. A record that says Chinese of a text in Latin letters is wrong, though.
    return stated if _LIKELY_IN_LATIN_SCRIPT.fullmatch(stated) else likely or "en"


def _detected(sample: str) -> str:
    """CLD3's answer, or "" where it is not to be trusted."""
    # There is a guess for each script in the text, the commonest first.
    guesses = _DETECTOR.FindTopNMostFreqLangs(sample, 2)
    words = sample.lower().replace("’", "'").replace("'", "' ").split()
    enough = len(set(filter(str.isalpha, words))) >= FEWEST_WORDS or not sample.isascii()
    for guess in guesses:
        if guess.language in LANGUAGE_FILES and guess.proportion >= LEAST_SHARE:
            is_sure = enough and guess.probability >= LEAST_PROBABILITY
            if is_sure or not _NOT_ENGLISH[guess.language].isdisjoint(words):
                return str(guess.language)
    code = language_code(guesses[0].language)
    is_sure = enough and guesses[0].probability >= LEAST_PROBABILITY
    if len(sample.encode("ascii", "ignore")) < LEAST_ASCII * len(sample):
        return code if code and is_sure else UNDETERMINED
    # Short titles get wild guesses, lists of species pass for Latin, and part numbers for Xhosa.
    return code if is_sure and _LIKELY_IN_LATIN_SCRIPT.fullmatch(code) else ""

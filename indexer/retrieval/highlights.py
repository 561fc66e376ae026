"""Where a hit holds the query's words, as plain pieces of text: the caller escapes them."""

import re
from bisect import bisect
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from features.document import Document
from features.language import Language, rules_of
from features.text.cleaning import without_markup
from indexer.retrieval.tokens import WORD, stemmer, stems

PASSAGE_CHARACTERS = 240
_LEAD_IN = 40
_MOST_CHARACTERS = 200_000
_MOST_MARKS = 200
# "E. coli" is one term, but none runs on past the end of a clause.
_BREAK = re.compile(r"[,;:!?]\s|\w\w\.\s")


@dataclass(frozen=True, slots=True)
class Fragment:
    text: str
    marked: bool = False


class _Mark(NamedTuple):
    start: int
    end: int
    stem: str


def as_plain_text(document: Document) -> Document:
    """Without the tags and entities of HTML. A title loses only such as <i> and <sub>."""
    texts = (document.title, document.abstract, document.text, *document.claims)
    if not any("<" in text or "&" in text for text in texts):
        return document
    # Twice, since exports often escape their tags.
    title, abstract, text, *claims = (without_markup(without_markup(t)).strip() for t in texts)
    title = document.title if "\n\n" in title else title
    return replace(document, title=title, abstract=abstract, text=text, claims=tuple(claims))


def marked(text: str, wanted: Container[str], language: Language) -> tuple[Fragment, ...]:
    """The whole text, cut at the words whose stems are wanted."""
    return _spans(text, _marks(text, wanted, language))


def with_terms_marked(
    text: str, terms: Iterable[str], language: str = "en"
) -> tuple[Fragment, ...]:
    """The whole text, cut at each key-term in any inflection. The longer of two terms wins."""
    rules = rules_of(language)
    phrases = sorted({tuple(stems(term, rules)) for term in terms} - {()}, key=len, reverse=True)
    openings = {phrase[0] for phrase in phrases}
    words = list(WORD.finditer(text))
    found = tuple(stemmer(rules)(word[0].lower()) for word in words)
    marks: list[_Mark] = []
    for n, word in enumerate(words):
        if found[n] in openings and not (marks and word.start() < marks[-1].end):
            ends = (words[n + len(p) - 1].end() for p in phrases if found[n : n + len(p)] == p)
            end = next((e for e in ends if not _BREAK.search(text, word.start(), e)), None)
            marks += [_Mark(word.start(), end, found[n])] if end else []
    return _spans(text, marks)


def passage(text: str, wanted: Container[str], language: Language) -> tuple[Fragment, ...]:
    """The stretch that holds the most different wanted words, or else the opening."""
    text = " ".join(text[:_MOST_CHARACTERS].split())
    marks = list(islice(_marks(text, wanted, language), _MOST_MARKS))
    ends, found = [mark.end for mark in marks], [mark.stem for mark in marks]

    def variety(first: int) -> int:
        last = bisect(ends, marks[first].start + PASSAGE_CHARACTERS - _LEAD_IN)
        return len(set(found[first:last]))

    best = marks[max(range(len(marks)), key=variety)].start if marks else 0
    start = max(0, min(best - _LEAD_IN, len(text) - PASSAGE_CHARACTERS))
    end = start + PASSAGE_CHARACTERS
    # Whole words only, where the script has spaces.
    start = start and max(start, text.find(" ", start, best) + 1)
    if end < len(text) and (space := text.rfind(" ", best, end)) > 0:
        end = space
    cut = f"{'… ' if start else ''}{text[start:end]}{' …' if end < len(text) else ''}"
    return marked(cut, wanted, language)


def _spans(text: str, marks: Iterable[_Mark]) -> tuple[Fragment, ...]:
    spans, done = [], 0
    for mark in marks:
        spans += [
            Fragment(text[done : mark.start]),
            Fragment(text[mark.start : mark.end], marked=True),
        ]
        done = mark.end
    return tuple(span for span in (*spans, Fragment(text[done:])) if span.text)


def _marks(text: str, wanted: Container[str], language: Language) -> Iterator[_Mark]:
    stem_of = stemmer(language)
    for word in WORD.finditer(text):
        if (stem := stem_of(word[0].lower()) or word[0]) in wanted:
            yield _Mark(word.start(), word.end(), stem)

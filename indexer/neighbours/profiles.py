"""What is kept of a sampled document, so that it can be another's neighbour."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
import orjson

from features.document import Document
from features.kernels import Codes, Ids
from features.keys import KeyTerm, term_key
from features.language import language_of
from features.text.cleaning import tidy
from indexer.extractor import Extraction, Extractor
from indexer.neighbours.phrases import OPENING_CHARACTERS, Openings, short_title

VOTING_TERMS = 10
# Beyond these, a field holds a subject index or running text, and no choice of keywords.
MOST_KEYWORDS, LONGEST_KEYWORD = 50, 100

_ADDRESS = re.compile(r"[a-z]+://|urn:", re.IGNORECASE)
_WITH_ACRONYM = re.compile(r"(.+ .+) \(([A-Z][\w-]*[A-Z]s?)\)")


class Profile(NamedTuple):
    language: str
    title: str
    words: Ids  # of its opening
    counts: Codes
    terms: list[tuple[str, float]]  # the best, with their scores
    keywords: list[str]

    def to_bytes(self) -> bytes:
        header = orjson.dumps([self.language, self.title, self.terms, self.keywords])
        return header + b"\n" + self.words.astype("<i8").tobytes() + self.counts.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        header, _, arrays = data.partition(b"\n")
        language, title, terms, keywords = orjson.loads(header)
        words = np.frombuffer(arrays, "<i8", len(arrays) // 9)
        counts = np.frombuffer(arrays, np.uint8, offset=words.nbytes)
        return cls(language, title, words, counts, terms, keywords)


def profiles_of(documents: Sequence[Document], extractor: Extractor) -> list[Profile | None]:
    """None for a document in an unsupported language. A full text is judged by its start."""
    starts = [_start_of(document) for document in documents]
    extractions = extractor.analyse(starts, VOTING_TERMS)
    profiles: list[Profile | None] = [None] * len(documents)
    for language, positions in by_language(extractions):
        bags = Openings.of_documents([documents[n] for n in positions], language).bags
        words = np.split(bags.ids, bags.ends)
        counts = np.split(bags.counts.clip(max=255).astype(np.uint8), bags.ends)
        for row, n in enumerate(positions):
            terms = [(t.long_form or t.term, t.score) for t in extractions[n].terms]
            keywords = [t.long_form or t.term for t in own_keywords(documents[n], language)]
            title = short_title(documents[n])
            profiles[n] = Profile(language, title, words[row], counts[row], terms, keywords)
    return profiles


def _start_of(document: Document) -> Document:
    text, claims = document.text[: 2 * OPENING_CHARACTERS], document.claims[:1]
    return replace(document, text=text, claims=claims, language=language_of(document))


def by_language(extractions: Sequence[Extraction]) -> Iterator[tuple[str, list[int]]]:
    """Each supported language, with the positions of its documents."""
    for language in {each.language for each in extractions if each.supported}:
        yield language, [n for n, each in enumerate(extractions) if each.language == language]


def own_keywords(document: Document, language: str) -> list[KeyTerm]:
    """The assigned keywords that can serve as labels, one for each key."""
    found: dict[str, KeyTerm] = {}
    for keyword in map(tidy, document.keywords[:MOST_KEYWORDS]):
        if len(keyword) <= LONGEST_KEYWORD and not _ADDRESS.match(keyword):
            defined = _WITH_ACRONYM.fullmatch(keyword)
            long_form, acronym = defined.groups() if defined else ("", "")
            if key := term_key(long_form or keyword, language):
                found.setdefault(key, KeyTerm(keyword, key, 1.0, long_form, acronym))
    return list(found.values())

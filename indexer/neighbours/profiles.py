"""What is kept of a sampled document, so that it can be another's neighbour."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
import orjson

from features.candidates import Candidates
from features.candidates.batches import find_candidates
from features.document import Document
from features.kernels import Codes, Ids
from features.keys import KeyTerm, term_key
from features.statistics import Statistics
from features.statistics.lexicon import Lexicon
from features.text.cleaning import tidy
from features.text.headings import Zone
from indexer.neighbours.phrases import bags_of
from indexer.ranking.model import Columns, Model
from indexer.ranking.selection import select

FORMAT = 1
VOTING_TERMS = 10
# Beyond these, a field holds a subject index or running text, and no choice of keywords.
MOST_KEYWORDS, LONGEST_KEYWORD = 50, 100

_ADDRESS = re.compile(r"[a-z]+://|urn:", re.IGNORECASE)
_WITH_ACRONYM = re.compile(r"(.+ .+) \(([A-Z][\w-]*[A-Z]s?)\)")


class Profile(NamedTuple):
    language: str
    words: Ids  # of its opening
    counts: Codes
    titled: Ids  # the candidates in its title
    terms: list[tuple[str, float]]  # the best, with their scores
    keywords: list[str]

    def to_bytes(self) -> bytes:
        header = orjson.dumps([self.language, len(self.words), self.terms, self.keywords])
        ids = np.append(self.words, self.titled).astype("<i8")
        return header + b"\n" + self.counts.tobytes() + ids.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        header, _, arrays = data.partition(b"\n")
        language, size, terms, keywords = orjson.loads(header)
        counts, ids = np.frombuffer(arrays, np.uint8, size), np.frombuffer(arrays[size:], "<i8")
        return cls(language, ids[:size], counts, ids[size:], terms, keywords)


class Counted(NamedTuple):
    candidates: Ids
    profile: Profile | None  # None in an unsupported language


def count_documents(documents: Sequence[Document], model: Model) -> list[Counted]:
    """What a sampled document adds to the statistics, from one search for its candidates."""
    found = [Counted(np.empty(0, np.int64), None)] * len(documents)
    for positions, _, terms in find_candidates(documents):
        if terms:
            profiles = _profiles([documents[n] for n in positions], terms, model)
            counted = map(Counted, np.split(terms.ids, terms.ends), profiles)
            for position, own in zip(positions, counted, strict=True):
                found[position] = own
    return found


def _profiles(documents: list[Document], terms: Candidates, model: Model) -> Iterator[Profile]:
    context = model.context(terms, Statistics.empty(), Lexicon.merge([]))
    columns = Columns(context)
    scores = model.rank(columns)
    bags, language = bags_of(terms), terms.language.code
    titled = np.flatnonzero(terms.zone_counts[Zone.TITLE])
    for document, words, counts, in_title, winners in zip(
        documents,
        np.split(bags.ids, bags.ends),
        np.split(bags.counts.clip(max=255).astype(np.uint8), bags.ends),
        np.split(terms.ids[titled], titled.searchsorted(terms.ends)),
        select(context, scores, VOTING_TERMS, 0),
        strict=False,
    ):
        best = [(term.long_form or term.term, term.score) for term in winners.values()]
        keywords = [term.long_form or term.term for term in own_keywords(document, language)]
        yield Profile(language, words, counts, in_title, best, keywords)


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

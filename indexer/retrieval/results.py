"""What a search returns, with its highlights and feedback terms."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from features.keys import KeyTerm
from features.language import Language, rules_of
from indexer.cluster.documents import Query
from indexer.retrieval.collection import Collection, IndexedDocument
from indexer.retrieval.highlights import Fragment, marked, passage
from indexer.retrieval.timing import Timing, timing_of
from indexer.retrieval.tokens import stemmer, stems
from indexer.retrieval.topics import Topic
from indexer.stored.keyterms import first_day, first_filed


@dataclass(frozen=True)
class Copy:
    """Another publication of a hit's family, or one with the same abstract."""

    id: str
    index: str
    score: float
    date: str
    timing: Timing


@dataclass(frozen=True)
class Hit:
    """`shared` has the hit's key-terms that the topic has too. Scores only order one search.

    `filed` is its earliest priority or filing date, and `timing` sets it against the topic's.
    """

    id: str
    index: str
    rank: int
    score: float
    title: str
    date: str
    classes: Sequence[str]
    labels: Sequence[str]
    shared: Sequence[str]
    title_spans: Sequence[Fragment] = ()
    passage: Sequence[Fragment] = ()
    filed: str = ""
    timing: Timing = Timing.UNKNOWN
    copies: Sequence[Copy] = ()


@dataclass(frozen=True)
class Results:
    """One page of hits, out of `total` matches.

    `query` is the engine's query for those matches: count facets over it, or use it elsewhere.
    `feedback` has the best hits' key-terms, and `notes` whatever the user should be told.
    """

    hits: Sequence[Hit]
    total: int
    query: Query
    feedback: Sequence[str] = ()
    notes: Sequence[str] = ()

    def run(self) -> dict[str, float]:
        """Scores by id, for judgements that name documents: each copy has its own place."""
        copies = [(copy.id, copy.score) for hit in self.hits for copy in hit.copies]
        scored = [(hit.id, hit.score) for hit in self.hits] + copies
        return dict(sorted(scored, key=lambda pair: -pair[1]))

    def to_json(self) -> dict[str, Any]:
        return {
            "total": self.total,
            "hits": [asdict(hit) for hit in self.hits],
            "feedback": list(self.feedback),
            "notes": list(self.notes),
        }


def hits_of(entries: Sequence[IndexedDocument], topic: Topic, offset: int) -> list[Hit]:
    keys = {term.key for term in topic.terms}
    return [
        Hit(
            id=entry.document.id,
            index=entry.index,
            rank=rank,
            score=round(entry.score, 6),
            title=entry.document.title,
            date=_day_of(entry.document.date),
            classes=entry.document.classes,
            labels=entry.labels,
            shared=_outermost([term for term in entry.terms if term.key in keys], entry.language),
            filed=first_filed(entry.document) or "",
            timing=timing_of(entry.document, topic),
            copies=[_copy(copy, topic) for copy in entry.copies],
        )
        for rank, entry in enumerate(entries, start=offset + 1)
    ]


def _copy(entry: IndexedDocument, topic: Topic) -> Copy:
    document, score = entry.document, round(entry.score, 6)
    return Copy(document.id, entry.index, score, _day_of(document.date), timing_of(document, topic))


def highlighted(
    hits: Sequence[Hit],
    entries: Sequence[IndexedDocument],
    collection: Collection,
    topic: Topic,
    language: Language,
) -> list[Hit]:
    """The passage is from the abstract, unless the topic's words are only in the text."""
    stem_of = stemmer(language)
    wanted = {
        *topic.stem_weights(language),
        *(w.word for w in topic.words if not stem_of(w.word.lower())),
    }
    elsewhere = [
        wanted.isdisjoint(stems(entry.document.abstract, language))
        if wanted
        else not entry.document.abstract
        for entry in entries
    ]
    texts = (
        " ".join((entry.document.abstract, *entry.document.claims, entry.document.text))
        for entry in collection.completed(entries, elsewhere)
    )
    return [
        replace(
            hit,
            title_spans=marked(hit.title, wanted, language),
            passage=passage(text, wanted, language),
        )
        for hit, text in zip(hits, texts, strict=True)
    ]


def _outermost(terms: Sequence[KeyTerm], language: str) -> list[str]:
    """The terms inside no other: "support vector machine", but not "support vector"."""
    runs = [f" {' '.join(stems(term.term, rules_of(language)))} " for term in terms]
    return [
        term.term
        for term, run in zip(terms, runs, strict=True)
        if not any(run != other and run in other for other in runs)
    ]


def _day_of(date: str) -> str:
    return date[:10] if first_day(date) else date

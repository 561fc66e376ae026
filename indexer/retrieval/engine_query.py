"""A topic as an engine query. Users' words go into `match` queries only, so none is syntax."""

from collections.abc import Sequence
from itertools import accumulate

from indexer.cluster.documents import Query, any_of
from indexer.retrieval.collection import Layout
from indexer.retrieval.filters import exclusions
from indexer.retrieval.topics import Topic, Word
from indexer.stored.keyterms import CLASSES, KEY_TERM_TEXT, LABELS, class_levels

# Every engine takes 1,024 clauses. An analyser may split a word, so half are kept in reserve.
MOST_CLAUSES = 512
MOST_CLASSES = 30
FEW_WORDS = 8
_FIRST_IDEOGRAPH = "\u2e80"

TITLE_BOOST = 0.4
KEY_TERM_BOOST = 0.4
CLASS_BOOST = 0.2
FEEDBACK_BOOST = 1.0


def engine_query(layout: Layout, topic: Topic, filters: Sequence[Query] = ()) -> Query:
    """BM25 over the text and the key-term model, with each word at its weight."""
    query = {
        "must": [_any_word(layout, topic) if topic.words else {"match_all": {}}],
        "should": _classes(topic) if layout.has_keyterms else [],
        "filter": list(filters),
        "must_not": exclusions(layout, topic),
    }
    return {"bool": {name: clauses for name, clauses in query.items() if clauses}}


def with_feedback(query: Query, words: Sequence[Word]) -> Query:
    """The same matches, with those that hold the feedback's words ranked higher."""
    if not words:
        return query
    feedback = _matches(KEY_TERM_TEXT, FEEDBACK_BOOST, words)
    return {"bool": query["bool"] | {"should": query["bool"].get("should", []) + feedback}}


def _any_word(layout: Layout, topic: Topic) -> Query:
    boosts = dict.fromkeys(layout.titles, TITLE_BOOST) | dict.fromkeys(layout.bodies, 1.0)
    if layout.has_keyterms:
        boosts[KEY_TERM_TEXT] = KEY_TERM_BOOST
    # Each character of Chinese, Japanese or Korean becomes a clause.
    clauses = accumulate(1 if max(w.word) < _FIRST_IDEOGRAPH else len(w.word) for w in topic.words)
    words = topic.words[: max(1, sum(n * len(boosts) <= MOST_CLAUSES for n in clauses))]
    matches = [match for field, boost in boosts.items() for match in _matches(field, boost, words)]
    labelled = [_term(LABELS, form, 2 / len(words)) for form in topic.long_forms]
    return any_of(*matches, *labelled, *_all_words(layout, words))


def _all_words(layout: Layout, words: Sequence[Word]) -> list[Query]:
    """A boost for holding all of a short query, which repeating one word could else outscore."""
    if not 1 < len(words) <= FEW_WORDS:
        return []
    text = " ".join(word.word for word in words)
    match = {"query": text, "operator": "and", "boost": round(1 / len(words), 5)}
    return [{"match": {field: match}} for field in layout.bodies]


def _matches(field: str, boost: float, words: Sequence[Word]) -> list[Query]:
    """A clause for each word. Lucene scores one flat list twice as fast as weighted groups."""
    return [
        {"match": {field: {"query": w.word, "boost": round(boost * w.weight, 5)}}} for w in words
    ]


def _classes(topic: Topic) -> list[Query]:
    levels = class_levels(topic.classes)[:MOST_CLASSES]
    return [_term(CLASSES, level, CLASS_BOOST / len(levels) ** 0.5) for level in levels]


def _term(field: str, value: str, boost: float) -> Query:
    return {"term": {field: {"value": value, "boost": round(boost, 4)}}}

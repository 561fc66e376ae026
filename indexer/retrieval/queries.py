"""A topic as an engine query. Users' words go into `match` queries only, so none is syntax."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from indexer.corpus.queries import Query, any_of
from indexer.corpus.searchable import class_levels
from indexer.retrieval.collection import KEY_TERM_TEXT, Layout
from indexer.retrieval.filters import exclusions
from indexer.retrieval.topics import Topic, Word

# Every engine takes 1,024 clauses. An analyser may split a word, so half are kept in reserve.
MOST_CLAUSES = 512
MOST_CLASSES = 30
_FIRST_IDEOGRAPH = "\u2e80"

TITLE_BOOST = 0.4
KEY_TERM_BOOST = 0.4
CLASS_BOOST = 0.2
FEEDBACK_BOOST = 1.0


def engine_query(layout: Layout, topic: Topic, filters: Sequence[Query] = ()) -> Query:
    """BM25 over the text and the key-term model, with each word at its weight."""
    parts = {
        "must": [_any_word(layout, topic) if topic.words else {"match_all": {}}],
        "should": _classes(topic) if layout.has_keyterms else [],
        "filter": list(filters),
        "must_not": exclusions(layout, topic),
    }
    return {"bool": {name: clauses for name, clauses in parts.items() if clauses}}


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
    labelled = [_term("keyterms.labels", form, 2 / len(words)) for form in topic.long_forms]
    return any_of(*matches, *labelled)


def _matches(field: str, boost: float, words: Sequence[Word]) -> list[Query]:
    """Words of nearly the same weight share a clause, which keeps the query short."""
    steps: defaultdict[int, list[str]] = defaultdict(list)
    for word in words:
        steps[round(math.log(word.weight, 1.25))].append(word.word)
    return [
        {"match": {field: {"query": " ".join(group), "boost": float(f"{boost * 1.25**step:.3g}")}}}
        for step, group in steps.items()
    ]


def _classes(topic: Topic) -> list[Query]:
    levels = class_levels(topic.classes)[:MOST_CLASSES]
    return [_term("keyterms.classes", level, CLASS_BOOST / len(levels) ** 0.5) for level in levels]


def _term(field: str, value: str, boost: float) -> Query:
    return {"term": {field: {"value": value, "boost": round(boost, 4)}}}

"""A topic as an engine query. Users' words go into `match` queries only, so none is syntax."""

import math
from collections import defaultdict
from collections.abc import Sequence

from indexer.corpus.searchable import class_levels
from indexer.retrieval.collection import KEY_TERM_TEXT, Layout
from indexer.retrieval.filters import Clause, exclusions
from indexer.retrieval.topics import Topic, Word

# Every engine takes 1,024 clauses. An analyser may split a word, so half are kept in reserve.
MOST_CLAUSES = 512
MOST_CLASSES = 30

TITLE_BOOST = 0.4
KEY_TERM_BOOST = 0.4
CLASS_BOOST = 0.04
FEEDBACK_BOOST = 1.0


def engine_query(layout: Layout, topic: Topic, filters: Sequence[Clause] = ()) -> Clause:
    """BM25 over the text and the key-term model, with each word at its weight."""
    parts = {
        "must": [_any_word(layout, topic.words) if topic.words else {"match_all": {}}],
        "should": _classes(topic) if layout.has_keyterms else [],
        "filter": list(filters),
        "must_not": exclusions(layout, topic),
    }
    return {"bool": {name: clauses for name, clauses in parts.items() if clauses}}


def with_feedback(query: Clause, words: Sequence[Word]) -> Clause:
    """The same matches, with those that hold the feedback's words ranked higher."""
    if not words:
        return query
    feedback = _matches(KEY_TERM_TEXT, FEEDBACK_BOOST, words)
    return {"bool": query["bool"] | {"should": query["bool"].get("should", []) + feedback}}


def _any_word(layout: Layout, words: Sequence[Word]) -> Clause:
    boosts = dict.fromkeys(layout.titles, TITLE_BOOST) | dict.fromkeys(layout.bodies, 1.0)
    if layout.has_keyterms:
        boosts[KEY_TERM_TEXT] = KEY_TERM_BOOST
    kept = words[: max(1, MOST_CLAUSES // len(boosts))]
    return {
        "bool": {"should": [m for f, boost in boosts.items() for m in _matches(f, boost, kept)]}
    }


def _matches(field: str, boost: float, words: Sequence[Word]) -> list[Clause]:
    """Words of nearly the same weight share a clause, which keeps the query short."""
    steps: defaultdict[int, list[str]] = defaultdict(list)
    for word in words:
        steps[round(math.log(word.weight, 1.25))].append(word.word)
    return [
        {"match": {field: {"query": " ".join(group), "boost": float(f"{boost * 1.25**step:.3g}")}}}
        for step, group in steps.items()
    ]


def _classes(topic: Topic) -> list[Clause]:
    levels = class_levels(topic.classes)[:MOST_CLASSES]
    boost = round(CLASS_BOOST / math.sqrt(len(levels) or 1), 4)
    return [{"term": {"keyterms.classes": {"value": level, "boost": boost}}} for level in levels]

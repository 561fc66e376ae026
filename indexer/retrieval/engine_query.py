"""A topic as an engine query. Users' words go into `match` queries only, so none is syntax."""

from collections.abc import Sequence
from itertools import accumulate

from indexer.cluster.documents import Query, any_of, equal, every
from indexer.retrieval.collection import Layout
from indexer.retrieval.feedback import NO_FEEDBACK, Feedback
from indexer.retrieval.filters import exclusions
from indexer.retrieval.topics import Topic, Word
from indexer.stored.keyterms import CLASSES, KEY_TERM_TEXT, KEYS, class_levels, has_label

# A long topic's lighter words are sought in the bodies only: each clause costs the engine time.
MOST_WORDS_IN_SHORT_FIELDS = 40
MOST_CLASSES = 30
FEW_WORDS = 8
_FIRST_IDEOGRAPH = "\u2e80"

TITLE_BOOST = 0.48
KEY_TERM_BOOST = 0.26
CLASS_BOOST = 0.1
# The feedback's words, which are sought in key-terms only, weigh this much beside the topic's at 1.
FEEDBACK_BOOST = 1.69
# A document with none of the topic's words matches if it has this many of the agreed key-terms.
AGREED_TERMS = 2


def engine_query(
    layout: Layout, topic: Topic, filters: Sequence[Query] = (), feedback: Feedback = NO_FEEDBACK
) -> Query:
    """BM25 over the text and the key-term model, with each word at its weight."""
    words = _affordable(topic.words, layout.most_clauses // len(_boosts(layout)))
    labels = dict.fromkeys((*topic.long_forms, *topic.labels))
    matching = [
        *_matches(layout, words),
        *(_label(label, 2 / len(words)) for label in labels),
        *_all_words(layout, words),
        *_related(feedback),
    ]
    required = any_of(*matching) if words else {"match_all": {}}
    optional = [*_feedback_matches(layout, feedback), *_classes(topic) * layout.has_keyterms]
    return _boolean(required, optional, filters, exclusions(layout, topic))


def feedback_query(
    layout: Layout, topic: Topic, filters: Sequence[Query], feedback: Feedback, known: list[str]
) -> Query:
    """The matches of `engine_query` whose key-terms are nearest, less the `known` ids."""
    words = _affordable(topic.words, layout.most_clauses // len(_boosts(layout)))
    own = _in_field(KEY_TERM_TEXT, words[:MOST_WORDS_IN_SHORT_FIELDS], 1.0)
    required = any_of(*own, *_related(feedback))
    left_out = [*exclusions(layout, topic), {"ids": {"values": known}}]
    return _boolean(required, _feedback_matches(layout, feedback), filters, left_out)


def _boolean(
    required: Query, optional: list[Query], filters: Sequence[Query], left_out: list[Query]
) -> Query:
    query = {"must": [required], "should": optional, "filter": list(filters), "must_not": left_out}
    return {"bool": {name: clauses for name, clauses in query.items() if clauses}}


def with_post_filter(query: Query) -> tuple[Query, Query | None]:
    """A query and a post-filter that give the hits and scores of an `engine_query`.

    Lucene scores one flat list of clauses several times faster than a required list beside an
    optional one, so what is required is checked afterwards.
    """
    clauses = dict(query["bool"])
    optional, (required,) = clauses.pop("should", None), clauses["must"]
    if not optional or "bool" not in required:
        return query, None
    flat = any_of(*required["bool"]["should"], *optional)
    return {"bool": clauses | {"must": [flat]}}, required


def _boosts(layout: Layout) -> dict[str, float]:
    boosts = dict.fromkeys(layout.titles, TITLE_BOOST) | dict.fromkeys(layout.bodies, 1.0)
    return boosts | ({KEY_TERM_TEXT: KEY_TERM_BOOST} if layout.has_keyterms else {})


def _affordable(words: Sequence[Word], most_clauses: int) -> Sequence[Word]:
    # Each character of Chinese, Japanese or Korean becomes a clause.
    clauses = accumulate(1 if max(w.word) < _FIRST_IDEOGRAPH else len(w.word) for w in words)
    return words[: max(1, sum(n <= most_clauses for n in clauses))]


def _feedback_matches(layout: Layout, feedback: Feedback) -> list[Query]:
    words = _affordable(feedback.words, layout.most_clauses // 4)
    return _in_field(KEY_TERM_TEXT, words, FEEDBACK_BOOST)


def _related(feedback: Feedback) -> list[Query]:
    """A word or one term in common with the best hits would let in half the collection."""
    if len(feedback.agreed) < AGREED_TERMS:
        return []
    terms = [equal(KEYS, key) for key in feedback.agreed]
    enough = {"bool": {"should": terms, "minimum_should_match": AGREED_TERMS}}
    return [every(enough)]


def _all_words(layout: Layout, words: Sequence[Word]) -> list[Query]:
    """A boost for holding all of a short query, which repeating one word could else outscore."""
    if not 1 < len(words) <= FEW_WORDS:
        return []
    text = " ".join(word.word for word in words)
    match = {"query": text, "operator": "and", "boost": round(1 / len(words), 5)}
    return [layout.reaching(field, {"match": {field: match}}) for field in layout.bodies]


def _matches(layout: Layout, words: Sequence[Word]) -> list[Query]:
    """A clause for each word. Lucene scores one flat list twice as fast as weighted groups."""
    heaviest = words[:MOST_WORDS_IN_SHORT_FIELDS]
    return [
        layout.reaching(field, clause)
        for field, boost in _boosts(layout).items()
        for clause in _in_field(field, words if field in layout.bodies else heaviest, boost)
    ]


def _in_field(field: str, words: Sequence[Word], boost: float) -> list[Query]:
    return [
        {"match": {field: {"query": w.word, "boost": round(boost * w.weight, 5)}}} for w in words
    ]


def _classes(topic: Topic) -> list[Query]:
    levels = class_levels(topic.classes)[:MOST_CLASSES]
    return [_term(CLASSES, level, CLASS_BOOST / len(levels) ** 0.5) for level in levels]


def _label(label: str, boost: float) -> Query:
    return {"bool": has_label(label)["bool"] | {"boost": round(boost, 4)}}


def _term(field: str, value: str, boost: float) -> Query:
    return {"term": {field: {"value": value, "boost": round(boost, 4)}}}

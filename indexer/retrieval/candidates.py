"""The hits that we rank: a first query finds a few, and their key-terms widen a second one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from indexer.cluster import Refusal
from indexer.cluster.documents import Query, count
from indexer.retrieval.collection import Collection, IndexedDocument
from indexer.retrieval.engine_query import engine_query, with_post_filter
from indexer.retrieval.feedback import NO_FEEDBACK, Feedback, feedback_of
from indexer.retrieval.filters import possible_prior_art
from indexer.retrieval.pool import language_among
from indexer.retrieval.topics import Topic

FIRST_HITS = 20
POOL_SIZE = 150


@dataclass(frozen=True)
class Candidates:
    """The engine's best hits for `query`, in its own order, out of `total` matches.

    `topic_scores` has, for each, the engine's score for the topic without the feedback.
    """

    query: Query
    entries: list[IndexedDocument]
    topic_scores: list[float]
    total: int
    feedback: Feedback


def candidates(
    collection: Collection, topic: Topic, filters: Sequence[Query] = (), size: int = POOL_SIZE
) -> Candidates:
    """Both queries carry the filters, so feedback comes only from documents that pass them."""
    first: list[IndexedDocument] = []
    if topic.words and collection.layout.has_keyterms:
        _, first = _search(collection, topic, filters, NO_FEEDBACK, FIRST_HITS)
    allowed = possible_prior_art(first, topic)
    feedback = feedback_of(allowed, topic, language_among(allowed, topic))
    query, found = _search(collection, topic, filters, feedback, size)
    total = len(found) if len(found) < size else count(collection.cluster, collection.index, query)
    if topic.words:
        lacking = [n < POOL_SIZE and not entry.document.abstract for n, entry in enumerate(found)]
        found = collection.completed(found, lacking)
    kept = possible_prior_art(found, topic)
    scores = _topic_scores(kept, first, found)
    return Candidates(query, kept, scores, total - len(found) + len(kept), feedback)


def _search(
    collection: Collection,
    topic: Topic,
    filters: Sequence[Query],
    feedback: Feedback,
    size: int,
) -> tuple[Query, list[IndexedDocument]]:
    """An n-gram or synonym analyser makes many clauses of each word, so fewer may have to do."""
    query = engine_query(collection.layout, topic, filters, feedback)
    scored, post_filter = with_post_filter(query)
    try:
        return query, collection.search(scored, size, post_filter)
    except Refusal as refusal:
        if "clause" not in str(refusal).lower() or len(topic.words) + len(feedback.words) < 2:
            raise
    if len(topic.words) > max(1, len(feedback.words)):
        topic = replace(topic, words=topic.words[: len(topic.words) // 2])
    else:
        feedback = replace(feedback, words=feedback.words[: len(feedback.words) // 2])
    return _search(collection, topic, filters, feedback, size)


def _topic_scores(
    entries: Sequence[IndexedDocument],
    first: Sequence[IndexedDocument],
    second: Sequence[IndexedDocument],
) -> list[float]:
    """The first query's score, or for a hit that it did not list, an estimate below its last."""
    if not (first and second):
        return [entry.score for entry in entries]
    known = {(entry.index, entry.document.id): entry.score for entry in first}
    # Where it listed all its matches, the others hold none of the topic's words.
    ceiling = first[-1].score if len(first) == FIRST_HITS else 0.0
    peer = second[:FIRST_HITS][-1].score or 1.0
    return [known.get((e.index, e.document.id), ceiling * min(1, e.score / peer)) for e in entries]

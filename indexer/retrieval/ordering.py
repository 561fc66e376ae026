"""One order for all pages: the first from a small pool, the next from a deep one, then the rest."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from indexer.retrieval.candidates import DEEP_POOL, Matches
from indexer.retrieval.collection import DEEPEST_HIT, IndexedDocument
from indexer.retrieval.pool import Pool
from indexer.retrieval.rerank import scores_of
from indexer.retrieval.topics import Topic

FIRST_PAGE = 10

Entries = list[IndexedDocument]


class Ordered(NamedTuple):
    entries: Entries
    total: int


def ordered(matches: Matches, needed: int, fold: Callable[[Entries], Entries]) -> Ordered:
    """At least `needed` hits, if there are so many. `fold` makes one hit of several."""
    first = _ranked(matches.first.entries, matches.topic, lowest=2)
    hits = fold(first)
    if matches.first.are_all or needed <= min(FIRST_PAGE, len(hits)):
        return Ordered(hits, matches.total - matches.first.left_out)
    shown = {member.address for hit in hits[:FIRST_PAGE] for member in (hit, *hit.copies)}
    first_page = [entry for entry in first if entry.address in shown]
    size = max(needed, DEEP_POOL)
    while True:
        deeper = matches.deeper(size)
        later = _after_first_page(deeper.entries, matches.topic)
        hits = fold(first_page + [entry for entry in later if entry.address not in shown])
        if len(hits) >= needed or deeper.are_all or size == DEEPEST_HIT:
            return Ordered(hits, matches.total - max(deeper.left_out, matches.first.left_out))
        size = min(2 * size, DEEPEST_HIT)  # families have left the page short


def _after_first_page(entries: Entries, topic: Topic) -> Entries:
    """The pool with scores from 1 to 2, then the rest in the engine's order, below 1."""
    pool, rest = _ranked(entries[:DEEP_POOL], topic, lowest=0), entries[DEEP_POOL:]
    return [
        *(replace(entry, score=1 + entry.score / (1 + pool[0].score)) for entry in pool),
        *(replace(entry, score=entry.score / (1 + rest[0].score)) for entry in rest),
    ]


def _ranked(pool: Sequence[IndexedDocument], topic: Topic, lowest: float) -> Entries:
    if not pool:
        return []
    scores = scores_of(Pool.of(pool, topic))
    scores += lowest - scores.min()
    ours = (replace(e, score=score) for e, score in zip(pool, scores.tolist(), strict=True))
    return sorted(ours, key=lambda entry: -entry.score)

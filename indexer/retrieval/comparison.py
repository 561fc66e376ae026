"""Will it help on my data? The engine's BM25, the same with key-terms, and our own search."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, Literal, NamedTuple

from features.document import Document
from indexer.cluster.documents import Query, any_of
from indexer.errors import InputError, KeytermsError
from indexer.retrieval.collection import Collection
from indexer.retrieval.searcher import Searcher
from indexer.stored.keyterms import KEY_TERM_TEXT

DEPTH = 100
_FIRST_PAGE = 10
_Z_FOR_95_PERCENT = 1.96

Basis = Literal["judgements", "held-out titles"]


class JudgedQuery(NamedTuple):
    text: str
    relevant: frozenset[str]


@dataclass(frozen=True)
class SystemScore:
    """`gain` is over BM25's MAP, and lies within `margin` of the truth with 95% confidence."""

    system: str
    map: float
    recall_at_10: float
    gain: float
    margin: float


@dataclass(frozen=True)
class Comparison:
    basis: Basis
    queries: int
    scores: list[SystemScore]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def with_keyterms(query: Query, text: str) -> Query:
    """The recipe for a user's own query: the same hits, with key-terms counting in their order."""
    return {"bool": {"must": query, "should": {"match": {KEY_TERM_TEXT: {"query": text}}}}}


def compare(searcher: Searcher, queries: Sequence[JudgedQuery], basis: Basis) -> Comparison:
    collection = searcher.collection
    if not collection.layout.has_keyterms:
        name = collection.index
        raise KeytermsError(f'"{name}" has no key-terms yet. Add them with: keyterms run {name}')
    if len(queries) < 2:
        raise InputError(
            f"A comparison needs two queries with {basis}, and has {len(queries)}.\n"
            'Check that each query\'s "id" is the first column of its judgements.'
        )

    bm25 = _most_fields(collection)
    systems: dict[str, Callable[[str], list[str]]] = {
        "BM25": lambda text: _ids(collection, bm25(text)),
        "BM25 with keyterms.text": lambda text: _ids(collection, with_keyterms(bm25(text), text)),
        "keyterms search": lambda text: [
            hit.id for hit in searcher.search(text, top=DEPTH, highlight=False).hits
        ],
    }
    found = {name: [rank(query.text) for query in queries] for name, rank in systems.items()}
    scores = [_score(name, queries, own, found["BM25"]) for name, own in found.items()]
    if not any(score.map for score in scores):
        raise InputError("No search found any relevant document. Check the documents' ids.")
    return Comparison(basis, len(queries), scores)


def _most_fields(collection: Collection) -> Callable[[str], Query]:
    """What a `multi_match` of that type would score, if it could reach nested fields."""
    layout = collection.layout
    fields = [*layout.titles, *layout.bodies]
    return lambda text: any_of(
        *(layout.reaching(field, {"match": {field: {"query": text}}}) for field in fields)
    )


def _ids(collection: Collection, query: Query) -> list[str]:
    scoped = {"bool": {"must": query, "filter": [collection.scope] if collection.scope else []}}
    body = {"query": scoped, "size": DEPTH, "_source": False, "track_total_hits": False}
    return [hit["_id"] for hit in collection.cluster.search(collection.index, body)["hits"]["hits"]]


def _score(
    name: str, queries: Sequence[JudgedQuery], found: list[list[str]], by_bm25: list[list[str]]
) -> SystemScore:
    precisions = list(map(average_precision, queries, found))
    gains = [
        p - b for p, b in zip(precisions, map(average_precision, queries, by_bm25), strict=True)
    ]
    recalls = (
        len(query.relevant.intersection(ids[:_FIRST_PAGE])) / len(query.relevant)
        for query, ids in zip(queries, found, strict=True)
    )
    margin = _Z_FOR_95_PERCENT * stdev(gains) / math.sqrt(len(gains))
    return SystemScore(name, fmean(precisions), fmean(recalls), fmean(gains), margin)


def average_precision(query: JudgedQuery, ids: Iterable[str]) -> float:
    ranks = [rank for rank, id in enumerate(dict.fromkeys(ids), 1) if id in query.relevant]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(query.relevant)


def judged_queries(queries: Iterable[Document], qrels: Path) -> list[JudgedQuery]:
    """Those of the queries that have a relevant document."""
    relevant = _relevant(qrels)
    return [
        JudgedQuery(" ".join((q.title, q.abstract, q.text)).strip(), frozenset(relevant[id]))
        for q in queries
        if (id := str(q.extra.get("_id", q.id))) in relevant
    ]


def _relevant(qrels: Path) -> Mapping[str, set[str]]:
    relevant = defaultdict(set)
    with qrels.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                # BEIR's files have a heading, and lack TREC's second column.
                query, *unused, id, grade = line.split() or ("", "", "0")
                if len(unused) > 1:
                    raise ValueError
                if (number, grade) != (1, "score") and float(grade) > 0:
                    relevant[query].add(id)
            except ValueError:
                raise InputError(
                    f"{qrels}, line {number}: Write a judgement as QUERY 0 DOCUMENT GRADE, "
                    "such as: q1 0 doc-17 1"
                ) from None
    return dict(relevant)

"""What the engine does without us, on title and abstract as one field with the English analyser."""

from dataclasses import dataclass
from typing import Any, Self

from benchmarks.retrieval_tasks import DEPTH, Ranking, Task, collection_of, exists
from es_templates import compose, load_template
from features.document import Document
from indexer.cluster import Action, Cluster, path
from indexer.cluster.documents import refresh

_ENGLISH = {"type": "text", "analyzer": "english"}
_MAPPING = {
    "properties": {
        "all": _ENGLISH | {"fields": {"lm": _ENGLISH | {"similarity": "keyterms_lm"}}},
        "date": {"type": "date"},
    }
}
# The best of 14 settings on the patent topics.
TUNED = {
    "min_term_freq": 1,
    "min_doc_freq": 2,
    "max_query_terms": 50,
    "minimum_should_match": "0",
    "boost_terms": 1,
}


@dataclass(frozen=True)
class Baselines:
    cluster: Cluster
    index: str

    @classmethod
    def prepared(cls, cluster: Cluster, task: Task, index: str) -> Self:
        if not exists(cluster, index):
            template = compose(load_template("lm_similarity"), {"mappings": _MAPPING})
            cluster.create_index(index, template)
            cluster.bulk(
                Action("index", index, d.id, {"all": _text(d), "date": d.date or None})
                for d in collection_of(task)
            )
            cluster.request("POST", path(index, "_forcemerge"), params={"max_num_segments": 1})
            refresh(cluster, index)
        return cls(cluster, index)

    def bm25(self, asked: Document) -> Ranking:
        return self._ranking({"match": {"all": _text(asked)}}, asked)

    def lm_dirichlet(self, asked: Document) -> Ranking:
        return self._ranking({"match": {"all.lm": _text(asked)}}, asked)

    def more_like_this(self, asked: Document, **settings: Any) -> Ranking:
        like = {"fields": ["all"], "like": _text(asked), **settings}
        return self._ranking({"more_like_this": like}, asked)

    def _ranking(self, query: dict[str, Any], asked: Document) -> Ranking:
        """Under the filters that `similar` applies."""
        left_out: list[Any] = []
        if excluded := asked.extra.get("exclude"):
            left_out.append({"ids": {"values": excluded}})
        if asked.date:
            left_out.append({"range": {"date": {"gte": asked.date}}})
        return engine_ranking(
            self.cluster, self.index, {"bool": {"must": [query], "must_not": left_out}}
        )


def engine_ranking(cluster: Cluster, index: str, query: dict[str, Any]) -> Ranking:
    body = {"query": query, "size": DEPTH, "_source": False, "track_total_hits": False}
    return {hit["_id"]: hit["_score"] for hit in cluster.search(index, body)["hits"]["hits"]}


def _text(document: Document) -> str:
    return f"{document.title} {document.abstract} {document.text}"

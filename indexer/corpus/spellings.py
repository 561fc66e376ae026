"""Finds the common labels whose first writer used a form that the collection mostly does not."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from features.keys import fold, term_key
from indexer.cluster import Cluster
from indexer.corpus.counts import LABELS
from indexer.corpus.queries import every
from indexer.corpus.rules import Rule
from indexer.corpus.scope import scope_of

MIN_DOCUMENTS = 5
# Users save filters by label, so only a clear majority is worth a change.
MAJORITY = 2 / 3

_LABELS_CHECKED = 100
_DOCUMENTS_READ = 20


def find_respellings(cluster: Cluster, index: str) -> list[Rule]:
    """As "augment reality" to "augmented reality". Case and plural are let be."""
    source = {"includes": ["keyterms.terms", "keyterms.language"]}
    sample = {"size": _DOCUMENTS_READ, "_source": source}
    labels = {"field": LABELS, "size": _LABELS_CHECKED, "min_doc_count": MIN_DOCUMENTS}
    aggregation = {"terms": labels, "aggs": {"sample": {"top_hits": sample}}}
    # The first documents are those that chose the label.
    shuffled = {
        "function_score": {
            "query": every(scope_of(cluster, index)),
            "functions": [{"random_score": {"seed": 1, "field": "_seq_no"}}],
            "boost_mode": "replace",
        }
    }
    reply = cluster.search(index, {"size": 0, "query": shuffled, "aggs": {"labels": aggregation}})
    return [
        Rule("respell", bucket["key"], better)
        for bucket in reply.get("aggregations", {}).get("labels", {}).get("buckets", ())
        if (better := _better(bucket["key"], bucket["sample"]["hits"]["hits"]))
    ]


def _better(label: str, hits: list[Any]) -> str | None:
    spellings = Counter(_spellings(label, hits))
    rivals = Counter(_form(each) for each in spellings.elements() if _form(each) != _form(label))
    for form, uses in rivals.items():
        if uses >= max(MIN_DOCUMENTS, MAJORITY * spellings.total()):
            own = [each for each, _ in spellings.most_common() if _form(each) == form]
            # Capitals mostly come from titles.
            plainest = min(own, key=lambda each: sum(map(str.isupper, each)))
            return plainest.lower() if label.islower() else plainest
    return None


def _form(spelling: str) -> str:
    return "-".join(map(fold, spelling.split("-")))


def _spellings(label: str, hits: list[Any]) -> Iterator[str]:
    for hit in hits:
        stored = hit.get("_source", {}).get("keyterms", {})
        language = stored.get("language", "")
        key = term_key(label, language)
        for term in stored.get("terms", ()):
            # An acronym has its long form's key, and is no spelling of it.
            if term["key"] == key == term_key(term["term"], language):
                yield term["term"]

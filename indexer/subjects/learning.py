"""When an index learns its subjects, and the sample that it learns from."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from features.document import Document
from indexer.cluster import Cluster
from indexer.cluster.documents import Query, any_of, every
from indexer.errors import InputError
from indexer.statistics.records import rank_of
from indexer.statistics.snapshots import CHANGE_THAT_MATTERS, current_snapshot
from indexer.stored.hits import document_of, wanted_fields
from indexer.stored.jobs import Job
from indexer.stored.shards import ConcreteIndex, count_documents
from indexer.subjects.scoring import learn
from indexer.subjects.store import Stored, load_assigner, load_reader, save_learned

MOST_DOCUMENTS = 10_000
MOST_CHARACTERS = 60_000_000
# Every document gets its subjects again when the examples have grown or shrunk by this factor.
FACTOR_TO_REWRITE = 2
# A watch waits this many times as long as learning took, before it learns again.
_PAUSE = 10
_PAGE = 100


class Learner:
    """Learns for a new vocabulary, and again when the documents or their keywords have changed."""

    def __init__(self, cluster: Cluster, full: bool) -> None:
        self._cluster = cluster
        self._always = full
        self._not_before = 0.0

    def update(
        self,
        job: Job,
        stored: Stored,
        indices: list[ConcreteIndex],
        report: Callable[[int], None],
    ) -> bool:
        """Whether it has learned. `report` is told how many documents have been read."""
        started, cluster = time.monotonic(), self._cluster
        if stored.learned and started < self._not_before:
            return False
        snapshot = current_snapshot(cluster, job.destination)
        keyworded = count_documents(cluster, indices, _has_keywords(job))
        # Each name of a collection has its own snapshot.
        snapshots = {job.index: snapshot.version if snapshot else 0}
        last = stored.learned.details if stored.learned else {}
        if last and not self._always:
            is_same = last["snapshots"].get(job.index) == snapshots[job.index]
            change = abs(keyworded - last["keyworded"].get(job.index, 0))
            if is_same and change < max(1, CHANGE_THAT_MATTERS * keyworded):
                return False
        learned = learn(load_reader(cluster, stored), _sample(cluster, job, indices, report))
        is_copy = last.get("is_copy") and learned.size < last["examples"] / 2
        if is_copy:  # it knows more than this index can teach yet
            learned = load_assigner(cluster, stored).learned
        fewer, more = sorted((learned.size, last.get("rewritten_at", 0)))
        rewrites = more >= FACTOR_TO_REWRITE * fewer
        save_learned(
            cluster,
            stored,
            learned,
            is_copy=is_copy,
            snapshots=last.get("snapshots", {}) | snapshots,
            keyworded=last.get("keyworded", {}) | {job.index: keyworded},
            rewritten_at=learned.size if rewrites else last["rewritten_at"],
        )
        self._always = False
        self._not_before = time.monotonic() + _PAUSE * (time.monotonic() - started)
        return True


def _has_keywords(job: Job) -> Query:
    return any_of(*({"exists": {"field": path}} for path in job.fields.paths["keywords"]))


def _sample(
    cluster: Cluster, job: Job, indices: Sequence[ConcreteIndex], report: Callable[[int], None]
) -> Iterator[Document]:
    """Documents drawn at random, those with keywords first, up to both limits."""
    drawn, characters = _draw(cluster, job, indices), 0
    for start in range(0, len(drawn), _PAGE):
        report(start)
        for number, own in groupby(sorted(drawn[start : start + _PAGE]), lambda each: each[0]):
            index, ids = indices[number], [id for _, id in own]
            query = every(index.filter, {"ids": {"values": ids}})
            size = min(len(ids), index.largest_page)
            body = {"query": query, "size": size, **wanted_fields(index, job.fields)}
            hits = cluster.search(index.name, body)["hits"]["hits"]
            for hit in sorted(hits, key=lambda hit: hit["_id"]):
                with suppress(InputError):  # the write pass reports it
                    document = document_of(hit, job.fields, cluster.settings.language)
                    characters += document.characters
                    if document.characters:
                        yield document
                if characters > MOST_CHARACTERS:
                    return


def _draw(cluster: Cluster, job: Job, indices: Sequence[ConcreteIndex]) -> list[tuple[int, str]]:
    """The number of each document's index, and its id. An index has its share by its size."""
    sizes = [count_documents(cluster, [index]) for index in indices]
    functions = [{"random_score": {}}, {"filter": _has_keywords(job), "weight": 2}]
    scoring = {"functions": functions, "score_mode": "sum", "boost_mode": "replace"}
    drawn = []
    for number, (index, size) in enumerate(zip(indices, sizes, strict=True)):
        body = {
            "query": {"function_score": {"query": every(index.filter), **scoring}},
            "size": min(index.largest_page, math.ceil(MOST_DOCUMENTS * size / max(sum(sizes), 1))),
            "stored_fields": [],
            "track_total_hits": False,
        }
        hits = cluster.search(index.name, body)["hits"]["hits"]
        drawn += [(hit["_score"] < 2, rank_of(hit["_id"]), number, hit["_id"]) for hit in hits]
    return [(number, id) for _, _, number, id in sorted(drawn)]

"""How many of an index's documents have key-terms, and why each of the others has none."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from features.language_files import LANGUAGE_FILES
from indexer.cluster import Cluster
from indexer.cluster.documents import Query, any_of, count, equal, every
from indexer.stored import copies
from indexer.stored.jobs import Job
from indexer.stored.keyterms import FIELD, FLAGS, HAS_KEYTERMS, KEYS, LANGUAGE, LANGUAGE_FLAG
from indexer.stored.shards import ConcreteIndex, count_documents, shards_of
from indexer.sync.failures import count_failures, list_failures
from indexer.sync.feed import Cursor, unread
from indexer.sync.leases import read_cursors

# So many documents of one kind are looked up by their ids. Any more are taken to exist.
_MOST_IDS = 10_000
_READABLE = ("", *LANGUAGE_FILES)
_IS_READABLE = any_of(
    {"terms": {FLAGS: [LANGUAGE_FLAG + code for code in _READABLE]}},
    {"terms": {LANGUAGE: list(_READABLE)}},  # format 1
)
_COVERED = {"exists": {"field": KEYS}}
_EMPTY = every(HAS_KEYTERMS, _IS_READABLE, but=[_COVERED])
_UNSUPPORTED = every(HAS_KEYTERMS, but=[_COVERED, _IS_READABLE])

REASONS = {
    "failed": "failed",
    "empty": "with no usable text",
    "unsupported": "in an unsupported language",
    "waiting": "not yet read",
}


@dataclass(frozen=True)
class Coverage:
    """Each of the `documents` counts once among the rest. A `covered` one has a key-term."""

    documents: int
    covered: int
    failed: int
    empty: int
    unsupported: int
    waiting: int

    @property
    def reasons(self) -> dict[str, str]:
        """A phrase for each kind of document that there is without key-terms."""
        counts = {kind: getattr(self, kind) for kind in REASONS}
        return {kind: f"{n:,} {REASONS[kind]}" for kind, n in counts.items() if n}

    def describe(self) -> str:
        text = f"{self.covered:,} of {self.documents:,} documents have key-terms."
        return f"{text} The rest: {', '.join(self.reasons.values())}." if self.reasons else text


def coverage_of(cluster: Cluster, job: Job, indices: list[ConcreteIndex]) -> Coverage:
    """Counts the documents that the index has now, whatever is left of deleted ones."""
    documents = count_documents(cluster, indices)
    failures = list_failures(cluster, job.index, _MOST_IDS)
    has_failed = _among((failure.index, failure.id) for failure in failures)
    failed = count_documents(cluster, indices, has_failed) if failures else 0
    if len(failures) == _MOST_IDS:
        failed = min(documents, failed + count_failures(cluster, job.index) - _MOST_IDS)
    sound = every(but=[has_failed])
    if job.into:
        covered = count(cluster, job.into, _COVERED)
        empty, unsupported = (
            _count_originals(cluster, job, indices, kind, sound) for kind in (_EMPTY, _UNSUPPORTED)
        )
        uncopied = _count_uncopied(cluster, job, indices, sound) if covered else 0
    else:
        covered = count_documents(cluster, indices, every(_COVERED, sound))
        empty, unsupported = (
            count_documents(cluster, indices, every(kind, sound)) if covered < documents else 0
            for kind in (_EMPTY, _UNSUPPORTED)
        )
        uncopied = 0
    # Any more are copies of deleted documents, or were written between two of these requests.
    rest = max(0, documents - failed - empty - unsupported)
    covered = max(0, min(covered, rest - uncopied))
    return Coverage(documents, covered, failed, empty, unsupported, rest - covered)


def _among(documents: Iterable[tuple[str, str]]) -> Query:
    """Each is given by its index and id."""
    ids = defaultdict(list)
    for index, id in documents:
        ids[index].append(id)
    return any_of(*(every(equal("_index", name), {"ids": {"values": ids[name]}}) for name in ids))


def _count_originals(
    cluster: Cluster, job: Job, indices: list[ConcreteIndex], kind: Query, sound: Query
) -> int:
    """The documents whose copies are of this kind."""
    body = {"query": kind, "size": _MOST_IDS, "_source": [f"{FIELD}.origin"]}
    found = cluster.search(job.into, body, allow=(404,))
    if not (hits := found["hits"]["hits"] if found else []):
        return 0
    origins = (hit["_source"][FIELD]["origin"] for hit in hits)
    originals = _among((origin["index"], origin["id"]) for origin in origins)
    more = int(found["hits"]["total"]["value"]) - len(hits)
    return count_documents(cluster, indices, every(originals, sound)) + more


def _count_uncopied(cluster: Cluster, job: Job, indices: list[ConcreteIndex], sound: Query) -> int:
    """Only a document that was written since the last run can lack its copy."""
    cursors, uncopied = read_cursors(cluster, indices), 0
    for shard in shards_of(cluster, job, indices, refreshable=True):
        if query := unread(shard, cursors.get(shard.key, Cursor()), "written"):
            index = shard.index
            body = {"query": every(query, sound), "size": index.largest_page, "_source": False}
            hits = cluster.search(index.name, body, params=shard.params)["hits"]["hits"]
            ids = [copies.copy_id(index, hit) for hit in hits]
            uncopied += max(0, len(ids) - count(cluster, job.into, {"ids": {"values": ids}}))
    return uncopied

"""`--dry-run`: what a run would do, worked out on a sample. Nothing is written."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from indexer.cluster import Cluster
from indexer.cluster.documents import Hit, count, every
from indexer.settings import Settings
from indexer.stored import safety
from indexer.stored.hits import wanted_fields
from indexer.stored.jobs import Job
from indexer.stored.keyterms import MAPPING
from indexer.stored.shards import ConcreteIndex, Shard, count_documents, indices_in, uuid_of
from indexer.sync.context import RunContext
from indexer.sync.failures import Failure
from indexer.sync.survey import Surveyor
from indexer.sync.write import Item, extract, read_item

SAMPLES = 5
FACETS = 20


@dataclass(frozen=True)
class Sample:
    id: str
    title: str
    terms: Sequence[str]
    labels: Sequence[str]


@dataclass(frozen=True)
class Preview:
    """`mapping` would be put on the indices in `changed`. `facets` count those `read`."""

    documents: int
    read: int
    changed: list[str]
    mapping: dict[str, Any]
    samples: list[Sample]
    facets: list[tuple[str, int]]
    failures: list[Failure]

    def to_json(self) -> dict[str, Any]:
        unchanged = self.read - len(self.failures)
        counts = {"read": self.read, "written": 0, "unchanged": unchanged}
        return {**counts, "failed": len(self.failures), "dry_run": True, **asdict(self)}


def preview(settings: Settings, cluster: Cluster, job: Job, size: int = 200) -> Preview:
    """Raises what a run would refuse with."""
    parts = check_job(cluster, job)
    bench = RunContext(settings, cluster, job, dry_run=True)
    documents = count_documents(cluster, parts)
    items = [
        read_item(bench, Shard(part), "", hit, held={})
        for part in parts
        for hit in _draw(cluster, job, part, size / max(documents, 1))
    ]
    readable = [item for item in items if not item.error]
    extract(bench, readable)
    done = [(item, item.fresh) for item in readable if item.fresh]
    changed = _to_be_mapped(cluster, job, parts)
    return Preview(
        documents=documents,
        read=len(items),
        changed=changed,
        mapping=MAPPING if changed else {},
        samples=[_sample(item, fresh) for item, fresh in done if fresh["terms"]][:SAMPLES],
        facets=Counter(label for _, fresh in done for label in fresh["labels"]).most_common(FACETS),
        failures=[Failure.of(item.hit, item.error) for item in items if item.error],
    )


def check_job(cluster: Cluster, job: Job) -> list[ConcreteIndex]:
    """A run's checks, on their own."""
    return indices_in(Surveyor(cluster, job, to_write=True).survey())


def _draw(cluster: Cluster, job: Job, part: ConcreteIndex, share: float) -> list[Hit]:
    size = min(round(share * count(cluster, part.name, part.filter)), part.largest_page)
    # A seed needs a field, and an index may have no sequence numbers, or none mapped yet.
    seeded = part.has_sequence_numbers and not job.into and size > 0
    shuffled = {"random_score": {"seed": 1, "field": "_seq_no"} if seeded else {}}
    query = {"query": every(part.filter), "functions": [shuffled], "boost_mode": "replace"}
    body = {"size": max(size, 1), "query": {"function_score": query}}
    return list(cluster.search(part.name, body | wanted_fields(part, job.fields))["hits"]["hits"])


def _to_be_mapped(cluster: Cluster, job: Job, parts: list[ConcreteIndex]) -> list[str]:
    if job.into:
        return [] if uuid_of(cluster, job.into) else [job.into]
    return [part.name for part in parts if safety.lacks_mapping(part)]


def _sample(item: Item, fresh: dict[str, Any]) -> Sample:
    terms = [term["term"] for term in fresh["terms"]]
    return Sample(item.document.id, item.document.title, terms, fresh["labels"])

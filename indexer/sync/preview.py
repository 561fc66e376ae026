"""`--dry-run`: what a run would do, worked out on a sample. Nothing is written."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from indexer.cluster import Cluster
from indexer.cluster.documents import Hit, count, every
from indexer.settings import Settings
from indexer.stored.field_checks import unread_fields
from indexer.stored.hits import wanted_fields
from indexer.stored.jobs import Job
from indexer.stored.keyterms import MAPPING
from indexer.stored.shards import ConcreteIndex, Shard, count_documents, indices_in
from indexer.sync.context import RunContext
from indexer.sync.destinations import Item, destination_of
from indexer.sync.failures import Failure
from indexer.sync.survey import Survey
from indexer.sync.write import enrich_items, read_item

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
    warnings: list[str]

    def to_json(self) -> dict[str, Any]:
        unchanged = self.read - len(self.failures)
        counts = {"read": self.read, "written": 0, "unchanged": unchanged}
        return {**counts, "failed": len(self.failures), "dry_run": True, **asdict(self)}


def preview(
    settings: Settings,
    cluster: Cluster,
    job: Job,
    size: int = 200,
    like: Job | None = None,
    moves: bool = False,
) -> Preview:
    """Raises what a run would refuse with: if it `moves` to another target, after the move."""
    indices = indices_in(Survey(cluster, job, to_write=True, moves=moves).shards())
    context = RunContext(settings, cluster, like or job, dry_run=True)
    documents = count_documents(cluster, indices)
    share = size / max(documents, 1)
    items = [
        read_item(context, hit, holder={})
        for index in indices
        for hit in _draw(context, index, share)
    ]
    # The shard goes only into the fingerprints, which a preview does not show.
    enrich_items(context, Shard(indices[0]), items, forced=True)
    done = [(item, item.fresh) for item in items if item.fresh]
    changed = destination_of(cluster, job).unmapped(indices)
    return Preview(
        documents=documents,
        read=len(items),
        changed=changed,
        mapping=MAPPING if changed else {},
        samples=[_sample(item, fresh) for item, fresh in done if fresh["terms"]][:SAMPLES],
        facets=Counter(label for _, fresh in done for label in fresh["labels"]).most_common(FACETS),
        failures=[Failure.of(item.hit, item.error) for item in items if item.error],
        warnings=unread_fields(cluster, job, indices),
    )


def _draw(context: RunContext, index: ConcreteIndex, share: float) -> list[Hit]:
    cluster, job = context.cluster, context.job
    size = min(round(share * count(cluster, index.name, index.filter)), index.largest_page)
    # A seed needs a field, and an index may have no sequence numbers, or none mapped yet.
    seeded = index.has_sequence_numbers and context.destination.in_place and size > 0
    shuffled = {"random_score": {"seed": 1, "field": "_seq_no"} if seeded else {}}
    query = {"query": every(index.filter), "functions": [shuffled], "boost_mode": "replace"}
    body = {"size": max(size, 1), "query": {"function_score": query}}
    return list(cluster.search(index.name, body | wanted_fields(index, job.fields))["hits"]["hits"])


def _sample(item: Item, fresh: dict[str, Any]) -> Sample:
    terms = [term["term"] for term in fresh["terms"]]
    return Sample(item.document.id, item.document.title, terms, fresh["labels"])

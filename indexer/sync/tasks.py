"""What the tasks of the two passes share: reading a batch, and the report that they give."""

from dataclasses import dataclass, field

from features.document import Document
from indexer.cluster.documents import Hit, every
from indexer.errors import KeytermsError
from indexer.stored.hits import wanted_fields
from indexer.stored.keyterms import FIELD
from indexer.stored.safety import check_hits, has_our_mapping
from indexer.sync.context import RunContext
from indexer.sync.failures import Failure
from indexer.sync.feed import Batch, SequenceRange
from indexer.sync.history import Counts


@dataclass
class Report:
    counts: Counts = field(default_factory=Counts)
    characters: int = 0
    own: list[SequenceRange] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)


def read_batch(bench: RunContext, batch: Batch, *more: str, to_update: bool) -> list[Hit]:
    """Hits that are read `to_update` them are checked for signs that this is unsafe."""
    shard, part = batch.shard, batch.shard.index
    if to_update and not has_our_mapping(part):
        more = (*more, FIELD)
    body = {
        "query": every(part.filter, batch.query),
        "size": part.largest_page,
        "sort": ["_doc"],
        "version": to_update,
        "seq_no_primary_term": to_update,
        **wanted_fields(part, bench.job.fields, *more),
    }
    found = bench.cluster.search(part.name, body, params=shard.params)["hits"]
    hits: list[Hit] = found["hits"]
    if len(hits) < found["total"]["value"]:
        raise KeytermsError(f'Raise index.max_result_window of "{part.name}": it cuts our reads.')
    if to_update:
        check_hits(shard, hits)
    return hits


def content(document: Document) -> tuple[object, ...]:
    """What of a document its candidates depend on."""
    texts = document.title, document.abstract, document.text, document.claims
    return *texts, document.classes, document.language

"""Documents into an index, which is made from our template if it is new."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from http import HTTPStatus
from itertools import chain
from typing import Any

from es_templates import load_template, new_index_template
from features.document import Document
from indexer.cluster import Action, Cluster, Outcome, path
from indexer.cluster.documents import refresh
from indexer.cluster.names import fault_in_name
from indexer.errors import ClusterError, FormatError, UsageError
from indexer.readers import Unreadable, record_from_document
from indexer.readers.fields import DOCUMENT_FIELDS

BATCH_DOCUMENTS = 1000
BATCH_CHARACTERS = 4_000_000
# The engines refuse a whole bulk request over one longer id.
MAX_ID_BYTES = 512
# An object of our template that takes anything, and indexes nothing.
UNINDEXED = "unindexed"
_FORMAT = "keyterms_documents_format"

Record = dict[str, Any]


@dataclass
class Loaded:
    """`replaced` and `set_aside` count among `loaded`."""

    loaded: int = 0
    replaced: int = 0
    set_aside: int = 0
    failed: int = 0


def load_documents(
    cluster: Cluster,
    index: str,
    items: Iterable[Document | Unreadable],
    on_failure: Callable[[str], None],
    on_progress: Callable[[int, int | None], None] | None = None,
) -> Loaded:
    """Index each document under its id, and end with all of them searchable."""
    if "*" in index or "," in index or index == "_all":
        raise UsageError(f'"{index}" is a pattern. Name the one index to load into.')
    if fault := fault_in_name(cluster, index):
        raise UsageError(f"{fault}\nNothing was loaded. Give another name.")
    totals = Loaded()

    def fail(reason: str) -> None:
        totals.failed += 1
        on_failure(reason)

    batches = _batches(_loadable(items, fail))
    # Nothing is created until there is something to put in it.
    if (first := next(batches, None)) is None:
        return totals
    cluster.create_index(index, new_index_template())
    for record, outcome in _write_all(cluster, index, chain([first], batches)):
        if not outcome.ok:
            fail(f'Document "{record["id"]}" was refused: {outcome.reason}')
            continue
        totals.loaded += 1
        totals.replaced += outcome.result == "updated"
        totals.set_aside += UNINDEXED in record
        if on_progress:
            on_progress(totals.loaded, None)
    refresh(cluster, index)
    return totals


def was_loaded(cluster: Cluster, index: str) -> bool:
    """An alias or pattern never was."""
    found = cluster.request("GET", path(index, "_mapping"), allow=(404,)) or {}
    return _FORMAT in found.get(index, {}).get("mappings", {}).get("_meta", {})


def delete_loaded(cluster: Cluster, index: str) -> None:
    if not was_loaded(cluster, index):
        raise UsageError(f'"{index}" was not made by loading files, so it is left to its owner.')
    cluster.request("DELETE", path(index), allow=(404,))


def _loadable(
    items: Iterable[Document | Unreadable], fail: Callable[[str], None]
) -> Iterator[Document]:
    for item in items:
        if isinstance(item, Unreadable):
            fail(str(item))
        elif len(item.id.encode()) > MAX_ID_BYTES:
            fail(f'The id "{item.id[:60]}..." is over {MAX_ID_BYTES} bytes long. Shorten it.')
        else:
            yield item


def _batches(documents: Iterable[Document]) -> Iterator[list[Record]]:
    batch: list[Record] = []
    characters = 0
    for document in documents:
        batch.append(record_from_document(document))
        characters += document.characters
        if len(batch) == BATCH_DOCUMENTS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _write_all(
    cluster: Cluster, index: str, batches: Iterable[list[Record]]
) -> Iterator[tuple[Record, Outcome]]:
    """Read the next batch while one is written. One at a time, so that an id's last record wins."""
    can_set_aside = _has_our_template(cluster, index)
    with ThreadPoolExecutor(1) as writer:
        in_flight: Future[list[tuple[Record, Outcome]]] | None = None
        for batch in batches:
            done = in_flight.result() if in_flight else []
            in_flight = writer.submit(_write, cluster, index, batch, can_set_aside)
            yield from done
        if in_flight:
            yield from in_flight.result()


def _has_our_template(cluster: Cluster, index: str) -> bool:
    mappings = cluster.request("GET", path(index, "_mapping")).values()
    formats = [entry["mappings"].get("_meta", {}).get(_FORMAT, 0) for entry in mappings]
    if max(formats) > load_template("documents")["mappings"]["_meta"][_FORMAT]:
        raise FormatError(f'Index "{index}" was created by a newer release. Upgrade keyterms.')
    return all(formats)


def _write(
    cluster: Cluster, index: str, records: list[Record], can_set_aside: bool
) -> list[tuple[Record, Outcome]]:
    """Write records, and again those that were refused over a field that can be set aside."""
    if can_set_aside:
        # A record's own field of that name must not pass for ours, nor be overwritten by it.
        records = [_set_aside(record, ["keyterms"]) for record in records]
    outcomes = cluster.bulk(Action("index", index, record["id"], record) for record in records)
    if all(outcome.status == HTTPStatus.FORBIDDEN or outcome.may_pass for outcome in outcomes):
        raise ClusterError(
            f'Index "{index}" at {cluster.address} takes no writes: {outcomes[0].reason}\n'
            "Check the disk space, the index's blocks and this user's privileges, then load again."
        )
    last_of_id = {record["id"]: record for record in records}
    settled, again = [], []
    for record, outcome in zip(records, outcomes, strict=True):
        mendable = can_set_aside and outcome.status == HTTPStatus.BAD_REQUEST
        if mendable and last_of_id[record["id"]] is record and (odd := _odd(record, outcome)):
            again.append(_set_aside(record, odd))
        else:
            settled.append((record, outcome))
    return settled + (_write(cluster, index, again, can_set_aside) if again else [])


def _odd(record: Record, refusal: Outcome) -> list[str]:
    """The fields that the refusal names. If it names none, all that are the user's own."""
    movable = [name for name in record if name not in ("id", UNINDEXED)]
    named = [name for name in movable if f"[{name}]" in refusal.reason]
    return named or [name for name in movable if name not in DOCUMENT_FIELDS]


def _set_aside(record: Record, names: list[str]) -> Record:
    moved = {name: record[name] for name in names if name in record}
    if not moved:
        return record
    earlier = record.get(UNINDEXED, {})
    if not isinstance(earlier, dict):
        earlier = {UNINDEXED: earlier}
    kept = {name: value for name, value in record.items() if name not in moved}
    return kept | {UNINDEXED: earlier | moved}

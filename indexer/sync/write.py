"""The second pass: extract the key-terms of a batch's changed documents, and write them."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from features.document import Document
from indexer.cluster import Outcome
from indexer.cluster.documents import Hit, digest
from indexer.errors import InputError, KeytermsError
from indexer.labels.relabel import under_rules
from indexer.labels.rule_store import load_rules
from indexer.labels.rules import Rules
from indexer.stored import copies
from indexer.stored.hits import FAMILY_FIELDS, document_of
from indexer.stored.keyterms import FIELD, blank, payload, stored_in
from indexer.stored.shards import Shard
from indexer.stored.writes import Write, failure_of, write_objects
from indexer.sync.context import RunContext, each_or_error
from indexer.sync.failures import Failure, record_failures
from indexer.sync.feed import Batch, SequenceRange, joined
from indexer.sync.tasks import Report, content, read_batch


@dataclass(slots=True)
class Item:
    """A document on its way. `fresh` is the object to write, if there is one."""

    hit: Hit
    document: Document = field(default_factory=Document)
    stored: dict[str, Any] = field(default_factory=dict)
    fingerprint: str = ""
    fresh: dict[str, Any] | None = None
    error: str = ""
    outcome: Outcome | None = None


def write_batch(bench: RunContext, batch: Batch, *, method: str, forced: bool) -> Report:
    if bench.method != method:
        raise KeytermsError(
            "A worker has another model, lexicon or release of keyterms than the run.\n"
            "Store models and lexicons in the cluster, use one release everywhere, and run again."
        )
    shard, into = batch.shard, bench.job.into
    hits = read_batch(bench, batch, *(FAMILY_FIELDS if into else [FIELD]), to_update=not into)
    held = copies.read_copies(bench.cluster, into, shard, hits) if into else hits
    items = [read_item(bench, shard, method, *pair) for pair in zip(hits, held, strict=True)]
    readable = [item for item in items if not item.error]
    extract(bench, [item for item in readable if forced or not _is_current(item)])
    _follow_rules(bench, [item for item in readable if not forced and _is_current(item)])
    if into:
        _write_copies(bench, shard, items, held)
    else:
        _write_in_place(bench, shard, items)
    report = _report(shard, items, in_place=not into)
    record_failures(bench.cluster, bench.job.index, shard, hits, report.failures)
    return report


def read_item(bench: RunContext, shard: Shard, method: str, hit: Hit, held: Hit) -> Item:
    """`held` is the hit that holds our object: the document itself, or its copy."""
    item = Item(hit)
    try:
        item.stored = stored_in(held)
        item.document = document = document_of(hit, bench.job.fields, bench.settings.language)
    except InputError as error:
        item.error = str(error)
        return item
    # An object that came over from another index has that collection's labels.
    place = (shard.key, copies.copied(document)) if bench.job.into else shard.index.identity
    item.fingerprint = digest(method, place, document.date, content(document))
    return item


def _is_current(item: Item) -> bool:
    return item.stored.get("fingerprint") == item.fingerprint and "terms" in item.stored


def extract(bench: RunContext, items: list[Item]) -> None:
    """Give each item its fresh object, unless it has that already, or its error."""
    analyse = partial(bench.extractor.analyse, top=bench.settings.top)
    good, extractions = [], []
    for item, result in zip(
        items, each_or_error(analyse, [i.document for i in items]), strict=True
    ):
        if isinstance(result, InputError):
            item.error = str(result)
        else:
            good.append(item)
            extractions.append(result)
    labelled = bench.labels.assign(extractions)
    for item, extraction, labels in zip(good, extractions, labelled, strict=True):
        fresh = payload(item.document, labels, extraction.language, item.fingerprint)
        if not fresh.items() <= item.stored.items():
            item.fresh = fresh


def _follow_rules(bench: RunContext, items: list[Item]) -> None:
    """An owner may put back an object from before a rule, and its fingerprint still fits."""
    rules = load_rules(bench.cluster, bench.job.destination) if items else Rules()
    for item in items:
        if rules.rules or item.stored.get("rules"):
            change = under_rules(item.hit, item.stored, rules)
            item.fresh = change.keyterms if change.matters else None


def _write_in_place(bench: RunContext, shard: Shard, items: list[Item]) -> None:
    changed = [item for item in items if item.fresh]
    _write(bench, shard, changed)
    # A document that failed must not keep the terms of its former text.
    stale = [item for item in items if item.error and item.stored.get("terms")]
    for item in stale:
        item.fresh = blank()
    _write(bench, shard, stale)


def _write(bench: RunContext, shard: Shard, items: list[Item]) -> None:
    writes = [Write(item.hit, item.fresh) for item in items]
    _note(items, write_objects(bench.cluster, shard.index, writes))


def _write_copies(bench: RunContext, shard: Shard, items: list[Item], held: list[Hit]) -> None:
    pairs = list(zip(items, held, strict=True))
    changed = [(item, copy) for item, copy in pairs if item.fresh]
    actions = [
        copies.put_copy(shard, item.hit, copy, item.document, item.fresh or {})
        for item, copy in changed
    ]
    _note([item for item, _ in changed], copies.send_copies(bench.cluster, actions))
    copies.delete_copies(bench.cluster, [copy for item, copy in pairs if item.error])


def _note(items: list[Item], outcomes: list[Outcome]) -> None:
    for item, outcome in zip(items, outcomes, strict=True):
        item.outcome = outcome
        item.error = item.error or failure_of(outcome)


def _report(shard: Shard, items: list[Item], in_place: bool) -> Report:
    report = Report(characters=sum(item.document.characters for item in items))
    counts, numbers = report.counts, []
    counts.read = len(items)
    for item in items:
        outcome = item.outcome
        if outcome and outcome.result == "updated" and outcome.seq_no is not None:
            numbers.append(SequenceRange(outcome.seq_no, outcome.seq_no))
        if item.error:
            counts.failed += 1
            report.failures.append(Failure.of(item.hit, item.error))
        elif outcome is None or outcome.result == "noop":
            counts.unchanged += 1
        elif outcome.ok:
            counts.written += 1
        else:
            counts.superseded += 1
    # After a crash, an asynchronous translog hands out the numbers of lost writes again.
    durable = shard.index.settings.get("index.translog.durability", "").lower() != "async"
    report.own = joined(numbers) if in_place and durable and shard.has_feed else []
    return report

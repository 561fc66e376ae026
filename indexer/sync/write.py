"""The second pass: extract the key-terms of changed documents, and write them."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

from indexer.cluster.documents import Hit, equal, every, pages
from indexer.cluster.state import StateIndex
from indexer.errors import InputError, KeytermsError
from indexer.labels.relabel import under_rules, with_edits
from indexer.labels.rule_store import load_rules
from indexer.labels.rules import Rules
from indexer.stored.hits import document_of
from indexer.stored.keyterms import FLAGS, SUBJECT_KEYS, stored_in
from indexer.stored.shards import Shard
from indexer.sync.context import Placed, RunContext, has_same_terms, keyterms_objects
from indexer.sync.destinations import Item
from indexer.sync.failures import Failure, record_failures
from indexer.sync.feed import FIRST, Batch, SequenceRange, batch_of_ids, joined, read_batch
from indexer.sync.history import Counts
from indexer.sync.pipeline import Pipeline
from indexer.sync.remembered import Remembered
from indexer.sync.workers import Report, Task

log = logging.getLogger(__name__)

# A pass leaves an index when this many documents have failed, and they are most of those read.
FAILURE_BUDGET = 200
_FAILURES_LOGGED = 50


def write_pass(
    pipeline: Pipeline, shards: list[Shard], total: Counts, count_unchanged: bool
) -> Counts:
    """Returns this pass's counts, and adds them to `total` as it goes."""
    context, held = pipeline.context, pipeline.held
    task = partial(write_batch, method=context.method)
    tasks = [(partial(task, forced=held.cursor(shard).forced), shard) for shard in shards]
    counts, by_index = Counts(), defaultdict[str, Counts](Counts)
    for batch, report in pipeline.over_changes("written", tasks):
        held.put(batch.shard, held.cursor(batch.shard).moved("written", batch.end, report.own))
        counts.add(report.counts)
        _add(total, report, count_unchanged)
        own = by_index[batch.shard.index.name]
        own.add(report.counts)
        if own.failed >= max(FAILURE_BUDGET, own.read // 2 + 1) and report.failures:
            raise _over_budget(context.job.index, batch.shard.index.name, own, report.failures[-1])
    for shard in shards:
        held.put(shard, replace(held.cursor(shard), forced=False))
    return counts


def retry_pass(pipeline: Pipeline, shards: list[Shard], total: Counts) -> None:
    """Go over the documents whose failures are on record."""
    cluster = pipeline.context.cluster
    failures = StateIndex(cluster, "failures")
    task = partial(write_batch, method=pipeline.context.method, forced=False)
    failed = {shard.key: failures.count(equal("shard", shard.key)) for shard in shards}

    def work() -> Iterator[tuple[Task, Batch]]:
        for shard in (shard for shard in shards if failed[shard.key]):
            found = pages(cluster, failures.name, {"query": equal("shard", shard.key)}, FIRST)
            # One that fails again is recorded anew, and would come round after the others.
            ids = (hit["_source"]["id"] for hit in chain.from_iterable(found))
            ids_once = islice(ids, failed[shard.key])
            while batch := list(islice(ids_once, FIRST)):
                yield task, batch_of_ids(shard, batch)

    for _, report in pipeline.over("retrying", work(), sum(failed.values())):
        _add(total, report, count_unchanged=True)


def write_batch(context: RunContext, batch: Batch, *, method: str, forced: bool) -> Report:
    if context.method != method:
        raise KeytermsError(
            "A worker has another model, lexicon or release of keyterms than the run.\n"
            "Store models and lexicons in the cluster, use one release everywhere, and run again."
        )
    shard, destination = batch.shard, context.destination
    extra, in_place = destination.extra_fields, destination.in_place
    hits = read_batch(context.cluster, context.job.fields, batch, *extra, to_update=in_place)
    holders = destination.holders(shard, hits)
    items = [read_item(context, *pair) for pair in zip(hits, holders, strict=True)]
    remembered = Remembered(context, shard, items)
    if not forced:
        remembered.restore()
    enrich_items(context, shard, [item for item in items if not item.fresh], forced)
    if in_place:
        _rewrite_unindexed(context, batch, items)
    destination.write(shard, items)
    remembered.save()
    report = _report(shard, items, in_place)
    record_failures(context.cluster, context.job.index, shard, hits, report.failures)
    return report


def read_item(context: RunContext, hit: Hit, holder: Hit) -> Item:
    item = Item(hit, holder)
    try:
        item.stored = stored_in(holder)
        item.document = document_of(hit, context.job.fields, context.settings.language)
    except InputError as error:
        item.error = str(error)
    return item


def enrich_items(context: RunContext, shard: Shard, items: list[Item], forced: bool) -> None:
    """Give each item its error, or its fresh object where that differs from the stored one."""

    def placed(item: Item) -> Placed:
        known = {} if forced else item.stored
        return Placed(item.document, context.destination.place(shard, item.document), known)

    readable, current = [item for item in items if not item.error], []
    objects = keyterms_objects(context, [placed(item) for item in readable])
    rules = load_rules(context.cluster, context.job.destination) if readable else Rules()
    for item, fresh in zip(readable, objects, strict=True):
        if fresh is None:
            current.append(item)
        elif isinstance(fresh, InputError):
            item.error = str(fresh)
        elif not forced and _keeps_its_subjects(item, fresh):
            current.append(item)
        else:
            fresh = with_edits(item.holder, fresh, rules)
            item.fresh = None if fresh.items() <= item.stored.items() else fresh
    _follow_rules(rules, current)


def _keeps_its_subjects(item: Item, fresh: dict[str, Any]) -> bool:
    """A new vocabulary that changes nothing for a document costs it no write."""
    same_subjects = all(fresh.get(key) == item.stored.get(key) for key in SUBJECT_KEYS)
    return same_subjects and has_same_terms(item.fingerprint, fresh["fingerprint"])


def _follow_rules(rules: Rules, items: list[Item]) -> None:
    """An owner may put back an object from before a rule, and its fingerprint still fits."""
    for item in items:
        if rules.rules or item.stored.get("rules"):
            change = under_rules(item.holder, item.stored, rules)
            item.fresh = change.keyterms if change.matters else None


def _rewrite_unindexed(context: RunContext, batch: Batch, items: list[Item]) -> None:
    """An object that the owner copied in before our mapping was there is only in `_source`."""
    if not (kept := {item.hit["_id"]: item for item in items if not (item.fresh or item.error)}):
        return
    shard, unindexed = batch.shard, every(batch.query, but=[{"exists": {"field": FLAGS}}])
    body = {"query": unindexed, "size": shard.index.largest_page, "_source": False}
    for hit in context.cluster.search(shard.index.name, body, params=shard.params)["hits"]["hits"]:
        if item := kept.get(hit["_id"]):
            item.fresh = item.stored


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


def _add(total: Counts, report: Report, count_unchanged: bool) -> None:
    for failure in report.failures[: max(0, _FAILURES_LOGGED - total.failed)]:
        log.warning('Failed: "%s" in "%s": %s', failure.id, failure.index, failure.reason)
    counts = report.counts
    if not count_unchanged:
        counts = replace(counts, read=counts.read - counts.unchanged, unchanged=0)
    total.add(counts)


def _over_budget(job: str, index: str, counts: Counts, last: Failure) -> KeytermsError:
    return KeytermsError(
        f'Stopped in "{index}", since {counts.failed:,} of {counts.read:,} documents have failed. '
        f"The last one: {last.reason}\n"
        f"Mend the cause, then: keyterms failures {job} --retry. "
        f"To go on past them: keyterms run {job}"
    )

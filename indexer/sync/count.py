"""The first pass: bring a batch's statistics records up to date."""

from contextlib import suppress
from dataclasses import dataclass

from features.document import Document
from features.keys import KEY_VERSION
from features.language import language_of
from features.statistics import Tally, tally_documents, tally_keywords
from indexer.cluster import Action
from indexer.cluster.documents import digest, write
from indexer.errors import InputError
from indexer.statistics.records import rank_of, record_of
from indexer.stored.hits import document_of
from indexer.sync.context import RunContext, each_or_error
from indexer.sync.feed import Batch
from indexer.sync.history import Counts
from indexer.sync.tasks import Report, content, read_batch


@dataclass(frozen=True, slots=True)
class _Due:
    """A document that should have a record."""

    document: Document
    rank: float | None
    fingerprint: str


def count_batch(
    bench: RunContext, batch: Batch, *, share: float, first: bool, to_update: bool
) -> Report:
    """The `first` count of a shard has no earlier records to look for."""
    hits = read_batch(bench, batch, to_update=to_update)
    report = Report()
    due: dict[str, _Due] = {}
    names = [digest(batch.shard.key, hit["_id"]) for hit in hits]
    for name, hit in zip(names, hits, strict=True):
        with suppress(InputError):  # the second pass reports it
            document = document_of(hit, bench.job.fields, bench.settings.language)
            report.characters += document.characters
            if entry := _due(document, share):
                due[name] = entry
    stored = {} if first else _stored_fingerprints(bench, names)
    index = bench.cluster.state_index("statistics")
    changed = {name: entry for name, entry in due.items() if entry.fingerprint != stored.get(name)}
    actions = [Action("delete", index, name) for name in stored.keys() - due.keys()]
    for (name, entry), tally in zip(changed.items(), _tallies([*changed.values()]), strict=True):
        if isinstance(tally, InputError):
            actions.append(Action("delete", index, name))
            continue
        record = record_of(batch.shard.key, tally, entry.rank)
        record |= {"id": entry.document.id, "fingerprint": entry.fingerprint}
        actions.append(Action("index", index, name, record))
    write(bench.cluster, actions)
    report.counts = Counts(len(hits), written=len(actions), unchanged=len(hits) - len(actions))
    return report


def _due(document: Document, share: float) -> _Due | None:
    rank = rank_of(document.id)
    sampled = rank < share and document.characters > 0
    if not sampled and not document.keywords:
        return None
    fingerprint = digest(KEY_VERSION, sampled, document.keywords, content(document))
    return _Due(document, rank if sampled else None, fingerprint)


def _tallies(entries: list[_Due]) -> list[Tally | InputError]:
    sample = [entry.document for entry in entries if entry.rank is not None]
    whole = iter(each_or_error(tally_documents, sample))
    others = [entry.document for entry in entries if entry.rank is None]
    keyworded = iter(tally_keywords([d.keywords for d in others], list(map(language_of, others))))
    return [next(keyworded if entry.rank is None else whole) for entry in entries]


def _stored_fingerprints(bench: RunContext, names: list[str]) -> dict[str, str]:
    body = {
        "query": {"ids": {"values": names}},
        "size": len(names),
        "_source": False,
        "docvalue_fields": [{"field": "fingerprint"}],
    }
    hits = bench.cluster.search(bench.cluster.state_index("statistics"), body)["hits"]["hits"]
    return {hit["_id"]: hit["fields"]["fingerprint"][0] for hit in hits}

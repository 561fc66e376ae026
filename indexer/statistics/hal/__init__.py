"""Author keywords from the HAL archive, which feed keyword counts and co-occurrence.

Everything is read before anything is written, so a bad reply leaves the records as they were.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from features.statistics import tally_keywords
from indexer.cluster import Cluster
from indexer.cluster.state import StateIndex
from indexer.errors import InputError
from indexer.readers.streams import open_stream, read_whole
from indexer.statistics.hal.harvest import MAX_REPLY_BYTES, Harvest
from indexer.statistics.hal.replies import HalScope, Page, read_page
from indexer.statistics.records import put_keyword_records

SOURCE = "hal"


@dataclass(frozen=True, slots=True)
class Imported:
    read: int
    with_keywords: int


def import_from_api(
    cluster: Cluster,
    scope: HalScope,
    limit: int | None = None,
    restart: bool = False,
    report: Callable[[int, int | None], None] = lambda done, total: None,
) -> Imported:
    harvest = Harvest(cluster.settings, scope)
    if restart:
        harvest.discard()
    # A harvest can take an hour, so a cluster that is down should show first.
    StateIndex(cluster, "statistics").count()
    harvest.fetch(limit, report)
    try:
        imported = _store(cluster, harvest.pages(), scope)
    except InputError:
        harvest.discard()
        raise
    harvest.discard()
    return imported


def import_from_files(cluster: Cluster, scope: HalScope, paths: Iterable[Path]) -> Imported:
    files = [f for p in paths for f in (sorted(p.rglob("*.json*")) if p.is_dir() else [p])]
    return _store(cluster, [_saved_reply(file, scope) for file in files], scope)


def _saved_reply(file: Path, scope: HalScope) -> Page:
    try:
        with open_stream(file) as (stream, _):
            return read_page(read_whole(stream, MAX_REPLY_BYTES, "Ask for fewer rows."), scope)
    except InputError as error:
        raise InputError(
            f"{file}: {error}\nNothing was imported. Save that reply again, or leave it out."
        ) from None


def _store(cluster: Cluster, pages: Iterable[Page], scope: HalScope) -> Imported:
    read = stored = 0
    for page in pages:
        lists = list(page.keywords.values())
        counted = tally_keywords(lists, scope.language)
        tallies = dict(zip(page.keywords, counted, strict=True))
        if tallies:
            put_keyword_records(cluster, SOURCE, tallies)
        read, stored = read + page.size, stored + len(tallies)
    if not stored:
        needs = " and a matching domain_s" if scope.domains else ""
        raise InputError(
            f"None of the {read:,} records has {scope.keyword_field}{needs}, so nothing was "
            "imported. Check --language and --domain, and the fields that a saved reply holds."
        )
    return Imported(read, stored)

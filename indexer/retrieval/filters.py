"""Narrowing a search by key-term, date and class, and to what can be a topic's prior art."""

import calendar
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from indexer.cluster.documents import Query, any_of, every
from indexer.errors import InputError, UsageError
from indexer.retrieval.collection import Collection, IndexedDocument, Layout
from indexer.retrieval.facets import label_filter
from indexer.retrieval.families import is_of_family
from indexer.retrieval.own_filter import checked_filter
from indexer.retrieval.timing import Timing, timing_of
from indexer.retrieval.topics import Topic
from indexer.stored.keyterms import CLASSES, DATE, FILED, checked_day, class_levels, first_day
from indexer.subjects.tree import subject_filters


@dataclass(frozen=True)
class Filters:
    """A hit has all of the `terms` and any of the `classes`.

    `since` and `until` are a year, a month or a day ("2019", "2019-03", "2019-03-07"), included.
    `query` is a filter of the caller's own in the engine's query DSL, such as access rights.
    """

    terms: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    since: str = ""
    until: str = ""
    query: Query | None = None
    # It has all of these, or subjects that are narrower.
    subjects: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for period in filter(None, (self.since, self.until)):
            checked_day(period)
        if any(isinstance(names, str) for names in (self.terms, self.classes, self.subjects)):
            raise UsageError('Give terms and classes as a list, as in: terms=["neural network"]')
        if not all(name.strip() for name in (*self.terms, *self.classes)):
            raise UsageError("A key-term or class to filter by is empty. Give one, or omit it.")

    def __bool__(self) -> bool:
        return bool(
            self.subjects or self.terms or self.classes or self.since or self.until or self.query
        )


NO_FILTERS = Filters()


def filter_clauses(collection: Collection, filters: Filters) -> list[Query]:
    layout, is_dated = collection.layout, filters.since or filters.until
    if not layout.has_keyterms and (
        filters.terms or filters.classes or (is_dated and not layout.date)
    ):
        raise UsageError(
            f'Index "{collection.index}" has no key-terms yet, and this filter needs the fields '
            f"that come with them. Add them with: keyterms run {collection.index}"
        )
    cluster = collection.cluster
    own = checked_filter(cluster, collection.index, filters.query)
    clauses = [label_filter(cluster, collection.index, term, own) for term in filters.terms]
    if own:
        clauses.append(own)
    clauses += subject_filters(collection.cluster, collection.index, filters.subjects)
    if collection.scope:
        clauses.append(collection.scope)
    if filters.classes:
        narrowest = [class_levels([name])[-1] for name in filters.classes]
        clauses.append({"terms": {CLASSES: narrowest}})
    if is_dated:
        since = {"gte": first_day(filters.since)} if filters.since else {}
        until = {"lte": f"{_last_day(filters.until)}||/d"} if filters.until else {}
        clauses.append(_dated(layout, since | until))
    return clauses


def exclusions(layout: Layout, topic: Topic) -> list[Query]:
    """What cannot be prior art. A document without a date may be, so it stays."""
    clauses: list[Query] = [{"ids": {"values": list(topic.exclude)}}] if topic.exclude else []
    if cut_off_day(topic) and (layout.date or layout.has_keyterms):
        clauses.append(_later(layout, topic))
    return clauses


def cut_off_day(topic: Topic) -> str:
    """The day from which nothing is prior art, or "" if any date will do."""
    if topic.any_date or not topic.before:
        return ""
    if not first_day(topic.before):
        raise InputError(
            f'Its {topic.before_is} is "{topic.before}", which is not clearly one date, so prior '
            "art cannot be told from later work. Give one like 2019-03-07, or search any date."
        )
    return topic.before


def possible_prior_art(entries: Sequence[IndexedDocument], topic: Topic) -> list[IndexedDocument]:
    """Leave out later work and the topic's own family, which a query cannot always do."""
    return [
        entry
        for entry in entries
        if not is_of_family(entry.document, topic)
        and (topic.any_date or timing_of(entry.document, topic) is not Timing.LATER)
    ]


def _later(layout: Layout, topic: Topic) -> Query:
    """Published on or after the cut-off, and not an application that was filed before it."""
    fields = (FILED, *layout.filing_dates) if topic.admits_earlier_applications else ()
    filed = ({"range": {f: {"lt": topic.before, "format": "strict_date"}}} for f in fields)
    return every(_dated(layout, {"gte": topic.before}), but=filed)


def _dated(layout: Layout, bounds: dict[str, Any]) -> Query:
    """A range on our date, which is the day as written. The index's own is that day in UTC.

    The own one decides where ours is missing, or over a day off since the owner has changed it.
    """

    def within(field: str, days: int = 0) -> Query:
        wider = {
            side: _moved(bound, days if "l" in side else -days) for side, bound in bounds.items()
        }
        return {"range": {field: wider | {"format": "strict_date"}}}

    if not layout.date:
        return within(DATE)
    has_own = {"exists": {"field": layout.date}}
    as_written = every(within(DATE), any_of(within(layout.date, 1), every(but=[has_own])))
    return any_of(as_written, every(within(layout.date), but=[within(DATE, 1)]))


def _moved(bound: str, days: int) -> str:
    """In the engine's date arithmetic."""
    day, _, rounding = bound.partition("||")
    return f"{day}||{days:+}d{rounding}" if days else bound


def _last_day(period: str) -> str:
    year, month, day = [*map(int, period.strip()[:10].split("-")), 0, 0][:3]
    month = month or 12
    return f"{year:04}-{month:02}-{day or calendar.monthrange(year, month)[1]:02}"

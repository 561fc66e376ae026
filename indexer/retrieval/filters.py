"""Narrowing a search by key-term, date and class, and to what can be a topic's prior art."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from features.document import Document
from indexer.cluster.documents import Query, any_of, every
from indexer.errors import InputError, UsageError
from indexer.retrieval.collection import Collection, IndexedDocument, Layout
from indexer.retrieval.facets import label_filter
from indexer.retrieval.own_filter import checked_filter
from indexer.retrieval.topics import Topic, family_id, relatives
from indexer.stored.keyterms import CLASSES, DATE, class_levels, first_day
from indexer.subjects.tree import subject_filters

# EP0735178A1 and EP0735178B1 are the application and the grant of one patent.
_KIND_CODE = re.compile(r"^([A-Z]{2}[ -]?[A-Z]{0,2}\d{5,})[ -]?[A-Z]\d?$")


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
            if not first_day(period):
                raise UsageError(
                    f'"{period}" is not a date. Write it like 2019, 2019-03 or 2019-03-07.'
                )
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
    if topic.before and not first_day(topic.before):
        raise InputError(
            f'Its {topic.before_is} is "{topic.before}", which is not clearly one date, so prior '
            "art cannot be told from later work. Write it like 2019-03-07."
        )
    clauses: list[Query] = [{"ids": {"values": list(topic.exclude)}}] if topic.exclude else []
    if topic.before and (layout.date or layout.has_keyterms):
        clauses.append(_dated(layout, {"gte": topic.before}))
    return clauses


def possible_prior_art(entries: Sequence[IndexedDocument], topic: Topic) -> list[IndexedDocument]:
    """Leave out later work and the topic's own family, which a query cannot always do."""
    excluded = set(map(_without_kind, topic.exclude))

    def is_later(document: Document) -> bool:
        return bool(topic.before) and (first_day(document.date) or "") >= topic.before

    def is_family(document: Document) -> bool:
        return (
            _without_kind(document.id) in excluded
            or (bool(topic.id) and topic.id in relatives(document))
            or (bool(topic.family_id) and topic.family_id == family_id(document))
        )

    return [e for e in entries if not (is_later(e.document) or is_family(e.document))]


def _without_kind(id: str) -> str:
    return _KIND_CODE.sub(r"\1", id)


def _dated(layout: Layout, bounds: dict[str, Any]) -> Query:
    """A range on the index's own date field, or on ours where that has no indexed value."""
    bounds = bounds | {"format": "strict_date"}
    ours = {"range": {DATE: bounds}}
    if not layout.date:
        return ours
    unread = every(ours, but=[{"exists": {"field": layout.date}}])
    return any_of({"range": {layout.date: bounds}}, unread)


def _last_day(period: str) -> str:
    year, month, day = [*map(int, period[:10].split("-")), 0, 0][:3]
    month = month or 12
    return f"{year:04}-{month:02}-{day or calendar.monthrange(year, month)[1]:02}"

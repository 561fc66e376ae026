"""Browsing by label: top values, drill-down, distinctive terms, related terms and type-ahead."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from indexer.cluster import Cluster
from indexer.cluster.documents import Query, any_of, count, every
from indexer.errors import KeytermsError, UsageError
from indexer.labels.counts import LabelCounts, ValueCounts
from indexer.labels.lookup import Lookup
from indexer.retrieval.collection import Collection
from indexer.retrieval.own_filter import checked_filter
from indexer.stored.aliases import scope_of
from indexer.stored.jobs import job_for, state_keys_of
from indexer.stored.keyterms import HAS_KEYTERMS, KEY_TERM_TEXT, has_label
from indexer.subjects.tree import SubjectCount, subject_filters, subject_tree

MAX_TOP = 10_000
MAX_QUERY_WORDS = 64
MAX_FILTERS = 32

# Distinctive terms are chosen among this many of the commonest, and one document proves nothing.
_CANDIDATES = 300
_MIN_DOCUMENTS = 2


@dataclass(frozen=True, slots=True)
class Selection:
    """The documents that hold every word of `text`, carry each of `labels`, and pass `filter`."""

    text: str = ""
    labels: tuple[str, ...] = ()
    filter: Query | None = None
    # Each takes in its narrower subjects.
    subjects: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if (
            len(self.text.split()) > MAX_QUERY_WORDS
            or len(self.labels + self.subjects) > MAX_FILTERS
        ):
            raise UsageError(
                f"Facets take up to {MAX_QUERY_WORDS} words and {MAX_FILTERS} labels. Give fewer."
            )


@dataclass(frozen=True, slots=True)
class FacetValue:
    label: str
    count: int


@dataclass(frozen=True, slots=True)
class FacetPage:
    """`total` counts the documents selected."""

    total: int
    values: Sequence[FacetValue]
    # Where the index has a vocabulary.
    subjects: Sequence[SubjectCount] | None = None

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


def facet_page(
    cluster: Cluster,
    index: str,
    selection: Selection,
    top: int = 20,
    distinctive: bool = False,
    prefix: str = "",
) -> FacetPage:
    """The commonest labels of a selection, except those that select it.

    `distinctive` ranks them against the whole index. `prefix` keeps those with a word or an acronym
    that starts so.
    """
    if not 0 < top <= MAX_TOP:
        raise UsageError(f"Ask for 1 to {MAX_TOP:,} facet values.")
    if distinctive and not (selection.text.strip() or selection.labels or selection.subjects):
        raise UsageError("Distinctive terms set some documents apart. Give a query or a label.")
    collection = job_for(cluster, index).destination
    own = checked_filter(cluster, collection, selection.filter)
    lookup, counter = Lookup(cluster, collection, own), LabelCounts(cluster, collection)
    chosen = [lookup.label(typed) or typed for typed in selection.labels]
    text = _text_query(cluster, index, lookup, selection.text.strip())
    scope = scope_of(cluster, collection)
    subjects = subject_filters(cluster, index, selection.subjects)
    query = every(scope, own, text, *subjects, *map(has_label, chosen))
    depth = (max(top, _CANDIDATES) if distinctive else top) + len(chosen)
    counts = lookup.completions(prefix, depth, query) if prefix else counter.commonest(query, depth)
    # After its owner has indexed every document again, an index is bare until its next run.
    is_new = not counts.values and not state_keys_of(cluster, index)
    if is_new and not count(cluster, collection, every(scope, HAS_KEYTERMS)):
        raise KeytermsError(f'"{index}" has no key-terms yet. Add them with: keyterms run {index}')
    counts = replace(counts, values={k: n for k, n in counts.values.items() if k not in chosen})
    whole = every(scope, own)
    page = _page(_by_distinction(counts, counter, whole) if distinctive else counts, top)
    if distinctive or prefix:
        return page
    return replace(page, subjects=subject_tree(cluster, index, query, top, selection.subjects))


def suggest(cluster: Cluster, index: str, prefix: str, top: int = 10) -> Sequence[FacetValue]:
    return facet_page(cluster, index, Selection(), top, prefix=prefix).values


def related(cluster: Cluster, index: str, label: str, top: int = 10) -> Sequence[FacetValue]:
    """The labels that go with it more often than chance would have them."""
    return facet_page(cluster, index, Selection(labels=(label,)), top, distinctive=True).values


def count_labels(
    cluster: Cluster, index: str, query: Query, top: int = 20, prefix: str = ""
) -> FacetPage:
    """The commonest labels of the documents that match any query of the engine's."""
    collection = job_for(cluster, index).destination
    meant = every(scope_of(cluster, collection), query)
    if prefix:
        return _page(Lookup(cluster, collection).completions(prefix, top, meant), top)
    return _page(LabelCounts(cluster, collection).commonest(meant, top), top)


def label_filter(cluster: Cluster, index: str, typed: str, within: Query | None = None) -> Query:
    """A filter by a label, given in any spelling, by a former name or by its acronym."""
    lookup = Lookup(cluster, job_for(cluster, index).destination, within)
    return has_label(lookup.label(typed) or typed)


def _text_query(cluster: Cluster, index: str, lookup: Lookup, text: str) -> Query | None:
    if not text:
        return None
    layout = Collection.open(cluster, index).layout
    fields = [*layout.titles, *layout.bodies, KEY_TERM_TEXT]
    words = {"query": text, "fields": fields, "type": "cross_fields", "operator": "and"}
    own = {"multi_match": words}
    queries: list[Query] = [
        own,
        *({"nested": {"path": path, "query": own}} for path in layout.nested),
    ]
    # "SVM" also finds the documents that only spell it out.
    label = lookup.variant(text) or lookup.meaning(text)
    return any_of(*queries, *([has_label(label)] if label else []))


def _by_distinction(counts: ValueCounts, counter: LabelCounts, whole: Query) -> ValueCounts:
    """Ranked by each label's share of the selection's divergence from the index: p log(p / q)."""
    candidates = {label: n for label, n in counts.values.items() if n >= _MIN_DOCUMENTS}
    everywhere, size = counter.of(candidates, whole), count(counter.cluster, counter.index, whole)
    weights = {
        label: n * math.log(n * size / (counts.total * everywhere[label]))
        for label, n in candidates.items()
        if label in everywhere
    }
    ranked = sorted(weights, key=weights.__getitem__, reverse=True)
    return replace(counts, values={k: candidates[k] for k in ranked if weights[k] > 0})


def _page(counts: ValueCounts, top: int) -> FacetPage:
    return FacetPage(counts.total, [FacetValue(*item) for item in counts.values.items()][:top])

"""Exact counts of a keyword field's values, on any number of shards."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from features.language import LANGUAGES
from indexer.cluster import Cluster
from indexer.cluster.documents import Query, every, value_counts
from indexer.stored.keyterms import FLAGS, FORMAT_1_RULES, HIDDEN, LABELS, LANGUAGE_FLAG, RULE_FLAG

# The engines refuse more than 65,535 buckets.
MAX_VALUES = 50_000
_FIRST_DEPTH = 200

EVERYTHING: Query = {"match_all": {}}


@dataclass(frozen=True, slots=True)
class ValueCounts:
    """The documents that match a query, and those among them with each value, commonest first."""

    total: int
    values: dict[str, int]


@dataclass(frozen=True, slots=True)
class LabelCounts:
    cluster: Cluster
    index: str
    field: str = LABELS
    scope: Query | None = None

    def commonest(self, query: Query, top: int, pattern: str = ".*") -> ValueCounts:
        """The `top` commonest values that match the regular expression `pattern`.

        Each shard reports only its own leaders, so the engine's counts can be too low. They are
        then counted again by name, from deeper lists until no value left out could be among them.
        """
        depth = min(max(_FIRST_DEPTH, 2 * top), MAX_VALUES)
        while True:
            counts, error = self._aggregate(query, depth, None if pattern == ".*" else pattern)
            if not error:
                return _first(counts, top)
            left_out = min(counts.values.values()) + error
            leaders = _first(ValueCounts(counts.total, self.of(counts.values, query)), top)
            if min(leaders.values.values(), default=0) >= left_out or depth == MAX_VALUES:
                return leaders
            depth = min(8 * depth, MAX_VALUES)

    def of(self, values: Collection[str], query: Query = EVERYTHING) -> dict[str, int]:
        """The counts of these values, commonest first. One that no document has is left out."""
        if not values:
            return {}
        holders = every(query, {"terms": {self.field: list(values)}})
        counts, _ = self._aggregate(holders, len(values) + 1, list(values))
        return counts.values

    def everything(self) -> dict[str, int]:
        """The count of every value, however many there are."""
        return dict(value_counts(self.cluster, self.index, self.field, self.scope))

    def _aggregate(
        self, query: Query, size: int, include: str | list[str] | None
    ) -> tuple[ValueCounts, int]:
        terms = {"field": self.field, "size": size} | ({"include": include} if include else {})
        body = {"size": 0, "query": every(query, self.scope), "aggs": {"values": {"terms": terms}}}
        reply = self.cluster.search(self.index, body)
        # A pattern that matches no index is answered without aggregations.
        found = reply.get("aggregations", {}).get("values", {})
        values = {bucket["key"]: bucket["doc_count"] for bucket in found.get("buckets", ())}
        counts = ValueCounts(reply["hits"]["total"]["value"], values)
        return counts, found.get("doc_count_error_upper_bound", 0)


def labels_in_use(
    cluster: Cluster, index: str, scope: Query | None, labels: Collection[str]
) -> set[str]:
    """Those of `labels` that a document has, in the facet or hidden."""
    found: set[str] = set()
    for field in (LABELS, HIDDEN):
        for some in in_parts(set(labels) - found):
            found.update(LabelCounts(cluster, index, field, scope).of(some))
    return found


def in_parts(values: Iterable[str]) -> list[list[str]]:
    """Few enough in each for one `terms` query or aggregation."""
    listed = list(values)
    return [listed[start : start + MAX_VALUES] for start in range(0, len(listed), MAX_VALUES)]


def applied_rules(cluster: Cluster, index: str, scope: Query | None = None) -> set[int]:
    """The numbers of the rules that have changed any document."""
    flags, numbers = (
        LabelCounts(cluster, index, field, scope).commonest(EVERYTHING, MAX_VALUES).values
        for field in (FLAGS, FORMAT_1_RULES)
    )
    flagged = (flag.removeprefix(RULE_FLAG) for flag in flags if flag.startswith(RULE_FLAG))
    return {*map(int, flagged), *map(int, numbers)}


def main_language(cluster: Cluster, index: str, scope: Query | None) -> str:
    """That of most documents. A curator's words do not say theirs."""
    pattern = f"{LANGUAGE_FLAG}({'|'.join(LANGUAGES)})"
    flags = LabelCounts(cluster, index, FLAGS, scope).commonest(EVERYTHING, 1, pattern).values
    return next(iter(flags), "en").removeprefix(LANGUAGE_FLAG)


def _first(counts: ValueCounts, top: int) -> ValueCounts:
    return ValueCounts(counts.total, dict(list(counts.values.items())[:top]))

"""A caller's own filter, such as access rights. A mistake in it must never show more."""

from collections.abc import Mapping

from indexer.cluster import Cluster
from indexer.cluster.documents import Query, equal
from indexer.errors import UsageError
from indexer.stored.jobs import list_jobs


def checked_filter(cluster: Cluster, destination: str, query: Query | None) -> Query | None:
    """The filter, unless it could let through documents that it is meant to hide."""
    if query is None:
        return None
    if not isinstance(query, Mapping) or not query:
        raise UsageError('A filter is a query of the engine\'s, as in: {"term": {"group": "a"}}')
    # On a field that the copies lack, `must_not` would hide nothing.
    for job in list_jobs(cluster, equal("into", destination)):
        raise UsageError(
            f'"{job.index}" is searched through its copies in "{destination}", which lack your '
            "other fields, so a filter of your own cannot be applied.\n"
            "Filter by key-term, class or date, or write the key-terms in place."
        )
    return query

"""The server's connection to the cluster, which may be absent at the start or go away later."""

import logging
import threading
from dataclasses import dataclass

from indexer.cluster import Cluster, Refusal, connect
from indexer.cluster.state import StateIndex
from indexer.errors import ClusterError, KeytermsError
from indexer.settings import Settings

log = logging.getLogger(__name__)

# Someone is waiting for the answer, so these are shorter than a run's.
TIMEOUT_SECONDS = 20.0
RETRY_SECONDS = 1.0
_SECONDS_BEHIND_ANOTHER = 0.5
# Our credentials have lapsed, or a proxy finds nothing behind it.
_OUTAGES = (401, 502, 504)
# Any other server error of these kinds: a proxy's has none. An engine's 503 may be one index's.
_WHOLE_CLUSTER = (
    "",
    "cluster_block_exception",
    "master_not_discovered_exception",
    "cluster_manager_not_discovered_exception",
)


def is_outage(error: Exception) -> bool:
    """Whether the cluster as a whole is out of reach, as against refusing one request."""
    if not isinstance(error, Refusal):
        return type(error) is ClusterError
    return error.status in _OUTAGES or (error.status >= 500 and error.kind in _WHOLE_CLUSTER)


def impatient(settings: Settings) -> Settings:
    shorter = {
        "timeout": min(settings.timeout, TIMEOUT_SECONDS),
        "retry_seconds": min(settings.retry_seconds, RETRY_SECONDS),
    }
    return settings.model_copy(update=shorter)


class Link:
    """While the cluster is away one thread at a time tries it, so the rest stay free to extract."""

    def __init__(self, settings: Settings) -> None:
        self._settings = impatient(settings)
        self._cluster: Cluster | None = None
        self._outage = ""
        self._trying = threading.Lock()
        if settings.url or settings.cloud_id:
            connect(settings)  # sends nothing, but refuses a setting that waiting would not mend

    @property
    def is_up(self) -> bool:
        """Whether the cluster answered when last asked. This sends no request."""
        return self._cluster is not None

    def cluster(self) -> Cluster:
        if cluster := self._cluster:
            return cluster
        if not self._trying.acquire(timeout=_SECONDS_BEHIND_ANOTHER):
            raise ClusterError(self._outage or "The cluster has not answered yet. Try again.")
        try:
            return self._cluster or self._connect()
        finally:
            self._trying.release()

    def note(self, error: KeytermsError) -> None:
        """Report a failed request. After an outage, the next request connects anew."""
        if is_outage(error):
            self._lose(error)

    def _connect(self) -> Cluster:
        try:
            # A new connection also finds a local node that came back on another port.
            cluster = connect(self._settings)
            StateIndex(cluster, "jobs").find(size=0)  # any of our roles may ask this
        except ClusterError as error:
            self._lose(error)
            raise ClusterError(str(error)) from None
        log.info("Connected to the cluster at %s.", cluster.address)
        self._cluster, self._outage = cluster, ""
        return cluster

    def _lose(self, error: KeytermsError) -> None:
        if not self._outage:
            log.warning("%s\nExtraction works meanwhile; the rest waits for the cluster.", error)
        self._cluster, self._outage = None, str(error)


@dataclass(frozen=True)
class About:
    """None stands for what the cluster does not tell this user."""

    kind: str
    address: str
    version: str | None
    health: str | None
    nodes: int | None


def about(cluster: Cluster) -> About:
    health = cluster.request("GET", "/_cluster/health", allow=(403, 404, 410)) or {}
    return About(
        kind={"elasticsearch": "Elasticsearch", "opensearch": "OpenSearch"}[cluster.kind],
        address=cluster.address,
        version=cluster.version(),
        health=health.get("status"),
        nodes=health.get("number_of_nodes"),
    )

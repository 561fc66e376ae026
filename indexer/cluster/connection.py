"""Which cluster to talk to: the configured one, or the local node."""

import threading

from indexer.cluster.client import Cluster
from indexer.errors import ClusterError
from indexer.settings import Settings


def connect(settings: Settings, cancel: threading.Event | None = None) -> Cluster:
    """The configured cluster, else the local node. Setting `cancel` cuts retries short."""
    if settings.url or settings.cloud_id:
        return Cluster(settings, cancel)
    from indexer.cluster.node import LocalNode  # slow to import, and of no use with a URL

    url = LocalNode.of(settings).url()
    if url is None:
        raise ClusterError(
            "No cluster is given, and the local node is not running.\n"
            "Give --url or KEYTERMS_URL, or start the node with: keyterms engine start"
        )
    local = {"url": url, "engine_kind": "opensearch", "api_key": None, "username": None}
    return Cluster(settings.model_copy(update=local | {"password": None}), cancel)

"""The only code that speaks HTTP to an engine, and the managed local node."""

from indexer.cluster.bulk import Action, Outcome
from indexer.cluster.client import Cluster, path
from indexer.cluster.connection import connect
from indexer.cluster.refusals import Refusal

__all__ = ["Action", "Cluster", "Outcome", "Refusal", "connect", "path"]

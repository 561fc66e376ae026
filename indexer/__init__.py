"""Key-terms for scientific articles and patents, beside Elasticsearch or OpenSearch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from indexer.errors import ClusterError, FormatError, InputError, KeytermsError, UsageError

if TYPE_CHECKING:
    from features.document import Document
    from indexer.extractor import Extractor, KeyTerm
    from indexer.index import Index
    from indexer.labels.rules import Rule
    from indexer.ranking.model import Model
    from indexer.readers import read_documents
    from indexer.retrieval.description import describe_topic
    from indexer.retrieval.filters import Filters
    from indexer.retrieval.searcher import Searcher
    from indexer.retrieval.steering import Steering
    from indexer.training import evaluate, train

__all__ = [
    "ClusterError",
    "Document",
    "Extractor",
    "Filters",
    "FormatError",
    "Index",
    "InputError",
    "KeyTerm",
    "KeytermsError",
    "Model",
    "Rule",
    "Searcher",
    "Steering",
    "UsageError",
    "describe_topic",
    "evaluate",
    "read_documents",
    "train",
]

# Imported on first use, so that `keyterms --help` does not wait for NumPy and Numba.
_HOMES = {
    "Document": "features.document",
    "Extractor": "indexer.extractor",
    "Filters": "indexer.retrieval.filters",
    "Index": "indexer.index",
    "KeyTerm": "indexer.extractor",
    "Model": "indexer.ranking.model",
    "Rule": "indexer.labels.rules",
    "Searcher": "indexer.retrieval.searcher",
    "Steering": "indexer.retrieval.steering",
    "describe_topic": "indexer.retrieval.description",
    "evaluate": "indexer.training",
    "read_documents": "indexer.readers",
    "train": "indexer.training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)

"""Key-terms for scientific articles and patents, beside Elasticsearch or OpenSearch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from features.document import Document
    from indexer.errors import KeytermsError
    from indexer.extractor import Extractor, KeyTerm
    from indexer.ranking.model import Model
    from indexer.retrieval.filters import Filters
    from indexer.retrieval.searcher import Searcher
    from indexer.retrieval.topics import describe_topic

__all__ = [
    "Document",
    "Extractor",
    "Filters",
    "KeyTerm",
    "KeytermsError",
    "Model",
    "Searcher",
    "describe_topic",
]

# Imported on first use, so that `keyterms --help` does not wait for NumPy and Numba.
_HOMES = {
    "Document": "features.document",
    "Extractor": "indexer.extractor",
    "Filters": "indexer.retrieval.filters",
    "KeyTerm": "indexer.extractor",
    "KeytermsError": "indexer.errors",
    "Model": "indexer.ranking.model",
    "Searcher": "indexer.retrieval.searcher",
    "describe_topic": "indexer.retrieval.topics",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)

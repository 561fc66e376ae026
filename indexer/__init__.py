"""Key-terms for scientific articles and patents, beside Elasticsearch or OpenSearch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from features.document import Document
    from indexer.errors import KeytermsError
    from indexer.extractor import Extractor

__all__ = ["Document", "Extractor", "KeytermsError"]

# Imported on first use, so that `keyterms --help` does not wait for NumPy and Numba.
_HOMES = {
    "Document": "features.document",
    "Extractor": "indexer.extractor",
    "KeytermsError": "indexer.errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)

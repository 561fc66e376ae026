"""An index's hits as Documents."""

import logging
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from features.document import Document
from indexer.cluster import Cluster
from indexer.cluster.documents import Hit, Query, every, scroll
from indexer.errors import InputError
from indexer.readers.fields import Fields
from indexer.readers.records import document_from_record, values_at
from indexer.stored.jobs import Job, fields_for
from indexer.stored.keyterms import FIELD
from indexer.stored.shards import ConcreteIndex, resolve_indices

log = logging.getLogger(__name__)

# What `similar` needs of a document, beside the mapped fields.
FAMILY_FIELDS = ("family", "family_id")
# These show that a document is a patent.
_NUMBER_FIELDS = ("publication_number", "patent_number")
_PAGE = 200


def wanted_fields(index: ConcreteIndex, fields: Fields, *more: str) -> dict[str, Any]:
    """The part of a search that asks for the mapped fields, wherever the index keeps them."""
    paths = list(dict.fromkeys((*fields.source_paths, *_NUMBER_FIELDS, *more)))
    if index.has_source and not index.filters_source:
        return {"_source": paths}
    return {"_source": paths if index.has_source else False, "stored_fields": paths}


def as_read(fields: Fields) -> Callable[[Mapping[Any, Any]], dict[str, Any]]:
    """Cuts a whole `_source` down to the keys that a run would be given."""
    roots = {path.partition(".")[0] for path in (*fields.source_paths, *_NUMBER_FIELDS, FIELD)}
    return lambda source: {
        str(key): value for key, value in source.items() if str(key).partition(".")[0] in roots
    }


def record_of(hit: Hit) -> dict[str, Any]:
    return {**hit.get("fields", {}), **hit.get("_source", {})}


def document_of(hit: Hit, fields: Fields, language: str | None) -> Document:
    """Raises InputError. `language` is for documents that state none."""
    record = record_of(hit)
    for own in (id for path in fields.paths["id"] for id in values_at(record, path)):
        if str(own) != hit["_id"]:  # it may be a publication number
            record.setdefault("document_id", own)
    return document_from_record(record, fields, hit["_id"]).assuming(language)


def read_index(
    cluster: Cluster, index: str, fields: Fields | None = None, query: Query | None = None
) -> Iterator[Document]:
    """Every document, through the saved fields. An unreadable one is logged and left out."""
    fields = fields or fields_for(cluster, index)
    for concrete in resolve_indices(cluster, Job(index)):
        body = {
            "query": every(concrete.filter, query),
            **wanted_fields(concrete, fields, *FAMILY_FIELDS),
        }
        for hits in scroll(cluster, concrete.name, body, min(_PAGE, concrete.largest_page)):
            for hit in hits:
                try:
                    yield document_of(hit, fields, cluster.settings.language)
                except InputError as error:
                    log.warning('Left out "%s" of "%s": %s', hit["_id"], concrete.name, error)

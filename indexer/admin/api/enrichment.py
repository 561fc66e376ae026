"""The `keyterms` object for documents that a pipeline is about to index."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import ConfigDict, Field, SkipValidation

from indexer.admin.api.endpoints import Api, Input, shape
from indexer.admin.api.extraction import MOST_DOCUMENTS, ScoredTerm
from indexer.admin.service import service
from indexer.errors import InputError

api = Api("enrichment")


class Source(Input):
    """A document's `_source`, in the index's own shape."""

    model_config = ConfigDict(extra="allow")


class Sources(Input):
    documents: Annotated[list[SkipValidation[Source]], Field(max_length=MOST_DOCUMENTS)]


@dataclass
class KeytermsObject:
    """Index it whole, with the keys not listed here, as the document's `keyterms`."""

    terms: list[ScoredTerm]
    labels: list[str]
    language: str


@dataclass
class NotEnriched:
    error: str


EnrichedBatch = shape("EnrichedBatch", results=list[KeytermsObject | NotEnriched], failed=int)


@api.endpoint("POST", "/api/indices/<index>/enrich", KeytermsObject)
def enrich(index: str, body: Source) -> dict[str, Any]:
    """The object that a run would write into this document."""
    return service().extractors.enricher(index).one(body.model_extra)


@api.endpoint("POST", "/api/indices/<index>/enrich/batch", EnrichedBatch)
def enrich_batch(index: str, body: Sources) -> dict[str, Any]:
    """The objects of up to 1,000 documents.

    `results` keeps their order. One that cannot be used gets an `error`, and the others finish.
    """
    made = service().extractors.enricher(index).objects(body.documents)
    results = [{"error": str(each)} if isinstance(each, InputError) else each for each in made]
    return {"results": results, "failed": sum(isinstance(each, InputError) for each in made)}

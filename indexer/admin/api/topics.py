"""Topic descriptions, search strings, similar documents and claim charts."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from flask import Response
from pydantic import Field

from features.document import Document
from indexer.admin.api.endpoints import Api, Input
from indexer.admin.api.extraction import Record, ScoredTerm
from indexer.admin.api.filtered import Filtered
from indexer.admin.api.retrieval import Narrowing
from indexer.admin.service import service
from indexer.retrieval.boolean import SearchStrings, search_strings
from indexer.retrieval.chart import Row
from indexer.retrieval.claims import Feature
from indexer.retrieval.description import describe_topic
from indexer.retrieval.exports import chart_csv, hits_csv
from indexer.retrieval.filters import Filters
from indexer.retrieval.results import Hit
from indexer.retrieval.steering import Steering
from indexer.retrieval.topics import Topic, Word

api = Api("topics")

Terms = Annotated[list[str], Field(default_factory=list)]


class Steered(Input):
    claim: Annotated[int, Field(ge=1)] | None = None
    """This claim, with those it depends on."""
    boost: Terms
    drop: Terms
    add: Terms
    before: str = ""
    """The priority date, in place of the document's own."""
    any_date: bool = False
    """Lift the cut-off date."""

    def steering(self) -> Steering:
        return Steering(**{name: getattr(self, name) for name in Steered.model_fields})


class ById(Filtered, Steered):
    id: str


class InIndex(Steered):
    index: str | None = None
    """Use this index's fields, statistics and rules."""


class ForBoolean(InIndex, Filtered):
    pass


class Similar(Narrowing, Steered):
    chart: bool = False
    """Add each feature's best passage in each hit."""
    format: Literal["json", "csv"] = "json"
    """With csv, the answer is text/csv: the chart if one is asked for, else the hits."""


class SimilarById(Similar, ById):
    pass


@dataclass
class TopicDescription:
    """Edited or not, it can be sent in place of a document."""

    format: int
    id: str
    title: str
    language: str
    boost: list[str]
    drop: list[str]
    add: list[str]
    keyterms: list[ScoredTerm]
    words: list[Word]
    features: list[Feature]
    classes: list[str]
    before: str | None
    before_is: str | None
    any_date: bool
    exclude: list[str]
    family_id: str


@dataclass
class SimilarDocuments:
    total: int
    hits: list[Hit]
    feedback: list[str]
    notes: list[str]
    chart: list[Row] | None = None


@api.endpoint("POST", "/api/topic", TopicDescription)
def topic(body: Record, query: InIndex) -> dict[str, Any]:
    """The topic description of a document that is sent."""
    return _topic_of_sent(body, query).to_json()


@api.endpoint("GET", "/api/indices/<index>/topic", TopicDescription)
def topic_by_id(index: str, query: ById) -> dict[str, Any]:
    """The topic description of a document in the index."""
    document = service().entry(index, query.id, query.own_filter()).document
    return service().topic(index, document, query.steering()).to_json()


@api.endpoint("POST", "/api/topic/boolean", SearchStrings)
def boolean(body: Record, query: ForBoolean) -> dict[str, Any]:
    """Search strings for Espacenet and the Lens, for a document or a topic that is sent.

    With an `index`, they gain the synonyms that its documents use.
    """
    wanted, filters = _topic_of_sent(body, query), Filters(query=query.own_filter())
    if query.index:
        return asdict(service().index(query.index).search_strings(wanted, filters))
    return asdict(search_strings(wanted))


@api.endpoint("POST", "/api/indices/<index>/similar", SimilarDocuments)
def similar(index: str, body: Record, query: Similar) -> dict[str, Any] | Response:
    """Prior art or related work for a document or a topic that is sent."""
    return _similar(index, body.document(index), query)


@api.endpoint("GET", "/api/indices/<index>/similar", SimilarDocuments)
def similar_by_id(index: str, query: SimilarById) -> dict[str, Any] | Response:
    """Prior art or related work for a document in the index."""
    return _similar(index, service().entry(index, query.id, query.own_filter()).document, query)


def _topic_of_sent(body: Record, query: InIndex) -> Topic:
    return describe_topic(
        body.document(query.index), service().extractors.get(query.index), query.steering()
    )


def _similar(name: str, document: Document, query: Similar) -> dict[str, Any] | Response:
    index, wanted = service().index(name), service().topic(name, document, query.steering())
    found = index.similar(wanted, query.filters(), top=query.top, offset=query.offset)
    chart = index.chart(wanted, found.hits) if query.chart else None
    if query.format == "csv":
        text = chart_csv(chart, wanted.id) if chart else hits_csv(found.hits, wanted.id)
        return Response(text, mimetype="text/csv")
    return found.to_json() | (chart.to_json() if chart else {})

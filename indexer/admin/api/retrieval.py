"""Search and facets."""

from typing import Annotated, Any

from pydantic import Field

from indexer.admin.api.endpoints import Api, shape
from indexer.admin.api.filtered import Filtered
from indexer.admin.service import service
from indexer.retrieval.facets import MAX_FILTERS, FacetPage
from indexer.retrieval.filters import Filters
from indexer.retrieval.results import Hit

api = Api("retrieval")

MOST_HITS = 200

Names = Annotated[list[str], Field(default_factory=list, max_length=MAX_FILTERS)]


class Narrowing(Filtered):
    label: Names
    """A hit has all of these, given in any spelling."""
    subject: Names
    """A hit has all of these or narrower ones, given by URI or label."""
    classes: Names
    """A hit has any of these."""
    since: str = ""
    """A year, month or day: 2019, 2019-03 or 2019-03-07."""
    until: str = ""
    top: Annotated[int, Field(ge=1, le=MOST_HITS)] = 10
    offset: Annotated[int, Field(ge=0)] = 0

    def filters(self) -> Filters:
        return Filters(
            tuple(self.label),
            tuple(self.classes),
            self.since,
            self.until,
            query=self.own_filter(),
            subjects=tuple(self.subject),
        )


class Search(Narrowing):
    q: str = ""
    """Plain words: nothing in them is syntax."""


class Facets(Filtered):
    q: str = ""
    """Count the documents that hold all of these words."""
    label: Names
    """Count the documents that have all of these."""
    subject: Names
    """And all of these subjects, or narrower ones. The tree starts at the last."""
    prefix: str = ""
    """Type-ahead: only labels with a word or an acronym that starts so."""
    distinctive: bool = False
    """Rank against the whole index. With a `label`, this gives its related terms."""
    top: int = 20


SearchResults = shape(
    "SearchResults", total=int, hits=list[Hit], feedback=list[str], notes=list[str]
)


@api.endpoint("GET", "/api/indices/<index>/search", SearchResults)
def search(index: str, query: Search) -> dict[str, Any]:
    """Ranked documents, with the pieces of their highlighted passages as plain text."""
    found = (
        service().index(index).search(query.q, query.filters(), top=query.top, offset=query.offset)
    )
    return found.to_json()


@api.endpoint("GET", "/api/indices/<index>/facets", FacetPage)
def facets(index: str, query: Facets) -> dict[str, Any]:
    """Labels with their counts: top values, drill-down, type-ahead and related terms."""
    options = query.model_dump(exclude={"q", "label", "subject", "filter"})
    options["within"] = query.own_filter()
    return (
        service()
        .index(index)
        .facets(query.q, labels=query.label, subjects=query.subject, **options)
        .to_json()
    )

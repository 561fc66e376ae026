"""Search with facets, and one document with its terms, its topic and its neighbours."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from indexer.admin.api.endpoints import from_address
from indexer.admin.api.retrieval import Search
from indexer.admin.problems import beside_the_form
from indexer.admin.service import service
from indexer.errors import InputError
from indexer.retrieval.collection import DEEPEST_HIT, IndexedDocument
from indexer.retrieval.facets import count_labels, related
from indexer.retrieval.highlights import Fragment, with_terms_marked
from indexer.retrieval.results import Results
from indexer.subjects.tree import subject_names, subject_tree

pages = Blueprint("browse", __name__)

FACET_VALUES = 20
SUBJECTS = 30
RELATED_TERMS = 8
SIMILAR_DOCUMENTS = 5
# All fifteen would cover most of an abstract.
MARKED_TERMS = 8
SHOWN_CHARACTERS = 200_000


@dataclass(frozen=True)
class Paragraph:
    spans: Sequence[Fragment]
    is_heading: bool = False


@pages.get("/indices/<index>/browse")
def search(index: str) -> ResponseReturnValue:
    searcher, cluster = service().searcher(index), service().cluster
    found: dict[str, Any] = {}
    with beside_the_form() as problem:
        query = from_address(Search)
        results = searcher.search(query.q, query.filters(), top=query.top, offset=query.offset)
        values = count_labels(cluster, index, results.query, FACET_VALUES + len(query.label)).values
        has_terms = query.label and results.total
        found = {
            "query": query,
            "results": results,
            "facets": [value for value in values if value.label not in query.label],
            "subjects": subject_tree(cluster, index, results.query, SUBJECTS, query.subject),
            "chosen_subjects": subject_names(cluster, index, query.subject),
            "related": related(cluster, index, query.label[-1], RELATED_TERMS) if has_terms else (),
            "has_more": query.offset + 2 * query.top <= DEEPEST_HIT
            and query.offset + query.top < results.total,
        }
    page = render_template(
        "browse.html", index=index, problem=problem.message, changed=_changed, **found
    )
    return page, problem.status


class TypeAhead(Search):
    prefix: str = ""


@pages.get("/indices/<index>/browse/labels")
def labels(index: str) -> ResponseReturnValue:
    """Type-ahead, counted among the documents that the page has found."""
    query = from_address(TypeAhead)
    results = service().searcher(index).search(query.q, query.filters(), top=1, highlight=False)
    page = count_labels(service().cluster, index, results.query, FACET_VALUES, query.prefix)
    return page.to_json()


@pages.get("/indices/<index>/document")
def document(index: str) -> ResponseReturnValue:
    # The id is a parameter, since a browser would rewrite one like "a/../b" in a path.
    entry = service().entry(index, request.args["id"])
    topic, own = service().topic(index, entry.document), entry.document
    try:
        similar = service().searcher(index).similar(topic, top=SIMILAR_DOCUMENTS, highlight=False)
    except InputError as error:  # its date is unclear, which must not hide the document
        similar = Results([], 0, {}, notes=[str(error)])
    sections = {"Abstract": own.abstract, "Claims": "\n\n".join(own.claims), "Text": own.text}
    return render_template(
        "document.html",
        index=index,
        entry=entry,
        title=_marked(own.title, entry),
        sections={name: list(_paragraphs(text, entry)) for name, text in sections.items() if text},
        is_cut=max(map(len, sections.values())) > SHOWN_CHARACTERS,
        topic=topic,
        similar=similar,
    )


def _changed(**changes: Any) -> str:
    """The address of this search with some of its parameters changed, from its first page."""
    kept = {name: request.args.getlist(name) for name in Search.model_fields if name != "offset"}
    given = {name: list(filter(None, values)) for name, values in kept.items()}
    return f"?{urlencode(given | changes, doseq=True)}"


def _marked(text: str, entry: IndexedDocument) -> Sequence[Fragment]:
    best = [term.term for term in entry.terms[:MARKED_TERMS]]
    return with_terms_marked(text, best, entry.language or "en")


def _paragraphs(text: str, entry: IndexedDocument) -> Iterator[Paragraph]:
    lines = text[:SHOWN_CHARACTERS].replace("\n# ", "\n\n# ")
    for block in filter(None, map(str.strip, lines.split("\n\n"))):
        if block.startswith("# "):
            heading, _, block = block.removeprefix("# ").partition("\n")
            yield Paragraph(_marked(heading, entry), is_heading=True)
        if block:
            yield Paragraph(_marked(block, entry))

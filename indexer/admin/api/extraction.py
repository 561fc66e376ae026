"""Key-terms of documents that the caller sends, one or many. No cluster is needed."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import ConfigDict, Field, SkipValidation

from features.document import Document
from features.style import Style
from indexer.admin.api.endpoints import Api, Input, checked, shape
from indexer.admin.service import service
from indexer.errors import InputError
from indexer.extractor import Extraction
from indexer.readers.fields import TEXT_FIELDS
from indexer.readers.records import document_from_record, suited, values_at

api = Api("extraction")

MOST_DOCUMENTS = 1000
MOST_TERMS = 1000

# An object is for an index whose fields name a part of it.
Texts = str | dict[str, Any] | list[str | dict[str, Any] | None] | None


class Record(Input):
    """A document, with at least one of title, abstract, text and claims. It may have more."""

    model_config = ConfigDict(extra="allow")

    id: str | int | None = None
    title: Texts = None
    abstract: Texts = None
    text: Texts = None
    claims: Texts = None
    language: str | None = None
    """Detected where it is not given."""

    def document(self, index: str | None = None) -> Document:
        """With an `index`, it may also have that index's own shape."""
        record = {name: value for name, value in self if name in self.model_fields_set}
        try:
            fields = suited(service().extractors.fields(index), record)
            for name in () if index else TEXT_FIELDS:
                if any(isinstance(value, dict) for value in values_at(record, name)):
                    raise InputError(f'Wrong "{name}": give text, or an index of this shape.')
            document = document_from_record(record, fields)
        except RecursionError:
            raise InputError("A field is nested too deeply. Flatten it, or leave it out.") from None
        if not document.characters and record.keys().isdisjoint(TEXT_FIELDS):
            raise InputError(
                f"The document has none of: {', '.join(TEXT_FIELDS)}. "
                'Send one like {"text": "..."}, or several to /api/extract/batch.'
            )
        return document.assuming(service().settings.language)


class Options(Input):
    top: Annotated[int, Field(ge=1, le=MOST_TERMS)] | None = None
    """Key-terms for each document: by default the server's `top`, which is 15."""
    style: Style | None = None
    """An author's few broad terms, or an indexer's fuller ones: by default the server's `style`."""
    min_score: Annotated[float, Field(ge=0, le=1)] = 0.0
    index: Annotated[str, Field(max_length=255)] | None = None
    """Use this index's fields, statistics and rules, and the model and lexicons in the cluster."""


class Single(Record, Options):
    """A document, with the options beside its fields."""

    model_config = ConfigDict(extra="allow")


class Batch(Options):
    documents: Annotated[list[SkipValidation[Record]], Field(max_length=MOST_DOCUMENTS)]


@dataclass
class ScoredTerm:
    term: str
    key: str
    score: float


@dataclass
class Extracted:
    """As a line of `--format jsonl`. `unsupported` marks a language that gets no key-terms."""

    id: str
    title: str
    language: str
    keyterms: list[ScoredTerm]
    unsupported: bool = False


@dataclass
class Refused:
    id: str
    error: str


BatchResults = shape("BatchResults", results=list[Extracted | Refused], failed=int)


@api.endpoint("POST", "/api/extract", Extracted)
def extract(body: Single) -> dict[str, Any]:
    """The key-terms of one document, best first."""
    return _extracted([body.document(body.index)], body)[0]


@api.endpoint("POST", "/api/extract/batch", BatchResults)
def extract_batch(body: Batch) -> dict[str, Any]:
    """The key-terms of up to 1,000 documents.

    `results` keeps their order. One that cannot be used gets an `error`, and the others finish.
    """
    items = [_read(record, body.index) for record in body.documents]
    documents = [item for item in items if isinstance(item, Document)]
    extracted = iter(_extracted(documents, body))
    results = [next(extracted) if isinstance(item, Document) else vars(item) for item in items]
    return {"results": results, "failed": len(items) - len(documents)}


def _read(record: Any, index: str | None) -> Document | Refused:
    try:
        return checked(Record, record).document(index)
    except InputError as error:
        return Refused(str(record.get("id", "")) if isinstance(record, dict) else "", str(error))


def _extracted(documents: list[Document], options: Options) -> list[dict[str, Any]]:
    extractor, top = service().extractors.get(options.index), options.top or service().settings.top
    extractions = extractor.analyse(documents, top, options.min_score, options.style)
    return list(map(Extraction.to_json, extractions, documents))

"""Reading a topic back from the JSON that was printed for it, which a searcher may have edited."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from features.document import Document
from features.keys import KeyTerm, term_key
from indexer.errors import InputError, UsageError
from indexer.readers.records import record_from_document
from indexer.retrieval.claims import Feature
from indexer.retrieval.steering import LONGEST_TERM, Steering
from indexer.retrieval.topics import TOPIC_FORMAT, Topic, Word
from indexer.stored.keyterms import earliest_day

MOST_ENTRIES = 1000

_Weight = Annotated[float, Field(ge=0, le=1e6)]
_Text = Annotated[str, Field(min_length=1, max_length=LONGEST_TERM)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class _Word(_Strict):
    word: _Text
    weight: _Weight


class _Term(_Strict):
    term: _Text
    key: str = ""
    score: _Weight = 1.0


class _Topic(_Strict):
    format: Literal[1, 2] = 1
    id: str = ""
    title: str = ""
    language: str = "en"
    boost: list[str] = []
    drop: list[str] = []
    add: list[str] = []
    keyterms: Annotated[list[_Term], Field(max_length=MOST_ENTRIES)] = []
    words: Annotated[list[_Word], Field(max_length=MOST_ENTRIES)] = []
    features: Annotated[list[Feature], Field(max_length=MOST_ENTRIES)] = []
    classes: list[str] = []
    before: str | None = None
    before_is: Literal["priority_date", "filing_date", "date"] | None = None
    any_date: bool = False
    exclude: list[str] = []
    family_id: str = ""


def is_topic(record: Document) -> bool:
    """A topic has no text, and has words or else key-terms beside its format."""
    has_terms = "format" in record.extra and isinstance(record.extra.get("keyterms"), list)
    has_text = record.abstract or record.text or record.claims
    return not has_text and (has_terms or isinstance(record.extra.get("words"), list))


def topic_from_json(record: Document) -> Topic:
    """A key-term that has no key was written in by hand, and is added with its words."""
    given = _checked(record)

    def key(term: _Term) -> str:
        """Format 1, which states no format, had stems for keys."""
        return term.key if given.format > 1 else term_key(term.term, given.language)

    topic = Topic(
        words=tuple(Word(word.word, word.weight) for word in given.words),
        terms=tuple(KeyTerm(t.term, key(t), t.score) for t in given.keyterms if t.key and t.score),
        language=given.language,
        id=given.id,
        title=given.title,
        classes=tuple(given.classes),
        is_patent=bool(given.features) or record.is_patent,
        before=earliest_day(given.before) or given.before if given.before else "",
        before_is=given.before_is or "date" if given.before else "",
        exclude=tuple(given.exclude),
        family_id=given.family_id,
        features=tuple(given.features),
        any_date=given.any_date,
    )
    written_in = [term.term for term in given.keyterms if term.score and not term.key]
    try:
        return Steering(None, given.boost, given.drop, given.add + written_in).applied(topic)
    except UsageError as error:
        raise InputError(str(error)) from None


def _checked(record: Document) -> _Topic:
    format = record.extra.get("format")
    if isinstance(format, int) and format > TOPIC_FORMAT:
        raise InputError(
            f"The topic has format {format}, and this release reads {TOPIC_FORMAT}. "
            "Upgrade keyterms, or print the topic again."
        )
    values = record_from_document(record)
    try:
        return _Topic.model_validate({name: v for name, v in values.items() if v is not None})
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"])
        raise InputError(f'The topic\'s "{place}" is wrong: {first["msg"]}. Correct it.') from None

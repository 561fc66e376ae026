"""A stream of documents as batches of one language, each with its candidates."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from features.candidates import SHORTLIST, Candidates
from features.candidates.phrases import Phrases
from features.document import Document
from features.language import LANGUAGES, language_of

# Large enough to spread NumPy's cost per call, small enough to stay in the processor's cache.
BATCH_CHARACTERS = 800_000
BATCH_DOCUMENTS = 256


class LanguageBatch(NamedTuple):
    positions: list[int]  # of its documents in the input
    language: str
    terms: Candidates | None  # None where the language is not supported


def in_chunks(documents: Iterable[Document]) -> Iterator[list[Document]]:
    chunk: list[Document] = []
    characters = 0
    for document in documents:
        chunk.append(document)
        characters += document.characters
        if characters >= BATCH_CHARACTERS or len(chunk) == BATCH_DOCUMENTS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def find_candidates(
    documents: Iterable[Document], size: int = SHORTLIST, lexicon: Phrases | None = None
) -> Iterator[LanguageBatch]:
    """Every document is in one batch, with others of its language."""
    offset = 0
    for chunk in in_chunks(documents):
        by_language: dict[str, list[int]] = {}
        for position, document in enumerate(chunk):
            by_language.setdefault(language_of(document), []).append(position)
        for code, positions in by_language.items():
            language = LANGUAGES.get(code)
            terms = (
                Candidates([chunk[p] for p in positions], language, size, lexicon)
                if language
                else None
            )
            yield LanguageBatch([offset + p for p in positions], code, terms)
        offset += len(chunk)

"""A stream of documents as batches of one language, each with its candidates."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from features.candidates import SHORTLIST, Candidates
from features.candidates.phrases import Phrases
from features.document import Document
from features.language import LANGUAGES
from features.language.detection import parts_by_language

# Large enough to spread NumPy's cost per call, small enough to stay in the processor's cache.
BATCH_CHARACTERS = 800_000
BATCH_DOCUMENTS = 256

# glibc gives a batch's memory back to the system, and the next pays for every page again, until
# it has seen a block this large freed. The block is never touched.
np.empty(31 << 20, np.uint8)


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
    documents: Iterable[Document],
    size: int = SHORTLIST,
    lexicon: Phrases | None = None,
    all_parts: bool = False,
) -> Iterator[LanguageBatch]:
    """Every document is in one batch, with others of its language.

    Of a document in two languages that batch has the main part. With `all_parts`, later batches
    have the rest.
    """
    offset = 0
    for chunk in in_chunks(documents):
        groups: dict[tuple[int, str], dict[int, Document]] = {}
        for position, document in enumerate(chunk, offset):
            parts = parts_by_language(document)
            for number, (code, part) in enumerate(parts if all_parts else parts[:1]):
                groups.setdefault((number, code), {})[position] = part
        for (_, code), group in sorted(groups.items(), key=lambda item: item[0][0]):
            language = LANGUAGES.get(code)
            terms = Candidates([*group.values()], language, size, lexicon) if language else None
            yield LanguageBatch([*group], code, terms)
        offset += len(chunk)

"""Keyworded documents in folds, so that no document's features see its own keywords."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from features.batches import find_candidates
from features.candidates import Candidates
from features.compiled import Column
from features.document import Document
from features.hashing import text_ids
from features.statistics import MIN_COUNT, Statistics, Tally, tally_batch

FOLDS = 5


@dataclass(frozen=True)
class GoldBatch:
    """One batch of one fold."""

    documents: list[Document]
    terms: Candidates
    tallies: list[Tally]
    chosen: Column  # for each candidate: whether it is one of its document's keywords
    fold: int


def label(documents: Sequence[Document], fold: int) -> Iterable[GoldBatch]:
    """Documents in unsupported languages are left out."""
    for batch in find_candidates(documents):
        if batch.terms:
            tallies = tally_batch(batch, documents)
            chosen = [(each.terms[:, None] == each.keywords).any(axis=1) for each in tallies]
            own = [documents[position] for position in batch.positions]
            yield GoldBatch(own, batch.terms, tallies, np.concatenate(chosen), fold)


def identity(document: Document) -> int:
    """The same for copies of a document, whatever their ids."""
    opening = f"{document.title} {document.abstract[:200]} {document.text[:2000]}"
    return int(text_ids([opening.lower().encode(errors="replace").decode()])[0])


def split(documents: Iterable[Document]) -> list[list[Document]]:
    """Copies of a document stay together, or one would give away the other's keywords."""
    copies: dict[int, list[Document]] = {}
    for document in documents:
        copies.setdefault(identity(document), []).append(document)
    groups = list(copies.values())
    random.Random(0).shuffle(groups)
    return [[each for group in groups[fold::FOLDS] for each in group] for fold in range(FOLDS)]


def in_folds(documents: Iterable[Document]) -> list[GoldBatch]:
    return [batch for fold, part in enumerate(split(documents)) for batch in label(part, fold)]


def collection_of(
    batches: Iterable[GoldBatch],
    without_fold: int | None = None,
    least: Mapping[str, int] = MIN_COUNT,
) -> Statistics:
    """What an index of these documents would count, less the keywords of one fold, or of all."""
    tallies = (
        tally if without_fold not in (None, batch.fold) else Tally(tally.terms, tally.keywords[:0])
        for batch in batches
        for tally in batch.tallies
    )
    return Statistics.count(tallies, least)

"""Documents with their right answers, in folds, so that no features see their own keywords."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from features.candidates import Candidates
from features.candidates.batches import find_candidates
from features.document import Document
from features.hashing import text_ids
from features.kernels import Column
from features.statistics import MIN_COUNT, Statistics, Tally, tally_batch
from indexer.errors import InputError
from indexer.training.scoring import LETTERS, Gold, stem_phrase

FOLDS = 5


@dataclass(frozen=True)
class GoldBatch:
    documents: list[Document]
    terms: Candidates
    tallies: list[Tally]
    chosen: Column  # for each candidate: whether it has the stems of one of its document's keywords

    @cached_property
    def right(self) -> Column:
        """The chosen candidates that are also written as the keyword is, but for inflection."""
        terms, right = self.terms, self.chosen.copy()
        golds = [set(map(stem_phrase, document.keywords)) for document in self.documents]
        (rows,), (starts, ends) = self.chosen.nonzero(), terms.span
        for row, document in zip(rows, terms.ends.searchsorted(rows, "right"), strict=True):
            spelling = terms.words.spelling(starts[row], ends[row] - 1)
            right[row] = stem_phrase(spelling) in golds[document]
        return right


def checked(documents: Iterable[Document]) -> Iterator[Document]:
    for document in documents if isinstance(documents, Iterable) else [documents]:
        if not isinstance(document, Document):
            raise InputError(
                f"Expected Documents, not {type(document).__name__}. "
                "To read them from files, pass: read_documents(path)"
            )
        yield document


def label(documents: Sequence[Document]) -> Iterator[GoldBatch]:
    """Documents in unsupported languages are left out."""
    for batch in find_candidates(documents):
        if batch.terms:
            tallies = tally_batch(batch, documents)
            chosen = [(each.terms[:, None] == each.keywords).any(axis=1) for each in tallies]
            own = [documents[position] for position in batch.positions]
            yield GoldBatch(own, batch.terms, tallies, np.concatenate(chosen))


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


def collection_of(
    folds: Iterable[Iterable[Tally]],
    without_fold: int | None = None,
    least: Mapping[str, int] = MIN_COUNT,
) -> Statistics:
    """What an index of these documents would count, less the keywords of one fold, or of all."""
    tallies = (
        tally if without_fold not in (None, number) else Tally(tally.terms, tally.keywords[:0])
        for number, fold in enumerate(folds)
        for tally in fold
    )
    return Statistics.count(tallies, least)


def _gold_forms(document: Document) -> dict[str, list[list[str]]]:
    """`gold` maps each kind of labeller to its phrases, each a list of accepted forms."""
    gold = document.extra.get("gold") or {}
    well_formed = isinstance(gold, dict) and all(
        isinstance(phrases, list)
        and all(
            isinstance(forms, list) and forms and all(isinstance(f, str) for f in forms)
            for forms in phrases
        )
        for phrases in gold.values()
    )
    if not well_formed:
        raise InputError(
            f'The "gold" of document "{document.id}" must look like '
            '{"author": [["form", "other form"]]}. '
            'Or leave it out, and list the right terms in "keywords".'
        )
    return {kind: phrases for kind, phrases in gold.items() if phrases}


def answers(document: Document) -> dict[str, Gold]:
    """By kind of labeller."""
    if gold := _gold_forms(document):
        stem = str if document.extra.get("gold_is_stemmed") else stem_phrase
        return {kind: [frozenset(map(stem, forms)) for forms in gold[kind]] for kind in gold}
    stems = dict.fromkeys(map(stem_phrase, document.keywords))
    return {"keywords": [frozenset([stem]) for stem in stems]} if stems else {}


def with_gold_as_keywords(document: Document) -> Document:
    gold = [forms[0] for phrases in _gold_forms(document).values() for forms in phrases]
    if gold and document.extra.get("gold_is_stemmed"):
        # Stemming twice is not stemming once, so each stem becomes a word of the text again.
        words = Counter(
            LETTERS.findall(f"{document.title} {document.abstract} {document.text}".lower())
        )
        spelling = {stem_phrase(word): word for word, _ in reversed(words.most_common())}
        gold = [LETTERS.sub(lambda run: spelling.get(run[0], run[0]), phrase) for phrase in gold]
    return replace(document, keywords=tuple(gold)) if gold else document

"""The method, from documents to key-terms."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from features.candidates import SHORTLIST, Candidates
from features.candidates.batches import LanguageBatch, find_candidates, in_chunks
from features.candidates.phrases import Phrases
from features.document import MAX_CHARACTERS, Document
from features.kernels import Floats, method_digest
from features.keys import KeyTerm
from features.readable import readable
from features.statistics import Statistics
from features.statistics.lexicon import Lexicon
from features.text.structure import title_of
from indexer.compilation import compile_on_every_core
from indexer.errors import InputError, UsageError
from indexer.ranking.explanation import Explanation, explain
from indexer.ranking.model import Columns, Model
from indexer.ranking.selection import Winners, select

__all__ = ["Extraction", "Extractor", "KeyTerm"]

compile_on_every_core()


class Extraction(NamedTuple):
    language: str
    supported: bool
    terms: list[KeyTerm]

    def plus(self, other: "Extraction", top: int) -> "Extraction":
        """With the terms of the document's part in another language."""
        return self._replace(terms=_best([*self.terms, *other.terms], top))

    def to_json(self, document: Document) -> dict[str, Any]:
        """A line of `--format jsonl`."""
        line = {"id": document.id, "title": title_of(document), "language": self.language}
        keyterms = {"keyterms": [keyterm.to_json() for keyterm in self.terms]}
        return line | keyterms | ({} if self.supported else {"unsupported": True})


class Ranking(NamedTuple):
    """A batch's features, its scores after the first pass, and each document's key-terms."""

    columns: Columns
    first_scores: Floats
    winners: list[Winners]


class Extractor:
    """Finds key-terms. It holds no state between calls, so threads can share one.

    `style` is "author" (the default) or "indexer". A call may name another than the extractor's.
    """

    def __init__(
        self,
        model: Model | None = None,
        statistics: Statistics | None = None,
        lexicon: Lexicon | None = None,
        style: str | None = None,
    ):
        self.model = (model or Model.packaged()).in_style(style)
        self.statistics = self.model.with_learned(statistics or Statistics.empty())
        self.lexicon = lexicon or Lexicon.merge([])
        self._listed = Phrases(self.lexicon.terms.ids)

    def extract(
        self,
        document: str | Document,
        top: int = 15,
        min_score: float = 0.0,
        style: str | None = None,
    ) -> list[KeyTerm]:
        """The `top` best terms of a text or a Document, best first."""
        return self.analyse([document], top, min_score, style)[0].terms

    def extract_many(
        self,
        documents: Iterable[str | Document],
        top: int = 15,
        min_score: float = 0.0,
        style: str | None = None,
    ) -> Iterator[list[KeyTerm]]:
        """The same as `extract` for each, but faster. It reads only a batch ahead."""
        if isinstance(documents, str):
            raise InputError("extract_many takes several texts. For one, call extract.")
        for chunk in in_chunks(map(checked, documents)):
            for extraction in self.analyse(chunk, top, min_score, style):
                yield extraction.terms

    def analyse(
        self,
        documents: Iterable[str | Document],
        top: int = 15,
        min_score: float = 0.0,
        style: str | None = None,
    ) -> list[Extraction]:
        """Each document's terms and language."""
        model = self.model.in_style(style)
        found: dict[int, Extraction] = {}
        # Steps 1 and 2: structure and candidates.
        for positions, language, terms in self._candidates(documents, top):
            lists = (
                self._rank(model, terms, top, min_score).winners if terms else [{}] * len(positions)
            )
            for position, winners in zip(positions, lists, strict=True):
                part = Extraction(language, terms is not None, list(winners.values()))
                found[position] = found[position].plus(part, top) if position in found else part
        return [found[position] for position in range(len(found))]

    def explain(
        self, document: str | Document, top: int = 15, style: str | None = None
    ) -> list[Explanation]:
        """The terms of `extract`, each with its occurrences and the features that moved it."""
        model = self.model.in_style(style)
        found: dict[KeyTerm, Explanation] = {}
        for terms in filter(None, (batch.terms for batch in self._candidates([document], top))):
            columns, first_scores, (winners,) = self._rank(model, terms, top, 0.0)
            found |= {e.keyterm: e for e in explain(model, columns, first_scores, winners)}
        return [found[keyterm] for keyterm in _best(found, top)]

    def _candidates(self, documents: Iterable[str | Document], top: int) -> Iterator[LanguageBatch]:
        size = _shortlist(top)
        return find_candidates(map(checked, documents), size, self._listed, all_parts=True)

    def _rank(self, model: Model, terms: Candidates, top: int, min_score: float) -> Ranking:
        # Step 3: features, computed as the model asks for them.
        columns = Columns(model.context(terms, self.statistics, self.lexicon))
        # Step 4: each candidate on its own.
        first_scores = model.rank(columns)
        # Step 5: the best in the light of one another.
        scores = self._post_rank(model, columns, first_scores)
        return Ranking(columns, first_scores, list(select(columns.context, scores, top, min_score)))

    def _post_rank(self, model: Model, columns: Columns, first_scores: Floats) -> Floats:
        return model.post_rank(columns, first_scores)

    def readable(self, phrase: str, language: str = "en", document: Document | None = None) -> str:
        """The phrase as a label: in lower case, but for acronyms and the document's names."""
        return readable(phrase, language, self.model.background_for(language), document)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the model, style, lexicon and word lists, but not with statistics."""
        digest = hashlib.sha256(self.model.fingerprint.encode() + method_digest())
        for array in self.lexicon.to_arrays().values():
            digest.update(array.tobytes())
        return digest.hexdigest()[:16]


def _best(keyterms: Iterable[KeyTerm], top: int) -> list[KeyTerm]:
    by_key: dict[str, KeyTerm] = {}
    for keyterm in sorted(keyterms, key=lambda each: -each.score):
        by_key.setdefault(keyterm.key, keyterm)
    return list(by_key.values())[:top]


def _shortlist(top: int) -> int:
    if not 1 <= top <= MAX_CHARACTERS:
        raise UsageError(f"top must be at least 1 and at most {MAX_CHARACTERS:,}, not {top}.")
    return max(SHORTLIST, 2 * top)


def checked(document: str | Document) -> Document:
    if isinstance(document, str):
        document = Document(text=document)
    elif not isinstance(document, Document):
        raise InputError(f"Expected a text or a Document, not {type(document).__name__}.")
    if document.characters > MAX_CHARACTERS:
        raise InputError(
            f"The document has {document.characters:,} characters, and the limit is "
            f"{MAX_CHARACTERS:,}. Split it into parts."
        )
    return document

"""Some hits for a topic, as matrices with a row for each hit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from features.document import Document
from features.language import Language, rules_of
from indexer.retrieval.collection import IndexedDocument
from indexer.retrieval.tokens import ID, packed_ids, stem_ids
from indexer.retrieval.topics import Topic
from indexer.stored.keyterms import class_levels

Column = NDArray[np.floating]
Numbers = NDArray[np.int64]

# A hit without an abstract is judged by this much of its claims and text.
LEAD_CHARACTERS = 3000


@dataclass(frozen=True)
class Tokens:
    """The words of `height` texts in reading order: each one's row, and the column of its stem."""

    rows: Numbers
    columns: Numbers
    height: int

    def counts(self, width: int, amounts: Column | None = None) -> Column:
        cells = np.bincount(self.rows * width + self.columns, amounts, self.height * width)
        return cells.astype(np.float32).reshape(self.height, width)

    def pairs(self) -> Numbers:
        """Each two columns that stand side by side in a row, once, in ascending order."""
        joined = np.unique(_joined(self.columns[:-1], self.columns[1:])[np.diff(self.rows) == 0])
        return np.column_stack(np.divmod(joined, 1 << 32))

    def pair_counts(self, pairs: Numbers) -> Column:
        """How often each row has the two columns of each pair side by side."""
        wanted, found = _joined(*pairs.T), _joined(self.columns[:-1], self.columns[1:])
        places = wanted.searchsorted(found)
        at = (np.append(wanted, -1)[places] == found) & (np.diff(self.rows) == 0)
        return Tokens(self.rows[1:][at], places[at], self.height).counts(len(pairs))


@dataclass(frozen=True)
class Pool:
    """`titles`, `abstracts` and `term_words` have a column for each stem.

    `term_words` has the summed scores of the key-terms that hold it. The topic's words have the
    columns `asked`, and the weights `topic`. `akin` gives, for each column, the number of the
    topic's word with the same root, or -1. `phrases` counts the pairs of columns in `phrase_words`,
    which are neighbours in the topic. `classes` has a column for each of the topic's.
    """

    engine_scores: Column
    asked: Numbers
    topic: Column
    titles: Column
    abstracts: Column
    term_words: Column
    abstract_tokens: Tokens
    akin: Numbers
    phrases: Column
    phrase_words: Numbers
    classes: Column

    @classmethod
    def of(cls, entries: Sequence[IndexedDocument], topic: Topic) -> Self:
        language = language_among(entries, topic)
        documents = [entry.document for entry in entries]
        weights = topic.stem_weights(language)
        terms = [term for entry in entries for term in entry.terms]
        texts = (
            [document.title for document in documents],
            [summary(document) for document in documents],
            [term.term for term in terms],
            [term.term for term in topic.terms],
        )
        ids, (asked, titles, abstracts, by_term, phrases) = _numbered(
            [packed_ids(weights)], *(stem_ids(each, language) for each in texts)
        )
        holders = np.repeat(np.arange(len(entries)), [len(entry.terms) for entry in entries])
        in_terms = Tokens(holders[by_term.rows], by_term.columns, len(entries))
        scores = np.array([term.score for term in terms]).clip(0, 1)[by_term.rows]
        pairs = phrases.pairs()
        return cls(
            engine_scores=np.array([entry.score for entry in entries]),
            asked=asked.columns,
            topic=np.array(list(weights.values())),
            titles=titles.counts(len(ids)),
            abstracts=abstracts.counts(len(ids)),
            term_words=in_terms.counts(len(ids), scores),
            abstract_tokens=abstracts,
            akin=_akin(ids, asked.columns),
            phrases=titles.pair_counts(pairs) + abstracts.pair_counts(pairs),
            phrase_words=pairs,
            classes=_shared_classes(documents, topic),
        )


def language_among(entries: Sequence[IndexedDocument], topic: Topic) -> Language:
    """The hits' own language, since a query is often too short to tell its language from."""
    stated = Counter(entry.language for entry in entries if entry.language)
    return rules_of(stated.most_common(1)[0][0] if stated else topic.language)


def summary(document: Document) -> str:
    lead = document.abstract or " ".join((*document.claims[:1], document.text[:LEAD_CHARACTERS]))
    return lead[:LEAD_CHARACTERS]


def _numbered(*groups: Sequence[bytes]) -> tuple[Numbers, list[Tokens]]:
    """The distinct ids in order, which are the columns, and each group of texts as tokens."""
    ids, columns = np.unique(np.frombuffer(b"".join(chain(*groups)), ID), return_inverse=True)
    sizes = [np.array(list(map(len, texts)), np.int64) // ids.itemsize for texts in groups]
    parts = np.split(columns, np.cumsum([own.sum() for own in sizes[:-1]]))
    return ids, [
        Tokens(np.repeat(np.arange(len(own)), own), part, len(own))
        for own, part in zip(sizes, parts, strict=True)
    ]


def _akin(ids: Numbers, asked: Numbers) -> Numbers:
    _, roots = np.unique(ids >> 32, return_inverse=True)
    by_root = np.full(len(ids), -1)
    by_root[roots[asked]] = np.arange(len(asked))
    akin: Numbers = by_root[roots]
    akin[asked] = np.arange(len(asked))
    return akin


def _shared_classes(documents: Sequence[Document], topic: Topic) -> Column:
    levels = class_levels(topic.classes)
    held = (set(class_levels(document.classes if levels else ())) for document in documents)
    return np.array([[level in own for level in levels] for own in held], np.float32)


def _joined(first: Numbers, second: Numbers) -> Numbers:
    return first << 32 | second

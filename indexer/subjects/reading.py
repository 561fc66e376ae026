"""What documents' own texts show: the concepts that they mention, and the stems that they use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from features.candidates.batches import in_chunks
from features.document import Document
from features.hashing import number_distinct
from features.kernels import Column, Floats, Ids
from features.language import LANGUAGES, language_of
from features.statistics.tables import Table
from features.text.headings import Zone
from features.text.scanner import Gap
from indexer.neighbours.search import Bags
from indexer.subjects.matching import Batch, Labels, Matches
from indexer.subjects.vocabulary import Vocabulary

# The words at the start of a document, which say most about it.
OPENING_WORDS = 60
# A mention this far in counts half in `early`.
EARLY_WORDS = 200
_PARTS = 10
_ODD = -0x61C8864680B583EB


@dataclass(frozen=True)
class Stems:
    """A row for each distinct stem of each document, a document's rows together."""

    document: Column
    id: Ids
    count: Floats
    in_opening: Floats
    early: Floats

    def look_up(self, documents: Column, ids: Ids) -> Floats:
        """The `count`, `in_opening` and `early` of these stems in these documents."""
        return self._table.look_up(ids + documents * _ODD)

    @cached_property
    def _table(self) -> Table:
        ids = self.id + self.document * _ODD
        order = np.argsort(ids)
        return Table(ids[order], np.column_stack([self.count, self.in_opening, self.early])[order])


@dataclass(frozen=True)
class Reading:
    """Documents in one language. A cell is `document * len(vocabulary) + concept`."""

    # Of its documents in the input.
    positions: list[int]
    labels: Labels
    lengths: Column
    # Those of the concepts that are mentioned, ascending, and the columns that describe them.
    cells: Ids
    mentions: dict[str, Column]
    stems: Stems

    @cached_property
    def bags(self) -> Bags:
        """For finding similar documents. A word of the opening counts five times."""
        ends = self.stems.document.searchsorted(np.arange(len(self.lengths)), "right")
        counts = self.stems.count + 4 * self.stems.in_opening
        return Bags(self.stems.id, counts, ends.astype(np.int32))


class Reader:
    """Reads documents for one vocabulary. A language's labels are prepared when it is first met."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._labels: dict[str, Labels] = {}

    def read(self, documents: Sequence[Document]) -> Iterator[Reading]:
        by_language: dict[str, list[int]] = {}
        for position, document in enumerate(documents):
            by_language.setdefault(self._language(document), []).append(position)
        for language, positions in by_language.items():
            labels, waiting = self._labels_in(language), iter(positions)
            for chunk in in_chunks(documents[position] for position in positions):
                batch = Batch.of(chunk, language)
                mentions = _mentions(batch, labels, len(self.vocabulary))
                own = [next(waiting) for _ in chunk]
                yield Reading(own, labels, np.diff(batch.bounds), *mentions, _stems(batch))

    def assigned(self, documents: Sequence[Document]) -> list[list[int]]:
        """For each document, the concepts that its keywords name, by URI, code or label."""
        keywords = [(n, k) for n, document in enumerate(documents) for k in document.keywords]
        if not keywords:
            return [[] for _ in documents]
        concepts = self.vocabulary.find([keyword for _, keyword in keywords])
        unknown = np.flatnonzero(concepts < 0).tolist()
        languages = {n: self._language(documents[n]) for n in {keywords[row][0] for row in unknown}}
        for language in set(languages.values()):
            rows = [row for row in unknown if languages[keywords[row][0]] == language]
            concepts[rows] = self._labels_in(language).find([keywords[row][1] for row in rows])
        found: list[list[int]] = [[] for _ in documents]
        for (n, _), concept in zip(keywords, concepts.tolist(), strict=True):
            if concept >= 0 and concept not in found[n]:
                found[n].append(concept)
        return found

    def _language(self, document: Document) -> str:
        """All languages that the vocabulary lacks share one set of labels."""
        language = language_of(document)
        return language if language in self._known_languages else "en"

    @cached_property
    def _known_languages(self) -> set[str]:
        return {*LANGUAGES, *np.unique(self.vocabulary.label_languages).tolist()}

    def _labels_in(self, language: str) -> Labels:
        if language not in self._labels:
            self._labels[language] = Labels(self.vocabulary, language)
        return self._labels[language]


def _mentions(batch: Batch, labels: Labels, concepts: int) -> tuple[Ids, dict[str, Column]]:
    matches = labels.in_batch(batch)
    cell = batch.document[matches.start] * concepts + labels.concept[matches.label]
    order = np.argsort(cell * len(batch.document) + matches.start)
    label, start, end = (column[order] for column in matches)
    cells, firsts, own, count = np.unique(cell[order], True, True, True)
    document, zone = batch.document[start], batch.zone[start]
    offset = start - batch.bounds[document]
    place = offset / np.diff(batch.bounds)[document]
    part = own * _PARTS + (place * _PARTS).astype(np.int64)

    def total(values: Column) -> Column:
        return np.bincount(own, values, len(cells))

    return cells, {
        "count": count,
        "alone": total(~_is_inside_another(Matches(label, start, end))),
        "early": total(1 / (1 + offset / EARLY_WORDS)),
        "first_word": offset[firsts],
        "first_place": place[firsts],
        "last_place": place[firsts + count - 1],
        "parts": total(np.diff(part, prepend=-1) > 0),
        "in_title": total(zone == Zone.TITLE.value),
        "in_headings": total(zone == Zone.HEADING.value),
        "in_opening": total(offset < OPENING_WORDS),
        "in_abstract": total(zone == Zone.ABSTRACT.value),
        "in_references": total(zone >= Zone.REFERENCES.value) / count,
        "preferred": total(labels.is_preferred[label]) / count,
        "capitalised": total(batch.text.words.case[start] > 0) / count,
        "ends_phrase": total(~_continues(batch, end)) / count,
        "starts_phrase": total(~_continues(batch, start, before=True)) / count,
        "matched_words": total(labels.length[label]) / count,
        "ambiguity": total(labels.ambiguity[label]) / count,
        "label": label[firsts],
    }


def _is_inside_another(matches: Matches) -> Column:
    """As "water" is in "water quality"."""
    size = matches.end.max(initial=0) + 1
    longest = np.zeros(size, np.int64)
    np.maximum.at(longest, matches.start, matches.end)
    reached_before = np.append(0, np.maximum.accumulate(longest))[matches.start]
    inside: Column = (longest[matches.start] > matches.end) | (reached_before >= matches.end)
    return inside


def _continues(batch: Batch, word: Column, before: bool = False) -> Column:
    """Whether a content word follows a match that ends at `word`, or stands `before` it."""
    text = batch.text
    unbroken = text.words.gap.take(word, mode="clip") <= Gap.HYPHEN.value
    beside = word - before
    is_there = (beside >= 0) & (beside < len(batch.document))
    continues: Column = unbroken & is_there & text.is_content.take(beside, mode="clip")
    return continues


def _stems(batch: Batch) -> Stems:
    words = np.flatnonzero(batch.text.is_content)
    document, ids = batch.document[words], batch.text.words.stem[words]
    own, firsts = number_distinct(ids + document * _ODD)
    offset = words - batch.bounds[document]
    weights = None, offset < OPENING_WORDS, 1 / (1 + offset / EARLY_WORDS)
    counts = (np.bincount(own, each, len(firsts)).astype(np.float32) for each in weights)
    return Stems(document[firsts], ids[firsts], *counts)

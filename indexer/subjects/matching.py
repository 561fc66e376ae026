"""Where a vocabulary's labels stand in a batch of documents.

A label matches its own variants in case, number, hyphens and spacing, and not words that only
share its stems.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from features.document import Document
from features.hashing import span_ids
from features.kernels import Column, Ids
from features.keys import term_key
from features.language import Kind, rules_of
from features.statistics.tables import Table
from features.text.cleaning import mend_split_words
from features.text.headings import Zone
from features.text.scanner import Case, Gap
from features.text.structure import sections
from features.text.words import Words, split_words
from indexer.neighbours.phrases import expand
from indexer.statistics.lexicons.build import QUALIFIER
from indexer.subjects.vocabulary import Vocabulary

LONGEST_LABEL = 12
LONGEST_ACRONYM = 5
_CACHED_WORDS = 1 << 16
_LABELS_AT_ONCE = 50_000
_MULTIPLIER, _MODULUS = 0x9E3779B97F4A7C15, 1 << 64
_INVERTED = re.compile(r"([^,]+), ([^,]+)")


@lru_cache(_CACHED_WORDS)
def _spelling(word: str, language: str) -> bytes:
    """A hash of the word's letters, and the factor by which they shift a hash before them."""
    letters, hashed = term_key(word, language).encode(), 0
    for letter in letters:
        hashed = (hashed + letter) * _MULTIPLIER % _MODULUS
    shift = pow(_MULTIPLIER, len(letters), _MODULUS)
    return hashed.to_bytes(8, "little") + shift.to_bytes(8, "little")


@dataclass(frozen=True)
class Text:
    """Words, with hashes that join up: those of "waste" and "water" give that of "wastewater"."""

    words: Words
    hashes: Ids
    shifts: Ids
    is_content: Column
    # Running totals, for counting inside a span of words.
    stop_words: Column
    marks: Column

    @classmethod
    def of(cls, texts: Sequence[str], language: str, lines_break: Column | None = None) -> "Text":
        breaks = np.zeros(len(texts), np.bool_) if lines_break is None else lines_break
        words = split_words(texts, rules_of(language), breaks)
        sample = np.empty(len(words.vocabulary), np.int64)
        sample[words.entry] = np.arange(len(words.entry))
        spans = zip(words.start[sample].tolist(), words.end[sample].tolist(), strict=True)
        spelled = b"".join([_spelling(words.text[a:b].lower(), language) for a, b in spans])
        hashes, shifts = np.frombuffer(spelled, "<i8").reshape(-1, 2).T.take(words.entry, axis=1)
        kinds = words.vocabulary["kind"].take(words.entry)
        is_stop_word = (kinds >= Kind.ARTICLE.value) & (kinds <= Kind.STOP.value)
        is_content = ~is_stop_word & (kinds != Kind.NUMBER.value) & (kinds != Kind.JUNK.value)
        totals = (np.append(0, np.cumsum(a)) for a in (is_stop_word, words.gap > Gap.HYPHEN.value))
        return cls(words, hashes, shifts, is_content, *totals)

    @property
    def bounds(self) -> Column:
        """The first word of each text, and the end of the last."""
        return np.append(np.int32(0), self.words.text_ends)

    def is_punctuated(self, starts: Column, ends: Column) -> Column:
        inside: Column = self.marks[ends] > self.marks[np.minimum(starts + 1, ends)]
        return inside

    def phrase_ids(self) -> tuple[Ids, Ids]:
        """The hash of each whole text, and those of all their beginnings."""
        starts, lengths = self.bounds[:-1], np.diff(self.bounds)
        ids, beginnings = np.zeros(len(starts), np.int64), []
        for place in range(LONGEST_LABEL):
            going = np.flatnonzero(lengths > place)
            word = starts[going] + place
            ids[going] = ids[going] * self.shifts[word] + self.hashes[word]
            beginnings.append(ids[going])
        return np.where(lengths <= LONGEST_LABEL, ids, 0), np.hstack(beginnings)


class Batch(NamedTuple):
    """Documents in one language. `document` and `zone` have a row for each word."""

    text: Text
    document: Column
    zone: Column
    bounds: Column

    @classmethod
    def of(cls, documents: Sequence[Document], language: str) -> "Batch":
        parts = [sections(document) for document in documents]
        zones = np.array([section.zone for part in parts for section in part], np.uint8)
        tails = rules_of(language).tails
        texts = [mend_split_words(section.text, tails) for part in parts for section in part]
        text = Text.of(texts, language, zones >= Zone.REFERENCES.value)
        bounds = text.bounds[np.cumsum([0, *map(len, parts)])]
        document = np.arange(len(documents)).repeat(np.diff(bounds))
        return cls(text, document, zones.repeat(np.diff(text.bounds)), bounds)


class Matches(NamedTuple):
    label: Column
    start: Column
    end: Column


class Labels:
    """The labels that a document in one language can match, as columns with a row a label.

    A concept with no label in that language is matched by the one that it is shown by.
    """

    def __init__(self, vocabulary: Vocabulary, language: str) -> None:
        self.language = language
        texts, self.concept, self.is_preferred = _labels_in(vocabulary, language)
        chunks = [
            _describe(Text.of(texts[start : start + _LABELS_AT_ONCE], language))
            for start in range(0, len(texts), _LABELS_AT_ONCE)
        ]
        found = _Described(*map(np.hstack, zip(*chunks, strict=True)))
        self.length, self.term_id = found.length, found.term_id
        self.stems, self.stem_bounds = found.stems, np.append(0, np.cumsum(found.stem_count))
        self._is_punctuated = found.is_punctuated
        # Each concept's best label.
        self.of_concept = np.unique(self.concept, return_index=True)[1]

        in_capitals = np.fromiter(map(str.isupper, texts), np.bool_)
        is_short = np.fromiter(map(len, texts), np.int64) <= LONGEST_ACRONYM
        # Some thesauri are all in capitals.
        has_acronyms = in_capitals[~is_short].sum() <= (~is_short).sum() / 2
        self.is_acronym = in_capitals & is_short & (self.length == 1) & has_acronyms

        usable = np.flatnonzero((found.id != 0) & ((found.stem_count > 0) | self.is_acronym))
        # Of a concept's labels that are variants of one another, the first stands for all.
        _, distinct = np.unique(found.id[usable] + self.concept[usable], return_index=True)
        usable = usable[np.sort(distinct)]
        self._sorted = usable[np.argsort(found.id[usable], kind="stable")]
        ids, firsts, counts = np.unique(found.id[self._sorted], True, return_counts=True)
        self.ambiguity = np.ones(len(texts))
        self.ambiguity[self._sorted] = counts.repeat(counts)
        beginnings = np.unique(found.beginnings)
        ranges = np.zeros((len(beginnings), 3), np.float32)
        ranges[:, 0] = 1
        ranges[beginnings.searchsorted(ids), 1:] = np.column_stack([firsts, counts])
        # For each beginning of a label: 1, and the rows of `_sorted` that it is the whole of.
        self._table = Table(beginnings, ranges)

    def find(self, phrases: Sequence[str]) -> Column:
        """The concept that each whole phrase is a label of, or -1 where none or several are."""
        _, first, count = self._table.look_up(Text.of(phrases, self.language).phrase_ids()[0])
        concepts = np.full(len(phrases), -1)
        concepts[count == 1] = self.concept[self._sorted[first[count == 1].astype(np.int64)]]
        return concepts

    def in_batch(self, batch: Batch) -> Matches:
        text, size = batch.text, len(batch.document)
        starts, ids, found = np.arange(size), text.hashes, []
        for length in range(1, LONGEST_LABEL + 1):
            begins, first, count = self._table.look_up(ids).astype(np.int64)
            whole = np.flatnonzero(count)
            own, rows = expand(first[whole], count[whole])
            at = starts[whole[own]]
            found.append((self._sorted[rows], at, at + length))
            # Any two words may be a label that the vocabulary writes as one.
            going = np.flatnonzero(((begins > 0) | (length == 1)) & (starts + length < size))
            if not len(going):
                break
            starts = starts[going]
            ids = ids[going] * text.shifts[starts + length] + text.hashes[starts + length]
        label, start, end = map(np.hstack, zip(*found, strict=True))
        sound = batch.document[start] == batch.document[end - 1]
        sound &= self._is_punctuated[label] | ~text.is_punctuated(start, end)
        sound &= ~self.is_acronym[label] | (text.words.case[start] == Case.ACRONYM.value)
        # "The rapist" is no "therapist".
        is_respaced = end - start != self.length[label]
        sound &= ~is_respaced | (text.stop_words[end] == text.stop_words[start])
        return Matches(label[sound], start[sound], end[sound])


def _labels_in(vocabulary: Vocabulary, language: str) -> tuple[list[str], Column, Column]:
    rows = np.flatnonzero(np.isin(vocabulary.label_languages, (language, "")))
    without = np.setdiff1d(np.arange(len(vocabulary)), vocabulary.label_concepts[rows])
    written = [vocabulary.labels[n] for n in rows] + [vocabulary.names[n] for n in without]
    texts = [QUALIFIER.sub("", label) for label in written]
    concepts = np.hstack([vocabulary.label_concepts[rows], without])
    preferred = np.hstack([vocabulary.label_is_preferred[rows], np.ones(len(without), np.bool_)])
    # A text says "renal failure" where a heading says "Failure, Renal".
    inverted = {n: f"{m[2]} {m[1]}" for n, t in enumerate(texts) if (m := _INVERTED.fullmatch(t))}
    order = [*range(len(texts)), *inverted]
    return [*texts, *inverted.values()], concepts[order], preferred[order]


class _Described(NamedTuple):
    id: Ids
    beginnings: Ids
    length: Column
    is_punctuated: Column
    # The id by which statistics count the label.
    term_id: Ids
    # Of its content words.
    stem_count: Column
    stems: Ids


def _describe(text: Text) -> _Described:
    starts, ends, stems = text.bounds[:-1], text.bounds[1:], text.words.stem
    return _Described(
        *text.phrase_ids(),
        ends - starts,
        text.is_punctuated(starts, ends),
        span_ids(stems, starts, ends),
        np.diff(np.append(0, np.cumsum(text.is_content))[text.bounds]),
        stems[text.is_content],
    )

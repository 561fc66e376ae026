"""Counting a language's background, so that any fold or field can be left out of it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from features.kernels import Column, Ids
from features.statistics import CHOSEN, KEYWORDS, OFFERED, TERMS, Statistics
from features.statistics.background import (
    LISTED,
    PHRASE_COLUMNS,
    PROMINENT,
    STANDING_WHOLE,
    Background,
    Listed,
)
from features.statistics.tables import Table
from features.statistics.topicality import Topical, count_topicality
from features.statistics.usage import count_usage, usage_table
from features.text.headings import Zone
from indexer.training.examples import GoldBatch

# A phrase is kept if it was ever a keyword, or is in a lexicon, or is in this many documents.
MIN_DOCUMENTS, MIN_DOCUMENTS_OF_SMALL, SMALL_BACKGROUND = 4, 2, 5000
MIN_PAIRS = 2


class Part(NamedTuple):
    field: str
    fold: int


class _Counts(NamedTuple):
    size: int
    phrases: Table
    pairs: Table
    usage: Table
    topicality: Table


class _Seen(NamedTuple):
    """Each candidate of each document. Most are too rare to deserve a table's row."""

    ids: Ids
    marks: Column  # a bit for each column of the background that it counts in


def _counted(ids: Ids, column: int, weight: int = 1) -> Table:
    ids, counts = np.unique(ids, return_counts=True)
    values = np.zeros((len(ids), PHRASE_COLUMNS), np.float32)
    values[:, column] = weight * counts
    return Table(ids, values)


def _marks(batch: GoldBatch) -> Column:
    terms = batch.terms
    marks = np.zeros((len(terms), PHRASE_COLUMNS), np.bool_)
    marks[:, [TERMS, OFFERED]] = True
    marks[:, CHOSEN] = batch.chosen
    marks[:, STANDING_WHOLE] = terms.whole > 0
    marks[:, PROMINENT] = (terms.zone_counts[Zone.TITLE] > 0) | (
        terms.zone_counts[Zone.ABSTRACT] > 1
    )
    return np.packbits(marks, axis=1)


def _count(batches: Iterable[GoldBatch]) -> tuple[_Counts, _Seen]:
    """The counts' phrases are only the keywords yet."""
    size, seen, keywords, pairs, usage, topicality = 0, [], [], [], [], []
    for batch in batches:
        size += len(batch.documents)
        seen.append(_Seen(batch.terms.ids.copy(), _marks(batch)))
        keywords += [tally.keywords for tally in batch.tallies]
        pairs += [tally.pairs for tally in batch.tallies]
        usage.append(count_usage(batch.terms, batch.right))
        topicality.append(count_topicality(batch.terms, [d.keywords for d in batch.documents]))
    paired = np.concatenate(pairs)
    counts = _Counts(
        size,
        _counted(np.concatenate(keywords), KEYWORDS),
        Table.of(paired, np.ones((len(paired), 1))),
        Table.combine(usage),
        Table.combine(topicality),
    )
    return counts, _Seen(*map(np.concatenate, zip(*seen, strict=True)))


def _fewest_documents(size: int) -> int:
    return MIN_DOCUMENTS_OF_SMALL if size < SMALL_BACKGROUND else MIN_DOCUMENTS


def _common(seen: Iterable[_Seen], fewest: int) -> Table:
    ids = np.concatenate([each.ids for each in seen])
    ids.sort()
    return _counted(ids[fewest - 1 :][ids[fewest - 1 :] == ids[: 1 - fewest]], TERMS)


@dataclass(frozen=True)
class BackgroundCounts:
    parts: Mapping[Part, _Counts]
    listed: list[Table]

    @classmethod
    def of(
        cls, batches: Mapping[Part, Iterable[GoldBatch]], lexicons: Mapping[Listed, Ids]
    ) -> "BackgroundCounts":
        """No batch is kept."""
        counted = {part: _count(own) for part, own in batches.items()}
        counts, seen = zip(*counted.values(), strict=True)
        listed = [_counted(np.unique(ids), LISTED, flag) for flag, ids in lexicons.items()]
        common = _common(seen, _fewest_documents(sum(each.size for each in counts)))
        known = np.unique(
            np.concatenate([t.ids for t in (common, *listed, *(c.phrases for c in counts))])
        )
        wanted, parts = Table(known, np.ones((len(known), 1), np.float32)), {}
        for part, (own, (ids, marks)) in counted.items():
            kept = wanted.look_up(ids)[0] > 0
            found = Table.of(ids[kept], np.unpackbits(marks[kept], axis=1, count=PHRASE_COLUMNS))
            parts[part] = own._replace(phrases=Table.combine([own.phrases, found]))
        return cls(parts, listed)

    def without(self, fold: int | None = None, field: str | None = None) -> Background:
        parts = {p: each for p, each in self.parts.items() if p.fold != fold and p.field != field}
        size = sum(each.size for each in parts.values())
        phrases = Table.combine([*(each.phrases for each in parts.values()), *self.listed])
        is_known = (phrases.values[:, [KEYWORDS, LISTED]] > 0).any(axis=1)
        phrases = phrases.where(is_known | (phrases.values[:, TERMS] >= _fewest_documents(size)))
        pairs = Table.combine(each.pairs for each in parts.values())
        topicality = Table.combine(each.topicality for each in parts.values())
        by_field = [
            Table.combine(each.usage for part, each in parts.items() if part.field == field)
            for field in sorted({part.field for part in parts})
        ]
        return Background(
            Statistics(size, phrases, pairs.where(pairs.values[:, 0] >= MIN_PAIRS)),
            usage_table(by_field),
            topicality.where(topicality.values[:, Topical.DOCUMENTS] > 1),
        )

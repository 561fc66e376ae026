"""Counting a model's background, whole and with each fold left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from features.kernels import Ids
from features.statistics import COUNTS, KEYWORDS, TERMS, Statistics
from features.statistics.context import LISTED, PHRASE_COLUMNS, STANDING_WHOLE, Background, Listed
from features.statistics.tables import Table
from features.statistics.usage import count_usage, usage_table
from indexer.training.examples import FOLDS, GoldBatch

# A phrase is kept if it is this common, or was ever a keyword, or is in a lexicon.
MIN_DOCUMENTS = 4
MIN_PAIRS = 2

_EVERYTHING = dict.fromkeys(COUNTS, 1)


def widened(table: Table, first_column: int = 0) -> Table:
    """The table's columns in their places among the background's."""
    values = np.zeros((len(table), PHRASE_COLUMNS), np.float32)
    values[:, first_column : first_column + table.values.shape[1]] = table.values
    return Table(table.ids, values)


def _counted(ids: Ids, column: int, weight: int = 1) -> Table:
    ids, counts = np.unique(ids, return_counts=True)
    return widened(Table(ids, weight * counts[:, None]), column)


def _without(total: Table, part: Table) -> Table:
    return Table(total.ids, total.values - part.look_up(total.ids).T)


def _common(phrases: Table) -> Table:
    values = phrases.values
    return phrases.where(
        (values[:, TERMS] >= MIN_DOCUMENTS) | (values[:, [KEYWORDS, LISTED]] > 0).any(axis=1)
    )


@dataclass(frozen=True)
class _Counts:
    size: int
    phrases: Table
    pairs: Table
    usage: Table

    def background(self) -> Background:
        pairs = self.pairs.where(self.pairs.values[:, 0] >= MIN_PAIRS)
        return Background(
            Statistics(self.size, _common(self.phrases), pairs), usage_table(self.usage)
        )


def _count_fold(fields: Sequence[Sequence[GoldBatch]], fold: int) -> _Counts:
    batches = [
        (n, batch) for n, field in enumerate(fields) for batch in field if batch.fold == fold
    ]
    counted = Statistics.count(
        (tally for _, batch in batches for tally in batch.tallies), _EVERYTHING
    )
    whole = np.concatenate([batch.terms.ids[batch.terms.whole > 0] for _, batch in batches])
    return _Counts(
        counted.size,
        Table.combine([widened(counted.phrases), _counted(whole, STANDING_WHOLE)]),
        counted.pairs,
        Table.combine(
            count_usage(batch.terms, batch.chosen, n, len(fields)) for n, batch in batches
        ),
    )


def count_backgrounds(
    fields: Sequence[Sequence[GoldBatch]], lexicons: Mapping[Listed, Ids]
) -> tuple[Background, list[Background]]:
    """From the batches of each field of science: the background of all, and without each fold."""
    folds = [_count_fold(fields, fold) for fold in range(FOLDS)]
    listed = [_counted(np.unique(ids), LISTED, flag) for flag, ids in lexicons.items()]
    total = _Counts(
        sum(fold.size for fold in folds),
        _common(Table.combine([*(fold.phrases for fold in folds), *listed])),
        Table.combine(fold.pairs for fold in folds),
        Table.combine(fold.usage for fold in folds),
    )
    return total.background(), [
        _Counts(
            total.size - fold.size,
            _without(total.phrases, fold.phrases),
            _without(total.pairs, fold.pairs),
            _without(total.usage, fold.usage),
        ).background()
        for fold in folds
    ]

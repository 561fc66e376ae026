"""The reading order of a page, from where its words stand and not from the order of drawing."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from indexer.readers.keywords import LABEL
from indexer.readers.outline import REFERENCES
from indexer.readers.pdf.words import Span

# Words on one baseline with no wide space between them.
Run = list[Span]

_GUTTERS_TRIED = 12
_SHORTEST_COLUMN_LINE = 12
_DEEPEST_LAYOUT = 12
_LIST_LABEL = re.compile(r"\[\w+\]|\d+\.|•")


@dataclass(frozen=True, slots=True)
class _Columns:
    """Runs from `start` to `end` that lie clear of a gutter, left and right of it."""

    start: int
    end: int
    left: list[Run]
    right: list[Run]

    @property
    def weight(self) -> int:
        lengths = [sum(map(_length, side)) for side in (self.left, self.right)]
        sides = zip(lengths, (self.left, self.right), strict=True)
        # A list's labels and a table's cells line up too, but are short. So are keywords.
        prose = all(len(side) > 1 and n >= _SHORTEST_COLUMN_LINE * len(side) for n, side in sides)
        return min(lengths) if prose or any(map(LABEL.fullmatch, map(text_of, self.left))) else 0


def rows_in_order(runs: list[Run]) -> Iterator[list[Run]]:
    """The lines of a page whose runs are sorted from top to bottom."""
    for part in _parted_at_references(runs):
        yield from _in_order(part)


def text_of(run: Run) -> str:
    return " ".join([span.text for span in run])


def _length(run: Run) -> int:
    return len(text_of(run)) + 1


def _parted_at_references(runs: list[Run]) -> list[list[Run]]:
    """Some journals end both columns of the body above the reference list, in its smaller type."""
    for index, run in enumerate(runs):
        if index and REFERENCES.fullmatch(text_of(run)):
            above, below = (
                [other[0].size for other in part if other[0].left > run[-1].right + 100]
                for part in (runs[:index], runs[index:])
            )
            if above and below and median(above[-8:]) > median(below[:8]) + 0.7:
                start = next(i for i, other in enumerate(runs) if other[0].y > run[0].y - 6)
                return [runs[:start], runs[start:]]
    return [runs]


def _in_order(runs: list[Run], depth: int = 0) -> Iterator[list[Run]]:
    """Rows of runs. Cut out the best pair of columns, and order each of the four parts alike."""
    edges = Counter(round(run[0].left) for run in runs).most_common(_GUTTERS_TRIED)
    margin = min((run[0].left for run in runs), default=0)
    gutters = (edge - 2 for edge, count in edges if count > 1 and edge - 2 > margin)
    pairs = (pair for gutter in gutters for pair in _columns(runs, gutter))
    best = max(pairs, key=lambda pair: pair.weight, default=None)
    if best is None or not best.weight or depth > _DEEPEST_LAYOUT:
        yield from _rows(runs)
        return
    for part in (runs[: best.start], best.left, best.right, runs[best.end :]):
        yield from _in_order(part, depth + 1)


def _columns(runs: list[Run], gutter: float) -> Iterator[_Columns]:
    start = 0
    for crosses, group in groupby(runs, lambda run: run[0].left < gutter < run[-1].right):
        band = list(group)
        end = start + len(band)
        if not crosses and len(band) > 1:
            if start:
                tail = _tail_of_the_above(runs[start - 1], band, gutter)
                start, band = start + tail, band[tail:]
            if end < len(runs) and len(band) > 1 and _heads(band[-2], band[-1], runs[end]):
                band.pop()
            left: list[Run] = []
            right: list[Run] = []
            for run in band:
                is_left = run[0].left < gutter and not _hangs_into(gutter, run)
                (left if is_left else right).append(run)
            if left and right and _side_by_side(left, right):
                yield _Columns(start, start + len(band), left, right)
        start = end


def _tail_of_the_above(above: Run, band: list[Run], gutter: float) -> int:
    """How many runs end the wide part above, such as a keyword list beside the abstract."""
    for count, (run, below) in enumerate(pairwise(band), 1):
        if below[0].y - run[0].y > max(2.5 * run[0].size, band[0][0].y - above[0].y):
            return count if sum(other[0].left > gutter for other in band[:count]) < 2 else 0
    return 0


def _heads(above: Run, run: Run, below: Run) -> bool:
    """A short heading under two columns belongs to the wide text that it is nearer to."""
    return run[0].y - above[0].y > below[0].y - run[0].y


def _hangs_into(gutter: float, run: Run) -> bool:
    """The labels of a list hang out of the right column."""
    return run[0].left > gutter - 3 * run[0].size and bool(_LIST_LABEL.fullmatch(run[0].text))


def _side_by_side(left: list[Run], right: list[Run]) -> bool:
    return left[0][0].y < right[-1][0].y and right[0][0].y < left[-1][0].y


def _rows(runs: list[Run]) -> Iterator[list[Run]]:
    row: list[Run] = []
    for run in runs:
        if row and run[0].y - row[0][0].y > 0.6 * max(run[0].size, row[0][0].size):
            yield row
            row = []
        row.append(run)
    if row:
        yield row

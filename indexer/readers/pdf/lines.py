"""A PDF's words as lines in reading order, less running heads and line numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from indexer.readers.outline import REFERENCES
from indexer.readers.pdf.words import Span

Run = list[Span]

# In ems. A wider space may be the gutter between two columns.
_WIDEST_SPACE = 0.9
_MARGIN_ROWS = 3
_GUTTERS_TRIED = 12
_SHORTEST_COLUMN_LINE = 12
_DEEPEST_LAYOUT = 12
_LETTER_SPACED = re.compile(r"(?:[^\W\d] ){5,}\w")
_LIST_LABEL = re.compile(r"\[\w+\]|\d+\.|•")


@dataclass(frozen=True, slots=True)
class Line:
    page: int
    text: str
    left: float
    right: float
    y: float
    size: float
    font: str  # That of most of its letters.
    fonts: frozenset[str]
    cells: int  # The parts that wide spaces cut it into, as in a table's row.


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
        # A list's labels and a table's cells line up too, but are short.
        prose = all(len(side) > 1 and n >= _SHORTEST_COLUMN_LINE * len(side) for n, side in sides)
        return min(lengths) if prose else 0


def lines_in_order(pages: list[list[Span]]) -> list[Line]:
    runs = [sorted(_without_line_numbers(_runs(page)), key=lambda run: run[0].y) for page in pages]
    return [
        _line(number, row)
        for number, page in enumerate(_without_running_heads(runs))
        for part in _parted_at_references(page)
        for row in _in_order(part)
    ]


def _runs(words: list[Span]) -> list[Run]:
    runs: list[Run] = []
    for word in words:
        if runs and _follows(runs[-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    return runs


def _follows(run: Run, word: Span) -> bool:
    last = run[-1]
    size = max(last.size, word.size)
    level = abs(word.y - last.y) < 0.6 * size
    return level and last.left <= word.left < last.right + _WIDEST_SPACE * size


def _text(run: Run) -> str:
    return " ".join(word.text for word in run)


def _length(run: Run) -> int:
    return sum(len(word.text) + 1 for word in run)


def _without_line_numbers(runs: list[Run]) -> list[Run]:
    def edge(run: Run) -> int | None:
        return round(run[0].right / 8) if len(run) == 1 and run[0].text.isdigit() else None

    stacked = Counter(map(edge, runs))
    return [run for run in runs if edge(run) is None or stacked[edge(run)] < 8]


def _without_running_heads(pages: list[list[Run]]) -> Iterator[list[Run]]:
    """A running head or foot is at a page's edge, and recurs there but for its numbers."""
    margins = [_margin(page) for page in pages]
    recurring = Counter(mark for margin in margins for mark in set(margin.values()))
    enough = 2 if len(pages) <= 8 else 3
    for page, margin in zip(pages, margins, strict=True):
        heads = {index for index, mark in margin.items() if recurring[mark] >= enough}
        yield [run for index, run in enumerate(page) if index not in heads]


def _margin(page: list[Run]) -> dict[int, str]:
    """The runs at the top and the bottom that a gap parts from the text, each with its mark."""
    marks = {}
    for indices in (range(len(page)), range(len(page) - 1, -1, -1)):
        rows, pending = 1, []
        for index, inner in pairwise(indices):
            pending.append(index)
            gap = abs(page[inner][0].y - page[index][0].y) / page[index][0].size
            if gap > 1.5:
                marks |= {index: _mark(page[index]) for index in pending}
            rows += gap > 0.5
            if rows > _MARGIN_ROWS:
                break
    return marks


def _mark(run: Run) -> str:
    letters = re.sub(r"[\W\d]+", "", _text(run))
    return f"{letters} {round(run[0].size)} {round(run[0].y / 40)}"


def _parted_at_references(runs: list[Run]) -> list[list[Run]]:
    """Some journals end both columns of the body above the reference list, in its smaller type."""
    for index, run in enumerate(runs):
        if index and REFERENCES.fullmatch(_text(run)):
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
    pairs = (pair for edge, count in edges if count > 1 for pair in _columns(runs, edge - 2))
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
        if not crosses:
            if end < len(runs) and len(band) > 1 and _heads(band[-2], band[-1], runs[end]):
                band.pop()
            left = [run for run in band if _is_left_of(gutter, run)]
            right = [run for run in band if not _is_left_of(gutter, run)]
            if left and right and _side_by_side(left, right):
                yield _Columns(start, start + len(band), left, right)
        start = end


def _heads(above: Run, run: Run, below: Run) -> bool:
    """A short heading under two columns belongs to the wide text that it is nearer to."""
    return run[0].y - above[0].y > below[0].y - run[0].y


def _is_left_of(gutter: float, run: Run) -> bool:
    """The labels of a list hang out of the right column."""
    hangs = run[0].left > gutter - 3 * run[0].size and _LIST_LABEL.fullmatch(run[0].text)
    return run[0].left < gutter and not hangs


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


def _line(page: int, row: list[Run]) -> Line:
    row = sorted(row, key=lambda run: run[0].left)
    words = [word for run in row for word in run]
    types: Counter[tuple[float, str]] = Counter()
    for word in words:
        types[word.size, word.font] += len(word.text)
    size, font = max(types, key=types.__getitem__)
    text = _text(words)
    gaps = (after[0].left - before[-1].right for before, after in pairwise(row))
    return Line(
        page=page,
        text=text.replace(" ", "") if _LETTER_SPACED.fullmatch(text) else text,
        left=words[0].left,
        right=words[-1].right,
        y=next(word.y for word in words if word.size == size),
        size=size,
        font=font,
        fonts=frozenset(word.font for word in words if any(map(str.isalpha, word.text))),
        cells=1 + sum(gap > 2 * size for gap in gaps),
    )

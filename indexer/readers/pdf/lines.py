"""A PDF's words as lines in reading order, less running heads and line numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from indexer.readers.pdf.columns import Run, rows_in_order, text_of
from indexer.readers.pdf.words import WIDEST_SPACE, Span

_MARGIN_ROWS = 3
_LETTER_SPACED = re.compile(r"(?:[^\W\d] ){5,}\w")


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


def lines_in_order(pages: list[list[Span]]) -> list[Line]:
    runs = [sorted(_without_line_numbers(_runs(page)), key=lambda run: run[0].y) for page in pages]
    return [
        _line(number, row)
        for number, page in enumerate(_without_running_heads(runs))
        for row in rows_in_order(page)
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
    return level and last.left <= word.left < last.right + WIDEST_SPACE * size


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
    marks: dict[int, str] = {}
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
    letters = re.sub(r"[\W\d]+", "", text_of(run))
    return f"{letters} {round(run[0].size)} {round(run[0].y / 40)}"


def _line(page: int, row: list[Run]) -> Line:
    row = sorted(row, key=lambda run: run[0].left)
    words = [word for run in row for word in run]
    types: dict[tuple[float, str], int] = defaultdict(int)
    for word in words:
        types[word.size, word.font] += len(word.text) - word.text.count(" ")
    size, font = max(types, key=types.__getitem__)
    text = text_of(words)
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

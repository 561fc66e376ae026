"""How far the two passes have got in a shard's sequence numbers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

Pass = Literal["counted", "written"]

# Each is a clause of a query. A forgotten one costs a read, which a fingerprint then settles.
MOST_SPANS = 500
# The sample may fall to two thirds of its size before more documents are drawn into it.
_SHRINKAGE = 1.5


class SequenceRange(NamedTuple):
    first: int
    last: int


@dataclass(frozen=True)
class Recipe:
    """Digests of all that decides a record and a `keyterms` object, other than the document."""

    counting: str
    writing: str
    share: float


@dataclass(frozen=True)
class Cursor:
    counted: int = -1
    written: int = -1
    counting: str = ""
    writing: str = ""
    # Every document whose rank is below this has its candidates in a record.
    share: float = 1.0
    # Whether the writing pass ignores fingerprints, until it has reached its end.
    forced: bool = False
    # Our own writes, which need not be read when they come round.
    own: tuple[SequenceRange, ...] = ()
    # All the writes that left no document to read. Deletions are among them.
    unseen: int = 0
    # What `unseen` was when the last whole sweep began.
    swept: int = 0

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(**{**stored, "own": tuple(SequenceRange(*span) for span in stored["own"])})

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "own": [list(span) for span in self.own]}

    def following(self, recipe: Recipe, full: bool = False) -> Self:
        """Back at the start of each pass whose results would now be different."""
        cursor = self
        if self.counting != recipe.counting or recipe.share > _SHRINKAGE * self.share:
            cursor = replace(
                cursor, counted=-1, counting=recipe.counting, share=recipe.share, own=()
            )
        if recipe.writing and (full or self.writing != recipe.writing):
            forced = full or self.forced
            cursor = replace(cursor, written=-1, writing=recipe.writing, forced=forced, own=())
        return cursor

    def at(self, stage: Pass) -> int:
        return self.counted if stage == "counted" else self.written

    def moved(self, stage: Pass, position: int, own: Iterable[SequenceRange] = ()) -> Self:
        cursor = (
            replace(self, counted=position)
            if stage == "counted"
            else replace(self, written=position)
        )
        behind = min(cursor.counted, cursor.written)
        spans = joined(span for span in (*self.own, *own) if span.last > behind)
        longest = sorted(spans, key=lambda span: span.first - span.last)[:MOST_SPANS]
        return replace(cursor, own=tuple(sorted(longest)))

    def own_within(self, after: int, upto: int) -> list[SequenceRange]:
        clipped = (
            SequenceRange(max(first, after + 1), min(last, upto)) for first, last in self.own
        )
        return [span for span in clipped if span.first <= span.last]

    def foreign_within(self, after: int, upto: int) -> int:
        """The number of writes by others."""
        own = sum(last - first + 1 for first, last in self.own_within(after, upto))
        return max(0, upto - after - own)


def joined(spans: Iterable[SequenceRange]) -> list[SequenceRange]:
    """In order, with neighbours made one."""
    result: list[SequenceRange] = []
    for span in sorted(spans):
        if result and span.first <= result[-1].last + 1:
            result[-1] = SequenceRange(result[-1].first, max(result[-1].last, span.last))
        else:
            result.append(span)
    return result

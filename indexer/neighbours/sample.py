"""A collection's sampled documents in one language: their vectors, and the labels they vote for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from features.hashing import number_distinct
from features.kernels import Column, Floats, Ids, Rows
from features.statistics.tables import Table
from indexer.neighbours.phrases import Phrases, expand, within
from indexer.neighbours.profiles import Profile
from indexer.neighbours.search import Bags, Vectors

VECTOR_WORDS = 40
# Sums of whole numbers are exact, so a document's own share can be taken out again to the last bit.
SCORE_UNIT = 1 / 256
# A label that is not among a document's best terms needs this much from the other documents. A
# keyword counts 1, and a term its score.
LEAST_SUPPORT = 1.0


class Total(IntEnum):
    """What is summed over documents for each label."""

    EXTRACTED = 0  # it is among their best terms
    SCORE = 1  # its scores there
    KEYWORD = 2  # it is among their keywords
    EXPECTED = 3  # its scores where they have keywords
    CHOSEN = 4  # it is among both


class Votes(NamedTuple):
    """One for each document and each label that it has as a term, a keyword or both."""

    ids: Ids
    spelling: Rows
    score: Column  # in SCORE_UNITs; 0 if it is only a keyword
    is_keyword: Column
    ends: Rows  # of each document's


@dataclass(frozen=True)
class Sample:
    vectors: Vectors
    titles: Table  # how many hold each n-gram, where several do
    votes: Votes
    spellings: Sequence[str]
    phrases: Phrases  # of the spellings

    @classmethod
    def of(cls, profiles: Sequence[Profile], language: str) -> Self:
        ends = np.cumsum([len(each.words) for each in profiles], dtype=np.int32)
        counts = np.concatenate([each.counts for each in profiles], dtype=np.float32)
        bags = Bags(np.concatenate([each.words for each in profiles]), counts, ends)
        ids = np.concatenate([each.titled for each in profiles])
        titles = Table.of(ids, np.ones((len(ids), 1)))
        titles = titles.where(titles.values[:, 0] > 1)
        return cls(Vectors.of(bags, VECTOR_WORDS), titles, *_votes(profiles, language))

    @classmethod
    def empty(cls, language: str) -> Self:
        none = np.empty(0, np.int64)
        return cls.of([Profile(language, none, np.empty(0, np.uint8), none, [], [])], language)

    @cached_property
    def starts(self) -> Rows:
        return np.append(np.int32(0), self.votes.ends[:-1])

    @cached_property
    def has_keywords(self) -> Column:
        return np.bincount(self._voter, self.votes.is_keyword, self.vectors.size) > 0

    @cached_property
    def totals(self) -> Table:
        return Table.of(self.votes.ids, self.shares(np.arange(len(self.votes.ids))).T)

    @cached_property
    def established(self) -> Table:
        """The labels that have the support to be proposed. It is far smaller than `totals`."""
        support = self.totals.values[:, Total.KEYWORD] + self.totals.values[:, Total.SCORE]
        return Table(self.totals.ids, support[:, None]).where(support >= LEAST_SUPPORT)

    def shares(self, votes: Column) -> Floats:
        """What each of these votes adds to each Total."""
        score, is_keyword = self.votes.score[votes] * SCORE_UNIT, self.votes.is_keyword[votes]
        expected = score * self.has_keywords[self._voter[votes]]
        return np.array([score > 0, score, is_keyword, expected, is_keyword & (score > 0)], "f4")

    def votes_of(self, rows: Column) -> tuple[Column, Column]:
        """For each vote of these documents: the place of its document in `rows`, and the vote."""
        return expand(self.starts[rows], self.votes.ends[rows] - self.starts[rows])

    @cached_property
    def _voter(self) -> Rows:
        return np.repeat(np.arange(self.vectors.size, dtype="i4"), self.votes.ends - self.starts)

    def to_arrays(self, name: str) -> dict[str, Column]:
        arrays = {f"{name}.votes.{field}": array for field, array in self.votes._asdict().items()}
        arrays[f"{name}.spellings"] = np.frombuffer("\n".join(self.spellings).encode(), np.uint8)
        arrays |= {f"{name}.stems": self.phrases.stems, f"{name}.lengths": self.phrases.lengths}
        return arrays | self.vectors.to_arrays(name) | self.titles.to_arrays(f"{name}.titles")

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], name: str) -> Self:
        votes = Votes(*(arrays[f"{name}.votes.{field}"] for field in Votes._fields))
        spellings = arrays[f"{name}.spellings"].tobytes().decode().split("\n")
        titles = Table.from_arrays(arrays, f"{name}.titles")
        phrases = Phrases(arrays[f"{name}.stems"], arrays[f"{name}.lengths"])
        return cls(Vectors.from_arrays(arrays, name), titles, votes, spellings, phrases)


def samples_of(profiles: Iterable[Profile]) -> dict[str, Sample]:
    """By language. The order of the profiles does not matter, and copies of a text count once."""
    distinct: dict[str, dict[bytes, Profile]] = {}
    for profile in sorted(
        profiles, key=lambda p: (p.words.tobytes(), p.keywords, p.terms, p.titled.tobytes())
    ):
        distinct.setdefault(profile.language, {})[profile.words.tobytes()] = profile
    return {code: Sample.of([*distinct[code].values()], code) for code in sorted(distinct)}


def _votes(profiles: Sequence[Profile], language: str) -> tuple[Votes, list[str], Phrases]:
    numbers: dict[str, int] = {}
    # Keywords come first, so that a label that is both has the author's spelling.
    listed = [
        (row, numbers.setdefault(phrase, len(numbers)), units)
        for row, profile in enumerate(profiles)
        for phrase, units in (
            *((keyword, 0) for keyword in profile.keywords),
            *((term, max(1, round(score / SCORE_UNIT))) for term, score in profile.terms),
        )
    ]
    voter, spelling, units = np.array(listed, np.int32).reshape(-1, 3).T
    phrases = Phrases.of(list(numbers), language)
    # A keyword of nothing but signs has no stems.
    has_words = phrases.lengths[spelling] > 0
    voter, spelling, units = voter[has_words], spelling[has_words], units[has_words]
    ids = phrases.ids[spelling]
    vote, firsts = number_distinct(within(voter, ids))
    score = np.zeros(len(firsts), np.int32)
    np.maximum.at(score, vote, units)
    ends = voter[firsts].searchsorted(np.arange(len(profiles)), "right").astype(np.int32)
    score = score.clip(max=255).astype(np.uint8)
    votes = Votes(ids[firsts], spelling[firsts], score, units[firsts] == 0, ends)
    return votes, list(numbers), phrases

"""A batch's possible labels: its best terms, and the labels that its neighbours have.

Evidence is pooled by stem id, as all statistics are. Every count leaves the document itself out.
"""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from features.candidates import Candidates
from features.families.finalists import best_rows
from features.hashing import number_distinct, span_ids
from features.kernels import Column, Floats, Ids, Rows
from features.statistics.context import Context
from indexer.neighbours.phrases import Phrases, bags_of, highest, totals, within
from indexer.neighbours.sample import LEAST_SUPPORT, SCORE_UNIT, Sample, Total
from indexer.neighbours.search import Bags

JUDGED_TERMS = 20
NEIGHBOURS = 30
# A sampled document that is this similar is the document itself, a copy or an earlier version.
SAME_DOCUMENT = 0.75
# As if there were one more neighbour, of this weight, which has no labels.
PRIOR_WEIGHT = 0.01
# A label that the text does not mention needs one of these shares of the neighbours' votes.
LEAST_TERM_VOTE, LEAST_KEYWORD_VOTE = 0.04, 0.08


class Neighbours:
    """The nearest sampled documents of each in a batch, with their votes in one list."""

    def __init__(self, sample: Sample, bags: Bags) -> None:
        rows, similarity = sample.vectors.nearest(bags, NEIGHBOURS)
        is_itself = similarity >= SAME_DOCUMENT
        self.similarity = np.where(is_itself, np.float32(0), similarity)
        weights = self.similarity**2
        self.weight = weights.sum(axis=1)
        self.keyworded_weight = (weights * sample.has_keywords[rows]).sum(axis=1)
        self.others = sample.vectors.size - is_itself.sum(axis=1)
        own_keywords = (is_itself & sample.has_keywords[rows]).sum(axis=1)
        self.keyworded_others = sample.has_keywords.sum() - own_keywords

        document, place = self.similarity.nonzero()
        voter, self.votes = sample.votes_of(rows[document, place])
        self.document = document[voter]
        self.vote_weight = weights[document, place][voter]
        self.has_keywords = sample.has_keywords[rows[document, place]][voter]
        voter, self.own_votes = sample.votes_of(rows[is_itself])
        self.own_document = is_itself.nonzero()[0][voter]


class _Pool(NamedTuple):
    """The distinct phrases of each document, and for each of several lists, which it names."""

    document: Column
    ids: Ids
    # Its first place in `in_text`, which has candidates. Beyond its end if it is not there.
    first: Rows
    in_text: Rows
    best: int  # so many of `in_text` are the best terms
    of_vote: Rows
    of_own_vote: Rows

    @classmethod
    def of(cls, sample: Sample, terms: Candidates, scores: Floats, near: Neighbours) -> Self:
        """An acronym that the document defines is pooled with its long form."""
        defined, meant_ids = np.flatnonzero(terms.definition >= 0), terms.ids.copy()
        meant_ids[defined] = span_ids(terms.words.stem, *_meant_span(terms, defined))
        best, _ = best_rows(scores, terms.ends, JUDGED_TERMS)
        established = np.flatnonzero(sample.established.look_up(meant_ids)[0])
        in_text = np.concatenate([best, established, defined]).astype(np.int32)
        holder = terms.per_document(np.arange(len(terms.ends)))
        lists = [
            (holder[in_text], meant_ids[in_text]),
            (holder[defined], terms.ids[defined]),
            (near.document, sample.votes.ids[near.votes]),
            (near.own_document, sample.votes.ids[near.own_votes]),
        ]
        document, ids = map(np.concatenate, zip(*lists, strict=True))
        numbers, firsts = number_distinct(within(document, ids))
        bounds = np.cumsum([len(own) for own, _ in lists])
        of_text, of_acronym, of_vote, of_own = np.split(numbers, bounds[:-1])
        meant = np.arange(len(firsts), dtype=np.int32)
        meant[of_acronym] = of_text[len(in_text) - len(defined) :]
        return cls(
            document[firsts], ids[firsts], firsts, in_text, len(best), meant[of_vote], of_own
        )

    def summed(self, phrases: Rows, values: Column | None = None) -> Column:
        return np.bincount(phrases, values, len(self.ids))


class Shares(NamedTuple):
    """For each phrase: the share of the neighbours that have it as a term, and as a keyword."""

    term: Column
    keyword: Column
    expected: Column  # as a term, of those with keywords

    @classmethod
    def of(cls, sample: Sample, near: Neighbours, pool: _Pool) -> Self:
        as_term = near.vote_weight * sample.votes.score[near.votes] * np.float32(SCORE_UNIT)
        as_keyword = near.vote_weight * sample.votes.is_keyword[near.votes]
        keyworded = (near.keyworded_weight + PRIOR_WEIGHT)[pool.document]
        return cls(
            pool.summed(pool.of_vote, as_term) / (near.weight + PRIOR_WEIGHT)[pool.document],
            pool.summed(pool.of_vote, as_keyword) / keyworded,
            pool.summed(pool.of_vote, as_term * near.has_keywords) / keyworded,
        )


class LabelCandidates:
    """One row for each. Those in the text come first, and `rows` says which terms they are."""

    def __init__(self, sample: Sample, context: Context, scores: Floats) -> None:
        self.sample, self.context = sample, context
        self.neighbours = near = Neighbours(sample, bags_of(context.terms))
        self._pool = pool = _Pool.of(sample, context.terms, scores, near)
        self._shares = shares = Shares.of(sample, near, pool)
        self._first_vote = _first(pool.of_vote, len(pool.ids))

        is_best, is_mentioned = pool.first < pool.best, pool.first < len(pool.in_text)
        vote = shares.term / LEAST_TERM_VOTE + shares.keyword / LEAST_KEYWORD_VOTE
        kept = np.flatnonzero(is_best | (vote > ~is_mentioned))
        own = [pool.summed(pool.of_own_vote, each)[kept] for each in sample.shares(near.own_votes)]
        found = sample.totals.look_up(pool.ids[kept]) - np.array(own, np.float32)
        is_established = found[Total.KEYWORD] + found[Total.SCORE] >= LEAST_SUPPORT
        stays = is_best[kept] | is_established
        kept = kept[stays]

        self.document, self.ids = pool.document[kept], pool.ids[kept]
        self.is_best, self.is_established = is_best[kept], is_established[stays]
        self.rows: Rows = pool.in_text[pool.first[kept[is_mentioned[kept]]]]
        self.score = self.of_text(scores)
        self.totals: Floats = found[:, stays]
        self.shares = Shares(*(each[kept] for each in shares))
        self.voters = pool.summed(pool.of_vote)[kept]
        # Its nearest voter's vote, or -1, and the number of the spelling that it has there.
        self.vote = self._first_vote[kept]
        self.spelling = np.append(sample.votes.spelling[near.votes], 0)[self.vote]

    def __len__(self) -> int:
        return len(self.ids)

    def of_text(self, of_candidates: Column) -> Floats:
        """With 0 for those that the text does not mention."""
        values = np.zeros(len(self), np.float32)
        values[: len(self.rows)] = of_candidates[self.rows]
        return values

    @cached_property
    def phrases(self) -> Phrases:
        terms = self.context.terms
        starts, ends = _meant_span(terms, self.rows)
        absent = self.sample.phrases.take(self.spelling[len(self.rows) :])
        return Phrases.at(terms.words.stem, starts, ends - starts).plus(absent)

    @cached_property
    def words(self) -> Ids:
        """Each word of each one, as a word of its document."""
        return within(self.document[self.phrases.phrase], self.phrases.stems)

    def word_shares(self) -> list[Column]:
        """For each of `words`: the shares of all the terms, and all the keywords, that hold it."""
        voted, votes = np.flatnonzero(self._first_vote >= 0), self.sample.votes
        words = self.sample.phrases.take(
            votes.spelling[self.neighbours.votes[self._first_vote[voted]]]
        )
        phrase, (term, keyword, _) = voted[words.phrase], self._shares
        held = within(self._pool.document[phrase], words.stems)
        return totals(held, [term[phrase], keyword[phrase]], self.words)

    def of_longer(self, values: Column) -> Floats:
        """For each, the highest value among its document's possible labels that contain it."""
        longer, shorter = self.nested
        return _highest_at(shorter, values[longer], len(self))

    def of_shorter(self, values: Column) -> Floats:
        """For each, the highest value among its document's possible labels that it contains."""
        longer, shorter = self.nested
        return _highest_at(longer, values[shorter], len(self))

    @cached_property
    def nested(self) -> tuple[Column, Column]:
        """Each pair of a document's rows in which the first contains the second."""
        holder, ids = self.phrases.parts()
        parts = within(self.document[holder], ids)
        rows = highest(within(self.document, self.ids), np.arange(len(self)) + 1, parts)
        return holder[rows > 0], rows[rows > 0].astype(np.int64) - 1


def _meant_span(terms: Candidates, rows: Column) -> tuple[Rows, Rows]:
    """Where each one stands, or its long form if it is an acronym that the document defines."""
    starts, ends, definition = terms.span[0][rows], terms.span[1][rows], terms.definition[rows]
    is_defined = definition >= 0
    starts[is_defined] = terms.definitions.long_form[definition[is_defined]]
    ends[is_defined] = terms.definitions.acronym[definition[is_defined]]
    return starts, ends


def _highest_at(rows: Column, values: Column, size: int) -> Floats:
    found = np.zeros(size, np.float32)
    np.maximum.at(found, rows, values.astype(np.float32))
    return found


def _first(labels: Column, size: int) -> Column:
    """For each label the first place where it stands, or -1."""
    least = np.full(size, -1, np.int64)
    np.minimum.at(least.view(np.uint64), labels, np.arange(len(labels), dtype=np.uint64))
    return least

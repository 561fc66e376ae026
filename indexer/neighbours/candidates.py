"""A batch's possible labels: its terms, the collection's labels in its text, and its neighbours'.

Evidence is pooled by stem id, as all statistics are. Every count leaves the document itself out.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from features.document import Document
from features.hashing import number_distinct
from features.kernels import Column, Floats, Ids
from features.keys import KeyTerm, term_key
from features.text.words import term_ids
from indexer.neighbours.phrases import Openings, Phrases, highest, within
from indexer.neighbours.sample import SCORE_UNIT, Sample, Total

NEIGHBOURS = 30
# A sampled document that is this similar is the document itself, a copy or an earlier version.
SAME_DOCUMENT = 0.75
# As if there were one more neighbour, of this weight, which has no labels.
PRIOR_WEIGHT = 0.01
# A label that is not among the terms needs this much from the other documents: a keyword counts 1,
# and a term its score. Where the text does not mention it, it needs this share of the vote too.
LEAST_SUPPORT, LEAST_VOTE = 1.0, 0.06


class Neighbours:
    """The nearest sampled documents of each in a batch, with their votes in one list."""

    def __init__(self, sample: Sample, openings: Openings) -> None:
        rows, similarity = sample.vectors.nearest(openings.bags, NEIGHBOURS)
        is_itself = similarity >= SAME_DOCUMENT
        self.similarity = np.where(is_itself, np.float32(0), similarity)
        weights = self.similarity**2
        self.weight = weights.sum(axis=1)
        self.keyworded_weight = (weights * sample.has_keywords[rows]).sum(axis=1)
        self.others = sample.vectors.size - is_itself.sum(axis=1)
        own_keywords = (is_itself & sample.has_keywords[rows]).sum(axis=1)
        self.keyworded_others = sample.has_keywords.sum() - own_keywords

        document, place = self.similarity.nonzero()
        self.votes, voter = sample.votes_of(rows[document, place])
        self.document = document[voter]
        self.vote_weight = weights[document, place][voter]
        self.own_votes, voter = sample.votes_of(rows[is_itself])
        self.own_document = is_itself.nonzero()[0][voter]


class Candidates:
    """One row for each, the extracted terms first. All documents are in the sample's language."""

    def __init__(
        self,
        sample: Sample,
        documents: Sequence[Document],
        terms: Sequence[Sequence[KeyTerm]],
        language: str,
    ) -> None:
        self.sample, self.language = sample, language
        self.openings = openings = Openings.of_documents(documents, language)
        self.neighbours = near = Neighbours(sample, openings)
        self.terms = [term for own in terms for term in own]
        self.term_counts = np.array([len(own) for own in terms])
        self.term_document = np.repeat(np.arange(len(terms)), self.term_counts)

        ngrams = openings.ngrams
        mentions = np.flatnonzero(_is_supported(sample.totals.look_up(ngrams.ids)))
        defined = [row for row, term in enumerate(self.terms) if term.acronym]
        sources = [
            (self.term_document, self._ids([t.long_form or t.term for t in self.terms])),
            (self.term_document[defined], self._ids([self.terms[r].acronym for r in defined])),
            (near.document, sample.votes.ids[near.votes]),
            (openings.document[ngrams.first[mentions]], ngrams.ids[mentions]),
            (near.own_document, sample.votes.ids[near.own_votes]),
        ]
        document, ids = map(np.concatenate, zip(*sources, strict=True))
        numbers, firsts = number_distinct(within(document, ids))
        bounds = np.cumsum([len(own) for own, _ in sources])
        of_term, of_acronym, of_vote, of_mention, of_own = np.split(numbers, bounds[:-1])
        # An acronym that the document defines votes for its long form.
        meant = np.arange(len(firsts), dtype=np.int32)
        meant[of_acronym] = of_term[defined]
        of_vote, of_mention = meant[of_vote], meant[of_mention]

        def summed(labels: Column, values: Column | None = None) -> Column:
            return np.bincount(labels, values, len(firsts))

        of_label = document[firsts]
        term_vote = summed(of_vote, near.vote_weight * sample.votes.score[near.votes])
        term_vote = term_vote * SCORE_UNIT / (near.weight + PRIOR_WEIGHT)[of_label]
        keyword_vote = summed(of_vote, near.vote_weight * sample.votes.is_keyword[near.votes])
        keyword_vote = keyword_vote / (near.keyworded_weight + PRIOR_WEIGHT)[of_label]
        mentioned = summed(of_mention)
        is_new = term_vote + keyword_vote > np.where(mentioned, 0, LEAST_VOTE)
        is_new[of_term] = False
        labels: Column = np.append(of_term, np.flatnonzero(is_new))
        own = [summed(of_own, shares)[labels] for shares in sample.shares(near.own_votes)]
        totals = sample.totals.look_up(ids[firsts[labels]]) - np.array(own, np.float32)
        kept = _is_supported(totals)
        kept[: len(of_term)] = True
        labels = labels[kept]

        self.document, self.ids = of_label[labels], ids[firsts[labels]]
        self.totals: Floats = totals[:, kept]
        self.term_vote, self.keyword_vote = term_vote[labels], keyword_vote[labels]
        self.mentions = mentioned[labels] * _is_supported(self.totals)
        # Each one's first mention among the n-grams, and its nearest voter's vote; or -1.
        self.mention = _first(of_mention, mentions, len(firsts))[labels]
        self.vote = _first(of_vote, np.arange(len(of_vote)), len(firsts))[labels]

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def spellings(self) -> list[str]:
        """As the document's term has it, else its nearest voter."""
        votes = self.neighbours.votes[self.vote[len(self.terms) :]]
        voted = map(self.sample.spellings.__getitem__, self.sample.votes.spelling[votes].tolist())
        return [*(term.long_form or term.term for term in self.terms), *voted]

    @cached_property
    def phrases(self) -> Phrases:
        return Phrases.of(self.spellings, self.language)

    def of_longer(self, values: Column) -> Floats:
        """For each, the highest value among its document's candidates that contain it."""
        longer, shorter = self._nested
        return highest(shorter, values[longer], np.arange(len(self)))

    def of_shorter(self, values: Column) -> Floats:
        """For each, the highest value among its document's candidates that it contains."""
        longer, shorter = self._nested
        return highest(longer, values[shorter], np.arange(len(self)))

    @cached_property
    def _nested(self) -> tuple[Ids, Ids]:
        ids, first, end = self.phrases.ngrams
        holder = self.phrases.text[first]
        parts = within(self.document[holder], ids)
        rows = highest(within(self.document, self.ids), np.arange(len(self)) + 1, parts)
        found = (rows > 0) & (end - first < self.phrases.lengths[holder])
        return holder[found], rows[found].astype(np.int64) - 1

    def keyterm(self, row: int, score: float) -> KeyTerm | None:
        """None where the text has another concept with the same stems."""
        if row < len(self.terms):
            term, key, _, long_form, acronym = self.terms[row]
            return KeyTerm(term, key, score, long_form, acronym)
        spelling, mention = self.spellings[row], self.mention[row]
        key = term_key(spelling, self.language)
        if mention < 0:
            return KeyTerm(spelling, key, score)
        _, first, end = self.openings.ngrams
        in_text = self.openings.words.spelling(first[mention], end[mention] - 1)
        return KeyTerm(in_text, key, score) if term_key(in_text, self.language) == key else None

    def _ids(self, phrases: list[str]) -> Ids:
        return term_ids(phrases, self.language)


def _is_supported(totals: Floats) -> Column:
    return np.asarray(totals[Total.KEYWORD] + totals[Total.SCORE] >= LEAST_SUPPORT)


def _first(labels: Column, values: Column, size: int) -> Column:
    """For each label the least of its values, or -1."""
    least = np.full(size, -1, np.int64)
    np.minimum.at(least.view(np.uint64), labels, values.astype(np.uint64))
    return least

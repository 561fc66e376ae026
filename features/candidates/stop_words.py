"""Stop words and drafting words that belong to a term in this document.

The word lists say what a word usually is. Here its neighbours, and how often the document repeats
them, make "will" a noun in "free will" and "at" a link in "value at risk".
"""

from dataclasses import dataclass, replace

import numpy as np

from features.candidates.phrases import Spans
from features.hashing import number_distinct, span_ids, text_ids
from features.kernels import Codes, Column, Rows, pick
from features.language import Kind, Trait
from features.text.scanner import Case, Gap
from features.text.vocabulary import joined
from features.text.words import Words

# A pair of words is one unit if it takes this share of the content word's occurrences.
BOUND_SHARE = 0.75
MOST_BRIDGED = 3  # stop words in a row, as in "right to be forgotten"
SYMBOL_LETTERS = 2  # "As", "He"

(_AS_NOUN,) = text_ids(["-a stop word as a noun"])


@dataclass(frozen=True)
class Setting:
    """A batch's words. The first three columns have a row for the end too."""

    kinds: Codes
    gaps: Codes
    traits: Codes
    words: Words
    cases: Codes  # a capital counts only where not every word would have one
    in_title: Column
    stem_number: Rows  # the same only within a document
    stem_counts: Column
    head_first: bool

    def having(self, trait: Trait) -> Column:
        """The words with this trait that cannot stand at a term's edge so far."""
        rows = np.flatnonzero(self.traits & trait.value > 0)
        return rows[self.kinds[rows] >= Kind.ARTICLE.value]

    def beside(self, rows: Column, step: int) -> tuple[Column, Column]:
        """The kind and traits of the word before (-1) or after (1); none across punctuation."""
        joined = self.gaps[rows + (step > 0)] <= Gap.HYPHEN.value
        kinds = np.where(joined, self.kinds[rows + step], _PUNCTUATION)
        return kinds, joined * self.traits[rows + step]

    def groups(self, starts: Column, ends: Column) -> Rows:
        """A number for each span, shared by those of one document that have the same stems."""
        ids = span_ids(self.words.stem, starts.astype(np.int32), ends.astype(np.int32))
        return number_distinct(ids + self.stem_number[starts])[0]

    def pairs(self, rows: Column, step: int) -> tuple[Column, Rows]:
        """Which of the rows have a content word on that side, and those pairs' groups."""
        paired = np.flatnonzero(self.beside(rows, step)[0] <= Kind.GENERAL.value)
        starts = rows[paired] - (step < 0)
        return paired, self.groups(starts, starts + 2)


_PUNCTUATION = np.uint8(255)


def _in_any(groups: Rows, marked: Column) -> Column:
    return np.bincount(groups, marked)[groups] > 0


def _with_like_pairs(text: Setting, rows: Column, evident: Column) -> Column:
    """The evident rows, and those with the same content word beside them as one of these."""
    found = evident.copy()
    for step in (-1, 1) if evident.any() else ():
        paired, groups = text.pairs(rows, step)
        found[paired] |= _in_any(groups, evident[paired])
    chosen: Column = rows[found]
    return chosen


def nouns(text: Setting) -> Column:
    """Function words that stand where only a noun can: "the can", "a blind via is"."""
    rows = text.having(Trait.NOUN_TOO)
    (before, traits_before), (after, traits_after) = text.beside(rows, -1), text.beside(rows, 1)
    is_modifier = text.traits[rows] & Trait.MODIFIER.value > 0  # "a well known fact"
    evident = (before == Kind.ARTICLE.value) | (traits_before & Trait.DETERMINER.value > 0)
    evident &= ~is_modifier | (after > Kind.NUMBER.value)
    if not text.head_first:
        closes = (after == Kind.GENITIVE.value) | (traits_after & Trait.FINITE.value > 0)
        # An auxiliary needs its verb, and a preposition its noun. "Can in part" has its verb later.
        may_wait = (text.kinds[rows] == Kind.SUBJECT.value) & ~text.in_title[rows]
        dangles = (text.gaps[rows + 1] == Gap.SENTENCE.value) | (
            (after == Kind.LINK.value) & ~may_wait
        )
        evident |= (before <= Kind.TAIL.value) & (closes | (dangles & ~is_modifier))
    return _with_like_pairs(text, rows, evident)


def symbols(text: Setting) -> Column:
    """Short stop words with a capital in mid-sentence: "As" for arsenic."""
    words = text.words
    rows = np.flatnonzero(words.case == Case.CAPITALISED.value)
    kinds = text.kinds[rows]
    is_stop = (kinds > Kind.ARTICLE.value) & (kinds <= Kind.STOP.value)
    rows = rows[is_stop & (words.end[rows] - words.start[rows] == SYMBOL_LETTERS)]
    before, after = text.beside(rows, -1)[0], text.beside(rows, 1)[0]
    in_lower_case = words.case[rows - 1] + words.case.take(rows + 1, mode="clip") == 0
    after_function_word = (before >= Kind.ARTICLE.value) & (before <= Kind.STOP.value)
    between_words = (before == after) & (after == Kind.WORD.value)
    between_words &= text.kinds[rows] != Kind.SUBJECT.value
    evident = in_lower_case & (after_function_word | between_words)
    evident |= (text.gaps[rows] == Gap.BRACKET.value) & (after == _PUNCTUATION)
    return _with_like_pairs(text, rows, evident & (text.cases[rows] == Case.CAPITALISED.value))


def bound_words(text: Setting) -> Column:
    """Words that a content word hardly goes without: "whole slide", "image forming apparatus"."""
    rows = text.having(Trait.MODIFIER | Trait.DRAFTING_NOUN)
    is_noun = text.traits[rows] & Trait.DRAFTING_NOUN.value > 0
    after_name = (text.cases[rows - 1] == Case.CAPITALISED.value) & (
        text.beside(rows, -1)[0] <= Kind.POSSESSIVE.value
    )
    found = _with_like_pairs(text, rows, is_noun & after_name & (text.words.case[rows] == 0))
    bound = np.zeros(len(rows), np.bool_)
    for step in (-1, 1):
        paired, groups = text.pairs(rows, step)
        count = np.bincount(groups)[groups]
        neighbour = text.stem_counts[text.stem_number[rows[paired] + step]]
        # A patent has a "first lever" that is never just a lever, but not in its title.
        is_named = _in_any(groups, text.in_title[rows[paired]]) | (is_noun[paired] & (step > 0))
        bound[paired] |= (count > 1) & (count >= BOUND_SHARE * neighbour) & is_named
    return np.concatenate((found, rows[bound]))


def bridges(text: Setting) -> Spans:
    """Runs of stop words that join the same two content words more than once."""
    kinds, joined = text.kinds, text.gaps <= Gap.HYPHEN.value
    is_stop = joined & (kinds >= Kind.ARTICLE.value) & (kinds <= Kind.STOP.value)
    is_plain = (kinds <= Kind.LINK.value) | (text.traits & Trait.PREPOSITION.value > 0)
    opens = is_stop & is_plain & (kinds != Kind.ARTICLE.value)
    start = np.flatnonzero(opens[1:] & (kinds[:-1] < Kind.ARTICLE.value)) + 1
    end, plain = start + 1, np.ones(len(start), np.bool_)
    for _ in range(MOST_BRIDGED - 1):
        plain &= is_plain[end] | ~is_stop[end]
        end += is_stop[end]
    closed = joined[end] & (kinds[end] < Kind.ARTICLE.value)
    start, end, plain = start[closed], end[closed], plain[closed]
    groups = text.groups(start - 1, end + 1)
    count = np.bincount(groups)[groups]
    # With a verb or a pronoun inside, it is more often a clause.
    exclusive = (count > 2) & (count >= BOUND_SHARE * text.stem_counts[text.stem_number[end]])
    kept = (count > 1) & (plain | exclusive | _in_any(groups, text.in_title[start]))
    return Spans(start[kept], end[kept])


def admit(text: Setting, known: Spans) -> Column:
    """Changes `text.kinds`, and says which words a known or a repeated phrase holds."""
    kinds = text.kinds
    as_nouns, bound = np.concatenate((nouns(text), symbols(text))), bound_words(text)
    edges = np.concatenate((known.start, known.end - 1))
    kinds[np.concatenate((bound, edges[kinds[edges] > Kind.LINK.value]))] = Kind.GENERAL.value
    kinds[as_nouns] = Kind.WORD.value
    inner = np.concatenate((known.words(), bridges(text).words()))
    drafting = inner[kinds[inner] == Kind.JUNK.value]
    kinds[drafting] = Kind.GENERAL.value
    kinds[inner] = np.minimum(kinds[inner], Kind.LINK.value)
    established = np.zeros(len(kinds), np.bool_)
    established[inner] = established[bound] = True
    return established


def cut_boilerplate(text: Setting, spans: Spans) -> None:
    """Takes "rear view" out of `text.kinds`, and leaves "rear view mirror"."""
    start, end = spans
    listed = np.zeros(len(text.kinds), np.bool_)
    listed[spans.words()] = True
    kept = _in_any(text.groups(start, end), text.in_title[start])
    (going_on,) = ((text.beside(end - 1, 1)[0] == Kind.WORD.value) & ~listed[end]).nonzero()
    groups = text.groups(start[going_on], end[going_on] + 1)
    kept[going_on] |= np.bincount(groups)[groups] > 1
    text.kinds[Spans(start[~kept], end[~kept]).words()] = Kind.JUNK.value


def with_own_entries(words: Words, kinds: Codes) -> Words:
    """A stop word that is none here gets an entry of its own, and so its own counts of usage."""
    usual = words.vocabulary["kind"]
    is_stop = (usual >= Kind.ARTICLE.value) & (usual <= Kind.STOP.value)
    rows = np.flatnonzero(pick(is_stop, words.entry) & (kinds[:-1] <= Kind.GENERAL.value))
    if not len(rows):
        return words
    entries, numbers = np.unique(words.entry[rows], return_inverse=True)
    added, entry = words.vocabulary[entries], words.entry.copy()
    added["id"] ^= _AS_NOUN
    added["suffix"], added["kind"], added["noun_like"] = _AS_NOUN, Kind.WORD, True
    entry[rows] = len(words.vocabulary) + numbers
    return replace(words, entry=entry, vocabulary=joined(words.vocabulary, added))

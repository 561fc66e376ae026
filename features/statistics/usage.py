"""How each word is used across the background, which stands in for a part-of-speech tagger."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from features.candidates import CONTEXTS, GAP_CONTEXT, Candidates
from features.candidates.reductions import count_codes
from features.kernels import Column, Floats
from features.language import Kind
from features.statistics.tables import Table
from features.text.scanner import Case, Gap

MIN_OCCURRENCES = 4
# A rare word is taken to behave like its suffix, as if seen this many more times.
SUFFIX_WEIGHT = 3
CHOICE_WEIGHT = 30


class Usage(IntEnum):
    """The columns of a word's profile. All but the last two are shares."""

    AFTER_ARTICLE = 0
    AFTER_SUBJECT = 1
    AFTER_COPULA = 2
    BEFORE_ARTICLE = 3
    BEFORE_WORD = 4
    ENDS_PHRASE = 5
    CAPITALISED = 6
    CHOSEN_LAST = 7
    CHOSEN_FIRST = 8
    CHOSEN_ALONE = 9
    PRECEDES_CHOSEN = 10
    FOLLOWS_CHOSEN = 11
    EVERYDAY = 12  # its rate in the field that uses it least
    FAMILIAR = 13  # and in the field that uses it most


_SHARES = Usage.EVERYDAY.value
# The stored column with a word's occurrences in mid-sentence, where its case tells something.
CASES_SEEN = len(Usage) + 1
# The shares before CAPITALISED have one denominator, which is stored once.
_EVIDENCE = list(range(Usage.CAPITALISED - 1, _SHARES))
_EVIDENCE_OF_SHARE = np.maximum(np.arange(_SHARES) - _EVIDENCE[0], 0)
_WEIGHTS = np.where(np.arange(_SHARES) < Usage.CHOSEN_LAST, SUFFIX_WEIGHT, CHOICE_WEIGHT)
_WEIGHTS = _WEIGHTS.astype(np.float32)[:, None]


def count_usage(terms: Candidates, chosen: Column) -> Table:
    """For each word and suffix: the numerators of its shares, their denominators, and its count."""
    words = terms.words
    size, everywhere = len(words.vocabulary), np.arange(len(words.entry), dtype=np.int32)
    before = count_codes(terms.context_before, CONTEXTS, everywhere, words.entry, size)
    after = count_codes(terms.context_from, CONTEXTS, everywhere + 1, words.entry, size)
    cases = count_codes(terms.telling_case, len(Case) + 1, everywhere, words.entry, size)
    total = before.sum(axis=0)
    closing = [Kind.GENITIVE, Kind.COPULA, Kind.SUBJECT, GAP_CONTEXT + Gap.SENTENCE]
    shares = [
        (before[Kind.ARTICLE] + before[Kind.GENITIVE], total),
        (before[Kind.SUBJECT], total),
        (before[Kind.COPULA], total),
        (after[Kind.ARTICLE], total),
        (after[Kind.WORD], total),
        (after[closing].sum(axis=0), total),
        (cases[Case.CAPITALISED] + cases[Case.ACRONYM], cases[: len(Case)].sum(axis=0)),
    ]
    phrase = terms.length > 1
    for entry, counted in (
        (terms.last_entry, phrase),
        (terms.first_entry, phrase),
        (terms.first_entry, ~phrase),
    ):
        shares.append(
            (np.bincount(entry, counted & chosen, size), np.bincount(entry, counted, size))
        )
    for at, word in (
        (terms.found_start, terms.found_start - 1),
        (terms.found_end, terms.found_end),
    ):
        # A term counts once, however often it occurs.
        weight = ~terms.punctuated[at] / terms.frequency[terms.found_term]
        entry, hit = words.entry.take(word, mode="clip"), chosen[terms.found_term]
        shares.append((np.bincount(entry, weight * hit, size), np.bincount(entry, weight, size)))
    numerators, denominators = zip(*shares, strict=True)
    counts = np.vstack([*numerators, *denominators, total]).T.astype(np.float32)
    ids = np.concatenate([words.vocabulary["id"], words.vocabulary["suffix"]])
    # A suffix stands in for rare words, so "does" must not say how "mosquitoes" behaves:
    # each content word counts once in a batch.
    of_suffix = counts.copy()
    of_suffix[:, :-1] *= ((words.vocabulary["kind"] < Kind.ARTICLE) / np.maximum(total, 1))[:, None]
    return Table.of(ids, np.vstack([counts, of_suffix]))


def usage_table(fields: Sequence[Table]) -> Table:
    """From each field's counts: the shares and rates of all words but the rare."""
    counts = Table.combine(fields)
    by_field = np.column_stack([field.look_up(counts.ids)[-1] for field in fields])
    # Every occurrence is counted for its suffix too.
    per_million = by_field / np.maximum(by_field.sum(axis=0) / 2e6, 1e-9)
    numerators = counts.values[:, :_SHARES]
    denominators = counts.values[:, _SHARES : 2 * _SHARES]
    shares = numerators / np.maximum(denominators, 1)
    rates = np.log1p([per_million.min(axis=1), per_million.max(axis=1)]).T
    evidence = np.minimum(denominators[:, _EVIDENCE], 1e4)
    values = np.hstack([shares, rates, evidence]).astype(np.float16).astype(np.float32)
    return Table(counts.ids, values).where(by_field.sum(axis=1) >= MIN_OCCURRENCES)


def word_profiles(table: Table, vocabulary: Column) -> Floats:
    """For each Usage, its value for each word."""
    word, suffix = table.look_up(vocabulary["id"]), table.look_up(vocabulary["suffix"])
    evidence = word[len(Usage) + _EVIDENCE_OF_SHARE]
    trust = evidence / (evidence + _WEIGHTS)
    word[:_SHARES] = trust * word[:_SHARES] + (1 - trust) * suffix[:_SHARES]
    return word[: len(Usage)]

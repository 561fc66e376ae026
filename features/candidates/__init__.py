"""Step 2: the candidate terms of a batch of documents, as columns with one row a candidate."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from features.candidates import ngrams, reductions, stop_words
from features.candidates.definitions import find_definitions
from features.candidates.phrases import Phrases, Spans, fixed_phrases, patent_phrases
from features.document import Document
from features.hashing import number_distinct
from features.kernels import Codes, Column, Floats, Ids, Rows, pick, running_total
from features.language import Kind, Language, Trait
from features.sharing import shared_property
from features.text.cleaning import mend_split_words
from features.text.headings import Zone
from features.text.kinds import settle_kinds
from features.text.scanner import Case, Gap
from features.text.structure import sections
from features.text.words import split_words

SHORTLIST = 400
# A text without headings may not be a paper, so past its opening no place counts as later.
OPENING_WORDS = 400

# What stands beside a term is a word of some Kind, or a Gap at this offset.
GAP_CONTEXT = Kind.JUNK + 1 - Gap.PAUSE
CONTEXTS = GAP_CONTEXT + len(Gap)


class Spread(NamedTuple):
    lowest: Floats
    highest: Floats
    mean: Floats


class Candidates:
    """The shortlisted n-grams of documents in one language, a document's rows together."""

    def __init__(
        self,
        documents: Sequence[Document],
        language: Language,
        size: int = SHORTLIST,
        lexicon: Phrases | None = None,
    ):
        self.language = language
        self.shared: dict[Any, Any] = {}
        parts = [sections(document) for document in documents]
        zones = np.array([section.zone for part in parts for section in part], np.uint8)
        texts = [mend_split_words(s.text, language.tails) for part in parts for s in part]
        self.words = words = split_words(texts, language, zones >= Zone.REFERENCES.value)
        section_bounds = np.concatenate((_ZERO, words.text_ends))
        self.word_bounds = section_bounds[np.cumsum([0, *map(len, parts)])]
        self.lengths = self.word_bounds[1:] - self.word_bounds[:-1]
        self._section_zones, self._section_sizes = zones, words.text_ends - section_bounds[:-1]
        self.zones: Codes = zones.repeat(self._section_sizes)

        # One more row, so that the last word has something after it too.
        self.gaps = np.concatenate((words.gap, _LAST_GAP))
        listed = self._settle_kinds(documents, lexicon)
        self.definitions = find_definitions(words, self.gaps, self.kinds)
        # A term that ends in a possessive is spelt without its "'s".
        owners = self.kinds[:-1] == Kind.POSSESSIVE.value
        words = replace(words, end=words.end - 2 * owners.view(np.int8))
        self.words = stop_words.with_own_entries(words, self.kinds)
        shortlisted = ngrams.shortlist(
            self.word_bounds[1:],
            words.stem,
            self.kinds,
            self.gaps,
            self.zones,
            self._edges(),
            self.established,
            *listed,
            ngrams.BY_SHAPE_WITH_COMPOUNDS if language.capitalises_nouns else ngrams.BY_SHAPE,
            *self.definitions,
            size,
        )
        self._set_terms(*shortlisted)

    def _set_terms(self, ids: Ids, table: Rows, ends: Rows, found: Rows) -> None:
        self.ids, self._table, self.ends = ids, table, ends
        self._found = np.ascontiguousarray(found)
        self.found_start, self.found_end, self.found_term = self._found
        self.sizes = self.ends - np.concatenate((_ZERO, self.ends[:-1]))

        numbers = table.astype(np.float32)
        self.frequency: Floats = numbers[ngrams.COUNT]
        self.whole: Floats = numbers[ngrams.WHOLE]
        self.links: Floats = numbers[ngrams.LINKS]
        self.longer_left: Floats = numbers[ngrams.LONGER_LEFT]
        self.longer_right: Floats = numbers[ngrams.LONGER_RIGHT]
        self.partner_frequency: Floats = numbers[ngrams.PARTNER]
        self.first: Rows = table[ngrams.FIRST]
        self.definition: Rows = table[ngrams.DEFINITION]

    def __len__(self) -> int:
        return len(self.ids)

    def only(self, rows: Rows, ends: Rows) -> "Candidates":
        """These rows alone, in the same text. Each document's rows stand before its end."""
        some = object.__new__(Candidates)
        vars(some).update(item for item in vars(self).items() if item[0] not in _COMPUTED)
        found = reductions.occurrences_of(self._found, rows, len(self))
        some._set_terms(pick(self.ids, rows), self._table.take(rows, axis=1), ends, found)
        some.span = pick(self.span[0], rows), pick(self.span[1], rows)
        return some

    def _settle_kinds(self, documents: Sequence[Document], lexicon: Phrases | None) -> Spans:
        """Sets `kinds`, `traits` and `established`. Returns where the lexicon has phrases."""
        words, gaps = self.words, self.gaps
        kinds = usual = self.of_each_word("kind")
        in_patent = np.array([document.is_patent for document in documents]).repeat(self.lengths)
        if in_patent.any():
            kinds = np.where(in_patent, self.of_each_word("patent_kind"), kinds)
        self.traits = traits = np.append(self.of_each_word("traits"), np.uint8(0))
        self.kinds = kinds = settle_kinds(
            kinds, traits, in_patent, gaps, words.case, words.start, words.end
        )
        listed = Spans(_ZERO[:0], _ZERO[:0])
        if lexicon is not None:
            start, end = lexicon.find(words.stem, kinds, gaps)
            # By their stems, a lexicon's "WHO" and "IT" would match the pronouns.
            content = running_total(np.minimum(usual, kinds[:-1]) < Kind.ARTICLE.value)
            listed = Spans(*(edge[content[end] > content[start]] for edge in (start, end)))
        fixed = fixed_phrases().find(words.stem, kinds, gaps)
        in_title = self.zones == Zone.TITLE.value
        setting = stop_words.Setting(
            kinds,
            gaps,
            traits,
            words,
            self.telling_case,
            in_title,
            self.stem_number,
            self.stem_frequency,
            self.language.head_first,
        )
        # The words of phrases that are known as a whole, or that the document repeats.
        self.established = stop_words.admit(
            setting, Spans(*map(np.concatenate, zip(fixed, listed, strict=True)))
        )
        if in_patent.any():
            start, end = patent_phrases(self.language).find(words.stem, kinds, gaps)
            is_cut = in_patent[start] & ~np.isin(start, listed.words())
            stop_words.cut_boilerplate(setting, Spans(start[is_cut], end[is_cut]))
        return listed

    def _edges(self) -> Codes:
        """Which words may start a term, and which may end one."""
        words, may_start = self.words, self.kinds[:-1] < Kind.ARTICLE.value
        # The "second" of "second harmonic" ends no term.
        is_modifier = self.traits[:-1] & Trait.MODIFIER.value > 0
        is_modifier &= (self.kinds[:-1] == Kind.GENERAL.value) & (not self.language.head_first)
        may_end = may_start & ~(is_modifier & self.established[1:] & ~self.punctuated[1:])
        if self.language.capitalises_nouns:
            may_end &= (words.case != Case.LOWER.value) | self._in_lower_case_text()
        return may_start * np.uint8(ngrams.MAY_START) | may_end * np.uint8(ngrams.MAY_END)

    def _in_lower_case_text(self) -> Column:
        """Words of a zone without capitals, such as a title that was set in all capitals."""
        part = np.arange(len(self.lengths)).repeat(self.lengths) * len(Zone) + self.zones
        without_capitals: Column = np.bincount(part, self.words.case)[part] == 0
        return without_capitals

    def per_document(self, values: Column) -> Column:
        return values.repeat(self.sizes)

    def of_each_word(self, name: str) -> Column:
        """A field of the vocabulary."""
        return pick(self.words.vocabulary[name], self.words.entry)

    @cached_property
    def document_length(self) -> Floats:
        return self.per_document(self.lengths.astype(np.float32))

    @cached_property
    def pooled_frequency(self) -> Floats:
        """With the occurrences of its acronym or long form."""
        return self.frequency + self.partner_frequency

    @cached_property
    def span(self) -> tuple[Rows, Rows]:
        """The first word of each term's usual spelling, and the word after its last."""
        words, noun_like = self.words, self.words.vocabulary["noun_like"].copy()
        return reductions.usual_spelling(
            words.entry,
            noun_like,
            self.gaps,
            words.case,
            self.zones,
            self.kinds,
            self._found,
            len(self),
        )

    @cached_property
    def length(self) -> Floats:
        start, end = self.span
        return (end - start).astype(np.float32)

    @cached_property
    def first_entry(self) -> Rows:
        return pick(self.words.entry, self.span[0])

    @cached_property
    def last_entry(self) -> Rows:
        return pick(self.words.entry, self.span[1] - 1)

    def count_codes(self, codes: Codes, kinds: int, at: Rows) -> Floats:
        return reductions.count_codes(codes, kinds, at, self.found_term, len(self))

    def over_occurrences(self, values: Floats, at: Rows) -> tuple[Floats, Floats]:
        return reductions.over_occurrences(values, at, self.found_term, len(self))

    @cached_property
    def _content_words(self) -> tuple[Rows, Rows, Rows]:
        """For each word of each term, but for "of" and such: its entry, stem number and term."""
        words, term = reductions.content_words(self.kinds, *self.span)
        return pick(self.words.entry, words), pick(self.stem_number, words), term

    def over_words(self, values: Floats) -> Spread:
        """`values` has a row for each word of the vocabulary."""
        entry, _, term = self._content_words
        return Spread(*reductions.over_words(values, entry, term, len(self)))

    def over_stems(self, values: Floats) -> Spread:
        """`values` has a row for each stem number."""
        _, number, term = self._content_words
        return Spread(*reductions.over_words(values, number, term, len(self)))

    @cached_property
    def previous_entry(self) -> Rows:
        """For each occurrence: the word before it, or the row after the vocabulary's last."""
        return self._neighbours(self.found_start, -1)

    @cached_property
    def next_entry(self) -> Rows:
        return self._neighbours(self.found_end, 0)

    def _neighbours(self, at: Rows, step: int) -> Rows:
        words = self.words
        return reductions.neighbours(words.entry, self.punctuated, at, step, len(words.vocabulary))

    def count_inside(self, marked: Column) -> Column:
        """The marked words of each term, not counting its first."""
        return reductions.sum_inside(marked.view(np.uint8), *self.span)

    @cached_property
    def inner_plurals(self) -> Column:
        """For each term: its plurals that a content word follows, as a verb follows its subject."""
        after_plural = np.append(False, self.traits[:-1] & Trait.PLURAL.value > 0)
        is_word = (self.kinds == Kind.WORD.value) & (self.gaps == Gap.SPACE.value)
        return self.count_inside(after_plural & is_word)

    def rank(self, values: Floats) -> Floats:
        return reductions.ranks(values, self.ends)

    @cached_property
    def has_sections(self) -> Column:
        marked = (self.zones > Zone.ABSTRACT.value) & (self.zones != Zone.BODY.value)
        running = running_total(marked).take(self.word_bounds)
        return self.per_document(running[1:] > running[:-1])

    @cached_property
    def first_offset(self) -> Column:
        offset = self.first - self.per_document(self.word_bounds[:-1].astype(np.int32))
        return np.where(self.has_sections, offset, np.minimum(offset, OPENING_WORDS))

    @cached_property
    def last_offset(self) -> Floats:
        last = np.empty(len(self), np.int32)
        last[self.found_term] = self.found_start  # they are in order, and the last one stays
        return (last - self.per_document(self.word_bounds[:-1])).astype(np.float32)

    @cached_property
    def zone_counts(self) -> Floats:
        return self.count_codes(self.zones, len(Zone), self.found_start)

    @shared_property
    def telling_case(self) -> Codes:
        """Each word's Case, or one past the last where any word would have a capital."""
        forced = _TITLE_CASED.take(self._section_zones).repeat(self._section_sizes)
        forced |= self.words.gap == Gap.SENTENCE.value
        forced &= self.words.case != Case.ACRONYM.value
        return np.maximum(self.words.case, forced * np.uint8(len(Case)))

    @cached_property
    def case_counts(self) -> Floats:
        return self.count_codes(self.telling_case, len(Case) + 1, self.found_start)

    @shared_property
    def kinds_before(self) -> Codes:
        return np.concatenate((self.kinds[-1:], self.kinds[:-1]))

    @shared_property
    def context_before(self) -> Codes:
        """For each word, and for the end: the punctuation before it, else the kind of word."""
        return self._context(self.kinds_before)

    @shared_property
    def context_from(self) -> Codes:
        """For each word, and for the end: the punctuation before it, else its own kind."""
        kinds = self.kinds.copy()
        kinds[1:][kinds[:-1] == Kind.POSSESSIVE.value] = Kind.GENITIVE.value  # "'s" is an "of"
        return self._context(kinds)

    @shared_property
    def punctuated(self) -> Column:
        return self.gaps > Gap.HYPHEN.value

    def _context(self, kinds: Codes) -> Codes:
        return np.maximum(kinds, self.punctuated * (self.gaps + np.uint8(GAP_CONTEXT)))

    @cached_property
    def before(self) -> Floats:
        """For each context: the share of a term's occurrences that it precedes."""
        return self.count_codes(self.context_before, CONTEXTS, self.found_start) / self.frequency

    @cached_property
    def after(self) -> Floats:
        return self.count_codes(self.context_from, CONTEXTS, self.found_end) / self.frequency

    @shared_property
    def stem_number(self) -> Rows:
        """Each word's number among the distinct stems of the documents, each document apart."""
        groups, _ = number_distinct(self.words.vocabulary["stem"].copy())
        return reductions.number_by_document(self.words.entry, groups, self.word_bounds[1:])

    @shared_property
    def stem_counts(self) -> Floats:
        """For each zone and stem number: occurrences."""
        everywhere = np.arange(len(self.zones), dtype=np.int32)
        stems = int(self.stem_number.max(initial=-1)) + 1
        return reductions.count_codes(self.zones, len(Zone), everywhere, self.stem_number, stems)

    @shared_property
    def stem_frequency(self) -> Floats:
        frequency: Floats = self.stem_counts.sum(axis=0)
        return frequency

    @cached_property
    def word_frequency(self) -> Spread:
        return self.over_stems(self.stem_frequency)


_COMPUTED = frozenset(vars(Candidates))
_ZERO = np.zeros(1, np.int32)
_LAST_GAP = np.array([Gap.SENTENCE], np.uint8)
_TITLE_CASED = np.isin(
    np.arange(len(Zone)), (Zone.TITLE, Zone.HEADING, Zone.REFERENCES, Zone.FRONT)
)

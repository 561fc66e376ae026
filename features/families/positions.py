"""Where in its document a term stands."""

import numpy as np

from features.candidates import Candidates
from features.families.registry import feature
from features.kernels import Column, running_total
from features.language import Kind
from features.statistics.context import Context
from features.text.headings import Zone


@feature
def in_title(terms: Candidates, context: Context) -> Column:
    """Occurrences in the title."""
    return terms.zone_counts[Zone.TITLE]


@feature
def in_abstract(terms: Candidates, context: Context) -> Column:
    """Occurrences in the abstract."""
    return terms.zone_counts[Zone.ABSTRACT]


@feature
def in_introduction(terms: Candidates, context: Context) -> Column:
    """Occurrences in the introduction, or in independent claims."""
    return terms.zone_counts[Zone.INTRODUCTION]


@feature
def in_headings(terms: Candidates, context: Context) -> Column:
    """Occurrences in section titles."""
    return terms.zone_counts[Zone.HEADING]


@feature
def in_conclusion(terms: Candidates, context: Context) -> Column:
    """Occurrences in the conclusion."""
    return terms.zone_counts[Zone.CONCLUSION]


@feature
def in_references(terms: Candidates, context: Context) -> Column:
    """Occurrences in the reference list."""
    return terms.zone_counts[Zone.REFERENCES]


@feature
def zones_reached(terms: Candidates, context: Context) -> Column:
    """Parts of the document in which it occurs."""
    return (terms.zone_counts[: Zone.FRONT] > 0).sum(axis=0)


@feature
def first_offset(terms: Candidates, context: Context) -> Column:
    """Words before its first occurrence."""
    return terms.first_offset


@feature
def first_position(terms: Candidates, context: Context) -> Column:
    """Share of the document before its first occurrence."""
    return terms.first_offset / terms.document_length


@feature
def last_position(terms: Candidates, context: Context) -> Column:
    """Share of the document before its last occurrence."""
    return terms.last_offset / terms.document_length


@feature
def words_in_title(terms: Candidates, context: Context) -> Column:
    """Share of its words that are in the title."""
    return terms.over_stems(np.minimum(terms.stem_counts[Zone.TITLE], 1)).mean


@feature
def words_in_abstract(terms: Candidates, context: Context) -> Column:
    """Occurrences in the abstract of its word that is rarest there."""
    return terms.over_stems(terms.stem_counts[Zone.ABSTRACT]).lowest


@feature
def words_in_references(terms: Candidates, context: Context) -> Column:
    """Occurrences in the reference list of its word that is rarest there."""
    return terms.over_stems(terms.stem_counts[Zone.REFERENCES]).lowest


@feature
def document_length(terms: Candidates, context: Context) -> Column:
    """Words in the document."""
    return terms.document_length


@feature
def fit_in_title(terms: Candidates, context: Context) -> Column:
    """How cleanly it stands in the title: before a stop word or punctuation, and after one."""
    # With a row for the place before the first word, and one for that after the last.
    in_title = np.concatenate(([False], terms.zones == Zone.TITLE.value, [False]))
    opens = in_title[1:] & (terms.context_before >= Kind.ARTICLE.value)
    closes = in_title[:-1] & (terms.context_from >= Kind.ARTICLE.value)
    opened = terms.over_occurrences(opens.astype(np.float32), terms.found_start)[1]
    return opened + 2 * terms.over_occurrences(closes.astype(np.float32), terms.found_end)[1]


@feature
def has_sections(terms: Candidates, context: Context) -> Column:
    """The document has headings, so that position says more."""
    return terms.has_sections


@feature
def title_length(terms: Candidates, context: Context) -> Column:
    """Words in the document's title."""
    running = running_total(terms.zones == Zone.TITLE.value).take(terms.word_bounds)
    return terms.per_document(np.diff(running))

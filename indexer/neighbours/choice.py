"""From the scores of its possible labels to a document's labels."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from features.kernels import Column, Floats, Rows
from features.keys import KeyTerm, term_key
from features.statistics.context import Context
from indexer.neighbours.candidates import LabelCandidates
from indexer.ranking.clauses import is_clause
from indexer.ranking.selection import keyterm_of

# The score that a label needs falls as the share of the documents that hold it rises from the
# first to the second. A rare label only lengthens the facet, and a click on a common one should
# find most of its documents.
HOLDERS = 0.002, 0.011
NEEDED_IF_RARE = 0.39
# In a collection no larger than this, a share says little.
FEW_DOCUMENTS = 300
# The threshold that gives a label its best F1 is half that F1. So a common label needs this, and
# more the higher it usually scores and the more documents have it.
NEEDED_IF_COMMON, OF_USUAL_SCORE, OF_ITS_SPREAD = 0.065, 0.16, 0.2
# Where no author has confirmed the collection's labels.
MORE_WITHOUT_KEYWORDS = 0.05
# A label stands for about this many documents that hold its phrase.
HOLDERS_A_LABEL = 3
# A title names the subject, however rare, and most often begins with it.
NEEDED_IN_TITLE, NEEDED_AT_ITS_START = 0.25, 0.1
# A document that no common label fits is filed under its title's first whole phrase. That may
# follow one word: "The Hubble tension and...".
TITLE_START = 2
# "Water" beside a stronger "drinking water".
NEEDED_AS_A_PART = 0.2
# For a label that the text does not mention.
NEEDED_IF_ABSENT = 0.23
# The score that a longer term needs, to take the place of a rare part, and to join a common one.
SHARE_OF_ITS_PART = 0.25, 0.5
REPEATED = 3
# With no label a document is lost to browsing, so its best has a lower bar. So have those that
# fill a number of labels that was asked for.
LEAST_SCORE = 0.03


class Judged(NamedTuple):
    labels: LabelCandidates
    features: Mapping[str, Column]
    scores: Floats


def choose_labels(judged: Judged, terms: Rows, wanted: int | None) -> list[list[KeyTerm]]:
    """Each document's `wanted` best, or else all that have the score that they need.

    `terms` are the rows of its best terms. What is not fit to be a term must be established.
    """
    labels, _, scores = judged
    is_term = labels.of_text(_is_fit(labels.context, terms)) > 0
    chosen = (is_term | labels.is_established) & (scores >= LEAST_SCORE)
    if not wanted:
        chosen &= _is_strong(judged, chosen & is_term)
    rows = _in_order(judged, chosen)
    lists: list[dict[str, KeyTerm]] = [{} for _ in labels.context.terms.ends]
    columns = labels.document[rows], rows, scores[rows].astype(np.float64).round(4)
    for document, row, score in zip(*(column.tolist() for column in columns), strict=True):
        own = lists[document]
        if len(own) != wanted and (label := _label(labels, row, score, is_term[row])):
            own.setdefault(label.key, label)
    return [list(own.values()) for own in lists]


def _is_fit(context: Context, listed: Rows) -> Column:
    """For each candidate. An adjective is not, unless it ends a phrase somewhere."""
    terms = context.terms
    is_fit = np.zeros(len(terms), np.bool_)
    is_fit[listed] = terms.words.vocabulary["noun_like"][terms.last_entry[listed]]
    # A list of terms has room for few that stand inside one another, and leaves the others out.
    is_fit |= (terms.whole > 0) & ~is_clause(context)
    return is_fit


def _is_strong(judged: Judged, is_term: Column) -> Column:
    labels, features, scores = judged
    frequency, others = features["frequency"], labels.neighbours.others[labels.document]
    share = np.maximum(features["holders"], HOLDERS_A_LABEL * features["label_share"])
    share = share * others / (others + FEW_DOCUMENTS)
    rarity = np.interp(np.log(share.clip(HOLDERS[0])), np.log(HOLDERS), (1, 0))
    is_strong: Column = scores >= _needed(judged, rarity)
    in_title = is_term & (features["in_title"] > 0)
    leads_title = in_title & (features["first_offset"] <= TITLE_START) & (features["whole"] > 0)
    is_common = is_strong & is_term & (rarity == 0)
    has_common = np.bincount(labels.document, is_common)[labels.document] > 0
    leads_title &= (features["words"] > 1) & ~has_common
    for eligible in (is_term, in_title, leads_title):
        is_strong[_firsts(labels.document, _in_order(judged, eligible))] = True

    # A rare label gives way to a term that it always stands in: "neutron" to "neutron star".
    # A common one stays, and brings the term along if the text repeats it.
    longer, shorter = labels.nested
    is_rare = (share < HOLDERS[1] / 2)[shorter]
    gives_way = is_strong[shorter] & is_term[longer] & (is_rare | (frequency[longer] >= REPEATED))
    gives_way &= frequency[longer] >= frequency[shorter]
    gives_way &= scores[longer] >= np.where(is_rare, *SHARE_OF_ITS_PART) * scores[shorter]
    pairs = np.flatnonzero(gives_way)
    pairs = _firsts(shorter, pairs[np.argsort(-scores[longer[pairs]], kind="stable")])
    is_strong[longer[pairs]] = True
    is_strong[shorter[pairs[is_rare[pairs]]]] = False
    return is_strong


def _needed(judged: Judged, rarity: Column) -> Column:
    labels, features, scores = judged
    usual = features["mean_score"] * np.sqrt(features["chosen_over_expected"])
    spread = np.sqrt(features["label_share"].clip(0))
    if_common = NEEDED_IF_COMMON + OF_USUAL_SCORE * usual + OF_ITS_SPREAD * spread
    if_common += MORE_WITHOUT_KEYWORDS * (1 - 2 * features["keyworded_neighbours"]).clip(0)
    if_common = np.minimum(if_common, NEEDED_IF_RARE)
    needed = if_common + rarity * (NEEDED_IF_RARE - if_common)
    is_part = labels.of_longer(scores) > scores
    in_title = np.where(features["opens_title"], NEEDED_AT_ITS_START, NEEDED_IN_TITLE)
    titled = np.where(features["in_title"], scores, 0)
    is_subject = ~is_part & (titled > labels.of_shorter(titled))
    needed = np.where(is_subject, np.minimum(needed, in_title), needed)
    least = np.maximum(is_part * NEEDED_AS_A_PART, (features["frequency"] == 0) * NEEDED_IF_ABSENT)
    return np.asarray(np.maximum(needed, least))


def _firsts(groups: Column, rows: Column) -> Column:
    """Of these rows, the first of each group."""
    firsts: Column = rows[np.unique(groups[rows], return_index=True)[1]]
    return firsts


def _in_order(judged: Judged, marked: Column) -> Column:
    rows = np.flatnonzero(marked)
    return rows[np.lexsort((-judged.scores[rows], judged.labels.document[rows]))]


def _label(labels: LabelCandidates, row: int, score: float, is_term: bool) -> KeyTerm | None:
    """One that is no term of the text takes its voters' spelling, if that is the same concept."""
    terms = labels.context.terms
    in_text = keyterm_of(terms, labels.rows[row], score) if row < len(labels.rows) else None
    if is_term or labels.vote[row] < 0:
        return in_text
    spelling = labels.sample.spellings[labels.spelling[row]]
    voted = KeyTerm(spelling, term_key(spelling, terms.language.code), score)
    if in_text is None or in_text.key == voted.key:
        return in_text or voted
    # "Sustainable" may stand for "sustainability", where there are enough documents for the
    # neighbours to be on the same subject. "Community" never stands for "communication".
    is_noun = terms.words.vocabulary["noun_like"][terms.last_entry[labels.rows[row]]]
    return None if is_noun or labels.sample.vectors.size < FEW_DOCUMENTS else voted


def with_keywords(
    keywords: list[KeyTerm], labels: list[KeyTerm], wanted: int | None
) -> list[KeyTerm]:
    """A document's own keywords come first, and stay even where they are more than `wanted`."""
    if not keywords:
        return labels
    defined = {label.key: label for label in labels if label.acronym}
    own = [defined.get(keyword.key, keyword) for keyword in keywords]
    return _distinct([*own, *labels])[: wanted and max(wanted, len(own))]


def _distinct(terms: Iterable[KeyTerm]) -> list[KeyTerm]:
    found: dict[str, KeyTerm] = {}
    for term in terms:
        found.setdefault(term.key, term)
    return list(found.values())

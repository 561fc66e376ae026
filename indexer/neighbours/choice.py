"""From scored candidates to each document's terms and labels."""

from collections.abc import Iterable, Mapping

import numpy as np

from features.kernels import Column
from features.keys import KeyTerm
from indexer.neighbours.candidates import Candidates

# The score that a label needs falls from the first to the second as the share of the documents
# that hold it rises. A rare label only lengthens the facet, and a click on a common one should find
# most of its documents.
NEEDED_SCORE, HOLDERS = (0.35, 0.16), (0.002, 0.01)
# A title names the subject, however rare, and most often begins with it.
NEEDED_IN_TITLE, NEEDED_AT_ITS_START = 0.22, 0.1
# "Water" beside a stronger "drinking water".
NEEDED_AS_A_PART = 0.25
# A label stands for about this many documents that hold its phrase.
HOLDERS_A_LABEL = 3
# With no label a document is lost to browsing, so its best has a lower bar. So have those that
# fill a number of labels that was asked for.
LEAST_SCORE = 0.03
# The extractor has passed over a mention that is not among its terms, and may have had a reason.
SCORE_OF_NEW_TERM = 0.1


def rank_terms(candidates: Candidates, scores: Column, top: int) -> list[list[KeyTerm]]:
    """Each document's best candidates that are phrases of its text."""
    eligible = (candidates.mention >= 0) & (scores >= SCORE_OF_NEW_TERM)
    eligible[: len(candidates.terms)] = True
    return _best(candidates, scores, np.flatnonzero(eligible), top)


def choose_labels(
    candidates: Candidates, features: Mapping[str, Column], scores: Column, wanted: int | None
) -> list[list[KeyTerm]]:
    """Each document's `wanted` best candidates, or else all that have the score that they need."""
    possible = scores >= LEAST_SCORE
    strong = scores >= _needed(candidates, features, scores)
    strong[_leaders(candidates, scores, possible)] = True
    strong[_leaders(candidates, scores, possible & (features["in_title"] > 0))] = True
    return _best(candidates, scores, np.flatnonzero(possible if wanted else strong), wanted)


def _needed(candidates: Candidates, features: Mapping[str, Column], scores: Column) -> Column:
    share = np.maximum(features["holders"], HOLDERS_A_LABEL * features["label_share"])
    needed = np.interp(np.log(share.clip(HOLDERS[0])), np.log(HOLDERS), NEEDED_SCORE)
    is_part = candidates.of_longer(scores) > scores
    titled = np.where(features["in_title"] > 0, scores, 0)
    is_subject = ~is_part & (titled > candidates.of_shorter(titled))
    in_title = np.where(features["opens_title"], NEEDED_AT_ITS_START, NEEDED_IN_TITLE)
    needed = np.where(is_subject, np.minimum(needed, in_title), needed)
    return np.asarray(np.maximum(needed, is_part * NEEDED_AS_A_PART))


def with_keywords(
    keywords: list[KeyTerm], labels: list[KeyTerm], wanted: int | None
) -> list[KeyTerm]:
    """A document's own keywords come first, and stay even where they are more than `wanted`."""
    if not keywords:
        return labels
    defined = {label.key: label for label in labels if label.acronym}
    own = [defined.get(keyword.key, keyword) for keyword in keywords]
    return _distinct([*own, *labels])[: wanted and max(wanted, len(own))]


def _leaders(candidates: Candidates, scores: Column, eligible: Column) -> Column:
    """The row of each document's best eligible term."""
    rows = _in_order(candidates, scores, np.flatnonzero(eligible[: len(candidates.terms)]))
    return rows[np.unique(candidates.document[rows], return_index=True)[1]]


def _in_order(candidates: Candidates, scores: Column, rows: Column) -> Column:
    return rows[np.lexsort((-scores[rows], candidates.document[rows]))]


def _best(
    candidates: Candidates, scores: Column, rows: Column, most: int | None
) -> list[list[KeyTerm]]:
    rows = _in_order(candidates, scores, rows)
    lists: list[dict[str, KeyTerm]] = [{} for _ in candidates.term_counts]
    columns = candidates.document[rows].tolist(), rows.tolist(), scores[rows].tolist()
    for document, row, score in zip(*columns, strict=True):
        own = lists[document]
        if len(own) != most and (term := candidates.keyterm(row, score)):
            own.setdefault(term.key, term)
    return [list(own.values()) for own in lists]


def _distinct(terms: Iterable[KeyTerm]) -> list[KeyTerm]:
    found: dict[str, KeyTerm] = {}
    for term in terms:
        found.setdefault(term.key, term)
    return list(found.values())

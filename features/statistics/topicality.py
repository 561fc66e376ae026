"""How often a word names the subject of the background documents that hold it."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from features.candidates import Candidates
from features.hashing import pair_ids
from features.kernels import Floats, Ids
from features.statistics.tables import Table
from features.text.headings import Zone
from features.text.words import split_words


class Topical(IntEnum):
    """The columns for a stem: the documents that hold it, and those of them where it is..."""

    IN_KEYWORD = 0
    REPEATED = 1
    DOCUMENTS = 2


# A stem that was never seen gets these shares, and a rare one is drawn towards them.
_PRIOR = np.array([[0.1], [0.3]], np.float32)
_PRIOR_DOCUMENTS = 3


def count_topicality(terms: Candidates, keywords: Sequence[Sequence[str]]) -> Table:
    """`keywords` has a list for each document."""
    _, firsts = np.unique(terms.stem_number, return_index=True)
    stems, document = terms.words.stem[firsts], terms.word_bounds[1:].searchsorted(firsts, "right")
    lists = [" ; ".join(each) for each in keywords]
    listed = split_words(lists, terms.language, np.zeros(len(lists), np.bool_))
    owner = listed.text_ends.searchsorted(np.arange(len(listed.stem)), "right")
    in_keyword = np.isin(pair_ids(stems, document), pair_ids(listed.stem, owner))
    counts = terms.stem_counts
    # Most words of a full text are passing mentions, so only its title and abstract count.
    prominent = counts[Zone.TITLE] + counts[Zone.ABSTRACT]
    columns = (in_keyword, prominent > 1, prominent > 0)
    return Table.of(stems[prominent > 0], np.column_stack(columns)[prominent > 0])


def topicality_of(table: Table, stems: Ids) -> Floats:
    """For each Topical, its value for each stem: two shares, and the count of documents."""
    found = table.look_up(stems)
    shares = found[: Topical.DOCUMENTS]
    shares += _PRIOR_DOCUMENTS * _PRIOR
    shares /= found[Topical.DOCUMENTS] + _PRIOR_DOCUMENTS
    return found

"""The kernels that list a document's n-grams and shortlist them.

Whether a word starts a term, or a term is new, is as good as random to the processor. So the loops
here compute such choices as numbers, and branch only on what is rare.
"""

import math

import numpy as np

from features.candidates.phrases import LONGEST_LISTED
from features.hashing import extend, find_slot, mask_for
from features.kernels import (
    Codes,
    Column,
    Ids,
    Rows,
    kernel,
    lean_subroutine,
    running_total,
    subroutine,
)
from features.language import Kind
from features.text.headings import Zone
from features.text.scanner import Gap

MAX_WORDS = 5
MAX_PARTS = 7  # "peer-to-peer" is one word of three parts
MAX_LINKS = 2  # "traitement de la parole"
_WINDOW = LONGEST_LISTED  # one less than a power of two

_TAIL, _POSSESSIVE = Kind.TAIL.value, Kind.POSSESSIVE.value
_ARTICLE, _LINK = Kind.ARTICLE.value, Kind.LINK.value
_HYPHEN = Gap.HYPHEN.value

# What a word may do in a term.
MAY_START, MAY_END = 1, 2
# And, given the words beside it: be in one with the word before, or count as a word, a link or
# content, or have a stop word or punctuation before or after it.
_JOINS, _COUNTS, _IS_LINK, _IS_CONTENT, _OPENS, _CLOSES = (1 << bit for bit in range(2, 8))
# The columns of an occurrence and of an n-gram.
START, END, TERM = range(3)
COUNT, WHOLE, FIRST, LINKS, LENGTH, PROMINENT, LONGER_LEFT, LONGER_RIGHT = range(8)
PARTNER, DEFINITION = range(8, 10)
TERM_COLUMNS = 10

_unsigned = np.uint64  # Numba checks every other index for being negative


@subroutine
def _roles(stems: Ids, kinds: Codes, gaps: Codes, edges: Codes) -> Codes:
    """With blank rows after the last word, for looking ahead."""
    roles = np.zeros(len(stems) + MAX_PARTS, np.uint8)
    for word in range(len(stems)):
        before = max(word - 1, 0)
        kind, gap, after = kinds[word], gaps[word], gaps[word + 1]
        repeated = (stems[word] == stems[before]) & (gap != _HYPHEN)  # "laser laser"
        cuts_compound = (after == _HYPHEN) & (kinds[word + 1] != _TAIL)
        roles[word] = (
            (edges[word] & MAY_START) * (gap != _HYPHEN)
            | (edges[word] & MAY_END) * (not cuts_compound)
            | _JOINS * ((gap <= _HYPHEN) & (kind <= _LINK) & (not repeated))
            | _COUNTS * (gap != _HYPHEN)
            | _IS_LINK * (kind >= _ARTICLE)
            | _IS_CONTENT * (kind <= _POSSESSIVE)
            | _OPENS * ((gap > _HYPHEN) | (kinds[before] >= _ARTICLE))
            | _CLOSES * ((after > _HYPHEN) | (kinds[word + 1] >= _ARTICLE) | (kind == _POSSESSIVE))
        )
    return roles


@subroutine
def _lengths(roles: Codes, established: Column) -> Column:
    """For each word, a bit for each length of n-gram that it starts."""
    roles = roles.copy()
    for word in range(len(established)):
        if established[word] & (roles[word] & _IS_LINK != 0):
            roles[word] &= 0xFF ^ (_COUNTS | _IS_LINK)  # it does not count against the limits
    lengths = np.empty(len(roles) - MAX_PARTS, np.uint16)
    for start in range(len(lengths)):
        alive, has_content = roles[start] & MAY_START != 0, False
        words = links = bits = np.uint8(0)
        for part in range(MAX_PARTS):
            role = roles[start + part]
            words = np.uint8(words + (role & _COUNTS != 0))
            links = np.uint8(links + (role & _IS_LINK != 0))
            alive &= (part == 0) | (role & _JOINS != 0)
            alive &= (words <= MAX_WORDS) & (links <= MAX_LINKS)
            has_content |= role & _IS_CONTENT != 0
            bits = np.uint8(bits | (alive & has_content & (role & MAY_END != 0)) << part)
        lengths[start] = bits
    return lengths


@subroutine
def _list_spans(begin: int, end: int, stems: Ids, lengths: Column, found: Rows, ids: Ids) -> int:
    """Fills `found` and `ids` with a document's occurrences, by start and then end."""
    starters, starter_count = np.empty(end - begin + 1, np.uint32), 0
    for start in range(_unsigned(begin), _unsigned(end)):
        starters[starter_count] = start
        starter_count += lengths[start] != 0
    count, one = _unsigned(0), _unsigned(1)
    for start in starters[:starter_count]:
        bits, word, term_id = _unsigned(lengths[start]), _unsigned(start), 0
        while bits:
            term_id = extend(term_id, stems[word])
            word += one
            found[START, count], found[END, count], ids[count] = start, word, term_id
            count += bits & one
            bits >>= one
    return int(np.int64(count))


@lean_subroutine
def _number_terms(found: Rows, ids: Ids, count: int, slots: Rows, mask: int) -> int:
    """Numbers each occurrence's n-gram, and leaves the distinct ids at the front of `ids`."""
    term_count = 0
    for row in range(count):
        term_id = ids[row]
        slot = find_slot(slots, mask, ids, term_id)
        is_new = slots[slot] < 0
        found[TERM, row] = slots[slot] = slots[slot] + is_new * (term_count + 1)
        ids[_unsigned(term_count)] = term_id
        term_count += is_new
    return term_count


@lean_subroutine
def _count(found: Rows, count: int, roles: Codes, zones: Codes, terms: Rows) -> None:
    for row in range(count - 1, -1, -1):
        start, end = np.uint32(found[START, row]), np.uint32(found[END, row])
        term = np.uint32(found[TERM, row])
        terms[term, COUNT] += 1
        terms[term, WHOLE] += (roles[start] & _OPENS != 0) & (roles[end - 1] & _CLOSES != 0)
        terms[term, PROMINENT] |= zones[start] <= Zone.ABSTRACT.value
        terms[term, FIRST], terms[term, LENGTH] = start, end - start


@subroutine
def _note_extensions(found: Rows, terms: Rows, count: int) -> None:
    """Notes how often each n-gram's commonest extension to either side occurs."""
    # Occurrences are in order of start, so the last one seen with the same end is the next longer.
    last_end, last_count = np.zeros(_WINDOW + 1, np.int32), np.zeros(_WINDOW + 1, np.int32)
    shorter, shorter_start = np.uint32(0), -1
    for row in range(count):
        start, end, term = found[START, row], found[END, row], np.uint32(found[TERM, row])
        own, place = terms[term, COUNT], end & _WINDOW
        right, left = own * (start == shorter_start), last_count[place] * (last_end[place] == end)
        terms[shorter, LONGER_RIGHT] = max(terms[shorter, LONGER_RIGHT], right)
        terms[term, LONGER_LEFT] = max(terms[term, LONGER_LEFT], left)
        last_end[place], last_count[place], shorter, shorter_start = end, own, term, start


@subroutine
def _promise(terms: Rows, links_before: Rows, begin: int, by_shape: Column) -> Column:
    """A rough score from the document alone, so that every model counts the same shortlist."""
    promise = np.empty(len(terms), np.float32)
    for term in range(len(terms)):
        first, length = np.uint32(terms[term, FIRST]), np.uint32(terms[term, LENGTH])
        links = terms[term, LINKS] = links_before[first + length] - links_before[first]
        count = terms[term, COUNT]
        if terms[term, PARTNER] > 0:
            count += terms[terms[term, PARTNER] - 1, COUNT] + 2
        odds = count * (1.0 + terms[term, WHOLE]) / math.sqrt(first - begin + 300.0)
        odds *= by_shape[(length > 1) + (links > 0)]
        promise[term] = odds * (1.0 + 2 * terms[term, PROMINENT])
    return promise


# A word alone, a phrase, and a phrase with a link such as "of".
BY_SHAPE = np.array([0.12, 1.0, 0.3])
# Where a compound is written as one word, it is as good as a phrase.
BY_SHAPE_WITH_COMPOUNDS = np.array([1.0, 1.0, 0.3])


@subroutine
def _best(promise: Column, size: int) -> Column:
    """Whether each is among the `size` highest; of equals, the earlier win."""
    chosen = np.ones(len(promise), np.bool_)
    if len(promise) <= size:
        return chosen
    # Positive floats order as their bits do, so their top bits make a histogram.
    levels = promise.view(np.int32)
    histogram = np.zeros(1 << 12, np.int32)
    for level in levels:
        histogram[level >> 19] += 1
    lowest, room = len(histogram) - 1, size
    while histogram[lowest] < room:
        room -= histogram[lowest]
        lowest -= 1
    for term in range(len(promise)):
        level = levels[term] >> 19
        room -= level == lowest
        chosen[term] = (level > lowest) | ((level == lowest) & (room >= 0))
    return chosen


@lean_subroutine
def _span_term(stems: Ids, start: int, end: int, slots: Rows, mask: int, ids: Ids) -> int:
    term_id = 0
    for word in range(start, end):
        term_id = extend(term_id, stems[word])
    return int(slots[find_slot(slots, mask, ids, term_id)])


@kernel
def shortlist(
    document_ends: Rows,
    stems: Ids,
    kinds: Codes,
    gaps: Codes,
    zones: Codes,
    edges: Codes,
    established: Column,
    listed_starts: Rows,
    listed_ends: Rows,
    by_shape: Column,
    long_forms: Rows,
    acronyms: Rows,
    acronym_ends: Rows,
    size: int,
) -> tuple[Ids, Rows, Rows, Rows]:
    """The shortlisted n-grams' ids and columns, each document's end among them, and occurrences.

    The listed spans, which are in order, are kept beside the `size` best.
    """
    roles = _roles(stems, kinds, gaps, edges)
    lengths, links_before = _lengths(roles, established), running_total(roles & _IS_LINK != 0)
    for span in range(len(listed_starts)):
        lengths[listed_starts[span]] |= 1 << (listed_ends[span] - listed_starts[span] - 1)
    longest, begin, total = 0, 0, len(listed_starts)
    for end in document_ends:
        longest, total = max(longest, end - begin), total + min(size, MAX_PARTS * (end - begin))
        begin = end
    room = MAX_PARTS * longest + len(listed_starts) + 1
    slots = np.empty(mask_for(2 * room) + 1, np.int32)
    ids, terms = np.empty(room, np.int64), np.empty((room, TERM_COLUMNS), np.int32)
    found, rows = np.empty((3, room), np.int32), np.empty(room, np.int32)
    kept_ids, kept = np.empty(total, np.int64), np.empty((TERM_COLUMNS, total), np.int32)
    kept_found = np.empty((3, MAX_PARTS * len(stems) + len(listed_starts) + 1), np.int32)
    kept_ends = np.empty(len(document_ends), np.int32)
    begin = kept_count = kept_found_count = definition = listed = 0
    for document, end in enumerate(document_ends):
        found_count = _list_spans(begin, end, stems, lengths, found, ids)
        mask = mask_for(2 * found_count)
        slots[: mask + 1] = -1
        term_count = _number_terms(found, ids, found_count, slots, mask)
        terms.reshape(-1)[: term_count * TERM_COLUMNS] = 0
        _count(found, found_count, roles, zones, terms)
        _note_extensions(found, terms, found_count)
        while definition < len(acronyms) and acronyms[definition] < end:
            middle = acronyms[definition]
            long = _span_term(stems, long_forms[definition], middle, slots, mask, ids)
            short = _span_term(stems, middle, acronym_ends[definition], slots, mask, ids)
            definition += 1
            # Until they are kept, these two columns count from one.
            for term, partner in ((long, short), (short, long)):
                if term >= 0 and not terms[term, DEFINITION]:
                    terms[term, DEFINITION], terms[term, PARTNER] = definition, partner + 1
        chosen = _best(_promise(terms[:term_count], links_before, begin, by_shape), size)
        while listed < len(listed_starts) and listed_starts[listed] < end:
            term = _span_term(stems, listed_starts[listed], listed_ends[listed], slots, mask, ids)
            chosen[term] = True
            listed += 1
        for term in range(term_count):
            if not chosen[term]:
                continue
            rows[term], kept_ids[kept_count] = kept_count, ids[term]
            for column in range(TERM_COLUMNS):
                kept[column, kept_count] = terms[term, column]
            partner = terms[term, PARTNER]
            kept[PARTNER, kept_count] = terms[partner - 1, COUNT] if partner else 0
            kept[DEFINITION, kept_count] -= 1
            kept_count += 1
        for row in range(found_count):
            place, own = _unsigned(kept_found_count), np.uint32(found[TERM, row])
            kept_found[START, place], kept_found[END, place] = found[START, row], found[END, row]
            kept_found[TERM, place] = rows[own]
            kept_found_count += chosen[own]
        kept_ends[document], begin = kept_count, end
    return kept_ids[:kept_count], kept[:, :kept_count], kept_ends, kept_found[:, :kept_found_count]

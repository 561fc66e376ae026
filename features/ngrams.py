"""The kernels that list a document's n-grams and shortlist them."""

import math

import numpy as np

from features.compiled import Codes, Column, Ids, Rows, kernel
from features.hashing import extend, find_slot, mask_for
from features.headings import Zone
from features.language import Kind
from features.scanner import Case, Gap

MAX_WORDS = 5
MAX_PARTS = 7  # "peer-to-peer" is one word of three parts
MAX_LINKS = 2  # "traitement de la parole"

_WORD, _TAIL, _POSSESSIVE = Kind.WORD.value, Kind.TAIL.value, Kind.POSSESSIVE.value
_NUMBER = Kind.NUMBER.value
_ARTICLE, _LINK, _STOP, _JUNK = (
    Kind.ARTICLE.value,
    Kind.LINK.value,
    Kind.STOP.value,
    Kind.JUNK.value,
)
_HYPHEN = Gap.HYPHEN.value

# What a word may do in a term.
MAY_START, MAY_END = 1, 2
# The columns of an occurrence and of an n-gram.
START, END, TERM = range(3)
COUNT, WHOLE, FIRST, LINKS, PROMINENT, LONGER_LEFT, LONGER_RIGHT, PARTNER, DEFINITION = range(9)
TERM_COLUMNS = 9


@kernel
def settle_kinds(
    kinds: Codes, in_patent: Column, gaps: Codes, cases: Codes, starts: Rows, ends: Rows
) -> Codes:
    """Each word's kind in its context. Like `gaps`, the result has a row for the end too."""
    settled = np.full(len(kinds) + 1, _JUNK, np.uint8)
    for word in range(len(kinds)):
        kind = kinds[word]
        following = kinds[word + 1] if word + 1 < len(kinds) else _JUNK
        if following == Kind.BOUND.value:
            gaps[word + 1] = max(gaps[word + 1], _HYPHEN)
        hyphen_before, hyphen_after = gaps[word] == _HYPHEN, gaps[word + 1] == _HYPHEN
        if kind == Kind.BOUND.value:
            kind = _WORD
        elif kind == Kind.POINTER.value:
            kind = _JUNK if following == _NUMBER and not hyphen_after else _WORD
        elif kind == _NUMBER:
            # "IL-6" and "5-fold" stay. Ranges, "FIG. 3A" and a patent's reference numerals go.
            if hyphen_before:
                kind = _NUMBER if settled[word - 1] < _NUMBER else _JUNK
            elif hyphen_after:
                kind = _JUNK if following == _NUMBER else _NUMBER
            elif (
                in_patent[word]
                or gaps[word] != Gap.SPACE.value
                or settled[word - 1] > Kind.GENERAL.value
            ):
                kind = _JUNK
        elif _ARTICLE <= kind <= _STOP:
            shouting = cases[word - 1] == Case.ACRONYM.value or (
                word + 1 < len(kinds) and cases[word + 1] == Case.ACRONYM.value
            )
            capital = ends[word] - starts[word] == 1 and cases[word] == Case.CAPITALISED.value
            in_title_case = (
                following == _WORD
                and gaps[word + 1] == Gap.SPACE.value
                and cases[word + 1]
                and cases[word - 1]
            )
            after_word = gaps[word] == Gap.SPACE.value and settled[word - 1] == _WORD
            # "on-line", "two-phase", "vitamin A"
            if hyphen_before or hyphen_after or (capital and after_word and not in_title_case):
                kind = Kind.LETTER.value
            elif cases[word] == Case.ACRONYM.value and not shouting and following != _NUMBER:
                kind = _WORD  # "IT", "WHO"
        settled[word] = kind
    return settled


@kernel
def _list_ngrams(
    begin: int,
    end: int,
    stems: Ids,
    kinds: Codes,
    gaps: Codes,
    zones: Codes,
    edges: Codes,
    slots: Rows,
    mask: int,
    ids: Ids,
    terms: Rows,
    found: Rows,
) -> tuple[int, int]:
    """Fills `ids`, `terms` and `found` for a document; returns how many of each it filled."""
    term_count = found_count = 0
    for start in range(begin, end):
        if not edges[start] & MAY_START or gaps[start] == _HYPHEN:
            continue
        opens = gaps[start] > _HYPHEN or kinds[start - 1] >= _ARTICLE
        term_id = words = links = 0
        has_content = False
        for last in range(start, min(start + MAX_PARTS, end)):
            kind = kinds[last]
            words += gaps[last] != _HYPHEN
            links += kind >= _ARTICLE
            if kind > _LINK or words > MAX_WORDS or links > MAX_LINKS:
                break
            if last > start and stems[last] == stems[last - 1] and gaps[last] != _HYPHEN:
                break  # "laser laser"
            term_id = extend(term_id, stems[last])
            has_content |= kind <= _POSSESSIVE
            after = gaps[last + 1]
            cuts_compound = after == _HYPHEN and kinds[last + 1] != _TAIL
            if has_content and edges[last] & MAY_END and not cuts_compound:
                slot = find_slot(slots, mask, ids, term_id)
                if slots[slot] < 0:
                    slots[slot], ids[term_count] = term_count, term_id
                    for column in range(TERM_COLUMNS):
                        terms[term_count, column] = 0
                    terms[term_count, FIRST], terms[term_count, LINKS] = found_count, links
                    terms[term_count, PARTNER] = terms[term_count, DEFINITION] = -1
                    term_count += 1
                term = slots[slot]
                terms[term, COUNT] += 1
                terms[term, WHOLE] += opens and (after > _HYPHEN or kinds[last + 1] >= _ARTICLE)
                terms[term, PROMINENT] |= zones[start] <= Zone.ABSTRACT.value
                found[found_count, START], found[found_count, END] = start, last + 1
                found[found_count, TERM] = term
                found_count += 1
            if after > _HYPHEN:
                break
    return term_count, found_count


@kernel
def _note_extensions(terms: Rows, found: Rows) -> None:
    """Notes how often each n-gram's commonest extension to either side occurs."""
    # Occurrences are in order of start, so the last one seen with the same end is the next longer.
    last_with_end = np.full(MAX_PARTS + 1, -1, np.int32)
    for row in range(len(found)):
        term, end = found[row, TERM], found[row, END]
        if row and found[row - 1, START] == found[row, START]:
            shorter = found[row - 1, TERM]
            terms[shorter, LONGER_RIGHT] = max(terms[shorter, LONGER_RIGHT], terms[term, COUNT])
        longer = last_with_end[end % (MAX_PARTS + 1)]
        if longer >= 0 and found[longer, END] == end:
            count = terms[found[longer, TERM], COUNT]
            terms[term, LONGER_LEFT] = max(terms[term, LONGER_LEFT], count)
        last_with_end[end % (MAX_PARTS + 1)] = row


@kernel
def _promise(terms: Rows, found: Rows, begin: int) -> Column:
    """A rough score from the document alone, so that every model counts the same shortlist."""
    promise = np.empty(len(terms), np.float32)
    for term in range(len(terms)):
        first = terms[term, FIRST]
        count = terms[term, COUNT]
        if terms[term, PARTNER] >= 0:
            count += terms[terms[term, PARTNER], COUNT] + 2
        single = found[first, END] - found[first, START] == 1
        odds = count * (1.0 + terms[term, WHOLE]) / math.sqrt(found[first, START] - begin + 300.0)
        odds *= 0.12 if single else 1.0 if terms[term, LINKS] == 0 else 0.3
        promise[term] = odds * (3.0 if terms[term, PROMINENT] else 1.0)
    return promise


@kernel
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
        chosen[term] = level > lowest or (level == lowest and room >= 0)
    return chosen


@kernel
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
    long_forms: Rows,
    acronyms: Rows,
    acronym_ends: Rows,
    size: int,
) -> tuple[Ids, Rows, Rows, Rows]:
    """The shortlisted n-grams' ids and columns, each document's end among them, and occurrences."""
    longest = begin = total = 0
    for end in document_ends:
        longest, total = max(longest, end - begin), total + min(size, MAX_PARTS * (end - begin))
        begin = end
    room = MAX_PARTS * longest
    slots = np.empty(mask_for(room) + 1, np.int32)
    ids, terms = np.empty(room, np.int64), np.empty((room, TERM_COLUMNS), np.int32)
    found, rows = np.empty((room, 3), np.int32), np.empty(room, np.int32)
    kept_ids, kept = np.empty(total, np.int64), np.empty((TERM_COLUMNS, total), np.int32)
    kept_found = np.empty((3, MAX_PARTS * len(stems)), np.int32)
    kept_ends = np.empty(len(document_ends), np.int32)
    begin = kept_count = kept_found_count = definition = 0
    for document, end in enumerate(document_ends):
        # Half the room: the table then holds the most n-grams there can be, and is mostly empty.
        mask = mask_for(MAX_PARTS * (end - begin) // 2 + 1)
        slots[: mask + 1] = -1
        term_count, found_count = _list_ngrams(
            begin, end, stems, kinds, gaps, zones, edges, slots, mask, ids, terms, found
        )
        _note_extensions(terms, found[:found_count])
        while definition < len(acronyms) and acronyms[definition] < end:
            middle = acronyms[definition]
            long = _span_term(stems, long_forms[definition], middle, slots, mask, ids)
            short = _span_term(stems, middle, acronym_ends[definition], slots, mask, ids)
            for term, partner in ((long, short), (short, long)):
                if term >= 0 and terms[term, DEFINITION] < 0:
                    terms[term, DEFINITION], terms[term, PARTNER] = definition, partner
            definition += 1
        chosen = _best(_promise(terms[:term_count], found, begin), size)
        for term in range(term_count):
            rows[term] = kept_count if chosen[term] else -1
            if chosen[term]:
                kept_ids[kept_count] = ids[term]
                for column in range(TERM_COLUMNS):
                    kept[column, kept_count] = terms[term, column]
                partner = terms[term, PARTNER]
                kept[PARTNER, kept_count] = terms[partner, COUNT] if partner >= 0 else 0
                kept[FIRST, kept_count] = found[terms[term, FIRST], START]
                kept_count += 1
        for row in range(found_count):
            if chosen[found[row, TERM]]:
                kept_found[START, kept_found_count] = found[row, START]
                kept_found[END, kept_found_count] = found[row, END]
                kept_found[TERM, kept_found_count] = rows[found[row, TERM]]
                kept_found_count += 1
        kept_ends[document], begin = kept_count, end
    return kept_ids[:kept_count], kept[:, :kept_count], kept_ends, kept_found[:, :kept_found_count]

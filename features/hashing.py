"""The 64-bit ids by which words, terms and pairs of terms are counted.

Statistics in users' clusters and models hold these ids: a change here is a new format.
"""

from collections.abc import Iterable

import numpy as np
from xxhash import xxh3_64_digest

from features.kernels import Column, Ids, Rows, kernel, lean_subroutine, subroutine

_ODD = -0x61C8864680B583EB  # 2**64 over the golden ratio


def text_ids(texts: Iterable[str]) -> Ids:
    digests = np.frombuffer(b"".join(map(xxh3_64_digest, map(str.encode, texts))), ">u8")
    return (digests >> 1).astype(np.int64)


@subroutine
def extend(term_id: int, stem_id: int) -> int:
    """The id of a term with one more word. That of no words is 0."""
    return term_id * _ODD + stem_id


@kernel
def span_ids(stem_ids: Ids, starts: Column, ends: Column) -> Ids:
    ids = np.zeros(len(starts), np.int64)
    for span in range(len(starts)):
        for token in range(starts[span], ends[span]):
            ids[span] = extend(ids[span], stem_ids[token])
    return ids


def pair_ids(one: Ids, other: Ids) -> Ids:
    """The same in either order."""
    ids: Ids = (one | 1) * (other | 1) + one + other
    return ids


@lean_subroutine
def find_slot(slots: Rows, mask: int, known: Ids, wanted: int) -> np.uint32:
    """In an open-addressed table of rows of `known`: the slot of `wanted`, or a free one (-1)."""
    slot = np.uint32(((wanted * _ODD) >> 32) & mask)
    # Taken, and by another id. As one product this nearly always fails, which the processor can
    # foresee. The compiler would make two branches of an "and".
    while (slots[slot] + 1) * (known[np.uint32(max(slots[slot], 0))] ^ wanted):
        slot = np.uint32((slot + 1) & mask)
    return slot


@subroutine
def mask_for(entries: int) -> int:
    size = 16
    while size < 2 * entries:
        size *= 2
    return size - 1


@kernel
def number_distinct(ids: Ids) -> tuple[Rows, Rows]:
    """Each id's number among the distinct ones, and where each distinct one first stands."""
    mask = mask_for(len(ids))
    slots = np.full(mask + 1, -1, np.int32)
    distinct = np.empty(len(ids), np.int64)
    numbers, firsts = np.empty(len(ids), np.int32), np.empty(len(ids), np.int32)
    count = 0
    for position in range(len(ids)):
        slot = find_slot(slots, mask, distinct, ids[position])
        is_new = slots[slot] < 0
        numbers[position] = slots[slot] = slots[slot] + is_new * (count + 1)
        distinct[count], firsts[count] = ids[position], position
        count += is_new
    return numbers, firsts[:count]

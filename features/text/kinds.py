"""The kernel that settles each word's kind by the words around it."""

import numpy as np

from features.kernels import Codes, Column, Rows, kernel
from features.language import Kind, Trait
from features.text.scanner import Case, Gap

_WORD, _NUMBER, _ARTICLE = Kind.WORD.value, Kind.NUMBER.value, Kind.ARTICLE.value
_STOP, _JUNK = Kind.STOP.value, Kind.JUNK.value
_HYPHEN = Gap.HYPHEN.value
_CONTENT_TOO = (Trait.NOUN_TOO | Trait.MODIFIER | Trait.DRAFTING_NOUN).value


@kernel
def settle_kinds(
    kinds: Codes,
    traits: Codes,
    in_patent: Column,
    gaps: Codes,
    cases: Codes,
    starts: Rows,
    ends: Rows,
) -> Codes:
    """Each word's kind in its context. Like `gaps`, the result has a row for the end too."""
    settled = np.empty(len(kinds) + 1, np.uint8)
    settled[-1] = _JUNK
    # Most words keep their kind. Finding the others takes no branch.
    doubtful, count = np.empty(len(kinds) + 1, np.int32), 0
    for word in range(len(kinds)):
        kind = settled[word] = kinds[word]
        is_stop_word = (kind >= _ARTICLE) & (kind <= _JUNK)
        marked = (cases[word] > 0) | (gaps[word] == _HYPHEN) | (gaps[word + 1] == _HYPHEN)
        before_bound = kinds[min(word + 1, len(kinds) - 1)] == Kind.BOUND.value
        doubtful[count] = word
        count += (kind == _NUMBER) | (kind > _JUNK) | (is_stop_word & marked) | before_bound
    for word in doubtful[:count]:
        kind = kinds[word]
        following = kinds[word + 1] if word + 1 < len(kinds) else _JUNK
        if following == Kind.BOUND.value:
            gaps[word + 1] = max(gaps[word + 1], _HYPHEN)
        if kind == Kind.PREFIX.value and following <= Kind.POSSESSIVE.value:
            gaps[word + 1] = max(gaps[word + 1], _HYPHEN)
        hyphen_before, hyphen_after = gaps[word] == _HYPHEN, gaps[word + 1] == _HYPHEN
        if kind == Kind.BOUND.value:
            kind = _WORD
        elif kind == Kind.PREFIX.value:
            kind = Kind.GENERAL.value if hyphen_before or hyphen_after else _STOP
        elif kind == _JUNK:
            if traits[word] & _CONTENT_TOO and (hyphen_before or hyphen_after):
                kind = _WORD  # "k-means", "second-order"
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
            is_content = traits[word] & _CONTENT_TOO or cases[word] == Case.ACRONYM.value
            if (hyphen_before or hyphen_after) and is_content:
                kind = _WORD  # "well-being", "IL-6" in French
            # "on-line", "two-phase", "vitamin A"
            elif hyphen_before or hyphen_after or (capital and after_word and not in_title_case):
                kind = Kind.LETTER.value
            elif cases[word] == Case.ACRONYM.value and not shouting and following != _NUMBER:
                kind = _WORD  # "IT", "WHO"
        settled[word] = kind
    return settled

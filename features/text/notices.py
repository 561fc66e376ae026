"""What publishers and databases add to an abstract: notices of rights, and labels of parts."""

import re
from functools import lru_cache

from features.language_files import LANGUAGE_FILES, in_any_language

# In characters. Only a short notice may be much longer than the abstract before it.
LONGEST_NOTICE, SHORT_NOTICE = 700, 200
LONGEST_LEAD_IN = 40  # "Crown Copyright ©"

_SIGN = r"(?:©|ⓒ|\([Cc]\)(?= ?(?:19|20)\d\d\b))"
_OPENS_WITH_SIGN = re.compile(rf"(?i:(?:\w+ )?copyright:? (?=\d|{_SIGN}))|{_SIGN}")
_CUES = {"©", "ⓒ", ") 19", ") 20"}.union(
    *(f["notice_cues"].split() for f in LANGUAGE_FILES.values())
)
_NOTICE = re.compile(rf"{_SIGN}|{in_any_language('notice')}", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\bal\.)\s+(?=[^a-z])|\n\s*\n")
# Some databases put the notice first, with no full stop after the publisher's name.
_OWNER_FIRST = re.compile(
    rf"\s*(?i:copyright )?{_SIGN}[^.\n]{{0,100}}?"
    r"(?:\b(?:Ltd|Inc|LLC|GmbH|AG|B\.V|S\.A|Authors?|IEEE)\b(?:\(s\))?\.?)(?= ?[A-Z][a-z]* [a-z])"
)

_PART = rf"(?:{in_any_language('abstract_part')}|{in_any_language('abstract_label')})"
# It starts with one class of characters, which `re` can skip to.
_OPENS_A_PART = r"\s(?:(?<=[.!?)]\s)\s*+|(?<=\n)[ \t]*+)"
_KNOWN_LABEL = re.compile(
    rf"{_OPENS_A_PART}(?=[A-ZÀ-Ý])(?i:{_PART}(?:(?:, |/| & | \w{{1,3}} ){_PART}){{0,3}})"
    r"(?: ?:|\.(?= )| ?[–—-] | *\n|(?<=[A-Z]{4})(?= [A-Z][a-z ]))"
)
_ANY_LABEL = re.compile(
    rf"{_OPENS_A_PART}[A-ZÀ-Ý][^\W\d]+(?:[ ,/&()-]{{1,3}}[^\W\d]+){{0,6}}\)?(?: ?:| [–—-])(?=\s)"
)
_CAPITALS_LABEL = re.compile(
    rf"{_OPENS_A_PART}[A-ZÀ-Ý]{{3,}}(?:[ ,/&]{{1,3}}[A-ZÀ-Ý]+){{1,6}} ?:(?=\s)"
)
_AFTER_CAPITAL = re.compile(r":(?:(?<=[A-ZÀ-Ý]:)|(?<=[A-ZÀ-Ý] :))")  # ten times as fast to find


def without_notices(text: str) -> str:
    """Without the sentences at its start or end that state a copyright or a licence."""
    if _OPENS_WITH_SIGN.match(text):
        text = _without_opening_notice(text)
    return _without_closing_notice(text) if text and _has_cue(text[-LONGEST_NOTICE:]) else text


@lru_cache(1)  # a text and its abstract often end alike
def _has_cue(ending: str) -> bool:
    return any(map(ending.__contains__, _CUES))


def _without_opening_notice(text: str) -> str:
    if owner := _OWNER_FIRST.match(text):
        text = text[owner.end() :]
    start = 0
    for end in _SENTENCE_END.finditer(text, 0, LONGEST_NOTICE):
        if not _NOTICE.search(text, start, end.start()):
            break
        start = end.end()
    return text[start:]


def _without_closing_notice(text: str) -> str:
    begin = max(0, len(text) - LONGEST_NOTICE)
    for notice in _NOTICE.finditer(text, begin):
        starts = [end.end() for end in _SENTENCE_END.finditer(text, begin, notice.start() + 1)]
        start = starts[-1] if starts else begin
        if notice[0] == "©" and notice.start() - start > LONGEST_LEAD_IN:
            start = notice.start()  # the abstract has no last full stop
        if start and len(text) - start < max(2 * start, SHORT_NOTICE):
            return text[:start].rstrip()
    return text


def without_labels(abstract: str) -> str:
    """Without "RESULTS:" and the like. Known labels show that the others are labels too."""
    text = f". {abstract}"  # so that the first part opens like the others
    if ":" not in text and not _KNOWN_LABEL.match(text, 1):
        return abstract
    text, known = _KNOWN_LABEL.subn("\n\n", text)
    if known > 1:
        text = _ANY_LABEL.sub("\n\n", text)
    elif _AFTER_CAPITAL.search(text):
        text = _CAPITALS_LABEL.sub("\n\n", text)
    return text[1:].removeprefix(" ")

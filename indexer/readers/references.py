"""The cited titles in a reference list that is only text."""

import re

_BOUNDARY = re.compile(r"[.?!](?:\s+|$)|[“”\"\n]|(?<=[A-Z.]): |\(\d{4}[a-z]?\)|\[\d+\]")
_SOURCE = re.compile(
    r"^In:? [A-Z\d]|\b(?:Proc|Proceedings|Conference|Symposium|Workshop|Journal|Transactions|Press"
    r"|University|Association|Available|Accessed|Retrieved|arXiv|et al|doi|https?|pages|pp|eds?)\b"
    r"|©|\d ?[:;(–] ?\d|, \d{4}\b"
)
_INITIALS = re.compile(r"\b[A-Z][a-z]+,? [A-Z]{1,3}(?:,|$)")
_LINKS = frozenset(("of", "for", "in", "the", "with", "a", "an", "on", "to", "from", "by", "via"))
_FEWEST_WORDS = 4


def cited_titles(references: str) -> list[str]:
    """Styles differ in everything but this: the title is the part that reads like a phrase."""
    parts = (part.strip(" ,;:") for part in _BOUNDARY.split(references))
    return [part for part in parts if _is_title(part)]


def _is_title(part: str) -> bool:
    words = part.split()
    if len(words) < _FEWEST_WORDS or _SOURCE.search(part) or len(_INITIALS.findall(part)) > 1:
        return False
    lower_case = sum(word.islower() and word != "and" for word in words)
    return 2 * lower_case >= len(words) or not _LINKS.isdisjoint(map(str.lower, words[:-1]))

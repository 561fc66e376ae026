"""A document's own keyword list: finding it in running text, and splitting it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from features.document import Document
from features.language_files import LANGUAGE_FILES, in_any_language

# The list stands in the front matter or closes the text. Looking only there keeps this cheap.
_FRONT = 12_000
_BACK = 2_000
_MOST_WORDS = 9
_SHORTEST_WRAPPED_LINE = 30

_NAMES = f"(?i:{in_any_language('keywords_label')})"
# A label's first letter, so that most places are passed over at once.
_INITIALS = "".join(file["keywords_initials"] for file in LANGUAGE_FILES.values())
LABEL = re.compile(
    rf"[#*_ \t]*{_NAMES}\b[*_ \t\xa0]*(?P<mark>[:：—–.]|--?(?= )|-(?=[A-Z])|)[*_ \t\xa0]*"
)
# Two patterns, each led by one literal, are several times as fast as one led by a choice.
_AT_LINE_START = re.compile(rf"\n(?=[#*_ \t]*[{_INITIALS}]){LABEL.pattern}")
_AFTER_SENTENCE = re.compile(rf"\. (?=[{_INITIALS.upper()}]){_NAMES}[ \xa0]?(?P<mark>[:—]) *")

_SENTENCE_END = re.compile(r"(?<=[\w)]{3})\.(?= +[A-Z\d])")
_SEPARATORS = (re.compile(r"[;；·•∙⋅|\t]| [/–—-] "), re.compile(r",(?!\d)(?![^(]{0,60}\))"))
_PROSE = re.compile(rf"\b{in_any_language('prose_verb')}\b")
_PARTS = "|".join(map(in_any_language, ("abstract_label", "section_label", "references_label")))
_NEXT_PART = re.compile(
    rf"#|(?:\d{{1,2}}|[IVX]+)\.?(?: +[A-Z]|$)|[\w -]{{3,40}} ?:|(?i:(?:{_PARTS})\W*$)"
)
_BULLET = re.compile(r"^[-*•] +")


def split_keywords(written: str) -> tuple[str, ...]:
    """Split a list at its strongest separator: "Diabetes, type 2; insulin" holds two keywords."""
    for separator in _SEPARATORS:
        if len(keywords := tidy_keywords(separator.split(written))) > 1:
            break
    return keywords


def keywords_in(line: str) -> tuple[str, ...]:
    """The keywords of a line that follows their label. None, if it is prose."""
    keywords = split_keywords(line)
    short = all(keyword.count(" ") < _MOST_WORDS for keyword in keywords)
    return keywords if short and not _PROSE.search(line) else ()


def listed_keywords(entries: list[str]) -> tuple[str, ...]:
    """A format's list of keywords, in which some people type them all as one entry."""
    return split_keywords(entries[0]) if len(entries) == 1 else tidy_keywords(entries)


def tidy_keywords(keywords: Iterable[str]) -> tuple[str, ...]:
    tidy = (" ".join(keyword.split()).strip(" ,;*_").removesuffix(".") for keyword in keywords)
    return tuple(dict.fromkeys(filter(None, tidy)))


def with_own_keywords(document: Document) -> Document:
    """Move a "Keywords:" line out of the abstract or the text, into `keywords`."""
    abstract, in_abstract = _take_lists(document.abstract)
    text, in_text = _take_lists(document.text)
    if not (in_abstract or in_text):
        return document
    keywords = tuple(dict.fromkeys((*document.keywords, *in_abstract, *in_text)))
    return replace(document, abstract=abstract, text=text, keywords=keywords)


def _take_lists(text: str) -> tuple[str, list[str]]:
    kept, position = [], 0
    keywords: list[str] = []
    for label in sorted(_labels(text), key=re.Match.start) if text else ():
        if label.start() >= position:
            found, end = _list_after(label)
            if found:
                kept.append(text[position : label.start() + label[0].startswith(".")].rstrip())
                keywords += found
                position = end
    return ("".join((*kept, text[position:])).strip(), keywords) if keywords else (text, [])


def _labels(text: str) -> Iterator[re.Match[str]]:
    if first := LABEL.match(text):
        yield first
    for pattern in (_AT_LINE_START, _AFTER_SENTENCE):
        yield from pattern.finditer(text, 0, _FRONT)
        if len(text) > _FRONT:
            yield from pattern.finditer(text, max(_FRONT, len(text) - _BACK))


def _list_after(label: re.Match[str]) -> tuple[tuple[str, ...], int]:
    """The keywords that follow a label, and where they end. None, if prose follows it."""
    following = label.string[label.end() : label.end() + _BACK]
    start = len(following) - len(following.lstrip())
    on_its_own_line = "\n" in following[:start]
    lines = _list_lines(following[start:].split("\n"), on_its_own_line)
    if on_its_own_line and not any(map(_has_separator, lines)):
        keywords = tidy_keywords(_BULLET.sub("", line) for line in lines)
    else:
        keywords = split_keywords(" ".join(lines))
    if label["mark"] not in (":", "：", "—") and not on_its_own_line:
        # Nothing announces a list, so it must look like one: "Keywords help, at times" does not.
        listed = len(keywords) > 1 and (not following[0].islower() or "·" in lines[0])
        if not listed or label[0].strip()[0].islower() or label[0].strip().lower() == "keyword":
            return (), 0
    return keywords, label.end() + start + len("\n".join(lines))


def _list_lines(lines: list[str], on_its_own_line: bool) -> list[str]:
    taken: list[str] = []
    for line in lines:
        if stop := _SENTENCE_END.search(line):
            line = line[: stop.end()]
        if not keywords_in(line) or ((taken or on_its_own_line) and _NEXT_PART.match(line)):
            break
        if taken and not _continues(taken, line, on_its_own_line):
            break
        taken.append(line)
        if line.rstrip().endswith("."):
            break
    return taken


def _continues(taken: list[str], line: str, on_its_own_line: bool) -> bool:
    previous = taken[-1].rstrip()
    if not any(map(_has_separator, taken)):
        return on_its_own_line and not _has_separator(line)
    if previous.endswith((",", ";", "·", "•")):
        return True
    # A capital may open the next paragraph, unless the list itself has them.
    capitals = not split_keywords(previous)[-1].islower() and _has_separator(line)
    return len(previous) >= _SHORTEST_WRAPPED_LINE and (capitals or line.lstrip()[0].islower())


def _has_separator(line: str) -> bool:
    return any(separator.search(line) for separator in _SEPARATORS)

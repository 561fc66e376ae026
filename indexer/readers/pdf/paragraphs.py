"""A PDF's lines as paragraphs, with the words that were split at a line's end mended."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from statistics import median

from features.language_files import in_any_language
from indexer.readers.keywords import LABEL
from indexer.readers.outline import ABSTRACT, FORMALITIES, REFERENCES
from indexer.readers.pdf.lines import Line

_LONGEST_NAMED_HEADING = 9  # words, or the letters of a spaced "A B S T R A C T"
_COMPOUND = re.compile(r"\b\w++(?:-\w+)+")
_SPLIT_WORD = re.compile(r"\b(\w++)[-‐]\n(\w+)")
_SECTION = re.compile(
    rf"(?:(?:\d+|[IVX]+)\.? *\|? *)?{in_any_language('section_label')}", re.IGNORECASE
)
NUMBERED = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[IVX]+\.|[A-H](?:\.\d?)+) +(?:\| )?(?=[^\W\d])")


@dataclass(frozen=True, slots=True)
class Typography:
    """The type that most of the document is set in, and the words that it uses."""

    size: float
    font: str
    leading: float  # From one baseline to the next, in ems.
    vocabulary: Counter[str]

    def join(self, text: str) -> str:
        """Make lines one, mending split words."""
        if "-\n" in text or "‐\n" in text:
            text = _SPLIT_WORD.sub(self._mend, text)
        return text.replace("\n", " ")

    def _mend(self, split: re.Match[str]) -> str:
        """The document's other uses tell "net-work" from "real-time"."""
        head, tail = split.groups()
        whole, hyphenated = head + tail, f"{head}-{tail}"
        seen = self.vocabulary
        if seen[whole.lower()] or seen[hyphenated.lower()]:
            return whole if seen[whole.lower()] >= seen[hyphenated.lower()] else hyphenated
        one_case = whole.isalpha() and (whole[1:].islower() or whole.isupper())
        two_words = all(len(part) > 2 and seen[part.lower()] for part in (head, tail))
        return whole if one_case and not two_words else hyphenated


@dataclass(frozen=True)
class Paragraph:
    lines: list[Line]
    body: Typography

    @cached_property
    def text(self) -> str:
        return self.body.join("\n".join(line.text for line in self.lines))

    @property
    def page(self) -> int:
        return self.lines[0].page

    @cached_property
    def size(self) -> float:
        return median(line.size for line in self.lines)

    @property
    def in_body_size(self) -> bool:
        return _same_size(self.size, self.body.size)

    @property
    def in_body_font(self) -> bool:
        return any(self.body.font in line.fonts for line in self.lines)


def paragraphs_of(lines: list[Line]) -> list[Paragraph]:
    body = _typography(lines)
    groups = [[lines[0]]]
    for line in lines[1:]:
        if _continues(groups[-1], line, body):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [Paragraph(group, body) for group in groups]


def is_named_heading(text: str) -> bool:
    """One that is known by its words, in whatever type."""
    if text[:1].islower() or text.count(" ") >= _LONGEST_NAMED_HEADING:
        return False
    named = (ABSTRACT, REFERENCES, _SECTION, LABEL)
    formality = len(text.split()) <= 5 and ":" not in text[:-1] and FORMALITIES.fullmatch(text)
    return bool(formality or any(pattern.fullmatch(text) for pattern in named))


def _typography(lines: list[Line]) -> Typography:
    # A long reference list or appendix must not outweigh the body.
    end = next((i for i, line in enumerate(lines) if REFERENCES.fullmatch(line.text)), 0)
    types: Counter[tuple[float, str]] = Counter()
    for line in lines[:end] if end > len(lines) / 5 else lines:
        types[line.size, line.font] += len(line.text) // line.cells
    size, font = max(types, key=types.__getitem__)
    steps = [b.y - a.y for a, b in pairwise(lines) if a.size == b.size == size and b.y > a.y]
    whole_words = _SPLIT_WORD.sub(" ", "\n".join(line.text for line in lines).lower())
    words = _COMPOUND.findall(" ".join([word for word in whole_words.split() if "-" in word]))
    pairs = ("-".join(pair) for word in words for pair in pairwise(word.split("-")))
    vocabulary = Counter(chain(re.findall(r"\w+", whole_words), pairs))
    return Typography(size, font, median(steps) / size if steps else 1.2, vocabulary)


def _same_size(one: float, other: float) -> bool:
    return abs(one - other) <= 0.04 * other


def _continues(group: list[Line], line: Line, body: Typography) -> bool:
    last = group[-1]
    leading = max(body.leading, 1.5 if line.size > 1.15 * body.size else 1.15)
    below = line.page == last.page and 0 < line.y - last.y <= 1.22 * leading * line.size
    if not (below and _same_size(line.size, last.size) and line.left < last.right):
        return False
    if is_named_heading(last.text) and len(group) == 1 and not line.text[0].islower():
        return False
    if is_named_heading(line.text) or _is_labelled(line.text):
        return False
    if line.text[0].islower() or last.text.endswith(("-", ",")):
        return True
    if line.fonts.isdisjoint(last.fonts):
        return False
    # An indent, or a short line before, opens a paragraph.
    ended = last.text.endswith((".", ":", "?", "!"))
    indented = 0.6 * line.size < line.left - last.left < 4 * line.size
    short = last.right < max(line.right, group[0].right) - 4 * line.size
    opens_numbered = NUMBERED.match(line.text) and len(group) == 1 and NUMBERED.match(last.text)
    return not (opens_numbered or (ended and (indented or short)))


def _is_labelled(text: str) -> bool:
    labels = (LABEL, ABSTRACT, FORMALITIES)
    return text[0].isupper() and any(label.match(text) for label in labels)

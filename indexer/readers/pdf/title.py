"""A PDF's title, by its type."""

import re

from indexer.readers.pdf.paragraphs import Paragraph, is_named_heading

_MASTHEAD = re.compile(
    r"^(?:the )?(?:\w+ ){0,2}(?:journal|proceedings|transactions|annals) o[fn]\b"
    r"|^(?:\w+ )?(?:research|original|review|regular|technical|short) "
    r"(?:article|paper|research|report)s?$"
    r"|^open access|https?:|www\.|@|\b(?:doi|issn|arxiv|vol)\b[.: ] ?\d|©",
    re.IGNORECASE,
)
_LONGEST_TITLE = 45
_WORDS_OF_A_FULL_TITLE = 6


def find_title(paragraphs: list[Paragraph], declared: str) -> list[Paragraph]:
    """The paragraphs that make the title: the largest type that is no masthead, as a rule."""
    first_page = [paragraph for paragraph in paragraphs if paragraph.page == paragraphs[0].page]
    candidates = [
        paragraph
        for index, paragraph in enumerate(first_page)
        if _could_be_title(paragraph) and not _names_the_journal(paragraph, first_page[index + 1 :])
    ]
    if not candidates:
        return []
    best = max(candidates, key=lambda paragraph: _prominence(paragraph, _letters(declared)))
    if best.in_body_size and best.in_body_font and best.text.endswith("."):
        return []
    return _with_other_lines(best, first_page, _letters(declared))


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text.lower())


def _could_be_title(paragraph: Paragraph) -> bool:
    text = paragraph.text
    wordy = sum(map(str.isalpha, text)) > max(3, len(text) / 2)
    fits = wordy and len(text.split()) <= _LONGEST_TITLE
    return fits and not is_named_heading(text) and not _MASTHEAD.search(paragraph.lines[0].text)


def _names_the_journal(paragraph: Paragraph, below: list[Paragraph]) -> bool:
    """Its web address follows it, or it comes again with a volume and a year."""
    words = paragraph.text.split()
    cited = re.compile(rf"{re.escape(' '.join(words[:3]))}[^\d:]{{0,30}}\d{{4}}\W+\d")
    repeated = len(words) <= 10 and any(cited.match(other.text) for other in below)
    return repeated or any("homepage" in other.text for other in below[:1])


def _prominence(paragraph: Paragraph, declared: str) -> float:
    """A journal's name may be larger than the title, but it is shorter."""
    words = min(len(paragraph.text.split()), _WORDS_OF_A_FULL_TITLE)
    letters = _letters(paragraph.text)
    confirmed = letters in declared and len(letters) > 15
    length: float = (words / _WORDS_OF_A_FULL_TITLE) ** (0.25 if words > 1 else 0.5)
    stands_out = 1 if paragraph.in_body_font else 1.05
    return round(paragraph.size) * length * stands_out * (1.5 if confirmed else 1)


def _with_other_lines(best: Paragraph, page: list[Paragraph], declared: str) -> list[Paragraph]:
    """Wide leading, a change of font or a subtitle cuts a title into several paragraphs."""

    def belongs(paragraph: Paragraph, gap: float) -> bool:
        larger = best.size > 1.15 * best.body.size
        alike = larger and abs(paragraph.size - best.size) < 0.3
        confirmed = len(paragraph.text) > 8 and _letters(paragraph.text) in declared
        return 0 < gap < 2.2 * best.size and (alike or confirmed) and _could_be_title(paragraph)

    start = end = page.index(best)
    while start and belongs(page[start - 1], page[start].lines[0].y - page[start - 1].lines[-1].y):
        start -= 1
    for following in page[end + 1 :]:
        if not belongs(following, following.lines[0].y - page[end].lines[-1].y):
            break
        end += 1
    return page[start : end + 1]

"""An article's web page, less the site around it."""

import logging
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import lxml.html
from lxml import etree

from features.language_files import language_code
from indexer.errors import InputError
from indexer.readers.dates import iso_date
from indexer.readers.elements import Element, Markup, erase, line
from indexer.readers.input import MAX_TEXT_BYTES, Item, Source
from indexer.readers.keywords import LABEL, keywords_in, listed_keywords, tidy_keywords
from indexer.readers.outline import (
    ABSTRACT,
    FORMALITIES,
    HEADING,
    IMPRINT,
    Block,
    assemble,
    without_abstract_label,
)
from indexer.readers.records import finished
from indexer.readers.streams import decode

# It warns that it could not use a SOCKS proxy, and we fetch nothing.
with warnings.catch_warnings(action="ignore"):
    import trafilatura
logging.getLogger("trafilatura").setLevel(logging.CRITICAL)

# The elements of trafilatura's result.
_MARKUP = Markup(headings="head", blocks="p item quote div cell", spaced="lb", dropped="graphic")
_KEYWORD_BOXES = etree.XPath(
    "//*[self::div or self::section or self::p or self::ul][not(ancestor::pre)]"
    "[re:test(concat(@class, @id), 'keyword|kwd', 'i')]",
    namespaces={"re": "http://exslt.org/regular-expressions"},
)
_LEAVES = etree.XPath("(.//a | .//span | .//li)[not(.//a | .//span)]")
_FRONT_BLOCKS = 40
_TOO_DEEP = etree.XPath("/*" * 48 + "[*]")
_KEPT_AT_ANY_DEPTH = {"p", "h1", "h2", "h3", "h4", "script", "style"}


def read(source: Source) -> Iterator[Item]:
    page = _parse(decode(source.read(MAX_TEXT_BYTES)))
    title = _title(page)
    abstract = _meta(page, "citation_abstract")
    keywords = _keywords(page)
    dates = _meta(page, "citation_publication_date", "citation_date", "dc.date")
    languages = _meta(page, "citation_language", "dc.language")
    blocks = _without_front_matter([block for block in _article(page) if block.text != title])
    document = assemble(title, blocks)
    if not (document.text or document.abstract or abstract):
        raise InputError("The page has no text. If a script fills it, save it from a browser.")
    yield finished(
        replace(
            document,
            abstract=document.abstract or without_abstract_label(" ".join(abstract[:1])),
            keywords=keywords,
            date=iso_date(dates[0]) if dates else "",
            # Not <html lang>, which is often the site's language and not the article's.
            language=language_code(languages[0]) if languages else "",
        )
    )


def _parse(text: str) -> Element:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    try:
        page = lxml.html.document_fromstring(text.encode(), parser)
    except etree.ParserError:
        raise InputError("The page is empty. Save it again.") from None
    if any("depth" in error.message for error in parser.error_log):
        raise InputError("Its elements are nested too deeply to be read. Save it as PDF.")
    for deep in cast(list[Element], _TOO_DEEP(page)):
        _flatten(deep)
    return page


def _flatten(element: Element) -> None:
    """Each element's text is looked at whole, so time would grow with the square of the depth."""
    wrappers = {inner.tag for inner in element.iterdescendants()} - _KEPT_AT_ANY_DEPTH
    for inner in element.iterdescendants("div", "li", "section", "td"):
        inner.text = f" {inner.text or ''}"
    etree.strip_tags(element, *wrappers)


def _meta(page: Element, *names: str) -> list[str]:
    """The values of the first of these tags that the page has."""
    for name in names:
        tags = (
            tag
            for tag in page.iter("meta")
            if (tag.get("name") or tag.get("property") or "").lower() == name
        )
        if values := [value for tag in tags if (value := tag.get("content", "").strip())]:
            return [line(_parse(f"<p>{value}</p>")) for value in values]
    return []


def _title(page: Element) -> str:
    """<title> often adds the site's name, and the first <h1> may be nothing else."""
    if declared := _meta(page, "citation_title", "dc.title"):
        return declared[0]
    window = " ".join(_meta(page, "og:title")[:1]) or line(page.find(".//title"))
    headings = [line(heading) for heading in page.iter("h1")]
    shared = [heading for heading in headings if heading in window]
    return max(shared or headings, key=len, default="") or window


def _keywords(page: Element) -> tuple[str, ...]:
    """Not from <meta name="keywords">, which most sites fill with words of their own."""
    declared = listed_keywords(_meta(page, "citation_keywords", "citation_keyword"))
    for box in cast(list[Element], _KEYWORD_BOXES(page)):
        text = line(box)
        if label := LABEL.match(" ".join(map(str, box.itertext())).strip()):
            listed = keywords_in(text[len(label[0].strip()) :].lstrip(": "))
            leaves = map(line, cast(list[Element], _LEAVES(box)))
            marked = tidy_keywords(leaf for leaf in leaves if not LABEL.fullmatch(leaf))
            if found := listed if len(listed) > 1 else marked:
                erase(box)
                return declared or found
    return declared


def _without_front_matter(blocks: list[Block]) -> list[Block]:
    """Bylines stand above the abstract, and the publisher's notices around it."""
    front = blocks[:_FRONT_BLOCKS]
    start = next((i for i, block in enumerate(front) if ABSTRACT.fullmatch(block.text)), 0)
    if not front or not ABSTRACT.fullmatch(front[start].text):
        return blocks
    above = [block for block in front[:start] if len(block.text) > 300]
    below = [block for block in front[start + 1 :] if block.is_heading or not _is_notice(block)]
    return [*above, Block("Abstract", is_heading=True), *below, *blocks[_FRONT_BLOCKS:]]


def _is_notice(block: Block) -> bool:
    label, colon, _ = block.text.partition(":")
    return bool(IMPRINT.match(block.text) or (colon and FORMALITIES.fullmatch(label)))


def _article(page: Element) -> Iterator[Block]:
    found = trafilatura.bare_extraction(page, include_comments=False)
    for text in _MARKUP.text(getattr(found, "body", None)).split("\n\n"):
        yield Block(text.removeprefix(HEADING), is_heading=text.startswith(HEADING))

"""An article's web page, less the site around it."""

from collections.abc import Iterator
from dataclasses import replace

import lxml.html
import trafilatura
from lxml import etree

from indexer.errors import InputError
from indexer.readers.dates import iso_date
from indexer.readers.keywords import listed_keywords
from indexer.readers.languages import language_code
from indexer.readers.markup import Element, Markup, line
from indexer.readers.outline import HEADING, Block, assemble, without_abstract_label
from indexer.readers.records import finished
from indexer.readers.source import MAX_TEXT_BYTES, Item, Source
from indexer.readers.streams import decode

# The elements of trafilatura's result.
_MARKUP = Markup(headings="head", blocks="p item quote div cell", spaced="lb", dropped="graphic")


def read(source: Source) -> Iterator[Item]:
    page = _parse(decode(source.read(MAX_TEXT_BYTES)))
    title = _title(page)
    abstract = _meta(page, "citation_abstract")
    keywords = _meta(page, "citation_keywords", "citation_keyword")
    dates = _meta(page, "citation_publication_date", "citation_date", "dc.date")
    languages = _meta(page, "citation_language", "dc.language")
    blocks = [block for block in _article(page) if block.text != title]
    document = assemble(title, blocks)
    if not (document.characters or abstract):
        raise InputError("The page has no text. If a script fills it, save it from a browser.")
    yield finished(
        replace(
            document,
            abstract=document.abstract or without_abstract_label(" ".join(abstract[:1])),
            keywords=listed_keywords(keywords),
            date=iso_date(dates[0]) if dates else "",
            # Not <html lang>, which is often the site's language and not the article's.
            language=language_code(languages[0]) if languages else "",
        )
    )


def _parse(text: str) -> Element:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    try:
        return lxml.html.document_fromstring(text.encode(), parser)
    except etree.ParserError:
        raise InputError("The page is empty. Save it again.") from None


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


def _article(page: Element) -> Iterator[Block]:
    found = trafilatura.bare_extraction(page, include_comments=False)
    for text in _MARKUP.text(getattr(found, "body", None)).split("\n\n"):
        yield Block(text.removeprefix(HEADING), is_heading=text.startswith(HEADING))

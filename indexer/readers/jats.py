"""JATS, and the NLM formats before it."""

from features.document import Document
from indexer.readers.dates import iso_date
from indexer.readers.elements import Element, Markup, erase, in_language, language_of, line
from indexer.readers.keywords import listed_keywords
from indexer.readers.outline import with_references, without_abstract_label

_MARKUP = Markup(
    headings="title",
    blocks="p list-item def-item disp-quote caption",
    spaced="xref break def",
    dropped="label object-id table array disp-formula table-wrap-foot fn supplementary-material "
    "ref-list ack code preformat alt-text long-desc permissions attrib kwd-group",
)
# Publishers also keep abbreviations, organisms and classification codes in keyword groups.
_NOT_BY_AUTHORS = ("abbr", "organism", "jel", "msc", "pacs", "class", "subject", "discipline")
_DATE_PARTS = ("year", "month", "day")


def is_article(element: Element) -> bool:
    """HTML and DocBook have an <article> too."""
    return any(element.find(f"{{*}}{part}") is not None for part in ("front", "body"))


def document(article: Element) -> Document:
    _simplify(article)
    meta = next(article.iterfind("{*}front/{*}article-meta"), article)
    language = language_of(article)
    abstracts = _abstracts(meta, language)
    floats = _MARKUP.text(article.find("{*}floats-group"))
    body = "\n\n".join(filter(None, (_MARKUP.text(article.find("{*}body")), floats)))
    doi = line(meta.find("{*}article-id[@pub-id-type='doi']"))
    return Document(
        title=_title(meta),
        abstract=without_abstract_label(_MARKUP.text(abstracts[0], "")) if abstracts else "",
        text=with_references(body, map(_cited_title, article.iterfind("{*}back//{*}ref"))),
        keywords=_keywords(meta, language),
        date=_date(meta),
        language=language,
        extra={"doi": doi} if doi else {},
    )


def _simplify(article: Element) -> None:
    for element in list(article.iter("{*}tex-math", "{*}annotation")):
        erase(element)
    # A caption's title is no section's.
    for caption in article.iter("{*}caption"):
        for title in caption.iterchildren("{*}title"):
            title.tag = "p"


def _title(meta: Element) -> str:
    parts = []
    for part in meta.iterfind("{*}title-group/*"):
        if part.tag.endswith(("article-title", "subtitle")):
            for note in list(part.iter("{*}xref", "{*}fn")):
                erase(note)
            parts.append(" ".join(_MARKUP.text(part).split()))
    return ": ".join(filter(None, parts))


def _abstracts(meta: Element, language: str) -> list[Element]:
    """The abstract proper first: digests, teasers and highlights have a type."""
    abstracts = meta.findall("{*}abstract")
    own = in_language(abstracts, language) or abstracts
    return sorted(own, key=lambda abstract: abstract.get("abstract-type") is not None)


def _keywords(meta: Element, language: str) -> tuple[str, ...]:
    groups = [
        group
        for group in meta.iter("{*}kwd-group")
        if not any(word in _kind(group) for word in _NOT_BY_AUTHORS)
    ]
    groups = in_language(groups, language) or groups[:1]
    return listed_keywords([line(keyword) for group in groups for keyword in group.iter("{*}kwd")])


def _kind(group: Element) -> str:
    return f"{group.get('kwd-group-type')} {line(group.find('{*}title'))}".lower()


def _date(meta: Element) -> str:
    """The earliest of the dates that are given most fully."""
    dates = [
        iso_date("/".join(filter(None, (line(date.find(f"{{*}}{part}")) for part in _DATE_PARTS))))
        for date in meta.iterfind("{*}pub-date")
        if "release" not in f"{date.get('pub-type')}{date.get('date-type')}"
    ]
    return min(dates, key=lambda date: (-len(date), date), default="")


def _cited_title(reference: Element) -> str:
    titles = reference.iter("{*}article-title", "{*}chapter-title")
    return line(next(titles, None))

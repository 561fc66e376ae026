"""TEI, as GROBID and HAL write it."""

from features.document import Document
from features.language_files import language_code
from indexer.readers.dates import iso_date
from indexer.readers.elements import Element, Markup, erase, in_language, language_of, line
from indexer.readers.keywords import listed_keywords
from indexer.readers.outline import with_references, without_abstract_label

_MARKUP = Markup(
    headings="head",
    blocks="p div item figDesc quote ab l",
    spaced="s ref lb",
    dropped="formula table label note trash listBibl",
)
_DATES = (
    ".//{*}publicationStmt/{*}date[@type='published']",
    ".//{*}imprint/{*}date",
    ".//{*}edition/{*}date[@type='whenProduced']",
)


def records(tei: Element) -> list[Element]:
    """HAL wraps its records, one or many, in a TEI whose own header describes the export."""
    return tei.findall("{*}text/{*}body/{*}listBibl/{*}biblFull") or [tei]


def document(record: Element) -> Document:
    header = next(record.iterfind("{*}teiHeader"), record)
    text = record.find("{*}text")
    abstracts = [found for found in header.iterfind("{*}profileDesc/{*}abstract") if line(found)]
    language = _language(header, text, abstracts)
    abstracts = in_language(abstracts, language) or record.findall(".//{*}div[@type='abstract']")
    titles = [found for found in header.iterfind(".//{*}titleStmt/{*}title") if line(found)]
    terms = header.findall("{*}profileDesc/{*}textClass/{*}keywords/{*}term")
    terms = terms or header.findall("{*}profileDesc/{*}textClass/{*}keywords")
    doi = line(header.find(".//{*}idno[@type='DOI']")) or line(header.find(".//*[@type='doi']"))
    return Document(
        title=": ".join(dict.fromkeys(map(line, in_language(titles, language) or titles[:1]))),
        abstract=without_abstract_label(_MARKUP.text(abstracts[0], "")) if abstracts else "",
        text="" if text is None else _text(text),
        keywords=listed_keywords([line(term) for term in in_language(terms, language) or terms]),
        date=_date(header),
        language=language,
        extra={"doi": doi} if doi else {},
    )


def _language(header: Element, text: Element | None, abstracts: list[Element]) -> str:
    """A HAL record with no body is in the language of its abstract, whatever the article's."""
    usage = header.find("{*}profileDesc/{*}langUsage/{*}language")
    declared = language_of(text) if usage is None else language_code(usage.get("ident", ""))
    if text is None and abstracts and not in_language(abstracts, declared):
        return language_of(abstracts[0])
    return declared


def _text(text: Element) -> str:
    # A figure's head is no section's, and its description repeats it.
    for head in text.findall(".//{*}figure/{*}head"):
        erase(head)
    cited = [line(title) for title in text.iterfind(".//{*}listBibl/*/*/{*}title[@type='main']")]
    parts = (text.find("{*}body"), text.find("{*}back/{*}div[@type='annex']"))
    return with_references("\n\n".join(filter(None, map(_MARKUP.text, parts))), cited)


def _date(header: Element) -> str:
    dates = (date.get("when") or line(date) for path in _DATES for date in header.iterfind(path))
    return iso_date(next(filter(None, dates), ""))

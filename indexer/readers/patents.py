"""Patents: USPTO XML 4, EPO and MAREC. All three descend from WIPO ST.36, and share its body."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from features.document import Document
from features.language_files import LANGUAGE_FILES, language_code
from indexer.readers.claims import split_claims
from indexer.readers.dates import iso_date
from indexer.readers.elements import Element, Markup, in_language, language_of, line

_MARKUP = Markup(
    headings="heading",
    blocks="p li dd claim-text",
    spaced="br dt",
    dropped="tables table maths math chemistry img",
)
_CLASS = re.compile(r"([A-H]) ?(\d\d) ?([A-Z]) *0*(\d{1,4}) ?/ ?(\d{2,6})")
_PRINTED_NUMBER = re.compile(r"([A-Z]{2})-([A-Z]\d?)-(.+)")
_PUNCTUATION = re.compile(r"[\W_]")
_LEADING_ZEROS = re.compile(r"^([A-Z]*)0+")
# The Patent Abstracts of Japan wrap each abstract in these.
_JAPANESE_LABELS = re.compile(
    r"^(?:PROBLEM TO BE SOLVED|SOLUTION|PURPOSE|CONSTITUTION): ?|\s*COPYRIGHT: \(C\).*", re.M
)


@dataclass(frozen=True)
class Office:
    """Where an office's format keeps each fact, as paths from the bibliographic data."""

    bibliography: str
    titles: str
    filing: str
    priorities: tuple[str, ...]
    classes: tuple[str, ...]
    citations: str
    family: tuple[str, ...]


_IPC = ("classifications-ipcr/classification-ipcr", "classification-ipc/*")
USPTO = Office(
    bibliography="*[publication-reference]",
    titles="invention-title",
    filing="application-reference/document-id/date",
    priorities=(
        "priority-claims/priority-claim/date",
        "us-related-documents/us-provisional-application/document-id/date",
        "us-related-documents/*/relation/parent-doc/document-id/date",
        "pct-or-regional-filing-data/document-id/date",
    ),
    classes=(*_IPC, "classifications-cpc/*/classification-cpc"),
    citations="*/*/patcit",
    family=(
        "us-related-documents/related-publication",
        "us-related-documents/*/relation/parent-doc/parent-grant-document",
        "pct-or-regional-publishing-data",
    ),
)
EPO = Office(
    bibliography="SDOBI",
    titles="B500/B540/B542",
    filing="B200/B220/date",
    priorities=("B300/B320/date",),
    classes=("B500/B510EP/classification-ipcr", "B500/B510/*"),
    citations="B500/B560/B561",
    family=("B800/B870/B871/dnum/pnum", "B600//pnum"),
)
MAREC = Office(
    bibliography="bibliographic-data",
    titles="technical-data/invention-title",
    filing="application-reference/document-id/date",
    priorities=("priority-claims/priority-claim/document-id/date",),
    classes=tuple(f"technical-data/{path}" for path in _IPC),
    citations="technical-data/citations//patcit",
    family=(),
)
OFFICES = {
    "us-patent-grant": USPTO,
    "us-patent-application": USPTO,
    "ep-patent-document": EPO,
    "patent-document": MAREC,
}


def document(patent: Element) -> Document:
    office = OFFICES[patent.tag]
    data = next(patent.iterfind(office.bibliography), patent)
    titles = _titles(data, office)
    language = _language(patent, titles)

    def part(elements: list[Element]) -> Element | None:
        return next(iter(in_language(elements, language)), None)

    links = {
        "citations": _distinct(map(_number, data.iterfind(office.citations))),
        "family": _distinct(map(_number, _find(data, office.family))),
        "family_id": patent.get("family-id", "").removeprefix("-1"),
    }
    return Document(
        id=_number(next(data.iterfind("publication-reference"), patent)),
        title=line(part(titles)),
        abstract=_JAPANESE_LABELS.sub("", _MARKUP.text(part(patent.findall("abstract")), "")),
        text=_MARKUP.text(part(patent.findall("description"))),
        claims=_claims(part(patent.findall("claims"))),
        classes=tuple(_distinct(map(_class, _find(data, office.classes)))),
        date=iso_date(patent.get("date-publ") or patent.get("date", "")),
        filing_date=_earliest(data.iterfind(office.filing)),
        priority_date=_earliest(_find(data, office.priorities)),
        language=language,
        extra={name: value for name, value in links.items() if value},
    )


def _find(data: Element, paths: tuple[str, ...]) -> list[Element]:
    return [element for path in paths for element in data.iterfind(path)]


def _distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, values)))


def _titles(data: Element, office: Office) -> list[Element]:
    titles = data.findall(office.titles)
    if office is EPO:  # which gives each title's language in the element before it
        for title in titles:
            title.set("lang", language_code(line(title.getprevious())))
    return titles


def _language(patent: Element, titles: list[Element]) -> str:
    """That of the fullest part, the patent's own before a translation, if it is one we read."""
    own = language_of(patent)
    parts = [patent.findall(name) for name in ("description", "claims", "abstract")]
    languages = [
        language
        for versions in (parts if any(parts) else [titles])
        for language in sorted(
            (language_of(version) or own for version in versions),
            key=lambda language: (language != own, language != "en"),
        )
    ]
    return next((found for found in languages if found in LANGUAGE_FILES), [*languages, own][0])


def _claims(claims: Element | None) -> tuple[str, ...]:
    if claims is None:
        return ()
    texts = [_MARKUP.text(claim).replace("\n\n", "\n") for claim in claims.iter("claim")]
    return split_claims([text for text in texts if text])


def _class(element: Element) -> str:
    """An IPC or CPC symbol as "G06F15/16", from its parts or from any office's padding."""
    parts = [element.findtext(name) for name in ("section", "class", "subclass", "main-group")]
    joined = f"{''.join(filter(None, parts))}/{element.findtext('subgroup')}"
    found = _CLASS.search(joined if all(parts) else line(element))
    return "{}{}{}{}/{}".format(*found.groups()) if found else ""


def _earliest(dates: Iterable[Element]) -> str:
    # An unknown day is written 00.
    written = (re.sub(r"^(\d{4})(\d\d)00$", r"\1/\2", line(date)) for date in dates)
    return min((date for date in map(iso_date, written) if "-" in date), default="")


def _number(element: Element) -> str:
    """A publication number as "US8930553B2". MAREC's stay as they are, for CLEF-IP's judgements."""
    if ucid := element.get("ucid"):
        return ucid
    if element.tag == "pnum":
        return line(element) if line(element)[:1].isalpha() else f"EP{line(element)}"
    if printed := _PRINTED_NUMBER.match(line(element.find("text"))):
        country, kind, number = printed.groups()
    else:
        country, number, kind = (
            element.get(name) or element.findtext(f"document-id/{name}") or ""
            for name in ("country", "doc-number", "kind")
        )
    number = _PUNCTUATION.sub("", number.removeprefix(country))
    if country == "US":
        number = _LEADING_ZEROS.sub(r"\1", number)
    return number and f"{country}{number}{kind}"

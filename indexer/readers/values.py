"""The readings that `sources.toml` names: from a source's form of a value to ours."""

import re
from collections.abc import Callable
from itertools import groupby
from typing import Any

from indexer.readers.outline import HEADING, with_references

Values = list[Any]

READINGS: dict[str, Callable[[Values], Values]] = {}

_DOI = re.compile(r"\b10\.\d{4,9}/\S+")
_PRIORITY_DATE = re.compile(r"(?<!\S)(?:(?:18|19|20)\d\d[01]\d[0-3]\d|\d\d\.\d\d\.\d{4})(?![^\s;])")
_PATENT_NUMBER = re.compile(r"[A-Z]{2}[ -]?[A-Z]{0,3}\d[\d/,]*(?:[ -]?\(?[A-Z]\d?\)?(?!\w))?")
# A reference manager counts the records of each library from 1.
_SERIAL = re.compile(r"\d{1,6}")


def reading(function: Callable[[Values], Values]) -> Callable[[Values], Values]:
    READINGS[function.__name__] = function
    return function


@reading
def first(values: Values) -> Values:
    return values[:1]


@reading
def spaced(values: Values) -> Values:
    return [" ".join(map(str, values))]


@reading
def unspaced(values: Values) -> Values:
    return ["".join(map(str, values))]


def _english(translations: Values) -> Any:
    """The English one, or else the first."""
    english = (each for each in translations if each.get("lang", each.get("language")) == "en")
    return next(english, translations[0])


@reading
def english_text(values: Values) -> Values:
    return [_english(values)["text"]]


@reading
def english_claims(values: Values) -> Values:
    """The Lens gives each claim as a list of its lines."""
    return [" ".join(claim["claim_text"]) for claim in _english(values)["claims"]]


@reading
def paragraphs(values: Values) -> Values:
    return ["\n\n".join(map(str, values))]


@reading
def with_subtitle(values: Values) -> Values:
    return [": ".join(map(str, values))]


@reading
def doi(values: Values) -> Values:
    return _DOI.findall(" ".join(map(str, values)))[:1]


@reading
def unless_serial(values: Values) -> Values:
    return [value for value in values if not _SERIAL.fullmatch(str(value))]


@reading
def patent_number(values: Values) -> Values:
    """As in the offices' XML: "US 2011/0185700 A1" is US20110185700A1."""
    number = _PATENT_NUMBER.match(str(values[0]))
    return [re.sub(r"\W", "", number[0])] if number else values[:1]


@reading
def priority_dates(values: Values) -> Values:
    """From "US 83547206 P 20060804", in which the number may look like a date too."""
    priorities = re.split(r"[;\n]", "\n".join(map(str, values)))
    return [dates[-1] for each in priorities if (dates := _PRIORITY_DATE.findall(each))]


@reading
def date_parts(values: Values) -> Values:
    return ["-".join(str(part).removesuffix(".0").zfill(2) for part in values[:3])]


@reading
def inverted_index(values: Values) -> Values:
    """OpenAlex gives each word with its positions."""
    words = {position: word for word, positions in values[0].items() for position in positions}
    return [" ".join(words[position] for position in sorted(words))] if words else []


@reading
def manual_tags(values: Values) -> Values:
    return [tag["tag"] for tag in values if not tag.get("type")]


@reading
def automatic_tags(values: Values) -> Values:
    return [tag["tag"] for tag in values if tag.get("type")]


@reading
def sections_untitled(values: Values) -> Values:
    return paragraphs([value["text"] if isinstance(value, dict) else value for value in values])


@reading
def sections(values: Values) -> Values:
    """S2ORC's paragraphs, each of which names its section, and then its cited works by key."""
    blocks: list[str] = []
    body = (value for value in values if "text" in value)
    for heading, members in groupby(body, lambda paragraph: paragraph.get("section")):
        blocks += [f"{HEADING}{heading}"] * bool(heading) + [each["text"] for each in members]
    cited = (
        work.get("title") for value in values if "text" not in value for work in value.values()
    )
    text = with_references("\n\n".join(blocks), cited)
    return [text] if blocks else []

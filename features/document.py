"""The one shape that every file format and every index hit is read into."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from features.language_files import in_any_language

# About 3,000 printed pages.
MAX_CHARACTERS = 10_000_000

_REFERS_TO_A_CLAIM = re.compile(rf"\b{in_any_language('claim_reference')}", re.IGNORECASE)
# IPC and CPC, or a United States class. Not "physics.optics", JEL's "C22" or ACM's "H.3.3".
_PATENT_CLASS = re.compile(r"(?<![A-Za-z])[A-HY] ?\d\d ?[A-Z](?![A-Za-z])|^(?:D?\d{1,3}|PLT)/\d")
_OFFICES = "AT|AU|BE|BR|CA|CH|CN|DE|DK|EA|EP|ES|FI|FR|GB|IL|IT|JP|KR|MX|NL|RU|SE|SU|TW|US|WO"
_PUBLICATION_NUMBER = re.compile(
    rf"(?:{_OFFICES})[ -]?(?:D|RE|PP|H|S|PI)?(?:[ ,./-]?\d){{5,13}}(?:[ .-]?[A-Z]\d?)?"
)


@lru_cache(1024)
def _names_a_number(name: object) -> bool:
    return bool(re.search(r"(?i)(?:pub|patent|doc).*(?:num|no|id)|^(?:pn|patent|ucid)$", str(name)))


@dataclass(frozen=True, slots=True)
class Document:
    """An article or a patent.

    `text` is the body. A reader that knows the headings writes each on a line of its own as
    "# Heading", and the cited titles one a line under "# References". The zones then survive a
    round trip through any index. In other text the headings are found by their look.
    """

    id: str = ""
    title: str = ""
    abstract: str = ""
    text: str = ""
    keywords: tuple[str, ...] = ()
    claims: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    date: str = ""
    filing_date: str = ""
    priority_date: str = ""
    language: str = ""
    extra: Mapping[str, Any] = field(default_factory=dict)

    def assuming(self, language: str | None) -> "Document":
        """The document, in this language if it states none."""
        return replace(self, language=language) if language and not self.language else self

    @property
    def is_patent(self) -> bool:
        """By its claims, a patent's dates or classes, or its publication number."""
        if self.claims or self.filing_date or self.priority_date:
            return True
        if not (self.id or self.extra or self.classes):
            return False
        numbers = [str(value) for name, value in self.extra.items() if _names_a_number(name)]
        has_number = any(map(_PUBLICATION_NUMBER.fullmatch, (str(self.id), *numbers)))
        return has_number or any(map(_PATENT_CLASS.search, self.classes))

    @property
    def independent_claims(self) -> tuple[str, ...]:
        return tuple(claim for claim in self.claims if not _REFERS_TO_A_CLAIM.search(claim))

    @property
    def characters(self) -> int:
        return len(self.title) + len(self.abstract) + len(self.text) + sum(map(len, self.claims))

"""The author keywords in a reply of HAL's search API."""

import json
import re
from dataclasses import dataclass
from typing import Any

from features.language import LANGUAGES
from indexer.errors import InputError, UsageError
from indexer.readers import document_from_record

Keywords = dict[str, list[str]]  # by record id

_DOMAIN = re.compile(r"[a-z0-9-]+(?:\.[a-z0-9-]+)*")


@dataclass(frozen=True, slots=True)
class HalScope:
    """Which keywords to take: those in one language, of records in any of the domains."""

    language: str = "en"
    domains: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.language not in LANGUAGES:
            raise UsageError(
                f'"{self.language}" is not a supported language. Use {", ".join(LANGUAGES)}.'
            )
        for domain in self.domains:
            if not _DOMAIN.fullmatch(domain):
                raise UsageError(f'"{domain}" is not a HAL domain code, such as info or sdv.bbm.')

    @property
    def keyword_field(self) -> str:
        return f"{self.language}_keyword_s"

    @property
    def domain_values(self) -> list[str]:
        """As `domain_s` has them, with their depth: "0.phys", "1.phys.hist"."""
        return sorted(f"{domain.count('.')}.{domain}" for domain in self.domains)


@dataclass(frozen=True, slots=True)
class Page:
    keywords: Keywords
    size: int
    total: int | None
    next_cursor: str | None


def read_page(data: bytes, scope: HalScope) -> Page:
    """Reads a whole reply, or a bare array of records. Anything else raises InputError."""
    reply = _parse(data)
    if isinstance(reply, list):
        reply = {"response": {"docs": reply}}
    if isinstance(reply, dict) and "error" in reply and (reason := error_in(data)):
        raise InputError(f"HAL answered with an error: {reason}")
    try:
        records = reply["response"]["docs"]
        keywords = {_id(r, scope): found for r in records if (found := _keywords(r, scope))}
        total, cursor = reply["response"].get("numFound"), reply.get("nextCursorMark")
        return Page(keywords, len(records), total and int(total), cursor and str(cursor))
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InputError(
            "It is not a reply of HAL's search API, with a halId_s or docid for each record."
        ) from None


def error_in(data: bytes) -> str:
    """Solr's account of a failure, if this is one."""
    try:
        error = json.loads(data)["error"]
    except (KeyError, TypeError, ValueError, RecursionError):
        return ""
    return str(error.get("msg", error) if isinstance(error, dict) else error)[:300]


def _parse(data: bytes) -> Any:
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is cut short, or is not JSON ({error}).") from None
    except MemoryError:
        raise InputError("It does not fit in memory. Ask for fewer rows.") from None


def _id(record: dict[str, Any], scope: HalScope) -> str:
    # The versions of a deposit have a docid each, and must count once.
    return f"{scope.language}:{record.get('halId_s') or record['docid']}"


def _keywords(record: dict[str, Any], scope: HalScope) -> list[str]:
    if scope.domains and not set(scope.domain_values) & set(record.get("domain_s", ())):
        return []
    # `keyword_s` mixes all languages, so it serves only where they were not asked for apart.
    apart = any(name.endswith("_keyword_s") for name in record)
    mixed_will_do = not apart and record.get("language_s") == [scope.language]
    found = record.get("keyword_s" if mixed_will_do else scope.keyword_field)
    return list(document_from_record({"keywords": found}).keywords)

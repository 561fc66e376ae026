"""The set phrases of patents, from the [claims] table of each language's file."""

import re
from dataclasses import dataclass
from functools import cache

from features.language_files import LANGUAGE_FILES


@dataclass(frozen=True)
class Drafting:
    """`description` matches a whole word, and `heading` a whole line."""

    heading: re.Pattern[str]
    previous_claim: re.Pattern[str]
    transition: re.Pattern[str]
    characterising: re.Pattern[str]
    condition: re.Pattern[str]
    conjunction: re.Pattern[str]
    next_feature: re.Pattern[str]
    design: re.Pattern[str]
    phrases: re.Pattern[str]
    description: re.Pattern[str]


@cache
def drafting_in(language: str) -> Drafting:
    """English stands in for a language that has no such table."""
    table = LANGUAGE_FILES.get(language, {}).get("claims") or LANGUAGE_FILES["en"]["claims"]

    def pattern(
        name: str, before: str = r"\b", after: str = r"(?:\b|(?<=['’]))"
    ) -> re.Pattern[str]:
        choices = table.get(name, "(?!)").replace("\n", "").replace(" ?", r"\s?")
        return re.compile(before + "(?:" + choices.replace(" ", r"\s+") + ")" + after, re.I | re.M)

    words = (re.escape(word).replace(r"\*", r"\w*") for word in table["description"].split())
    return Drafting(
        heading=pattern("heading", r"^[# ]{0,8}", r" ?[:;.]? *$"),
        previous_claim=pattern("previous_claim"),
        transition=pattern("transition"),
        characterising=pattern("characterising"),
        condition=pattern("condition"),
        conjunction=pattern("conjunction"),
        next_feature=pattern("next_feature", r"(?:, |\n)(?=", r"\b)"),
        design=pattern("design"),
        phrases=pattern("phrases"),
        description=re.compile("|".join(words), re.IGNORECASE),
    )

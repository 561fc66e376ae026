"""The spelling of a term that suits a label."""

import re

from features.hashing import text_ids
from features.language import rules_of
from features.statistics.tables import Table
from features.statistics.usage import Usage
from features.text.cleaning import tidy
from features.text.vocabulary import suffix_ids

# A word is a name where the background gives it a capital this often in mid-sentence.
NAME_SHARE = 0.65
# A longer word in capitals is shouted, and no acronym.
MOST_CAPITALS = 5

_WORD = re.compile(r"[^\s/-]+")


def readable(phrase: str, language: str, usage: Table) -> str:
    """Capitals that come from a title or the start of a sentence are taken off."""
    phrase = tidy(phrase)
    rules = rules_of(language)
    if phrase.islower() or rules.capitalises_nouns:
        return phrase
    shouted = phrase.isupper() and " " in phrase

    def respell(match: re.Match[str]) -> str:
        word = match[0]
        lower = word.lower()
        capitalised = word[0].isupper() and word[1:].islower()
        in_capitals = word.isupper() and (shouted or len(word) > MOST_CAPITALS)
        if not (capitalised or in_capitals) or any(map(str.isdigit, word)):
            return word
        if language != "en":
            return lower
        profile = usage.row(text_ids([lower])[0])
        if profile is None:
            # An unknown word is a name or a rare word; "Mitochondriopathies" ends like the latter.
            profile = usage.row(suffix_ids([lower])[0])
            return word if profile is None or profile[Usage.CAPITALISED] > 0.1 else lower
        return word if profile[Usage.CAPITALISED] > NAME_SHARE else lower

    return _WORD.sub(respell, phrase)

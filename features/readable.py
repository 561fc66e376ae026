"""The spelling of a term that suits a label: names keep their capitals, and others have none."""

import re
from collections.abc import Iterator

import numpy as np

from features.document import Document
from features.hashing import text_ids
from features.language import Language, rules_of
from features.statistics import KEYWORDS
from features.statistics.background import Background
from features.statistics.usage import CASES_SEEN, Usage
from features.text.cleaning import tidy
from features.text.vocabulary import suffix_ids
from features.text.words import term_ids

# A word is a name where the background gives it a capital this often in mid-sentence. Less will do
# where the document gives it one too, and it takes more where the document does not.
NAME_SHARE, WITH_THE_DOCUMENT, AGAINST_THE_DOCUMENT = 0.75, 0.35, 0.9
# The document's word is taken for it ("Bronze Age"), unless so many authors have it as a keyword.
ON_TRUST, COMMON_KEYWORD = 0.1, 50
# For a word that the background lacks: "Mitochondriopathies" ends like a rare word, and no name.
SUFFIX_SHARE = 0.1
# A longer word in capitals is shouted, and no acronym.
MOST_CAPITALS = 5
READ_CHARACTERS = 10_000

_WORD = re.compile(r"[^\s/–-]+")
_LONG_WORD = re.compile(r"(?<=\w )[^\W\d]{4,}")
_IN_MID_SENTENCE = re.compile(r"(?<=[\w,;)][ –-])|(?<=\w['’])|(?<= \()")
_ENDING = 3  # letters by which the forms of a word may differ


def readable(
    phrase: str, language: str, background: Background, document: Document | None = None
) -> str:
    """Capitals that come from a title or the start of a sentence are taken off."""
    phrase, rules = tidy(phrase), rules_of(language)
    prose = _prose(document, rules) if document else ""
    if phrase.islower() and phrase in prose:
        return phrase
    written = min(_in_mid_sentence(phrase, prose), key=_capitals, default="")
    phrase = written or phrase
    if phrase.islower() or rules.capitalises_nouns:
        return phrase
    shouted = phrase.isupper() and " " in phrase
    shares = {
        word: _name_share(word, rules, background)
        for word in _WORD.findall(phrase)
        if _may_lose_capitals(word, shouted)
    }
    # "South Korea" may open a sentence, and its second capital still tells.
    is_told = written or (len(shares) > 1 and phrase in prose)
    if is_told and not shouted:
        counts = background.statistics.phrases.look_up(term_ids([phrase], language))
        # Authors also give capitals to a technical term, above all where they define its acronym.
        may_be_a_term = f"{phrase} (" in prose or counts[KEYWORDS, 0] >= COMMON_KEYWORD
        if max(shares.values(), default=0) > (WITH_THE_DOCUMENT if may_be_a_term else ON_TRUST):
            return phrase
    names = {word for word, share in shares.items() if share > _needed_share(word, prose, written)}
    return _WORD.sub(lambda m: m[0].lower() if m[0] in shares.keys() - names else m[0], phrase)


def _prose(document: Document, rules: Language) -> str:
    """A title counts unless it gives every word a capital."""
    words = _LONG_WORD.findall(document.title)
    is_prose = any(word.islower() and word not in rules.kinds for word in words)
    parts = document.title * is_prose, document.abstract, document.text[:READ_CHARACTERS]
    return "\n".join(parts)[:READ_CHARACTERS]


def _in_mid_sentence(start: str, prose: str, ending: int = 0) -> Iterator[str]:
    """Its spellings, where at most `ending` more letters follow."""
    lower, wanted = prose.replace("İ", "I").lower(), start.lower()
    place = lower.find(wanted)
    while place >= 0 and wanted:
        end = place + len(wanted)
        goes_on = len(rest := prose[end : end + ending + 1]) > ending and rest.isalpha()
        if _IN_MID_SENTENCE.match(prose, place) and not goes_on:
            yield prose[place:end]
        place = lower.find(wanted, end)


def _capitals(phrase: str) -> int:
    return sum(map(str.isupper, phrase))


def _may_lose_capitals(word: str, shouted: bool) -> bool:
    capitalised = word[0].isupper() and word[1:].islower()
    in_capitals = word.isupper() and (shouted or len(word) > MOST_CAPITALS)
    return (capitalised or in_capitals) and not any(map(str.isdigit, word))


def _name_share(word: str, rules: Language, background: Background) -> float:
    lower = word.lower()
    # The word, then its shorter forms, as "Sufi" is of "Sufism", then its suffix.
    forms = [lower[: max(len(lower) - cut, _ENDING + 1)] for cut in range(_ENDING + 1)]
    usage = background.usage.look_up(np.append(text_ids(forms), suffix_ids([lower])))
    shares, is_known = usage[Usage.CAPITALISED], usage[CASES_SEEN] > 0
    if is_known[0]:
        return float(shares[0])
    like_a_word = rules.not_noun.fits(lower) or (is_known[-1] and shares[-1] <= SUFFIX_SHARE)
    like_a_name = not like_a_word or shares[:-1].max() > AGAINST_THE_DOCUMENT
    return AGAINST_THE_DOCUMENT if like_a_name else NAME_SHARE


def _needed_share(word: str, prose: str, written: str) -> float:
    """By how the document writes the word's forms elsewhere."""
    start = word[: max(len(word) - _ENDING, _ENDING + 1)]
    forms = list(_in_mid_sentence(start, prose, 2 * _ENDING))
    if not forms or written:
        return NAME_SHARE
    return AGAINST_THE_DOCUMENT if any(map(str.islower, forms)) else WITH_THE_DOCUMENT

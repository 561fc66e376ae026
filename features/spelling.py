"""One plain spelling for the many ways in which a word can be encoded."""

import re
import unicodedata
from collections.abc import Container

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\xad\u200b\u200c\u200d\u2060\ufeff")
    | dict.fromkeys("‐‑–", "-")
    | dict.fromkeys("’ʼ\x92", "'")
)
_TYPOGRAPHIC = re.compile(f"[{''.join(map(chr, _TYPOGRAPHY))}]")
_LINE_END_HYPHEN = re.compile(r"-(?<=\w-)[ \t\r]*\n[ \t]*(\w+)")
_HYPHENATED = re.compile(r"-(?<=(...)-)(\w\w)")
_SOFT_LINE_END = re.compile(r"\xad[ \t\r]*\n[ \t]*")
_ACCENTS = re.compile("[\u0300-\u036f]")


def tidy(text: str) -> str:
    """Without ligatures, soft hyphens, curly apostrophes, loose accents or line breaks."""
    if not text.isascii():
        plain = text.translate(_TYPOGRAPHY) if _TYPOGRAPHIC.search(text) else text
        text = unicodedata.normalize("NFKC", plain)
    return " ".join(text.split())


def unaccented(text: str) -> str:
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", text))


def mend_split_words(text: str, tails: Container[str]) -> str:
    """Joins words split at a line's end. The hyphen stays where the text shows it belongs."""
    if "\xad" in text:
        text = _SOFT_LINE_END.sub("", text)
    if "‐" in text:
        text = text.replace("‐", "-")
    if "\n" not in text or not _LINE_END_HYPHEN.search(text):
        return text
    hyphenated = set(_HYPHENATED.findall(text))

    def mend(split: re.Match[str]) -> str:
        left, right = text[max(0, split.start() - 3) : split.start()], split[1]
        one_word = left[-1].isalpha() and right.isalpha() and left[-1].islower() == right.islower()
        one_word &= right not in tails and (left, right[:2]) not in hyphenated
        return right if one_word and not right.istitle() else f"-{right}"

    return _LINE_END_HYPHEN.sub(mend, text)

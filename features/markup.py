"""What records from Crossref, PubMed, arXiv or a web editor hold in their text: tags and TeX."""

import html
import re
import unicodedata

from features.matching import matches_at

_TAG = re.compile(r"""</?(?:\w+:)?([a-zA-Z][\w-]*)(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?>""")
_SIGN_OF_TAGS = re.compile("</|<br")
_ENTITY = re.compile(r"&#?\w{1,32};")
_INLINE = re.compile("[abiu]|em|strong|span|sub|sup|inf|scp?|italic|bold|underline", re.IGNORECASE)

_TEX_ACCENTS = dict(
    zip("`'^~\"Hcuv", "\u0300\u0301\u0302\u0303\u0308\u030b\u0327\u0306\u030c", strict=True)
)
# Without braces only inside a word, since an escaped quotation mark looks the same.
_TEX_ACCENT = re.compile(
    r"""\{\\([`'^~"])\\?([A-Za-z])\}"""
    r"""|(\{)?\\([`'^~"Hcuv])\{\\?([A-Za-z])\}(?(3)\})"""
    r"""|(?<=[A-Za-z])\\(?!['"]n)([`'^~"])([aeioun])"""
)
# The apostrophes of a text that was escaped for SQL, and not written in TeX.
_ESCAPED = re.compile(r"\b(?:[a-z]|qu)\\'|\\'[st]\b")
# One letter, set as mathematics, that opens a compound: "$k$-means".
_VARIABLE = re.compile(r"(?:\$([A-Za-z])\$|([\U0001d400-\U0001d7cb]))(?=-\w)")


def without_markup(text: str) -> str:
    if "<" in text and any(matches_at("<", _SIGN_OF_TAGS, text)):
        text = _TAG.sub(lambda tag: "" if _INLINE.fullmatch(tag[1]) else "\n\n", text)
    if "\\" in text and any(any(matches_at(mark, _TEX_ACCENT, text)) for mark in "\\{"):
        text = text if _ESCAPED.search(text) else _TEX_ACCENT.sub(_accented, text)
    if ("$" in text and any(matches_at("$", _VARIABLE, text))) or _has_rare_letters(text):
        text = _VARIABLE.sub(lambda one: unicodedata.normalize("NFKC", one[1] or one[2]), text)
    if "&" in text and any(matches_at("&", _ENTITY, text)):
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return text


def _has_rare_letters(text: str) -> bool:
    """Those past U+FFFF, where the mathematical alphabets are."""
    return not text.isascii() and len(text.encode("utf-16-le", "surrogatepass")) > 2 * len(text)


def _accented(match: re.Match[str]) -> str:
    *_, accent, letter = filter(None, match.groups())
    return unicodedata.normalize("NFC", letter + _TEX_ACCENTS[accent])

"""What records from Crossref, PubMed, arXiv or a web editor hold in their text: tags and TeX."""

import html
import re
import unicodedata

_TAG = re.compile(r"""</?(?:\w+:)?([a-zA-Z][\w-]*)(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?>""")
_ENTITY = re.compile(r"&#?\w{1,32};")
_INLINE = re.compile("[abiu]|em|strong|span|sub|sup|inf|scp?|italic|bold|underline", re.IGNORECASE)

_ACCENTS = dict(
    zip("`'^~\"Hcuv", "\u0300\u0301\u0302\u0303\u0308\u030b\u0327\u0306\u030c", strict=True)
)
# Without braces only inside a word, since an escaped quotation mark looks the same.
_TEX_ACCENT = re.compile(
    r"""\{\\([`'^~"])\\?([A-Za-z])\}"""
    r"""|(\{)?\\([`'^~"Hcuv])\{\\?([A-Za-z])\}(?(3)\})"""
    r"""|(?<=[A-Za-z])\\([`'^~"])([aeioun])"""
)
_ANY_TEX_ACCENT = re.compile(r"""\\[`'^~"Hcuv]""")
# One letter, set as mathematics, that opens a compound: "$k$-means".
_VARIABLE = re.compile(r"(?:\$([A-Za-z])\$|([\U0001d400-\U0001d7cb]))(?=-\w)")
_ANY_VARIABLE = re.compile(r"-(?<=[$\U0001d400-\U0001d7cb]-)")


def without_markup(text: str) -> str:
    if "<" in text and ("</" in text or "<br" in text):
        text = _TAG.sub(lambda tag: "" if _INLINE.fullmatch(tag[1]) else "\n\n", text)
    # A pattern that starts with one fixed character is found many times faster.
    if "\\" in text and _ANY_TEX_ACCENT.search(text):
        text = _TEX_ACCENT.sub(_accented, text)
    if ("$" in text or not text.isascii()) and _ANY_VARIABLE.search(text):
        text = _VARIABLE.sub(lambda one: unicodedata.normalize("NFKC", one[1] or one[2]), text)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _accented(match: re.Match[str]) -> str:
    *_, accent, letter = filter(None, match.groups())
    return unicodedata.normalize("NFC", letter + _ACCENTS[accent])

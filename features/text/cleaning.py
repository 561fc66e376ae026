"""Takes tags and TeX out of a text, and gives each word one plain spelling."""

import html
import re
import unicodedata
from collections.abc import Container, Iterator


def matches_at(mark: str, pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """The matches that start at a `mark`. `find` skips text fifty times as fast as `re` does."""
    start = text.find(mark)
    while start >= 0:
        if match := pattern.match(text, start):
            yield match
        start = text.find(mark, match.end() if match else start + 1)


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
        plain = _TYPOGRAPHIC.sub(lambda mark: mark[0].translate(_TYPOGRAPHY), text)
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


_TAG = re.compile(r"""</?(?:\w+:)?([a-zA-Z][\w-]*)(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?>""")
# Not "List<T>" or "a<b and c>d".
_SIGN_OF_TAGS = re.compile(
    r"</|<br|<[a-z]+:[a-z-]+[\s/>]|<(?:p|i|em|su[bp]|inf|italic|h\d)>|<\w+ \w+="
)
_ESCAPED_TAG = re.compile(r"&lt;(/?(?:[a-z]+:[a-z-]+|p|i|b|em|su[bp]|inf))&gt;")
_MATHML = re.compile(r"<(?:\w+:)?math\b[^<>]*>((?:[^<]|<(?!/?(?:\w+:)?math\b))*+)</[^<>]*>")
# A formula's second copy, and the layout of its markup.
_NOT_IN_FORMULA = re.compile(r"<(?:\w+:)?annotation\b[^<>]*>[^<]*|<[^<>]*>|\s")
_TEX_COPY = re.compile(r"<(?:\w+:)?tex-math\b[^<>]*>[^<]*</[^<>]*>")
_ENTITY = re.compile(r"&#?\w{1,32};")
_INLINE = re.compile(
    "[abiu]|em|strong|span|sub|sup|inf|scp?|italic|bold|underline|inline-formula|alternatives",
    re.IGNORECASE,
)

_TEX_ACCENTS = dict(
    zip("`'^~\"Hcuv", "\u0300\u0301\u0302\u0303\u0308\u030b\u0327\u0306\u030c", strict=True)
)
# Without braces only inside a word, since an escaped quotation mark looks the same.
_TEX_ACCENT = re.compile(
    r"""\{\\([`'^~"])\\?([A-Za-z])\}"""
    r"""|(\{)?\\([`'^~"Hcuv])\{\\?([A-Za-z])\}(?(3)\})"""
    r"""|(?<=[A-Za-z])\\(?!['"]n)([`'^~"])([aeioun])"""
)
_SIGN_OF_ACCENT = re.compile(r"""\\(?:[`'^~"]|[Hcuv]\{)""")
# The apostrophes of a text that was escaped for SQL, and not written in TeX.
_ESCAPED = re.compile(r"\b(?:[a-z]|qu)\\'|\\'[st]\b")
# One letter, set as mathematics, that opens a compound: "$k$-means".
_VARIABLE = re.compile(r"(?:\$([A-Za-z])\$|([\U0001d400-\U0001d7cb]))(?=-\w)")


def without_markup(text: str) -> str:
    if not text:
        return text
    if ".sub." in text:  # the USPTO's "SiO.sub.2"
        text = text.replace(".sub.", "")
    if "&" in text and "&lt;" in text:
        text = _ESCAPED_TAG.sub(r"<\1>", text)
    if "<" in text and any(matches_at("<", _SIGN_OF_TAGS, text)):
        text, formulas = _MATHML.subn(lambda math: _NOT_IN_FORMULA.sub("", math[1]), text)
        text = _TEX_COPY.sub("", text) if formulas else text
        text = _TAG.sub(lambda tag: "" if _INLINE.fullmatch(tag[1]) else "\n\n", text)
    if "\\" in text and _SIGN_OF_ACCENT.search(text, text.find("\\"), text.rfind("\\") + 3):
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

"""The words on a PDF's pages, with their places and their type. The only code that calls PDFium."""

import cmath
import ctypes
import math
import re
import sys
import threading
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import repeat
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from indexer.errors import InputError
from indexer.readers.records import check_length, mend_surrogates

# In ems. A wider space may be the gutter between two columns.
WIDEST_SPACE = 0.9
_FEW_PAGES = 100
# PDFium must never run in two threads at once, even on different files.
_LOCK = threading.Lock()
# PDFium writes a hyphen at a line's end as one of these, and no line break after it.
_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")
_HYPHEN = re.compile(r"[\x02\ufffe\xad]$")
_CONTROL = re.compile(r"[\x00-\x1f\xad\ufffe\uffff]")
_NOTE_MARK = re.compile(r"(?<=[^\W\d]{3}|.[^\d][.,)])(?:\d[\d,–-]*|[?*∗⋆†‡,]+)(?=[.,;]?$)")
# TeX draws an accent as a character of its own, before its letter.
_ACCENTS = dict(zip("´`¨ˆ˜¸", "\u0301\u0300\u0308\u0302\u0303\u0327", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([aeiouıncAEIOU])")
_LIGATURE = re.compile("[ﬀ-ﬆ]")


def _unchecked(function: Any, result: Any = ctypes.c_int) -> Any:
    """Without ctypes' conversion of the arguments, which takes two thirds of a call's time."""
    plain = ctypes.CFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)
    plain.argtypes = None  # type: ignore[assignment]
    return plain


_Matrix = ctypes.c_float * 6
_FontName = ctypes.c_char * 128
_GET_UNICODE = _unchecked(pdfium.FPDFText_GetUnicode, ctypes.c_uint)
_GET_OBJECT = _unchecked(pdfium.FPDFText_GetTextObject, ctypes.c_size_t)
_GET_ORIGIN = _unchecked(pdfium.FPDFText_GetCharOrigin)
_GET_BOX = _unchecked(pdfium.FPDFText_GetLooseCharBox)
_GET_MATRIX = _unchecked(pdfium.FPDFText_GetMatrix)
_GET_FONT = _unchecked(pdfium.FPDFText_GetFontInfo)
_GET_SIZE = _unchecked(pdfium.FPDFText_GetFontSize, ctypes.c_double)


@dataclass(frozen=True, slots=True)
class _Style:
    direction: int  # in steps of ten degrees
    angle: float
    size: float
    font: str


@dataclass(slots=True)
class Span:
    """A word or a run of words. `y` is its baseline, and grows down the page."""

    text: str
    left: float
    right: float
    y: float
    size: float
    font: str


@dataclass(frozen=True, slots=True)
class Pdf:
    pages: list[list[Span]]
    title: str  # As the file's metadata has it, which is often wrong.


def read_pages(data: bytes) -> Pdf:
    try:
        with _LOCK, closing(pypdfium2.PdfDocument(data)) as pdf:
            if len(pdf) > _FEW_PAGES:
                # To refuse quickly: counting takes half the time that placing words does.
                deque(_text_pages(pdf), maxlen=0)
            return Pdf([_words(page) for page in _text_pages(pdf)], _declared_title(pdf))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError("The PDF is locked with a password. Save an unlocked copy.") from None
        raise InputError("The PDF is damaged or cut short. Get another copy.") from None


def _declared_title(pdf: Any) -> str:
    try:
        return str(pdf.get_metadata_value("Title"))
    except UnicodeDecodeError:
        return ""


def _text_pages(pdf: Any) -> Iterator[Any]:
    characters = 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
            characters += text.count_chars()
            check_length(characters)
            yield text


def _words(page: Any) -> list[Span]:
    """Those that run in the page's main direction: stamps and axis labels do not."""
    by_direction: dict[int, list[Span]] = defaultdict(list)
    span, span_style = None, None
    for text, left, right, y, style in _placed_words(page):
        # Most words only lengthen the span before. What may be a list's label stays by itself.
        if (
            span
            and style is span_style
            and y == span.y
            and span.left <= left < span.right + WIDEST_SPACE * style.size
            and span.text[0].isalpha()
        ):
            span.text += " " + text
            span.right = right
        else:
            span, span_style = Span(text, left, right, y, style.size, style.font), style
            by_direction[style.direction].append(span)
    main = max(by_direction.values(), key=_word_count, default=[])
    return list(_join_drop_capitals(main))


def _word_count(spans: list[Span]) -> int:
    return sum([span.text.count(" ") + 1 for span in spans])


def _placed_words(text_page: Any) -> Iterator[tuple[str, float, float, float, _Style]]:
    """Each word with its left and right ends, its baseline and its type."""
    page = text_page.raw
    styles: dict[int, _Style] = {}  # by text object, which is set in one type
    point, box = (ctypes.c_double * 2)(), (ctypes.c_float * 4)()
    x, y = ctypes.byref(point), ctypes.byref(point, ctypes.sizeof(ctypes.c_double))

    def origin(index: int, style: _Style) -> tuple[float, float]:
        _GET_ORIGIN(page, index, x, y)
        return _turned(point[0], point[1], style) if style.angle else (point[0], point[1])

    for word in _WORD.finditer(_characters(text_page)):
        text, (start, end) = word[0], word.span()
        # The first letter may be a drop capital, and the last a note's mark.
        typical = start + 1 if text[0].isupper() and end > start + 1 else start
        owner = _GET_OBJECT(page, typical)
        style = styles.get(owner) or styles.setdefault(owner, _style(page, typical))
        left, baseline = origin(start, style)
        if typical > start:
            baseline = origin(typical, style)[1]
        if not (text.isalpha() and text.isascii()):
            mark = _NOTE_MARK.search(text)
            if mark and origin(start + mark.start(), style)[1] - baseline > style.size / 5:
                text = text[: mark.start()] + text[mark.end() :]
            text = _clean(text)
        if text and style.size > 0:
            _GET_BOX(page, end - 1, box)
            yield text, left, _right_edge(box, style) if style.angle else box[2], -baseline, style


def _characters(page: Any) -> str:
    """One for each of the page's character indices."""
    count, text = page.count_chars(), page.get_text_range(errors="replace")
    if len(text) == count:
        return str(text)
    # PDFium's own text has left out control characters, or joined the halves of a pair.
    codes = map(_GET_UNICODE, repeat(page.raw), range(count))
    return "".join([chr(code if code <= sys.maxunicode else 0) for code in codes])


def _style(page: Any, index: int) -> _Style:
    matrix, font = _Matrix(), _FontName()
    _GET_MATRIX(page, index, matrix)
    _GET_FONT(page, index, font, len(font), None)
    a, b, c, d = matrix[:4]
    return _style_from(a, b, c, d, _GET_SIZE(page, index), font.value)


@lru_cache(1024)
def _style_from(a: float, b: float, c: float, d: float, size: float, font: bytes) -> _Style:
    """The first four are the text's matrix."""
    angle = math.atan2(b, a)
    return _Style(
        direction=round(math.degrees(angle) / 10),
        angle=angle,
        size=round(abs(size) * abs(a * d - b * c) / (math.hypot(a, b) or 1), 1),
        font=font.decode(errors="replace").rpartition("+")[2],
    )


def _turned(x: float, y: float, style: _Style) -> tuple[float, float]:
    """Where the point lies once the text runs to the right."""
    point = complex(x, y) * cmath.rect(1, -style.angle)
    return point.real, point.imag


def _right_edge(box: Any, style: _Style) -> float:
    left, top, right, bottom = box
    return max(_turned(left, top, style)[0], _turned(right, bottom, style)[0])


def _clean(word: str) -> str:
    if word.isascii() and word.isprintable() and "`" not in word:
        return word
    word = _CONTROL.sub("", _HYPHEN.sub("-", mend_surrogates(word)))
    word = _LOOSE_ACCENT.sub(lambda pair: pair[2].replace("ı", "i") + _ACCENTS[pair[1]], word)
    word = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), word)
    return unicodedata.normalize("NFC", word)


def _join_drop_capitals(words: list[Span]) -> Iterator[Span]:
    capital = None
    for word, following in zip(words, [*words[1:], None], strict=False):
        if capital:
            word, capital = replace(word, text=capital.text + word.text, left=capital.left), None
        elif following and len(word.text) == 1 and word.text.isupper():
            beside = abs(following.left - word.right) < word.size and following.y < word.y
            if beside and word.size > 1.8 * following.size:
                capital = word
                continue
        yield word

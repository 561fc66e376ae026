"""The words on a PDF's pages, with their places and their type. The only code that calls PDFium."""

import ctypes
import math
import re
import threading
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from indexer.errors import InputError
from indexer.readers.records import check_length, mend_surrogates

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


@dataclass(frozen=True, slots=True)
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
                # To refuse quickly: counting takes an eighth of the time that placing words does.
                deque(_text_pages(pdf), maxlen=0)
            return Pdf([_words(page.raw) for page in _text_pages(pdf)], _declared_title(pdf))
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
    codes = (pdfium.FPDFText_GetUnicode(page, i) for i in range(pdfium.FPDFText_CountChars(page)))
    characters = "".join(chr(code if code <= 0x10FFFF else 0) for code in codes)
    by_direction = defaultdict(list)
    for word in _WORD.finditer(characters):
        direction, span = _measure(page, word)
        if span.text and span.size > 0:
            by_direction[direction].append(span)
    return list(_join_drop_capitals(max(by_direction.values(), key=len, default=[])))


def _measure(page: Any, word: re.Match[str]) -> tuple[int, Span]:
    # The first letter may be a drop capital, and the last a note's mark.
    typical = min(word.start() + 1, word.end() - 1) if word[0][0].isupper() else word.start()
    matrix, box, font = pdfium.FS_MATRIX(), pdfium.FS_RECTF(), ctypes.create_string_buffer(128)
    pdfium.FPDFText_GetMatrix(page, typical, matrix)
    pdfium.FPDFText_GetFontInfo(page, typical, font, len(font), None)
    pdfium.FPDFText_GetLooseCharBox(page, word.end() - 1, box)
    angle = math.atan2(matrix.b, matrix.a)
    upright = complex(math.cos(angle), -math.sin(angle))
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    size = abs(pdfium.FPDFText_GetFontSize(page, typical)) * scale
    baseline = (_origin(page, typical) * upright).imag
    text = word[0]
    if mark := _NOTE_MARK.search(text):
        raised = (_origin(page, word.start() + mark.start()) * upright).imag - baseline
        text = text[: mark.start()] + text[mark.end() :] if raised > size / 5 else text
    corners = (complex(box.left, box.top), complex(box.right, box.bottom))
    return round(math.degrees(angle) / 10), Span(
        text=_clean(text),
        left=(_origin(page, word.start()) * upright).real,
        right=max((corner * upright).real for corner in corners),
        y=-baseline,
        size=round(size, 1),
        font=font.value.decode(errors="replace").rpartition("+")[2],
    )


def _origin(page: Any, index: int) -> complex:
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetCharOrigin(page, index, x, y)
    return complex(x.value, y.value)


def _clean(word: str) -> str:
    if word.isalnum() and word.isascii():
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

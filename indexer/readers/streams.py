"""Bytes from a file or a pipe: unpacked, looked into, and decoded."""

import bz2
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

from indexer.errors import InputError

# Text and XML pack to a 30th at best. Only a file made to fill memory goes far beyond that.
MAX_EXPANSION = 200
_ANY_EXPANSION_BYTES = 50_000_000
_HEAD = 8192
_BLOCK = 1 << 20
_BZIP2 = re.compile(rb"BZh\d1AY&SY")
_OTHER_PACKINGS = (b"\xfd7zXZ\0", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd")
# What Windows, macOS and Linux write for the supported languages, and for Chinese, Japanese,
# Korean and Russian. Among all encodings, short Western texts are often taken for Baltic or Urdu.
_ENCODINGS = (
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac-roman",
    "gb18030", "cp932", "cp949", "cp1251",
)  # fmt: skip


@contextmanager
def open_stream(origin: Path | IO[bytes]) -> Iterator[tuple[IO[bytes], bytes]]:
    """The bytes without their gzip or bzip2 packing, and a copy of the first of them."""
    try:
        with origin.open("rb") if isinstance(origin, Path) else nullcontext(origin) as raw:
            stream, head = _peek(raw)
            if head.startswith(b"\x1f\x8b"):
                stream, head = _peek(io.BufferedReader(_Unpacked(stream, gzip.open)))
            elif _BZIP2.match(head):
                stream, head = _peek(io.BufferedReader(_Unpacked(stream, bz2.open)))
            elif head.startswith(_OTHER_PACKINGS):
                raise InputError("Of packed files, only gzip and bzip2 are read. Unpack it first.")
            yield stream, head
    except (OSError, EOFError, zlib.error) as error:
        if cause := getattr(error, "strerror", None):
            raise InputError(f"{cause}. Check the path.") from None
        raise InputError("The packed data is damaged or cut short. Copy it again.") from None


def read_whole(stream: IO[bytes], limit: int, advice: str = "Split it.") -> bytes:
    data = bytearray()
    while block := stream.read(_BLOCK):
        data += block
        if len(data) > limit:
            raise too_large(limit, advice)
    return bytes(data)


def too_large(limit: int, advice: str) -> InputError:
    return InputError(f"It is larger than {limit // 10**6} MB, the limit for this format. {advice}")


def decode(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InputError(
            "This is not text, nor a format that can be read. Save it as PDF, HTML, CSV or text."
        )
    text = data.decode(found["encoding"], "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


def text_lines(stream: IO[bytes], head: bytes) -> Iterator[str]:
    """As `decode` gives them, without holding the file."""
    if not (wide := json.detect_encoding(head)).startswith("utf-8"):
        yield from io.TextIOWrapper(stream, wide, errors="replace")
        return
    while block := stream.read(_BLOCK) + stream.readline(_BLOCK):
        yield from io.StringIO(decode(block))


def _peek(stream: Any) -> tuple[IO[bytes], bytes]:
    head = stream.read(_HEAD)
    return io.BufferedReader(_Rewound(head, stream), 1 << 16), head


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or int(self._rest.readinto1(buffer))


class Counted(io.RawIOBase):
    """A stream that counts the bytes read from it."""

    def __init__(self, stream: Any) -> None:
        self._stream, self.count = stream, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = int(self._stream.readinto1(buffer))
        self.count += size
        return size


class _Unpacked(Counted):
    def __init__(self, packed: IO[bytes], unpack: Callable[[Any], Any]) -> None:
        self._packed = Counted(packed)
        super().__init__(unpack(self._packed))

    def readinto(self, buffer: Any) -> int:
        if self.count > max(_ANY_EXPANSION_BYTES, MAX_EXPANSION * self._packed.count):
            raise InputError(
                f"It unpacks to over {MAX_EXPANSION} times its size, the limit for a packed file. "
                "If it is sound, unpack it first."
            )
        return super().readinto(buffer)

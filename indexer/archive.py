"""The container of every stored table and model: named arrays, with a kind and a version."""

import io
import json
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from indexer.errors import FormatError

Arrays = Mapping[str, NDArray[Any]]


def pack(kind: str, version: int, arrays: Arrays, **details: Any) -> bytes:
    """An .npz file of `arrays`, with `details` in its JSON header."""
    header = json.dumps({"kind": kind, "version": version, **details}).encode()
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, header=np.frombuffer(header, np.uint8), **arrays)
    return buffer.getvalue()


def unpack(
    kind: str, version: int, data: bytes | IO[bytes], source: str
) -> tuple[Arrays, dict[str, Any]]:
    """The arrays and details of a packed file; `source` names it in errors."""
    file = io.BytesIO(data) if isinstance(data, bytes) else data
    try:
        with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        details = json.loads(arrays.pop("header").tobytes())
        found_kind, found_version = details.pop("kind"), details.pop("version")
    except (zipfile.BadZipFile, EOFError, KeyError, OSError, ValueError) as error:
        raise FormatError(
            f"{source} is cut short, damaged or not a {kind} file ({error}). "
            "Copy it or build it again."
        ) from error
    if found_kind != kind:
        raise FormatError(f"{source} is a {found_kind} file, and a {kind} file is needed.")
    if found_version > version:
        raise FormatError(
            f"{source} has {kind} format {found_version}, and this release reads up to "
            f"{version}. Upgrade keyterms."
        )
    return arrays, details


def save(path: Path, data: bytes) -> None:
    """Write by rename, so that a failure leaves the old file whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

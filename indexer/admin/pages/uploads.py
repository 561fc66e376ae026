"""Uploaded files, for the parts of the library that read from a path."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from flask import request

from indexer.errors import InputError, KeytermsError

_LONGEST_NAME = 60


@contextmanager
def uploaded(box: str = "file", required: bool = True) -> Iterator[list[Path]]:
    """The files of one box, each under its own name, until the block ends."""
    uploads = [upload for upload in request.files.getlist(box) if upload.filename]
    if required and not uploads:
        raise InputError("Choose a file.")
    with TemporaryDirectory(prefix="keyterms-") as folder:
        files = [Path(folder, _name(upload.filename or "")) for upload in uploads]
        if len(set(files)) < len(files):
            raise InputError("Two of the files have the same name. Rename one.")
        for upload, file in zip(uploads, files, strict=True):
            upload.save(file)
        try:
            yield files
        except KeytermsError as error:
            error.args = (without_folder(str(error), files),)
            raise


def without_folder(message: str, files: list[Path]) -> str:
    """The user knows a file by its name alone."""
    return message.replace(f"{files[0].parent}/", "") if files else message


def _name(given: str) -> str:
    name = PureWindowsPath(given.replace("\0", "")).name[-_LONGEST_NAME:]
    return name if name.strip(".") else "file"

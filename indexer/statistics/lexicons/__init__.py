"""The terminologies and Wikipedia tables that users import: on this machine, and in the cluster."""

from __future__ import annotations

import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from features.statistics.lexicon import Lexicon
from indexer import archive
from indexer.errors import FormatError, UsageError
from indexer.settings import Settings

if TYPE_CHECKING:
    # The client and the store are slow to import, and extraction from files has no use for them.
    from indexer.cluster import Cluster

FORMAT = 1

_KIND = "lexicon"
_BLOB_PREFIX = "lexicon/"
_NAME = re.compile(r"\w[\w.-]{0,99}")


@dataclass(frozen=True, slots=True)
class StoredLexicon:
    """What `lexicon list` shows."""

    name: str
    kind: str
    size: int


def imported_lexicon(settings: Settings, cluster: Cluster | None = None) -> Lexicon:
    """All of them as one. A shared lexicon takes the place of a local one of the same name."""
    packed = {file.stem: file.read_bytes() for file in lexicon_files(settings)}
    if cluster:
        from indexer.cluster.blobs import get_blob

        for entry in shared_lexicons(cluster):
            if data := get_blob(cluster, _BLOB_PREFIX + entry.name):
                packed[entry.name] = data
    return Lexicon.merge(_unpack(name, data)[0] for name, data in sorted(packed.items()))


def local_lexicons(settings: Settings) -> list[StoredLexicon]:
    return [_unpack(file.stem, file.read_bytes())[1] for file in lexicon_files(settings)]


def shared_lexicons(cluster: Cluster) -> list[StoredLexicon]:
    from indexer.cluster.blobs import list_blobs

    return [StoredLexicon(**blob.details["entry"]) for blob in list_blobs(cluster, _BLOB_PREFIX)]


def save_lexicon(
    settings: Settings, entry: StoredLexicon, lexicon: Lexicon, cluster: Cluster | None = None
) -> None:
    """Keep it on this machine, and with a `cluster` for every worker too."""
    from indexer.cluster.blobs import put_blob

    file = _file(settings, entry.name)
    data = archive.pack(_KIND, FORMAT, lexicon.to_arrays(), entry=asdict(entry))
    if cluster:
        put_blob(cluster, _BLOB_PREFIX + entry.name, data, entry=asdict(entry))
    archive.save(file, data)


def remove_lexicon(settings: Settings, name: str, cluster: Cluster | None = None) -> None:
    from indexer.cluster.blobs import delete_blob

    file = _file(settings, name)
    was_shared = cluster is not None and delete_blob(cluster, _BLOB_PREFIX + name)
    if not (was_shared or file.exists()):
        hint = "" if cluster else ", and add --shared to remove one from the cluster"
        raise UsageError(f'There is no lexicon "{name}" here. See: keyterms lexicon list{hint}')
    file.unlink(missing_ok=True)


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise UsageError(
            f'"{name}" cannot name a lexicon. Use up to 100 letters, digits, dots and hyphens.'
        )
    return name


def _file(settings: Settings, name: str) -> Path:
    return settings.home / "lexicons" / f"{check_name(name)}.npz"


def lexicon_files(settings: Settings) -> list[Path]:
    return sorted((settings.home / "lexicons").glob("[!.]*.npz"))


def _unpack(name: str, data: bytes) -> tuple[Lexicon, StoredLexicon]:
    try:
        arrays, details = archive.unpack(_KIND, FORMAT, data, f'Lexicon "{name}"')
    except FormatError as error:
        raise FormatError(f"{error}\nOr remove it: keyterms lexicon remove {name}") from None
    return Lexicon.from_arrays(arrays), StoredLexicon(**details["entry"] | {"name": name})

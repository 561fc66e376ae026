"""An index's vocabulary, and what it has learned of its use, as blobs in the cluster.

They go by the index's collection, so an index, its alias and a pattern share them.
"""

import hashlib
import threading
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, TypeVar

from features.document import Document
from indexer import archive
from indexer.cluster import Cluster
from indexer.cluster.blobs import Blob, delete_blob, get_blob, list_blobs, put_blob
from indexer.cluster.documents import Interrupted
from indexer.errors import KeytermsError
from indexer.extractor import checked
from indexer.labels.collections import collection_for, is_in_use
from indexer.stored.blob_names import LEARNED, SUBJECT_BLOBS, VOCABULARY
from indexer.stored.jobs import list_jobs
from indexer.subjects.assign import Subject, SubjectAssigner
from indexer.subjects.evidence import Frequencies
from indexer.subjects.reading import Reader
from indexer.subjects.scoring import Learned, fingerprint
from indexer.subjects.vocabulary import Summary, Vocabulary

FORMAT = 1
_CACHED = 6

Built = TypeVar("Built")


@dataclass(frozen=True)
class Stored:
    """The heads of the two blobs. `learned` is None unless it fits the vocabulary and release."""

    collection: str
    vocabulary: Blob
    learned: Blob | None

    @property
    def key(self) -> str:
        return f"{self.vocabulary.digest} {fingerprint()}"

    @property
    def method(self) -> tuple[str, int]:
        """When it changes, every document is given its subjects again."""
        return self.key, self.learned.details["rewritten_at"] if self.learned else 0

    @property
    def summary(self) -> Summary:
        examples = self.learned.details["examples"] if self.learned else 0
        return Summary(**{**self.vocabulary.details, "examples": examples})


def find_stored(cluster: Cluster, index: str) -> Stored | None:
    """Where no index has a vocabulary, this takes one small request."""
    blobs = {blob.name: blob for blob in list_blobs(cluster, SUBJECT_BLOBS)}
    for name in _names_for(cluster, index) if blobs else ():
        if vocabulary := blobs.get(VOCABULARY + name):
            stored, learned = Stored(name, vocabulary, None), blobs.get(LEARNED + name)
            fits = learned and learned.details["key"] == stored.key
            return replace(stored, learned=learned) if fits else stored
    return None


def require_stored(cluster: Cluster, index: str) -> Stored:
    if stored := find_stored(cluster, index):
        return stored
    raise KeytermsError(
        f'"{index}" has no vocabulary. Give it one with: keyterms vocabulary set {index} FILE'
    )


def _names_for(cluster: Cluster, index: str) -> Iterator[str]:
    yield collection_for(cluster, index)
    # It may have been given one before it joined a collection, or hold another's copies.
    yield index
    yield from (job.index for job in list_jobs(cluster) if job.into == index)


def save_vocabulary(cluster: Cluster, index: str, vocabulary: Vocabulary, summary: Summary) -> None:
    data = archive.pack("vocabulary", FORMAT, vocabulary.to_arrays())
    put_blob(cluster, VOCABULARY + _collection(cluster, index), data, **asdict(summary))


def save_learned(cluster: Cluster, stored: Stored, learned: Learned, **details: Any) -> None:
    data = archive.pack("subject examples", FORMAT, learned.to_arrays())
    details |= {"key": stored.key, "examples": learned.size}
    put_blob(cluster, LEARNED + stored.collection, data, **details)


def copy_vocabulary(cluster: Cluster, source: str, target: str) -> None:
    """With what it has learned. Nothing happens if the source has none."""
    if stored := find_stored(cluster, source):
        collection = _collection(cluster, target)
        if collection == stored.collection:
            return
        if learned := stored.learned:
            details = {**learned.details, "is_copy": True}
            put_blob(cluster, LEARNED + collection, _data(cluster, learned), **details)
        data = _data(cluster, stored.vocabulary)
        put_blob(cluster, VOCABULARY + collection, data, **stored.vocabulary.details)


def delete_vocabulary(cluster: Cluster, stored: Stored) -> None:
    for prefix in (VOCABULARY, LEARNED):
        delete_blob(cluster, prefix + stored.collection)


def forget_vocabulary(cluster: Cluster, stored: Stored | None) -> None:
    """Delete it, unless its documents are still run under another name."""
    if stored and not is_in_use(cluster, stored.collection):
        delete_vocabulary(cluster, stored)


def _collection(cluster: Cluster, index: str) -> str:
    stored = find_stored(cluster, index)
    return stored.collection if stored else collection_for(cluster, index)


def _data(cluster: Cluster, blob: Blob) -> bytes:
    data = get_blob(cluster, blob.name)
    if data is None or hashlib.sha256(data).hexdigest() != blob.digest:
        raise Interrupted("The vocabulary was changed while it was being read.\nTry again.")
    return data


def load_reader(cluster: Cluster, stored: Stored) -> Reader:
    def build(arrays: archive.Arrays) -> Reader:
        return Reader(Vocabulary.from_arrays(arrays))

    return _load(cluster, stored.vocabulary, "vocabulary", build)


def load_assigner(cluster: Cluster, stored: Stored) -> SubjectAssigner:
    reader = load_reader(cluster, stored)
    if stored.learned is None:
        return SubjectAssigner(reader, Learned(Frequencies.of([], len(reader.vocabulary))))
    learned = _load(cluster, stored.learned, "subject examples", Learned.from_arrays)
    return SubjectAssigner(reader, learned)


def subjects_of(cluster: Cluster, index: str, document: Document | str, top: int) -> list[Subject]:
    stored, document = find_stored(cluster, index), checked(document)
    document = document.assuming(cluster.settings.language)
    return load_assigner(cluster, stored).subjects([document], top)[0] if stored else []


_loaded: dict[str, Any] = {}
_loading = threading.Lock()


def _load(
    cluster: Cluster, blob: Blob, kind: str, build: Callable[[archive.Arrays], Built]
) -> Built:
    """A process keeps the last few that it used, for any run or request."""
    with _loading:
        if blob.digest not in _loaded:
            arrays, _ = archive.unpack(kind, FORMAT, _data(cluster, blob), f'"{blob.name}"')
            _loaded[blob.digest] = build(arrays)
        built: Built = _loaded.pop(blob.digest)
        _loaded[blob.digest] = built
        if len(_loaded) > _CACHED:
            del _loaded[next(iter(_loaded))]
        return built

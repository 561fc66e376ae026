"""Named blobs in the cluster: snapshots, models and lexicons, each replaced atomically.

A blob's chunks are written first, under a new version. Its head then switches to that version.
"""

import base64
import hashlib
import uuid
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from indexer.cluster import Cluster
from indexer.cluster.documents import Interrupted
from indexer.cluster.state import StateIndex
from indexer.errors import FormatError

CHUNK_BYTES = 4 * 2**20


@dataclass(frozen=True)
class Blob:
    name: str
    digest: str
    size: int
    details: Mapping[str, Any]
    chunks: list[str]


def put_blob(cluster: Cluster, name: str, data: bytes, **details: Any) -> Blob:
    blobs = StateIndex(cluster, "blobs")
    old = find_blob(cluster, name)
    version, chunks = uuid.uuid4().hex, []
    for start in range(0, len(data), CHUNK_BYTES):
        chunks.append(f"{version}-{start}")
        chunk = base64.b64encode(data[start : start + CHUNK_BYTES]).decode()
        blobs.put(chunks[-1], {"data": chunk}, visible=False)
    blob = Blob(name, hashlib.sha256(data).hexdigest(), len(data), details, chunks)
    # If the index was deleted meanwhile, the head would name chunks that are gone.
    if len(blobs.get_many(chunks, _source="false")) < len(chunks):
        raise Interrupted(
            f'Index "{blobs.name}" was deleted while "{name}" was stored.\nTry again.'
        )
    blobs.put(_head_id(name), asdict(blob))
    for chunk in old.chunks if old else ():
        blobs.delete(chunk, visible=False)
    return blob


def find_blob(cluster: Cluster, name: str) -> Blob | None:
    """A blob's head, without its data."""
    found = StateIndex(cluster, "blobs").get(_head_id(name))
    return Blob(**found["_source"]) if found else None


def get_blob(cluster: Cluster, name: str) -> bytes | None:
    tried = None
    # Chunks vanish under a reader when the blob is replaced, and the head then names new ones.
    while (blob := find_blob(cluster, name)) and blob != tried:
        data = b"".join(_chunk(cluster, chunk) for chunk in blob.chunks)
        if hashlib.sha256(data).hexdigest() == blob.digest:
            return data
        tried = blob
    if blob:
        raise FormatError(f'"{name}" in the cluster is damaged. Build and store it again.')
    return None


def list_blobs(cluster: Cluster, prefix: str = "") -> list[Blob]:
    heads = StateIndex(cluster, "blobs").find({"exists": {"field": "name"}}, sort=["name"])
    blobs = (Blob(**hit["_source"]) for hit in heads)
    return [blob for blob in blobs if blob.name.startswith(prefix)]


def digests(cluster: Cluster) -> dict[str, str]:
    """Changes whenever a blob does, for the price of one small request."""
    return {blob.name: blob.digest for blob in list_blobs(cluster)}


def delete_blob(cluster: Cluster, name: str) -> bool:
    """Whether there was one."""
    if blob := find_blob(cluster, name):
        blobs = StateIndex(cluster, "blobs")
        blobs.delete(_head_id(name))
        for chunk in blob.chunks:
            blobs.delete(chunk, visible=False)
    return blob is not None


def _head_id(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()


def _chunk(cluster: Cluster, chunk: str) -> bytes:
    found = StateIndex(cluster, "blobs").get(chunk)
    return base64.b64decode(found["_source"]["data"]) if found else b""

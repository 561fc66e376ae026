"""Named blobs in the cluster: snapshots, models and lexicons, each replaced atomically.

A blob's chunks are written first, under a new version. Its head then switches to that version.
"""

import base64
import hashlib
import uuid
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from indexer.cluster import Cluster, path
from indexer.cluster.documents import Interrupted
from indexer.cluster.state import StateIndex
from indexer.errors import FormatError

CHUNK_BYTES = 4 * 2**20
_MOST_BLOBS = 10_000


@dataclass(frozen=True)
class Blob:
    name: str
    digest: str
    size: int
    details: Mapping[str, Any]
    chunks: list[str]


def put_blob(cluster: Cluster, name: str, data: bytes, **details: Any) -> Blob:
    index = cluster.state_index("blobs")
    old = find_blob(cluster, name)
    version, chunks = uuid.uuid4().hex, []
    for start in range(0, len(data), CHUNK_BYTES):
        chunks.append(f"{version}-{start}")
        chunk = base64.b64encode(data[start : start + CHUNK_BYTES]).decode()
        StateIndex(cluster, "blobs").put(chunks[-1], {"data": chunk}, visible=False)
    blob = Blob(name, hashlib.sha256(data).hexdigest(), len(data), details, chunks)
    # If the index was deleted meanwhile, the head would name chunks that are gone.
    found = cluster.get_many(index, {"ids": chunks}, params={"_source": False}) if chunks else []
    if found is None or not all(chunk["found"] for chunk in found):
        raise Interrupted(f'Index "{index}" was deleted while "{name}" was stored.\nTry again.')
    StateIndex(cluster, "blobs").put(_head_id(name), asdict(blob))
    _delete_chunks(cluster, index, old)
    return blob


def find_blob(cluster: Cluster, name: str) -> Blob | None:
    """A blob's head, without its data."""
    index = cluster.state_index("blobs", create=False)
    found = cluster.request("GET", _head(index, name), allow=(404,))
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
    index = cluster.state_index("blobs", create=False)
    body = {"query": {"exists": {"field": "name"}}, "size": _MOST_BLOBS, "sort": ["name"]}
    found = cluster.search(index, body, allow=(404,))
    blobs = (Blob(**hit["_source"]) for hit in found["hits"]["hits"]) if found else ()
    return [blob for blob in blobs if blob.name.startswith(prefix)]


def digests(cluster: Cluster) -> dict[str, str]:
    """Changes whenever a blob does, for the price of one small request."""
    return {blob.name: blob.digest for blob in list_blobs(cluster)}


def delete_blob(cluster: Cluster, name: str) -> bool:
    """Whether there was one."""
    if blob := find_blob(cluster, name):
        index = cluster.state_index("blobs")
        cluster.request("DELETE", _head(index, name), params={"refresh": True}, allow=(404,))
        _delete_chunks(cluster, index, blob)
    return blob is not None


def _head(index: str, name: str) -> str:
    return path(index, "_doc", _head_id(name))


def _head_id(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()


def _chunk(cluster: Cluster, chunk: str) -> bytes:
    found = cluster.request(
        "GET", path(cluster.state_index("blobs", create=False), "_doc", chunk), allow=(404,)
    )
    return base64.b64decode(found["_source"]["data"]) if found else b""


def _delete_chunks(cluster: Cluster, index: str, blob: Blob | None) -> None:
    for chunk in blob.chunks if blob else ():
        cluster.request("DELETE", path(index, "_doc", chunk), allow=(404,))

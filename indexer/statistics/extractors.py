"""An Extractor put together from the settings and from what the cluster stores."""

import logging
import threading
from typing import TYPE_CHECKING

from indexer.errors import ClusterError, FormatError, KeytermsError
from indexer.extractor import Extractor
from indexer.neighbours.extractor import CollectionExtractor
from indexer.ranking.model import Model
from indexer.settings import Settings
from indexer.statistics.lexicons import imported_lexicon, lexicon_files
from indexer.stored.blob_names import SUBJECT_BLOBS

if TYPE_CHECKING:
    # The client is slow to import, and extraction from files has no use for it.
    from indexer.cluster import Cluster

log = logging.getLogger(__name__)

MODEL = "model"


def extractor_for(
    settings: Settings, cluster: "Cluster | None" = None, index: str | None = None
) -> Extractor:
    """With imported lexicons, and with the statistics of `index` once it has a snapshot."""
    if cluster and index:
        return _of_index(settings, cluster, index)
    return Extractor(_model(settings, cluster), lexicon=imported_lexicon(settings, cluster))


class CurrentExtractor:
    """An index's Extractor, loaded again when the stored model, lexicons or snapshot change.

    `destination` is the job's. Threads may share it.
    """

    def __init__(self, settings: Settings, cluster: "Cluster", destination: str) -> None:
        self.destination = destination
        self.has_snapshot = False
        self._settings = settings
        self._cluster = cluster
        self._extractor: CollectionExtractor | None = None
        self._stored: dict[str, str] = {}
        self._loaded: dict[str, str] = {}
        self._lock = threading.Lock()

    def check(self) -> None:
        """See what the cluster stores now, in one small request. The next `get` loads it."""
        from indexer.cluster.blobs import digests
        from indexer.statistics.snapshots import PREFIX

        snapshot = PREFIX + self.destination
        self._stored = {
            name: digest
            for name, digest in digests(self._cluster).items()
            if name == snapshot or not name.startswith((PREFIX, SUBJECT_BLOBS))
        }
        self.has_snapshot = snapshot in self._stored

    def get(self) -> CollectionExtractor:
        """If what is stored cannot be read, the one that was loaded before stays in use."""
        with self._lock:
            stored = self._stored
            if self._extractor is None or self._loaded != stored:
                try:
                    self._extractor = _of_index(self._settings, self._cluster, self.destination)
                except FormatError as error:
                    if self._extractor is None:
                        raise
                    log.warning("%s\nWhat was loaded before stays in use.", error)
                except ClusterError:
                    self._stored = self._loaded  # until the next `check`
                    raise
                self._loaded = stored
            return self._extractor


_fingerprints: dict[object, str] = {}


def current_fingerprint(settings: Settings, cluster: "Cluster") -> str:
    """That of every index's extractor. A model or lexicon is loaded only if it has changed."""
    from indexer.cluster.blobs import digests
    from indexer.statistics.snapshots import PREFIX

    stored = digests(cluster).items()
    files = [*lexicon_files(settings), *filter(None, [settings.model])]
    key = (
        settings.model,
        settings.style,
        *sorted(blob for blob in stored if not blob[0].startswith((PREFIX, SUBJECT_BLOBS))),
        *((file, file.stat().st_mtime_ns) for file in files if file.exists()),
    )
    if key not in _fingerprints:
        model, lexicon = _model(settings, cluster), imported_lexicon(settings, cluster)
        _fingerprints[key] = CollectionExtractor(model, lexicon=lexicon).fingerprint
    return _fingerprints[key]


def require_snapshot(cluster: "Cluster", index: str) -> None:
    """For a user who asked for an index's statistics, and must not get none in silence."""
    from indexer.statistics.snapshots import current_snapshot
    from indexer.stored.jobs import job_for

    if current_snapshot(cluster, job_for(cluster, index).destination) is None:
        raise KeytermsError(
            f'There are no statistics for "{index}" at {cluster.address}.\n'
            f"Check the name, or count them with: keyterms stats {index}"
        )


def store_model(cluster: "Cluster", model: Model | None) -> None:
    """Make it the model of every run on this cluster. None goes back to the packaged one."""
    from indexer.cluster.blobs import delete_blob, put_blob

    if model is None:
        delete_blob(cluster, MODEL)
    else:
        put_blob(cluster, MODEL, model.to_bytes(), fingerprint=model.fingerprint)


def _model(settings: Settings, cluster: "Cluster | None") -> Model:
    return _chosen_model(settings, cluster).in_style(settings.style)


def _chosen_model(settings: Settings, cluster: "Cluster | None") -> Model:
    if settings.model:
        return Model.load(settings.model)
    if cluster:
        from indexer.cluster.blobs import get_blob

        if data := get_blob(cluster, MODEL):
            return Model.from_bytes(data, "The model stored in the cluster")
    return Model.packaged()


def _of_index(settings: Settings, cluster: "Cluster", index: str) -> CollectionExtractor:
    from indexer.statistics.snapshots import load_snapshot
    from indexer.stored.jobs import job_for

    statistics, samples = load_snapshot(cluster, job_for(cluster, index).destination)
    lexicon = imported_lexicon(settings, cluster)
    return CollectionExtractor(_model(settings, cluster), statistics, lexicon, samples)

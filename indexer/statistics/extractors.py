"""An Extractor put together from the settings and from what the cluster stores."""

from typing import TYPE_CHECKING

from features.statistics import Statistics
from indexer.errors import KeytermsError
from indexer.extractor import Extractor
from indexer.ranking.model import Model
from indexer.settings import Settings
from indexer.statistics.lexicons import imported_lexicon

if TYPE_CHECKING:
    # The client is slow to import, and extraction from files has no use for it.
    from indexer.cluster import Cluster

MODEL = "model"


def extractor_for(
    settings: Settings, cluster: "Cluster | None" = None, index: str | None = None
) -> Extractor:
    """With imported lexicons, and with the statistics of `index` once it has a snapshot."""
    statistics = _statistics(cluster, index) if cluster and index else None
    return Extractor(_model(settings, cluster), statistics, imported_lexicon(settings, cluster))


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
    if settings.model:
        return Model.load(settings.model)
    if cluster:
        from indexer.cluster.blobs import get_blob

        if data := get_blob(cluster, MODEL):
            return Model.from_bytes(data, "The model stored in the cluster")
    return Model.packaged()


def _statistics(cluster: "Cluster", index: str) -> Statistics | None:
    from indexer.statistics.snapshots import load_statistics
    from indexer.stored.jobs import job_for

    return load_statistics(cluster, job_for(cluster, index).destination)

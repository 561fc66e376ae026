"""The extractors that requests share: the server's own, and one for each index asked for."""

import threading
import time
from dataclasses import dataclass

from features.document import Document
from indexer.cluster.link import Link
from indexer.errors import ClusterError
from indexer.extractor import Extractor
from indexer.index import Index
from indexer.readers.fields import DEFAULT_FIELDS, Fields
from indexer.settings import Settings
from indexer.statistics.extractors import extractor_for, require_snapshot
from indexer.stored.jobs import fields_for, saved_job
from indexer.sync.enrich import Enricher

FRESH_SECONDS = 5.0
_MOST_KEPT = 8
_MOST_ENRICHERS = 16
_WARM_UP = Document(
    title="Zeolite membranes for carbon capture",
    abstract="We grew zeolite membranes for carbon capture from flue gas. A support vector "
    "machine (SVM) predicts the selectivity of the membranes.",
)


@dataclass
class _Loaded:
    index: Index
    extractor: Extractor
    fields: Fields
    checked: float


class Extractors:
    def __init__(self, settings: Settings, link: Link) -> None:
        self._settings = settings
        self._link = link
        self._own = extractor_for(settings)
        self._loaded: dict[str, _Loaded] = {}
        self._enrichers: dict[str, Enricher] = {}
        self._loading = threading.Lock()
        # The first call loads or compiles the kernels, which no request should wait for.
        self._own.extract(_WARM_UP)

    def renew(self) -> None:
        """Take up lexicons that have changed on this machine."""
        own = extractor_for(self._settings)
        with self._loading:
            self._own, self._loaded, self._enrichers = own, {}, {}

    def get(self, index: str | None = None) -> Extractor:
        """As `keyterms extract` has it: the cluster is needed only for an index's statistics."""
        return self._current(index).extractor if index else self._own

    def fields(self, index: str | None) -> Fields:
        """The default ones, and the index's own for a record in its shape."""
        return Fields(preferred=self._current(index).fields) if index else DEFAULT_FIELDS

    def enricher(self, index: str) -> Enricher:
        if enricher := self._enrichers.get(index):
            return enricher
        self._link.cluster()
        with self._loading:
            enricher = self._enrichers.get(index) or Enricher(self._settings, index)
            self._enrichers[index] = enricher
            if len(self._enrichers) > _MOST_ENRICHERS:
                del self._enrichers[next(iter(self._enrichers))]
            return enricher

    def _current(self, index: str) -> _Loaded:
        if loaded := self._loaded.get(index):
            is_stale = time.monotonic() - loaded.checked > FRESH_SECONDS
            return self._renewed(index, loaded) if is_stale and self._link.is_up else loaded
        self._link.cluster()  # an outage is told at once, not from behind the lock
        return self._load(index)

    def _renewed(self, index: str, loaded: _Loaded) -> _Loaded:
        """Other requests go on with the loaded one meanwhile, as do all if the cluster is down."""
        loaded.checked = time.monotonic()
        try:
            return self._load(index)
        except ClusterError as error:
            self._link.note(error)
            return loaded

    def _load(self, index: str) -> _Loaded:
        with self._loading:
            cluster, loaded = self._link.cluster(), self._loaded.get(index)
            if not (loaded or saved_job(cluster, index)):
                require_snapshot(cluster, index)
            # A local node may have come back on another port.
            if loaded and loaded.index.cluster.address == cluster.address:
                opened = loaded.index
            else:
                opened = Index(index, self._settings, cluster)
            loaded = _Loaded(
                opened, opened.extractor(), fields_for(cluster, index), time.monotonic()
            )
            self._loaded[index] = loaded
            if len(self._loaded) > _MOST_KEPT:
                del self._loaded[min(self._loaded, key=lambda name: self._loaded[name].checked)]
            return loaded

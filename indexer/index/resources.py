"""What all the indices of a cluster share: lexicons, a stored model and HAL's keywords."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from es_templates import load_template
from indexer.cluster import Cluster, connect
from indexer.settings import Settings, load_settings

if TYPE_CHECKING:
    from indexer.ranking.model import Model
    from indexer.statistics.hal import Imported
    from indexer.statistics.lexicons import StoredLexicon

OnProgress = Callable[[int, int | None], None]


class Resources:
    """It connects when it first needs the cluster. What is not `shared` is on this machine."""

    def __init__(self, settings: Settings, cluster: Cluster | None = None) -> None:
        self.settings = settings
        self._cluster = cluster

    @property
    def cluster(self) -> Cluster:
        self._cluster = self._cluster or connect(self.settings)
        return self._cluster

    # Lexicons

    def lexicons(self, shared: bool = True) -> list[tuple[StoredLexicon, str]]:
        """Each with its place: "local" or "cluster"."""
        from indexer.statistics.lexicons import local_lexicons, shared_lexicons

        local = [(entry, "local") for entry in local_lexicons(self.settings)]
        stored = shared_lexicons(self.cluster) if shared else []
        return local + [(entry, "cluster") for entry in stored]

    def import_lexicon(
        self,
        file: Path,
        *,
        name: str | None = None,
        language: str | None = None,
        shared: bool = True,
        progress: OnProgress = lambda done, total: None,
    ) -> StoredLexicon:
        """`language` is that of the terms that state none."""
        from indexer.statistics import lexicons
        from indexer.statistics.lexicons.build import build_lexicon

        name = lexicons.check_name(name or _name_of(file))
        cluster = self.cluster if shared else None
        if cluster:
            # A dump takes hours, so a cluster that is down should show first.
            lexicons.shared_lexicons(cluster)
        kind, lexicon = build_lexicon(file, self._language(language), progress)
        entry = lexicons.StoredLexicon(name, kind, len(lexicon))
        lexicons.save_lexicon(self.settings, entry, lexicon, cluster)
        return entry

    def remove_lexicon(self, name: str, shared: bool = True) -> None:
        from indexer.statistics.lexicons import remove_lexicon

        remove_lexicon(self.settings, name, self.cluster if shared else None)

    # The model

    def store_model(self, model: Model | None) -> None:
        """Make it the model of every run. None goes back to the packaged one."""
        from indexer.statistics.extractors import store_model

        store_model(self.cluster, model)

    def stored_fingerprint(self) -> str | None:
        from indexer.cluster.blobs import find_blob
        from indexer.statistics.extractors import MODEL

        blob = find_blob(self.cluster, MODEL)
        return str(blob.details["fingerprint"]) if blob else None

    def stored_model(self) -> bytes | None:
        """As a model's file has it."""
        from indexer.cluster.blobs import get_blob
        from indexer.statistics.extractors import MODEL

        return get_blob(self.cluster, MODEL)

    # HAL

    def import_hal(
        self,
        files: Sequence[Path] = (),
        *,
        language: str | None = None,
        domains: Sequence[str] = (),
        limit: int | None = None,
        restart: bool = False,
        progress: OnProgress = lambda done, total: None,
    ) -> Imported:
        """From saved replies, or else from the API, where a stopped harvest resumes."""
        from indexer.statistics.hal import import_from_api, import_from_files
        from indexer.statistics.hal.replies import HalScope

        scope = HalScope(self._language(language), tuple(domains))
        if files:
            return import_from_files(self.cluster, scope, files)
        return import_from_api(self.cluster, scope, limit, restart, progress)

    def count_hal(self) -> int:
        from indexer.statistics.hal import SOURCE
        from indexer.statistics.records import count_keyword_records

        return count_keyword_records(self.cluster, SOURCE)

    def remove_hal(self) -> int:
        from indexer.statistics.hal import SOURCE
        from indexer.statistics.records import delete_keyword_records

        return delete_keyword_records(self.cluster, SOURCE)

    def _language(self, given: str | None) -> str:
        """It is checked as the setting is."""
        chosen: dict[str, Any] = {"language": given or self.settings.language}
        return load_settings(**dict(self.settings) | chosen).language or "en"


def component_template() -> str:
    """JSON that makes any new index ready for the `keyterms` object."""
    return json.dumps({"template": {"mappings": load_template("keyterms")}}, indent=2)


def _name_of(file: Path) -> str:
    stem = re.sub(r"(?:\.(?:[a-z]+|bz2))+$", "", file.name, flags=re.IGNORECASE)
    return "-".join(re.findall(r"\w+", stem))[:100] or "lexicon"

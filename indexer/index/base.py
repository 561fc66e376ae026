"""The name, settings and connection that every part of `Index` works with."""

from collections.abc import Iterable
from typing import Any, Self

from indexer.cluster import Cluster, connect
from indexer.parallel import place_kernels
from indexer.settings import Settings, load_settings


class IndexBase:
    def __init__(self, name: str, settings: Settings, cluster: Cluster | None = None) -> None:
        self.name = name
        self.settings = settings
        self._cluster = cluster

    @classmethod
    def open(cls, name: str, url: str | None = None, **settings: Any) -> Self:
        """Connect as the commands do. Arguments override the variables and the settings file."""
        loaded = load_settings(url=url, **settings)
        place_kernels(loaded.home / "kernels")
        return cls(name, loaded)

    @property
    def cluster(self) -> Cluster:
        self._cluster = self._cluster or connect(self.settings)
        return self._cluster


def several(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)

"""The one label of each key in a collection, kept in the cluster. The first writer wins.

Entries never change, which is why workers may cache them.
"""

from base64 import urlsafe_b64encode
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from hashlib import blake2b
from http import HTTPStatus
from itertools import chain, islice
from typing import NamedTuple

from features.keys import KEY_VERSION, keys_of, term_key
from indexer.cluster import Action, Cluster
from indexer.cluster.documents import equal, pages, refused_write
from indexer.cluster.state import StateIndex
from indexer.errors import ClusterError
from indexer.labels.collections import collection_for, join_collection
from indexer.labels.version_1 import delete_old_labels, old_labels
from indexer.retry import Transient, retry

_REPLICA_SECONDS = 10
_AT_ONCE = 5000


class Proposal(NamedTuple):
    key: str
    spelling: str
    language: str


def delete_labels(cluster: Cluster, collection: str) -> None:
    delete_old_labels(cluster, collection)
    StateIndex(cluster, "labels").delete_matching(equal("collection", _versioned(collection)))


def _versioned(collection: str) -> str:
    """No index has a slash in its name."""
    return f"{collection}/{KEY_VERSION}"


class Registry:
    def __init__(self, cluster: Cluster, name: str, dry_run: bool = False) -> None:
        self._cluster = cluster
        self._labels = StateIndex(cluster, "labels")
        self._name = name
        self.collection = collection_for(cluster, name)
        self._has_joined = False
        self._dry_run = dry_run
        self._pretended: dict[str, Proposal] = {}

    def claim(self, proposals: Sequence[Proposal]) -> dict[str, str]:
        """The label of each key. Among rival proposals the earlier wins."""
        wanted = {proposal.key: proposal for proposal in reversed(proposals)}
        if not wanted:
            return {}
        if self._dry_run:
            self._pretended = wanted | self._pretended | self._known(list(wanted))
            return {key: self._pretended[key].spelling for key in wanted}
        if not self._has_joined:
            self.collection = join_collection(self._cluster, self._name)
            self._has_joined = True
        winners = wanted | retry(partial(self._winners, self._create(wanted)), _REPLICA_SECONDS)
        return {key: winner.spelling for key, winner in winners.items()}

    def find(self, phrases: Iterable[str]) -> dict[str, list[str]]:
        """For each typed phrase, the labels that it is a spelling of, the closest first."""
        # "mems" is read as a plural, and "MEMS" is not.
        readings = {p: [keys_of(p), *([keys_of(p.upper())] * p.islower())] for p in phrases}
        wanted = {key for own in readings.values() for keys in own for key in keys.values()}
        known = self._known(list(wanted))
        return {
            phrase: list(
                dict.fromkeys(
                    known[key].spelling
                    for keys in own
                    for language, key in keys.items()
                    if key in known and known[key].language == language
                )
            )
            for phrase, own in readings.items()
        }

    def in_any_language(self, phrases: Iterable[str]) -> set[str]:
        """The labels of all the keys that these may have. A rule holds in every language."""
        keys = {key for phrase in phrases for key in keys_of(phrase).values()}
        return {entry.spelling for entry in self._known(list(keys)).values()}

    def earliest(self, most: int) -> dict[str, str]:
        """The labels that were claimed first, and so are mostly the commonest, by their keys."""
        if self.is_empty():
            return {}
        own = equal("collection", _versioned(self.collection))
        body = {"query": own, "_source": ["label", "language"]}
        hits = chain.from_iterable(pages(self._cluster, self._labels.name, body, _AT_ONCE))
        labels = {}
        for hit in islice(hits, most):
            key = term_key(label := hit["_source"]["label"], hit["_source"]["language"])
            if self._id(key) == hit["_id"]:
                labels[key] = label
        return labels

    def is_empty(self) -> bool:
        self._labels.refresh()
        return not self._labels.count(equal("collection", _versioned(self.collection)))

    def _create(self, wanted: Mapping[str, Proposal]) -> list[str]:
        """Returns the keys that had a label already."""
        index, entry = self._labels.create(), {"collection": _versioned(self.collection)}
        outcomes = self._cluster.bulk(
            Action("create", index, self._id(key), entry | {"label": label, "language": language})
            for key, label, language in wanted.values()
        )
        lost = []
        for key, outcome in zip(wanted, outcomes, strict=True):
            if outcome.status == HTTPStatus.CONFLICT:
                lost.append(key)
            elif not outcome.ok:
                raise refused_write(index, outcome)
        return lost

    def _winners(self, keys: Sequence[str]) -> dict[str, Proposal]:
        """A replica may not have the winner's write yet when the loser hears of it."""
        found = self._read(keys)
        if len(found) < len(keys):
            raise Transient(ClusterError("Labels were removed during the run. Run it again."))
        return found

    def _known(self, keys: Sequence[str]) -> dict[str, Proposal]:
        return {key: self._old[key] for key in keys if key in self._old} | self._read(keys)

    @cached_property
    def _old(self) -> dict[str, Proposal]:
        """The labels that are not migrated yet, for those who may only read."""
        found = old_labels(self._cluster, self._name, self.collection)
        return {entry[0]: Proposal(*entry) for entry in reversed(found)}

    def _read(self, keys: Sequence[str]) -> dict[str, Proposal]:
        found = {}
        for start in range(0, len(keys), _AT_ONCE):
            by_id = {self._id(key): key for key in keys[start : start + _AT_ONCE]}
            for id, hit in self._labels.get_many(list(by_id)).items():
                entry = hit["_source"]
                found[by_id[id]] = Proposal(by_id[id], entry["label"], entry["language"])
        return found

    def _id(self, key: str) -> str:
        text = f"{KEY_VERSION}\0{self.collection}\0{key}".encode(errors="replace")
        # The engines store an id in base64 as its bytes.
        return urlsafe_b64encode(blake2b(text, digest_size=12).digest()).decode()

"""The one spelling of each concept in a collection, kept in the cluster. The first writer wins.

A spelling is claimed under its folded form, so no two labels differ only by case, plural, hyphen or
spacing. The winner is then claimed under the key, so equal keys have one label. Entries never
change, which is why workers may cache them.
"""

from base64 import urlsafe_b64encode
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from http import HTTPStatus
from typing import NamedTuple

from features.keys import KEY_VERSION
from indexer.cluster import Action, Cluster
from indexer.cluster.documents import equal, refused_write
from indexer.cluster.state import StateIndex
from indexer.errors import ClusterError
from indexer.labels.collections import collection_for, join_collection
from indexer.labels.variants import Variants, names_of
from indexer.retry import Transient, retry

_REPLICA_SECONDS = 10


class Proposal(NamedTuple):
    key: str
    spelling: str
    language: str


def delete_labels(cluster: Cluster, collection: str) -> None:
    StateIndex(cluster, "labels").delete_matching(equal("collection", collection))


class Registry:
    def __init__(self, cluster: Cluster, name: str, dry_run: bool = False) -> None:
        self._cluster = cluster
        self._labels = StateIndex(cluster, "labels")
        self._name = name
        self.collection = collection_for(cluster, name)
        self._has_joined = False
        self._dry_run = dry_run
        self._pretended: dict[str, str] = {}

    def claim(self, proposals: Sequence[Proposal]) -> dict[str, str]:
        """The label of each key. Among rival proposals the earlier wins."""
        if proposals and not (self._dry_run or self._has_joined):
            self.collection = join_collection(self._cluster, self._name)
            self._has_joined = True
        variants: dict[str, Variants] = {}
        spellings: dict[str, str] = {}
        for key, spelling, language in proposals:
            if key not in variants:
                variants[key] = Variants.of(spelling, language, key)
                spellings.setdefault(variants[key].folded, spelling)
        labels = self._claim_names(spellings)
        winners: dict[str, str] = {}
        for folded, stemmed in variants.values():
            if stemmed not in labels:
                winners.setdefault(stemmed, labels[folded])
        labels |= self._claim_names(winners)
        return {key: labels[names.stemmed] for key, names in variants.items()}

    def find(self, phrases: Iterable[str]) -> dict[str, list[str]]:
        """For each phrase, the labels that are variants of it, the closest first."""
        names = {phrase: names_of(phrase) for phrase in phrases}
        labels = self._read(list({name for own in names.values() for name in own}))
        return {
            phrase: list(dict.fromkeys(labels[name] for name in own if name in labels))
            for phrase, own in names.items()
        }

    def _claim_names(self, wanted: Mapping[str, str]) -> dict[str, str]:
        if not wanted:
            return {}
        if self._dry_run:
            self._pretended = {**wanted, **self._pretended, **self._read(list(wanted))}
            return {name: self._pretended[name] for name in wanted}
        index = self._labels.create()
        outcomes = self._cluster.bulk(
            Action("create", index, self._id(name), {"collection": self.collection, "label": label})
            for name, label in wanted.items()
        )
        lost = []
        for name, outcome in zip(wanted, outcomes, strict=True):
            if outcome.status == HTTPStatus.CONFLICT:
                lost.append(name)
            elif not outcome.ok:
                raise refused_write(index, outcome)
        return {**wanted, **retry(lambda: self._winners(lost), _REPLICA_SECONDS)}

    def _winners(self, names: Sequence[str]) -> dict[str, str]:
        """A replica may not have the winner's write yet when the loser hears of it."""
        labels = self._read(names)
        if len(labels) < len(names):
            raise Transient(ClusterError("Labels were removed during the run. Run it again."))
        return labels

    def _read(self, names: Sequence[str]) -> dict[str, str]:
        ids = {name: self._id(name) for name in names}
        found = self._labels.get_many(list(ids.values()))
        return {name: found[id]["_source"]["label"] for name, id in ids.items() if id in found}

    def _id(self, name: str) -> str:
        text = f"{KEY_VERSION}\0{self.collection}\0{name}".encode(errors="replace")
        # The engines store an id in base64 as its bytes.
        return urlsafe_b64encode(blake2b(text, digest_size=12).digest()).decode()

"""Gives the labels chosen for a document the collection's spelling, and applies its rules."""

from __future__ import annotations

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Sequence
from threading import Lock
from typing import TYPE_CHECKING

from indexer.cluster import Cluster
from indexer.labels.collections import collection_for, leave_collection
from indexer.labels.registry import Proposal, Registry
from indexer.labels.renewal import follow_filters, forget_collection
from indexer.labels.rule_store import check_no_rule_is_lost, load_rules
from indexer.labels.rules import Rules
from indexer.stored.labelled import Alias, LabelledTerms

if TYPE_CHECKING:
    from features.document import Document
    from indexer.extractor import KeyTerm
    from indexer.neighbours.extractor import Labelled

_CACHED_KEYS = 100_000


class Labeller:
    """Labels one collection's extractions, a batch at a time. Threads may share it."""

    def __init__(
        self,
        cluster: Cluster,
        index: str,
        readable: Callable[[str, str, Document | None], str],
        dry_run: bool = False,
    ) -> None:
        check_no_rule_is_lost(cluster, index)
        self._cluster = cluster
        self._index = index
        self._readable = readable
        self._dry_run = dry_run
        self._registry = Registry(cluster, index, dry_run)
        self._rules = load_rules(cluster, index)
        self._cache: OrderedDict[str, str] = OrderedDict()
        self._lock = Lock()
        # Set while the cluster is out of reach. It gathers the labels given without a claim.
        self.unclaimed: set[str] | None = None

    @property
    def collection(self) -> str:
        return self._registry.collection

    @property
    def rules(self) -> Rules:
        return self._rules

    def read_labels(self) -> None:
        """Know the collection's labels beforehand, in place of asking as each is first met."""
        known = self._registry.earliest(_CACHED_KEYS)
        with self._lock:
            self._cache = OrderedDict(reversed(known.items()))

    def refresh(self) -> None:
        """Take up a change of the rules, or of an alias's filter, since the last call."""
        if not self._dry_run:
            follow_filters(self._cluster, self._index)
        if collection_for(self._cluster, self._index) != self._registry.collection:
            with self._lock:
                self._registry = Registry(self._cluster, self._index, self._dry_run)
                self._cache.clear()
        self._rules = load_rules(self._cluster, self._index)

    def assign(self, documents: Sequence[Labelled]) -> list[LabelledTerms]:
        label_of, rules = self._labels_by_key(documents), self._rules
        return [
            rules.apply(_labelled(extraction.terms, chosen, label_of), extraction.language)
            for extraction, chosen, _ in documents
        ]

    def _labels_by_key(self, documents: Sequence[Labelled]) -> dict[str, str]:
        keys = {term.key for document in documents for term in document.labels}
        with self._lock:
            labels = {key: self._cache.pop(key) for key in keys if key in self._cache}
            self._cache.update(labels)
        proposals = self._proposals(documents, keys - labels.keys())
        if self.unclaimed is not None:
            own = {proposal.key: proposal.spelling for proposal in reversed(proposals)}
            self.unclaimed.update(own.values())
            return labels | own
        claimed = self._registry.claim(proposals)
        with self._lock:
            self._cache.update(claimed)
            while len(self._cache) > _CACHED_KEYS:
                self._cache.popitem(last=False)
        return labels | claimed

    def _proposals(self, documents: Sequence[Labelled], keys: set[str]) -> list[Proposal]:
        """The batch's spellings of these keys, with the best supported first."""
        support: dict[Proposal, float] = defaultdict(float)
        for extraction, chosen, document in documents:
            language = extraction.language
            for term in chosen:
                if term.key in keys:
                    spelling = self._readable(term.long_form or term.term, language, document)
                    support[Proposal(term.key, spelling, language)] += term.score
        return sorted(support, key=support.__getitem__, reverse=True)


def _labelled(
    terms: list[KeyTerm], chosen: list[KeyTerm], label_of: dict[str, str]
) -> LabelledTerms:
    return LabelledTerms(
        terms=terms,
        labels=list(dict.fromkeys(label_of[term.key] for term in chosen)),
        aliases=[Alias(term.acronym, label_of[term.key]) for term in chosen if term.acronym],
    )


def forget(cluster: Cluster, index: str) -> None:
    """Remove its labels and curation rules, unless they are also run under another name."""
    if collection := leave_collection(cluster, index):
        forget_collection(cluster, collection)

"""Brings the documents that are already labelled into line with the rules, with no extraction."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from features.keys import term_key
from features.language import LANGUAGES
from indexer.cluster import Cluster, Outcome, Refusal
from indexer.cluster.documents import Hit, Query, any_of, every, may_refresh, pages
from indexer.errors import ClusterError, InputError
from indexer.labels.counts import applied_rules
from indexer.labels.registry import Registry
from indexer.labels.rule_store import load_rules
from indexer.labels.rules import Rules
from indexer.retry import Transient
from indexer.stored import safety
from indexer.stored.jobs import Job
from indexer.stored.keyterms import (
    FIELD,
    FLAGS,
    FORMAT_1_RULES,
    KEYS,
    LABELS,
    RULE_FLAG,
    stored_in,
    with_labels,
)
from indexer.stored.labelled import LabelledTerms
from indexer.stored.shards import ConcreteIndex, resolve_indices
from indexer.stored.writes import Write, failure_of, is_superseded, put_mapping, write_objects

_PAGE = 1000


@dataclass(frozen=True, slots=True)
class Change:
    """One document's terms and labels as they are stored, and as the rules would have them."""

    hit: Hit
    stored: dict[str, Any]
    before: LabelledTerms
    after: LabelledTerms

    @property
    def matters(self) -> bool:
        return _unordered(self.before) != _unordered(self.after)

    @property
    def keyterms(self) -> dict[str, Any]:
        return with_labels(self.stored, self.after)


def _unordered(labelled: LabelledTerms) -> tuple[object, ...]:
    """Synthetic `_source` sorts arrays."""
    return labelled.terms, {*labelled.labels}, {*labelled.aliases}, {*labelled.rules}


@dataclass(frozen=True, slots=True)
class Relabelled:
    """`skipped` says which indices or documents could not be written, and why."""

    documents: int
    revision: int
    skipped: list[str]


def under_rules(hit: Hit, stored: dict[str, Any], rules: Rules) -> Change:
    before = LabelledTerms.from_json(stored)
    after = rules.apply(before.uncurated or before, stored.get("language", ""))
    return Change(hit, stored, before, after)


def changes(
    cluster: Cluster, destination: str, rules: Rules, source: Sequence[str] = ()
) -> Iterator[list[Change]]:
    """What `rules` would change, a page at a time. `source` names other fields to read."""
    outdated = _possibly_outdated(cluster, destination, rules)
    # Not by its name: a pattern may also match another job's copies, which have their own rules.
    for index in resolve_indices(cluster, Job(destination)):
        yield from _changes_in(cluster, index, rules, outdated, source)


def _changes_in(
    cluster: Cluster,
    index: ConcreteIndex,
    rules: Rules,
    outdated: Query,
    source: Sequence[str] = (),
) -> Iterator[list[Change]]:
    wanted = {"_source": [FIELD, *source], "seq_no_primary_term": True}
    body = {"query": every(index.filter, outdated), **wanted}
    for hits in pages(cluster, index.name, body, min(_PAGE, index.largest_page)):
        page = []
        for hit in hits:
            with suppress(InputError):  # a run reports it
                page.append(under_rules(hit, stored_in(hit), rules))
        if page := [change for change in page if change.matters]:
            yield page


def relabel(cluster: Cluster, destination: str) -> Relabelled:
    """Find the documents that the saved rules would change, and write their new labels.

    It is safe beside a run, the owner's writes and other curators: it repeats until none is behind.
    """
    written = 0

    def attempt() -> Relabelled:
        nonlocal written
        rules = load_rules(cluster, destination)
        may_refresh(cluster, destination)
        outdated = _possibly_outdated(cluster, destination, rules)
        outcomes: list[Outcome] = []
        skipped: list[str] = []
        for index in resolve_indices(cluster, Job(destination)):
            try:
                for page in _changes_in(cluster, index, rules, outdated):
                    outcomes += _write(cluster, index, page, skipped)
            except (safety.Unsafe, Refusal) as error:
                skipped.append(str(error))
        if done := sum(outcome.ok for outcome in outcomes):
            written += done
            may_refresh(cluster, destination)
        missed = any(map(is_superseded, outcomes))
        if missed or load_rules(cluster, destination).revision != rules.revision:
            raise Transient(
                ClusterError("Documents kept changing under the rules. The next run mends them.")
            )
        return Relabelled(written, rules.revision, skipped)

    return cluster.retry(attempt)


def _write(
    cluster: Cluster, index: ConcreteIndex, page: list[Change], skipped: list[str]
) -> list[Outcome]:
    safety.check_mapping(index)
    put_mapping(cluster, index)
    outcomes = write_objects(cluster, index, [Write(c.hit, c.keyterms) for c in page])
    for change, outcome in zip(page, outcomes, strict=True):
        if reason := failure_of(outcome):
            skipped.append(f'"{change.hit["_id"]}" in "{index.name}": {reason}')
    return outcomes


def _possibly_outdated(cluster: Cluster, destination: str, rules: Rules) -> Query:
    """The documents with a label or key that a rule covers, or changed by a rule that is gone."""
    gone = applied_rules(cluster, destination) - {rule.number for rule in rules.rules}
    wanted: dict[str, Collection[int | str]] = {
        FLAGS: [f"{RULE_FLAG}{number}" for number in gone],
        FORMAT_1_RULES: gone,
        LABELS: _outdated_labels(cluster, destination, rules),
        KEYS: {
            term_key(phrase, language)
            for rule in rules.rules
            for phrase in rule.phrases
            for language in LANGUAGES
            if rules.curate(phrase, language).label is None
        },
    }
    return any_of(*({"terms": {field: list(values)}} for field, values in wanted.items() if values))


def _outdated_labels(cluster: Cluster, destination: str, rules: Rules) -> set[str]:
    # An automatic rule names its label exactly.
    exact = {rule.term for rule in rules.rules if rule.is_automatic}
    typed = {p for r in rules.rules if not r.is_automatic for p in r.phrases}
    variants = Registry(cluster, destination).find(typed).values()
    return {
        label
        for label in exact.union(typed, *variants)
        if any(rules.curate(label, language).label != label for language in LANGUAGES)
    }

"""Brings the documents that are already labelled into line with the rules, with no extraction."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from features.keys import term_key
from features.language import LANGUAGES
from indexer.cluster import Cluster, Outcome, Refusal
from indexer.cluster.documents import Hit, Query, any_of, every, may_refresh, pages
from indexer.errors import ClusterError, InputError
from indexer.labels.counts import LabelCounts, applied_rules, in_parts
from indexer.labels.registry import Registry
from indexer.labels.rule_store import load_rules
from indexer.labels.rules import CHAINED, Rules
from indexer.retry import Transient
from indexer.stored import safety
from indexer.stored.jobs import Job
from indexer.stored.keyterms import (
    FIELD,
    FLAGS,
    FORMAT_1_RULES,
    HIDDEN,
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
    lists = labelled.labels, labelled.hidden, labelled.aliases, labelled.rules
    return labelled.terms, *map(set, lists)


@dataclass(frozen=True, slots=True)
class Relabelled:
    """`skipped` says which indices or documents could not be written, and why."""

    documents: int
    revision: int
    skipped: list[str]


def under_rules(hit: Hit, stored: dict[str, Any], rules: Rules) -> Change:
    before = LabelledTerms.from_json(stored)
    # `enrich` has no id, and an object that is brought to it keeps the edits that it has.
    id = hit.get("_id") or rules.edited_document(before.rules)
    after = rules.apply(before.uncurated or before, stored.get("language", ""), id)
    return Change(hit, stored, before, after)


def with_edits(hit: Hit, fresh: dict[str, Any], rules: Rules) -> dict[str, Any]:
    """A fresh object, with the labels that curators added to this document or removed from it."""
    return under_rules(hit, fresh, rules).keyterms if hit.get("_id") in rules.edits else fresh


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
    """The documents that a rule names or covers, and those changed by a rule that is gone."""
    gone = applied_rules(cluster, destination) - {rule.number for rule in rules.rules}
    hidden = LabelCounts(cluster, destination, HIDDEN).everything()
    wanted: dict[str, Iterable[str]] = {
        "_id": rules.edits,
        FLAGS: (f"{RULE_FLAG}{number}" for number in gone),
        FORMAT_1_RULES: map(str, gone),
        LABELS: _outdated(_covered_labels(cluster, destination, rules), rules, are_hidden=False),
        HIDDEN: _outdated(hidden, rules, are_hidden=True),
        KEYS: {
            term_key(phrase, language)
            for language in LANGUAGES
            for rule in rules.rules
            if rule.action in CHAINED
            for phrase in rule.phrases
            if rules.curate(phrase, language).label is None
        },
    }
    return any_of(
        *({"terms": {field: some}} for field, values in wanted.items() for some in in_parts(values))
    )


def _covered_labels(cluster: Cluster, destination: str, rules: Rules) -> Iterable[str]:
    if rules.publishing:
        return LabelCounts(cluster, destination).everything()
    covering = [rule for rule in rules.rules if rule.action in (*CHAINED, "hide")]
    phrases = {phrase for rule in covering for phrase in rule.phrases}
    return phrases | Registry(cluster, destination).in_any_language(phrases)


def _outdated(labels: Iterable[str], rules: Rules, are_hidden: bool) -> set[str]:
    labels = list(labels)
    return {
        label
        for language in LANGUAGES
        for label in labels
        if rules.curate(label, language).label != label
        or bool(rules.hiding(label, language)) != are_hidden
    }

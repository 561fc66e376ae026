"""Brings the documents that are already labelled into line with the rules, with no extraction."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from features.keys import term_key
from features.language import LANGUAGES
from indexer.cluster import Cluster
from indexer.corpus.counts import EVERYTHING, LABELS, MAX_VALUES, Counter
from indexer.corpus.jobs import Job
from indexer.corpus.labelled import Labelled
from indexer.corpus.queries import Hit, Query, any_of, every, pages
from indexer.corpus.registry import Registry
from indexer.corpus.rulebook import load_rules
from indexer.corpus.rules import Rules
from indexer.errors import ClusterError
from indexer.retry import Transient, retry
from indexer.sync.payload import FIELD, labelled_fields, stored_in
from indexer.sync.source import may_refresh, parts_for
from indexer.sync.write_back import count_written, send, update_of

_RULES = "keyterms.rules"
_PAGE = 1000


@dataclass(frozen=True, slots=True)
class Change:
    hit: Hit
    before: Labelled
    after: Labelled


@dataclass(frozen=True, slots=True)
class Relabelled:
    documents: int
    revision: int


def changes(
    cluster: Cluster, collection: str, rules: Rules, source: Sequence[str] = ()
) -> Iterator[list[Change]]:
    """What `rules` would change, a page at a time. `source` names other fields to read."""
    suspects = _suspects(cluster, collection, rules)
    wanted = {"_source": [FIELD, *source], "seq_no_primary_term": True}
    # Not by its name: a pattern may also match another job's copies, which have their own rules.
    for part in parts_for(cluster, Job(collection)):
        body = {"query": every(part.filter, suspects), **wanted}
        for hits in pages(cluster, part.name, body, min(_PAGE, part.largest_page)):
            page = (_change(hit, rules) for hit in hits)
            yield [change for change in page if change.before.to_json() != change.after.to_json()]


def relabel(cluster: Cluster, collection: str) -> Relabelled:
    """Safe beside a run, the owner's writes and other curators: it goes on until none is behind."""
    written = 0

    def attempt() -> Relabelled:
        nonlocal written
        rules, missed = load_rules(cluster, collection), 0
        may_refresh(cluster, collection)
        before = written
        for page in changes(cluster, collection, rules):
            actions = [update_of(change.hit, labelled_fields(change.after)) for change in page]
            done = count_written(actions, send(cluster, actions))
            written, missed = written + done, missed + len(page) - done
        if written > before:
            may_refresh(cluster, collection)
        if missed or load_rules(cluster, collection).revision != rules.revision:
            raise Transient(
                ClusterError("Documents kept changing under the rules. The next run mends them.")
            )
        return Relabelled(written, rules.revision)

    return retry(attempt, cluster.settings.retry_seconds)


def _change(hit: Hit, rules: Rules) -> Change:
    stored = stored_in(hit)
    before = Labelled.from_json(stored)
    return Change(hit, before, rules.apply(before.uncurated or before, stored.get("language", "")))


def _suspects(cluster: Cluster, collection: str, rules: Rules) -> Query:
    """The documents that show what a rule would change, or were changed by one that is gone."""
    applied = Counter(cluster, collection, _RULES).commonest(EVERYTHING, MAX_VALUES).values
    wanted: dict[str, Collection[int | str]] = {
        _RULES: set(map(int, applied)) - {rule.number for rule in rules.rules},
        LABELS: _outdated_labels(cluster, collection, rules),
        "keyterms.keys": {
            term_key(rule.term, language)
            for rule in rules.rules
            for language in LANGUAGES
            if rules.fate(rule.term, language).label is None
        },
    }
    return any_of(*({"terms": {field: list(values)}} for field, values in wanted.items() if values))


def _outdated_labels(cluster: Cluster, collection: str, rules: Rules) -> set[str]:
    # An automatic rule names its label exactly.
    exact = {rule.term for rule in rules.rules if rule.is_automatic}
    typed = {p for r in rules.rules if not r.is_automatic for p in (r.term, r.target) if p}
    variants = Registry(cluster, collection).find(typed).values()
    return {
        label
        for label in exact.union(typed, *variants)
        if any(rules.fate(label, language).label != label for language in LANGUAGES)
    }

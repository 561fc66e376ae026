"""Block, merge and rename labels: preview a rule, save it, apply it to old documents, undo it.

`add_rules` is a rule's whole path. It is put into the collection's own labels (`lookup`), saved
(`rule_store`), and applied to the documents that are already labelled (`relabel`). Runs apply it to
new documents (`assign`). Both get its effect on a document from `Rules.apply`.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

from features.keys import term_key
from indexer.cluster import Cluster
from indexer.cluster.documents import may_refresh
from indexer.errors import ClusterError, UsageError
from indexer.labels.automatic import (
    update_automatic_rules,
)
from indexer.labels.lookup import Lookup
from indexer.labels.migration import migrate
from indexer.labels.overlap import check_other_names
from indexer.labels.relabel import Change, Relabelled, changes, relabel
from indexer.labels.renewal import follow_filters, jobs_elsewhere
from indexer.labels.rule_store import change_rules, load_rules
from indexer.labels.rules import Rule, Rules
from indexer.readers.records import values_at
from indexer.stored.jobs import job_for, list_jobs, saved_job
from indexer.stored.safety import check_shards
from indexer.stored.shards import resolve_indices, shards_of

SAMPLES = 10
_NAMED = 20


@dataclass(frozen=True, slots=True)
class RelabelSample:
    id: str
    title: str
    before: Sequence[str]
    after: Sequence[str]


@dataclass(frozen=True, slots=True)
class RulePreview:
    """`rules` are as they would be saved, with the collection's own labels."""

    rules: Sequence[Rule]
    documents: int
    samples: Sequence[RelabelSample]


@dataclass(frozen=True, slots=True)
class RuleOutcome:
    """`skipped` says what could not be relabelled, and why. The rules are saved all the same."""

    rules: Sequence[Rule]
    documents: int
    skipped: Sequence[str] = ()


def collection_of(cluster: Cluster, index: str) -> str:
    """The name under which runs look for this index's rules."""
    destination = job_for(cluster, index).destination
    jobs = list_jobs(cluster)
    if all(job.destination != destination for job in jobs):
        known = ", ".join(f'"{job.index}"' for job in jobs)
        raise UsageError(
            f'Nothing has been run under the name "{index}", so its rules would not be used.\n'
            + (f"Give one of {known}, or run" if known else "First run")
            + f": keyterms run {index}"
        )
    return destination


def preview(
    cluster: Cluster, index: str, rules: Sequence[Rule], as_written: bool = False
) -> RulePreview:
    """What `add_rules` would do. Nothing is written."""
    destination = collection_of(cluster, index)
    current = load_rules(cluster, destination)
    new = _new_rules(cluster, destination, rules, as_written)
    titles = job_for(cluster, index).fields.paths["title"]
    count = 0
    samples: list[RelabelSample] = []
    for change in chain.from_iterable(
        changes(cluster, destination, _with_added(current, new), titles)
    ):
        count += 1
        # A block also takes a weak term out of `terms`, which shows in no label.
        if len(samples) < SAMPLES and change.before.labels != change.after.labels:
            samples.append(_sample(change, titles))
    return RulePreview(new, count, samples)


def add_rules(
    cluster: Cluster, index: str, rules: Sequence[Rule], as_written: bool = False
) -> RuleOutcome:
    """Save the rules and apply them. Imported ones are taken `as_written`."""
    destination = _checked_destination(cluster, index)
    new = _new_rules(cluster, destination, rules, as_written)
    saved = change_rules(cluster, destination, lambda current: _with_added(current, new))
    numbered = {_unnumbered(rule): rule for rule in saved.rules}
    done = _relabel_collection(cluster, index, destination)
    return RuleOutcome([numbered[rule] for rule in new], done.documents, done.skipped)


def undo_rule(cluster: Cluster, index: str, number: int) -> RuleOutcome:
    destination = _checked_destination(cluster, index)
    undone = [rule for rule in load_rules(cluster, destination).rules if rule.number == number]
    if not undone:
        raise UsageError(f'"{index}" has no rule {number}. See: keyterms curate list {index}')
    keep = [Rule("keep", rule.term) for rule in undone if rule.is_automatic]
    change_rules(cluster, destination, lambda current: current.changed(keep, remove=undone))
    done = _relabel_collection(cluster, index, destination)
    return RuleOutcome(undone, done.documents, done.skipped)


def check_none_skipped(skipped: Sequence[str]) -> None:
    if skipped:
        more = [f"And {len(skipped) - _NAMED:,} more."] * (len(skipped) > _NAMED)
        lines = ["Some documents do not follow the curation rules yet.", *skipped[:_NAMED], *more]
        raise ClusterError("\n".join([*lines, "Once that is mended, the next run relabels them."]))


def settle(cluster: Cluster, destination: str, since: int | None = None, full: bool = False) -> int:
    """After a run's writes, relabel what it wrote under rules that have changed meanwhile.

    `since` is the revision of the rules that the last call returned. With none, the automatic rules
    are updated first, and all documents are checked. Raises, at its end, if it had to skip any.
    """
    if since is None:
        may_refresh(cluster, destination)
        rules = update_automatic_rules(cluster, destination, full)
    else:
        rules = load_rules(cluster, destination)
    if rules.revision == (since or 0):
        return rules.revision
    done = relabel(cluster, destination)
    check_none_skipped(done.skipped)
    return done.revision


def _relabel_collection(cluster: Cluster, index: str, destination: str) -> Relabelled:
    """A rebuilt index shares the rules, and must follow them before an alias is moved to it."""
    done = relabel(cluster, destination)
    for other in jobs_elsewhere(cluster, job_for(cluster, index)):
        with suppress(ClusterError):  # its own next run reports it
            relabel(cluster, other.destination)
    return done


def _checked_destination(cluster: Cluster, index: str) -> str:
    """Raises if the index has become unsafe to update. Of several, `relabel` skips such a one."""
    destination = collection_of(cluster, index)
    migrate(cluster, destination)
    if (job := saved_job(cluster, destination)) and not job.into:
        check_other_names(cluster, job)
        follow_filters(cluster, destination)
        if len(indices := resolve_indices(cluster, job)) == 1:
            shards = shards_of(cluster, job, indices, may_refresh(cluster, destination))
            check_shards(cluster, shards, shards)
    return destination


def _with_added(current: Rules, new: Sequence[Rule]) -> Rules:
    """A curator's rule about an acronym replaces the automatic link for it."""
    named = {term_key(rule.term) for rule in new}
    links = [r for r in current.rules if r.action == "link" and term_key(r.term) in named]
    return current.changed(new, remove=links)


def _new_rules(
    cluster: Cluster, destination: str, rules: Sequence[Rule], as_written: bool
) -> list[Rule]:
    current = load_rules(cluster, destination)
    if as_written:
        known = set(map(_unnumbered, current.rules))
        return [rule for rule in map(_unnumbered, rules) if rule not in known]
    curated = Rules(rule for rule in current.rules if not rule.is_automatic)
    lookup = Lookup(cluster, destination)
    return [_resolved(_unnumbered(rule), curated, lookup) for rule in rules]


def _resolved(rule: Rule, curated: Rules, lookup: Lookup) -> Rule:
    """The rule, spelled with the collection's own labels. Raises if an earlier rule covers it."""
    result = curated.curate(rule.term, "en")
    if result.label is None or term_key(result.label) != term_key(rule.term):
        raise _overruled(rule.term, result.rules, curated)
    if rule.target and (target := curated.curate(rule.target, "en")).label is None:
        raise _overruled(rule.target, target.rules, curated)
    if rule.action == "block":
        return replace(rule, term=lookup.label(rule.term) or rule.term)
    if rule.action != "merge":
        return rule
    label = lookup.label(rule.target) or rule.target
    # Merging back the other way is a change of mind.
    return rule if term_key(label) == term_key(rule.term) else replace(rule, target=label)


def _overruled(phrase: str, numbers: Sequence[int], rules: Rules) -> UsageError:
    rule = next(rule for rule in rules.rules if rule.number == numbers[-1])
    return UsageError(
        f'Rule {rule.number} already covers "{phrase}": {rule.describe()}.\n'
        f"To change that, first run: keyterms curate undo INDEX {rule.number}"
    )


def _unnumbered(rule: Rule) -> Rule:
    return replace(rule, number=0)


def _sample(change: Change, titles: Sequence[str]) -> RelabelSample:
    source = change.hit["_source"]
    title = " ".join(str(value) for path in titles for value in values_at(source, path))
    return RelabelSample(change.hit["_id"], title, change.before.labels, change.after.labels)

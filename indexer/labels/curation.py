"""Curation: preview a rule, save it, apply it to the documents, and undo it.

`add_rules` is a rule's whole path. It is put into the collection's own labels (`intake`), saved
(`rule_store`), and applied to the documents that are already labelled (`relabel`). Runs apply it to
new documents (`assign`). Both get its effect on a document from `Rules.apply`.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from indexer.cluster import Cluster
from indexer.cluster.documents import may_refresh
from indexer.errors import ClusterError, UsageError
from indexer.labels.automatic import update_automatic_rules
from indexer.labels.intake import Intake, take_in
from indexer.labels.migration import migrate
from indexer.labels.overlap import check_other_names
from indexer.labels.relabel import Change, Relabelled, changes, relabel
from indexer.labels.renewal import follow_filters, jobs_elsewhere
from indexer.labels.repeats import without_repeats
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
    """`rules` are as they would be saved, with the collection's own labels.

    Of the `documents` that would change, `relabelled` get other labels in the facet, and
    `weak_terms` only lose or regain a term that is none of their labels.
    """

    rules: Sequence[Rule]
    documents: int
    samples: Sequence[RelabelSample]
    relabelled: int
    weak_terms: int
    warnings: Sequence[str]


@dataclass(frozen=True, slots=True)
class RuleOutcome:
    """`skipped` says what could not be relabelled, and why. The rules are saved all the same."""

    rules: Sequence[Rule]
    documents: int
    skipped: Sequence[str] = ()
    warnings: Sequence[str] = ()


def require_destination(cluster: Cluster, index: str) -> str:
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
    destination = require_destination(cluster, index)
    current = load_rules(cluster, destination)
    new = take_in(cluster, destination, current, rules, as_written, dry_run=True)
    return _preview(cluster, index, current.changed(new.rules), new)


def preview_undo(cluster: Cluster, index: str, number: int) -> RulePreview:
    current = load_rules(cluster, require_destination(cluster, index))
    undone = _numbered(current, number, index)
    return _preview(cluster, index, current.without(number), Intake(undone, []))


def _preview(cluster: Cluster, index: str, after: Rules, about: Intake) -> RulePreview:
    job = job_for(cluster, index)
    titles = job.fields.paths["title"]
    documents = relabelled = weak_terms = 0
    samples: list[RelabelSample] = []
    for change in chain.from_iterable(changes(cluster, job.destination, after, titles)):
        documents += 1
        if {*change.before.labels} == {*change.after.labels}:
            weak_terms += change.before.terms != change.after.terms
            continue
        relabelled += 1
        if len(samples) < SAMPLES:
            samples.append(_sample(change, titles))
    return RulePreview(about.rules, documents, samples, relabelled, weak_terms, about.warnings)


def add_rules(
    cluster: Cluster, index: str, rules: Sequence[Rule], as_written: bool = False
) -> RuleOutcome:
    """Save the rules that are new, and apply them. Imported ones are taken `as_written`."""
    destination = _checked_destination(cluster, index)
    new = take_in(cluster, destination, load_rules(cluster, destination), rules, as_written)
    last_before = 0

    def with_new(current: Rules) -> Rules:
        nonlocal last_before
        last_before = current.last_number
        # A second click may have saved them meanwhile.
        return current.changed(without_repeats(current, new.rules, new.language, as_written))

    saved = change_rules(cluster, destination, with_new)
    done = _relabel_collection(cluster, index, destination)
    added = [rule for rule in saved.rules if rule.number > last_before]
    return RuleOutcome(added, done.documents, done.skipped, new.warnings)


def undo_rule(cluster: Cluster, index: str, number: int) -> RuleOutcome:
    """To undo a rule again only finishes the relabelling, and the outcome has no rule."""
    destination = _checked_destination(cluster, index)
    undone = _numbered(load_rules(cluster, destination), number, index)
    change_rules(cluster, destination, lambda now: now.without(number))
    done = _relabel_collection(cluster, index, destination)
    return RuleOutcome(undone, done.documents, done.skipped)


def publish(cluster: Cluster, index: str, approved_only: bool) -> RuleOutcome:
    if approved_only:
        return add_rules(cluster, index, [Rule("publish")])
    rule = load_rules(cluster, require_destination(cluster, index)).publishing
    return undo_rule(cluster, index, rule.number) if rule else RuleOutcome([], 0)


def _numbered(rules: Rules, number: int, index: str) -> list[Rule]:
    """The rule of this number, unless it is no longer in force."""
    if not 0 < number <= rules.last_number:
        raise UsageError(f'"{index}" has no rule {number}. See: keyterms curate list {index}')
    return [rule for rule in rules.rules if rule.number == number]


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
    destination = require_destination(cluster, index)
    migrate(cluster, destination)
    if (job := saved_job(cluster, destination)) and not job.into:
        check_other_names(cluster, job)
        follow_filters(cluster, destination)
        if len(indices := resolve_indices(cluster, job)) == 1:
            shards = shards_of(cluster, job, indices, may_refresh(cluster, destination))
            check_shards(cluster, shards, shards)
    return destination


def _sample(change: Change, titles: Sequence[str]) -> RelabelSample:
    source = change.hit["_source"]
    title = " ".join(str(value) for path in titles for value in values_at(source, path))
    return RelabelSample(change.hit["_id"], title, change.before.labels, change.after.labels)

"""Block, merge and rename labels: preview a rule, save it, apply it to old documents, undo it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from indexer.cluster import Cluster
from indexer.errors import ClusterError, UsageError
from indexer.labels.automatic import (
    find_links,
    find_respellings,
    is_disputed,
    is_undefined,
    senses_by_acronym,
)
from indexer.labels.counts import LabelCounts
from indexer.labels.lookup import Lookup
from indexer.labels.overlap import check_other_names
from indexer.labels.registry import Registry, Variants
from indexer.labels.relabel import Change, changes, relabel
from indexer.labels.renewal import follow_filters, serves_other_indices
from indexer.labels.rule_store import change_rules, load_rules
from indexer.labels.rules import Rule, Rules
from indexer.readers.records import values_at
from indexer.stored.aliases import scope_of
from indexer.stored.jobs import Job, job_for, list_jobs, saved_job
from indexer.stored.safety import check_shards
from indexer.stored.shards import may_refresh, resolve_indices, shards_of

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
    collection = job_for(cluster, index).destination
    jobs = list_jobs(cluster)
    if all(job.destination != collection for job in jobs):
        known = ", ".join(f'"{job.index}"' for job in jobs)
        raise UsageError(
            f'Nothing has been run under the name "{index}", so its rules would not be used.\n'
            + (f"Give one of {known}, or run" if known else "First run")
            + f": keyterms run {index}"
        )
    return collection


def preview(
    cluster: Cluster, index: str, rules: Sequence[Rule], as_written: bool = False
) -> RulePreview:
    """What `add_rules` would do. Nothing is written."""
    collection = collection_of(cluster, index)
    current = load_rules(cluster, collection)
    new = _new_rules(cluster, collection, rules, as_written)
    titles = job_for(cluster, index).fields.paths["title"]
    count = 0
    samples: list[RelabelSample] = []
    for change in chain.from_iterable(changes(cluster, collection, _with(current, new), titles)):
        count += 1
        # A block also takes a weak term out of `terms`, which shows in no label.
        if len(samples) < SAMPLES and change.before.labels != change.after.labels:
            samples.append(_sample(change, titles))
    return RulePreview(new, count, samples)


def add_rules(
    cluster: Cluster, index: str, rules: Sequence[Rule], as_written: bool = False
) -> RuleOutcome:
    """Save the rules and apply them. Imported ones are taken `as_written`."""
    collection = _writable(cluster, index)
    new = _new_rules(cluster, collection, rules, as_written)
    saved = change_rules(cluster, collection, lambda current: _with(current, new))
    numbered = {_unnumbered(rule): rule for rule in saved.rules}
    done = relabel(cluster, collection)
    return RuleOutcome([numbered[rule] for rule in new], done.documents, done.skipped)


def undo_rule(cluster: Cluster, index: str, number: int) -> RuleOutcome:
    collection = _writable(cluster, index)
    undone = [rule for rule in load_rules(cluster, collection).rules if rule.number == number]
    if not undone:
        raise UsageError(f'"{index}" has no rule {number}. See: keyterms curate list {index}')
    keep = [Rule("keep", rule.term) for rule in undone if rule.is_automatic]
    change_rules(cluster, collection, lambda current: current.changed(keep, remove=undone))
    done = relabel(cluster, collection)
    return RuleOutcome(undone, done.documents, done.skipped)


def check_none_skipped(skipped: Sequence[str]) -> None:
    if skipped:
        more = [f"And {len(skipped) - _NAMED:,} more."] * (len(skipped) > _NAMED)
        lines = ["Some documents do not follow the curation rules yet.", *skipped[:_NAMED], *more]
        raise ClusterError("\n".join([*lines, "Once that is mended, the next run relabels them."]))


def settle(cluster: Cluster, collection: str, since: int | None = None, full: bool = False) -> int:
    """After a run's writes: mend those made under rules that have changed since that revision.

    With no revision, check all, and first bring the automatic rules up to date.
    Returns the revision to give next time. Raises, at its end, if it had to skip anything.
    """
    if since is None:
        may_refresh(cluster, collection)
        rules = _update_automatic(cluster, collection, full)
    else:
        rules = load_rules(cluster, collection)
    if rules.revision == (since or 0):
        return rules.revision
    done = relabel(cluster, collection)
    check_none_skipped(done.skipped)
    return done.revision


def _writable(cluster: Cluster, index: str) -> str:
    """An index may have become unsafe to update since its last run. One of several is skipped."""
    collection = collection_of(cluster, index)
    if (job := saved_job(cluster, collection)) and not job.into:
        check_other_names(cluster, job)
        follow_filters(cluster, collection)
        if len(parts := resolve_indices(cluster, job)) == 1:
            shards = shards_of(cluster, job, parts, may_refresh(cluster, collection))
            check_shards(cluster, shards, shards)
    return collection


def _update_automatic(cluster: Cluster, collection: str, full: bool) -> Rules:
    """Links follow the evidence. A label is respelled once at most, and never a curator's."""
    senses = senses_by_acronym(cluster, collection)
    found = find_links(Registry(cluster, collection), senses)
    found += find_respellings(cluster, collection)
    # What these documents lack, the collection's other indices may hold.
    sees_all = not serves_other_indices(cluster, Job(collection))

    def updated(current: Rules) -> Rules:
        ended = {
            link
            for link in current.rules
            if link.action == "link"
            and (is_disputed(link, senses) or (sees_all and is_undefined(link, senses, current)))
        }
        if full and sees_all:
            ended.update(_unused_respellings(cluster, collection, current))
        named = {_folded(rule.term) for rule in current.rules if rule not in ended}
        named |= {_folded(rule.target) for rule in current.rules if rule.action != "link"}
        return current.changed([r for r in found if _folded(r.term) not in named], remove=ended)

    return change_rules(cluster, collection, updated)


def _unused_respellings(cluster: Cluster, collection: str, rules: Rules) -> list[Rule]:
    """Those of a label that no document has any more."""
    labels = {
        rule: label
        for rule in rules.rules
        if rule.action == "respell" and (label := rules.fate(rule.target, "en").label)
    }
    counter = LabelCounts(cluster, collection, scope=scope_of(cluster, collection))
    in_use = counter.of({*labels.values(), *(rule.term for rule in labels)})
    return [rule for rule, label in labels.items() if in_use.keys().isdisjoint((label, rule.term))]


def _with(current: Rules, new: Sequence[Rule]) -> Rules:
    """A curator's word on an acronym replaces its link."""
    named = {_folded(rule.term) for rule in new}
    links = [r for r in current.rules if r.action == "link" and _folded(r.term) in named]
    return current.changed(new, remove=links)


def _new_rules(
    cluster: Cluster, collection: str, rules: Sequence[Rule], as_written: bool
) -> list[Rule]:
    current = load_rules(cluster, collection)
    if as_written:
        known = set(map(_unnumbered, current.rules))
        return [rule for rule in map(_unnumbered, rules) if rule not in known]
    curated = Rules(rule for rule in current.rules if not rule.is_automatic)
    lookup = Lookup(cluster, collection)
    return [_resolved(_unnumbered(rule), curated, lookup) for rule in rules]


def _resolved(rule: Rule, curated: Rules, lookup: Lookup) -> Rule:
    """The rule in the collection's own labels, unless an earlier one stands in its way."""
    fate = curated.fate(rule.term, "en")
    if fate.label is None or not _same(fate.label, rule.term):
        raise _overruled(rule.term, fate.rules, curated)
    if rule.target and (target := curated.fate(rule.target, "en")).label is None:
        raise _overruled(rule.target, target.rules, curated)
    if rule.action == "block":
        return replace(rule, term=lookup.label(rule.term) or rule.term)
    if rule.action != "merge":
        return rule
    label = lookup.label(rule.target) or rule.target
    # Merging back the other way is a change of mind.
    return rule if _same(label, rule.term) else replace(rule, target=label)


def _overruled(phrase: str, numbers: Sequence[int], rules: Rules) -> UsageError:
    rule = next(rule for rule in rules.rules if rule.number == numbers[-1])
    return UsageError(
        f'Rule {rule.number} already covers "{phrase}": {rule.describe()}.\n'
        f"To change that, first run: keyterms curate undo INDEX {rule.number}"
    )


def _same(one: str, other: str) -> bool:
    return not set(Variants.of(one, "en")).isdisjoint(Variants.of(other, "en"))


def _folded(phrase: str) -> str:
    return Variants.of(phrase, "en").folded


def _unnumbered(rule: Rule) -> Rule:
    return replace(rule, number=0)


def _sample(change: Change, titles: Sequence[str]) -> RelabelSample:
    source = change.hit["_source"]
    title = " ".join(str(value) for path in titles for value in values_at(source, path))
    return RelabelSample(change.hit["_id"], title, change.before.labels, change.after.labels)

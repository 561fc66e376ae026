"""Gives a name fresh labels when it stands for other documents than those they came from.

Curators' rules and the vocabulary stay. Labels, acronym links and respellings come from documents,
and go with them.
"""

import logging
from dataclasses import replace

from indexer.cluster import Cluster
from indexer.cluster.blobs import delete_blob, find_blob, get_blob, put_blob
from indexer.cluster.documents import digest, equal, every, index_uuids
from indexer.cluster.state import StateIndex
from indexer.labels.collections import (
    collection_for,
    is_in_use,
    membership_of,
    memberships_of,
    new_membership,
    other_names,
    save_membership,
)
from indexer.labels.counts import applied_rules
from indexer.labels.registry import delete_labels
from indexer.labels.rule_store import change_rules, delete_rules, load_rules, seed_rules
from indexer.labels.rules import Rule, Rules
from indexer.stored.aliases import filters_digest, meant_indices, scope_of, uuids_of
from indexer.stored.blob_names import LEARNED, VOCABULARY
from indexer.stored.jobs import Job, list_jobs

log = logging.getLogger(__name__)


def follow_filters(cluster: Cluster, name: str) -> None:
    """If an alias's filter has changed, move the name to a new collection, with its rules.

    This also migrates the first release's state, in which all aliases of an index shared one.
    """
    if not (old := membership_of(cluster, name)):
        return
    indices = meant_indices(cluster, name)
    if not indices or filters_digest(indices, name) == old.filters:
        return
    new = replace(new_membership(cluster, name, former=old.collection), rank=old.rank)
    rules = load_rules(cluster, name)
    if rules.rules:
        kept = _own_rules(cluster, name, old.collection, rules)
        seed_rules(cluster, new.collection, Rules(kept, last_number=rules.last_number))
        log.warning(
            '"%s" starts its labels afresh, for the documents of its filter, and keeps %d rule(s). '
            "Check them with: keyterms curate list %s",
            *(name, len(kept), name),
        )
    _pass_on_vocabulary(cluster, old.collection, new.collection)
    save_membership(cluster, name, new)
    if not is_in_use(cluster, old.collection):
        forget_collection(cluster, old.collection)
        for prefix in (VOCABULARY, LEARNED):
            delete_blob(cluster, prefix + old.collection)


def _pass_on_vocabulary(cluster: Cluster, old: str, new: str) -> None:
    """Without what it has learned, which came from the former documents."""
    head = find_blob(cluster, VOCABULARY + old)
    if head and not find_blob(cluster, VOCABULARY + new) and (data := get_blob(cluster, head.name)):
        put_blob(cluster, VOCABULARY + new, data, **head.details)


def _own_rules(cluster: Cluster, name: str, shared: str, rules: Rules) -> list[Rule]:
    """The curators' rules, less those that have changed only another name's documents."""
    others = other_names(cluster, name, meant_indices(cluster, name))
    sharers = [
        o.job.index for o in others if shared in (o.membership.collection, o.membership.former)
    ]
    theirs = {n for other in sharers for n in _applied(cluster, other)} - _applied(cluster, name)
    return [rule for rule in rules.rules if not rule.is_automatic and rule.number not in theirs]


def _applied(cluster: Cluster, name: str) -> set[int]:
    return applied_rules(cluster, name, scope_of(cluster, name))


def follow_indices(cluster: Cluster, job: Job, full: bool) -> None:
    """A full run starts the labels afresh if none of the indices that they came from is left.

    Any other run keeps them, so that a rebuild with the same content moves no label. Call it
    before the job is saved.
    """
    current = _uuids(cluster, job.index)
    collection = collection_for(cluster, job.destination)
    found = StateIndex(cluster, "rules").get(_id(collection))
    origins = found["_source"]["uuids"] if found else _assumed_origins(cluster, job, current)
    if full and current and current.isdisjoint(origins) and not serves_other_indices(cluster, job):
        change_rules(cluster, job.destination, _without_automatic)
        delete_labels(cluster, collection)
        origins = sorted(current)
    if not found or origins != found["_source"]["uuids"]:
        StateIndex(cluster, "rules").put(_id(collection), {"uuids": origins})


def labels_generation(cluster: Cluster, collection: str) -> object:
    """Changes whenever the collection's labels may have been deleted, and so begun afresh."""
    origins = StateIndex(cluster, "rules").get(_id(collection))
    labels = index_uuids(cluster, StateIndex(cluster, "labels").name)
    return origins and origins["_seq_no"], labels


def forget_collection(cluster: Cluster, collection: str) -> None:
    delete_labels(cluster, collection)
    delete_rules(cluster, collection)
    StateIndex(cluster, "objects").delete_matching(equal("collection", collection))
    state = StateIndex(cluster, "rules")
    if state.get(_id(collection)):
        state.delete(_id(collection))


def _id(collection: str) -> str:
    return digest("indices", collection)


def _assumed_origins(cluster: Cluster, job: Job, current: set[str]) -> list[str]:
    """With no record, the saved job tells whether its indices have been replaced."""
    same = every(equal("index", job.index), {"terms": {"uuids": sorted(current)}})
    replaced = membership_of(cluster, job.destination) and not list_jobs(cluster, same)
    return [] if replaced else sorted(current)


def serves_other_indices(cluster: Cluster, job: Job) -> bool:
    """Whether the job's collection also labels indices that the job does not reach."""
    return bool(jobs_elsewhere(cluster, job))


def jobs_elsewhere(cluster: Cluster, job: Job) -> list[Job]:
    """Those of the job's collection that reach other indices, such as a rebuild before its swap."""
    current = _uuids(cluster, job.index)
    collection, jobs = collection_for(cluster, job.destination), list_jobs(cluster)
    memberships = memberships_of(cluster, [other.destination for other in jobs])
    return [
        other
        for other in jobs
        if other.index != job.index and (membership := memberships.get(other.destination))
        if membership.collection == collection and not _uuids(cluster, other.index) <= current
    ]


def _uuids(cluster: Cluster, name: str) -> set[str]:
    return uuids_of(meant_indices(cluster, name))


def _without_automatic(rules: Rules) -> Rules:
    return rules.changed(remove=[rule for rule in rules.saved if rule.is_automatic])

"""Conditional writes into an index that is not ours."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from indexer.cluster import Action, Cluster, Outcome, path
from indexer.corpus.queries import Hit, refused_write
from indexer.sync.payload import FIELD, MAPPING
from indexer.sync.safety import lacks_mapping
from indexer.sync.source import Part

_SUPERSEDED = (HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND)
_THE_DOCUMENTS_FAULT = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
_THE_INDEXS_FAULT = ("index_not_found_exception", "index_closed_exception")


def put_mapping(cluster: Cluster, part: Part) -> None:
    """Before any write, or the owner's dynamic templates would decide what our fields are."""
    if lacks_mapping(part):
        cluster.request("PUT", path(part.name, "_mapping"), body=MAPPING)


def update_of(hit: Hit, fields: Mapping[str, Any]) -> Action:
    """Set these keys of our object, unless the document has changed since it was read."""
    return conditional(hit, {"doc": {FIELD: fields}})


def conditional(hit: Hit, body: Mapping[str, Any]) -> Action:
    version = hit["_seq_no"], hit["_primary_term"]
    return Action("update", hit["_index"], hit["_id"], body, hit.get("_routing"), *version)


def send(cluster: Cluster, actions: Sequence[Action]) -> list[Outcome]:
    """Each outcome is a success, superseded, or that document's failure. Anything else raises."""
    outcomes = cluster.bulk(actions)
    for action, outcome in zip(actions, outcomes, strict=True):
        explained = outcome.ok or outcome.status in (*_SUPERSEDED, *_THE_DOCUMENTS_FAULT)
        if not explained or outcome.kind in _THE_INDEXS_FAULT:
            raise refused_write(action.index, outcome)
    return outcomes


def count_written(actions: Sequence[Action], outcomes: Sequence[Outcome]) -> int:
    """For where no document may fail: it raises unless the rest were superseded."""
    for action, outcome in zip(actions, outcomes, strict=True):
        if not (outcome.ok or is_superseded(outcome)):
            raise refused_write(action.index, outcome)
    return sum(outcome.ok for outcome in outcomes)


def is_superseded(outcome: Outcome) -> bool:
    """Whether someone else wrote or deleted the document first. Their write comes round."""
    return outcome.status in _SUPERSEDED

"""Writes our object into documents that are not ours, and keeps their text and their version.

A document is sent whole, as a real-time get gave it a moment before, under the version that it has.
Any later write or delete by its owner has raised that version, so the engine refuses ours.
"""

import json
import logging
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any, NamedTuple

from indexer.cluster import Action, Cluster, Outcome, Refusal, path
from indexer.cluster.bulk import REQUEST_BYTES
from indexer.cluster.documents import Hit, refused_write
from indexer.errors import ClusterError
from indexer.retry import Transient
from indexer.stored import safety
from indexer.stored.keyterms import FIELD, for_format_1_mapping, for_partial_update
from indexer.stored.shards import ConcreteIndex, replaced, uuid_of
from indexer.stored.source_text import (
    decimal_indexed_as_text,
    documents_in,
    harm_of_update,
    with_object,
)

log = logging.getLogger(__name__)

_SUPERSEDED = (HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND)
_THE_DOCUMENTS_FAULT = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
_THE_INDEXS_FAULT = ("index_not_found_exception", "index_closed_exception")
_LATE = Outcome(HTTPStatus.CONFLICT)
# Until it is known how large the documents are, beside the fields that we read.
_FIRST_DOCUMENTS = 50
_LEAST_FRESH_SECONDS = 2.0
# A partial document can only set the field to null, which stays in the owner's _source.
_REMOVAL = {"script": {"source": f"ctx._source.remove('{FIELD}')"}}
_EXCLUDES_VECTORS = "index.mapping.exclude_source_vectors"


class Write(NamedTuple):
    """`hit` needs its sequence number. With None for `keyterms`, our object is removed."""

    hit: Hit
    keyterms: Mapping[str, Any] | None


def put_mapping(cluster: Cluster, index: ConcreteIndex) -> None:
    """Before any write, or the owner's dynamic templates would decide what our fields are."""
    if not safety.lacks_mapping(index):
        return
    try:
        cluster.request("PUT", path(index.name, "_mapping"), body=safety.mapping_for(index))
    except Refusal as refusal:
        if refusal.status != HTTPStatus.BAD_REQUEST:
            raise
        raise safety.unsafe(index, f"does not take our mapping. {refusal}".rstrip(".")) from None


def write_objects(cluster: Cluster, index: ConcreteIndex, writes: Sequence[Write]) -> list[Outcome]:
    """Each outcome is a success, superseded, or that document's failure. Anything else raises."""
    outcomes: dict[int, Outcome] = {}
    size = _FIRST_DOCUMENTS
    if not writes:
        return []
    safety.check_sees_whole_documents(cluster, index)  # a role may change during a watch
    params, is_partial = _for_whole_source(cluster, index), safety.needs_partial_updates(index)
    if safety.has_format_1_mapping(index):
        writes = [Write(hit, ours and for_format_1_mapping(ours)) for hit, ours in writes]

    def write_next() -> None:
        nonlocal size
        pending = [n for n in range(len(writes)) if n not in outcomes][:size]
        deadline = time.monotonic() + _fresh_seconds(index)
        current = _current(cluster, index, [writes[n].hit for n in pending], params)
        size = 1 + REQUEST_BYTES * len(current) // sum(map(_size, current))
        actions: dict[int, Action] = {}
        for n, document in zip(pending, current, strict=True):
            planned = _planned(index, writes[n], document, is_partial, is_rebuilt=bool(params))
            if isinstance(planned, Action):
                actions[n] = planned
            else:
                outcomes[n] = planned
        for earlier, request in enumerate(_requests(actions)):
            if time.monotonic() > deadline:
                if earlier:
                    return
                size = 1 + len(pending) // 2
                raise Transient(ClusterError(f'"{index.name}" is too slow to write to safely.'))
            answers = dict(zip(request, _send(cluster, index, [*request.values()]), strict=True))
            outcomes.update({n: answer for n, answer in answers.items() if not answer.may_pass})
            if rejected := [answer for answer in answers.values() if answer.may_pass]:
                raise Transient(refused_write(index.name, rejected[0]))

    while len(outcomes) < len(writes):
        cluster.retry(write_next)
    return [outcomes[n] for n in range(len(writes))]


def _size(document: Hit) -> int:
    return len(document.get("_source", b"{}"))


def _fresh_seconds(index: ConcreteIndex) -> float:
    """How old a read may be when its write is sent: an engine soon forgets a delete."""
    given = re.fullmatch(r"(\d+)(s|m|h|d)", index.settings.get("index.gc_deletes", "60s"))
    seconds = 0 if not given else int(given[1]) if given[2] == "s" else 60
    return max(_LEAST_FRESH_SECONDS, seconds / 3)


def _for_whole_source(cluster: Cluster, concrete: ConcreteIndex) -> dict[str, bool]:
    """Elasticsearch 9.2 and later leave vectors out of a `_source`, unless asked for them."""
    if not any(kind.endswith(("_vector", "_vectors")) for kind in safety.field_types(concrete)):
        return {}
    params = {"include_defaults": True, "flat_settings": True}
    found = cluster.request(
        "GET", path(concrete.name, "_settings", _EXCLUDES_VECTORS), params=params
    )
    settings = (kind for index in found.values() for kind in index.values())
    return {"_source_exclude_vectors": False} if {_EXCLUDES_VECTORS: "true"} in settings else {}


def _current(
    cluster: Cluster, index: ConcreteIndex, hits: Sequence[Hit], params: dict[str, bool]
) -> list[Hit]:
    """The documents as they are now. One that is not plain JSON is `{}`."""
    body = {"docs": [address(hit["_id"], hit.get("_routing")) for hit in hits]}
    reply = cluster.request_bytes(path(index.name, "_mget"), body, params=params)
    # A new index of that name may have the same ids and numbers, and lacks our mapping.
    if uuid_of(cluster, index.name) != index.uuid:
        raise replaced(index)
    try:
        documents = list(documents_in(reply))
    except (ValueError, RecursionError):
        if len(hits) == 1:
            return [{}]
        halves = hits[: len(hits) // 2], hits[len(hits) // 2 :]
        return [each for half in halves for each in _current(cluster, index, half, params)]
    if len(documents) != len(hits) or any("error" in document for document in documents):
        cluster.get_many(index.name, body, params={"_source": False})  # waits, or names the cause
        raise Transient(ClusterError(f'"{index.name}" cannot be read. Check the cluster health.'))
    return documents


def address(id: str, routing: str | None) -> dict[str, str]:
    """A document in a multi-get."""
    return {"_id": id} if routing is None else {"_id": id, "routing": routing}


def _planned(
    index: ConcreteIndex, write: Write, current: Hit, is_partial: bool, is_rebuilt: bool
) -> Action | Outcome:
    """The action that makes this write, or why there is none.

    A `_source` that the engine has rebuilt no longer shows how its owner spelled a number.
    """
    hit, keyterms = write
    if not current:
        return _left_alone("Its _source has comments, or is otherwise not plain JSON")
    read = hit["_seq_no"], hit["_primary_term"]
    if (current.get("_seq_no"), current.get("_primary_term")) != read:
        return _LATE
    if is_rebuilt and (
        field := decimal_indexed_as_text(json.loads(current["_source"]), index.mappings)
    ):
        return _left_alone(f'Its _source has lost how the number in "{field}" was spelled')
    id, routing = hit["_id"], hit.get("_routing")
    if is_partial:
        if harm := harm_of_update(current["_source"]):
            return _left_alone(f"This index takes only partial updates, and one would {harm}")
        update = keyterms and for_partial_update(keyterms, hit)
        by_script = keyterms is None and safety.takes_scripts(index)
        body = _REMOVAL if by_script else {"doc": {FIELD: update}}
        return Action("update", index.name, id, body, routing, *read)
    whole = with_object(current["_source"], keyterms)
    # A data stream takes no external versions, neither its owner's nor ours.
    if "_data_stream_timestamp" in index.mappings:
        return Action("index", index.name, id, whole, routing, *read)
    return Action("index", index.name, id, whole, routing, version=current["_version"])


def _left_alone(cause: str) -> Outcome:
    advice = "so it is left alone. To write the key-terms to another index, use --into."
    return Outcome(HTTPStatus.BAD_REQUEST, reason=f"{cause}, {advice}")


def _requests(actions: Mapping[int, Action]) -> Iterator[dict[int, Action]]:
    if in_bulk := {n: a for n, a in actions.items() if not _has_line_breaks(a)}:
        yield in_bulk
    yield from ({n: action} for n, action in actions.items() if n not in in_bulk)


def _has_line_breaks(action: Action) -> bool:
    return isinstance(action.body, bytes) and b"\n" in action.body


def _send(cluster: Cluster, index: ConcreteIndex, actions: list[Action]) -> list[Outcome]:
    # The owner's ingest pipeline has already run on these documents. While the engine waits for a
    # shard, by default for a minute, our read grows old.
    params = {"pipeline": "_none", "timeout": f"{_fresh_seconds(index):.0f}s"}
    with _warning_if_held_up(index, actions):
        outcomes = cluster.write_once(actions, params=params)
    _take_back_created(cluster, actions, outcomes)
    if any(outcome.kind == _THE_INDEXS_FAULT[0] for outcome in outcomes):
        raise replaced(index)
    _check(actions, outcomes, may_pass=True)
    return [_LATE if outcome.result == "created" else outcome for outcome in outcomes]


def _take_back_created(cluster: Cluster, actions: list[Action], outcomes: list[Outcome]) -> None:
    """Created means deleted by the owner while our request was held up, and since forgotten.

    It goes by sequence number: a document that the owner has made since may have a lower version.
    """
    deletions = [
        Action("delete", a.index, a.id, None, a.routing, outcome.seq_no, outcome.primary_term)
        for a, outcome in zip(actions, outcomes, strict=True)
        if outcome.result == "created"
    ]
    send(cluster, deletions)


@contextmanager
def _warning_if_held_up(index: ConcreteIndex, actions: list[Action]) -> Iterator[None]:
    """Nothing shows afterwards whether so late a write has undone a delete, so the user is told."""
    started = time.monotonic()
    try:
        yield
    finally:
        if (seconds := time.monotonic() - started) > 2 * _fresh_seconds(index):
            log.warning(
                'A write to "%s" was held up for %.0f s, and the engine soon forgets a delete '
                "(index.gc_deletes). If any of these was deleted in that time, check it: %s",
                index.name,
                seconds,
                ", ".join(f'"{action.id}"' for action in actions),
            )


def send(cluster: Cluster, actions: Sequence[Action]) -> list[Outcome]:
    """For conditional writes, which can be repeated. The outcomes are as in `write_objects`."""
    outcomes = cluster.bulk(actions)
    _check(actions, outcomes, may_pass=False)
    return outcomes


def _check(actions: Sequence[Action], outcomes: Sequence[Outcome], may_pass: bool) -> None:
    for action, outcome in zip(actions, outcomes, strict=True):
        explained = outcome.ok or outcome.status in (*_SUPERSEDED, *_THE_DOCUMENTS_FAULT)
        if not (explained or (may_pass and outcome.may_pass)) or outcome.kind in _THE_INDEXS_FAULT:
            raise refused_write(action.index, outcome)


def is_superseded(outcome: Outcome) -> bool:
    """Whether someone else wrote or deleted the document first. A run sees their write next."""
    return outcome.status in _SUPERSEDED


def failure_of(outcome: Outcome) -> str:
    """Why the document was not written, if that is its own fault."""
    if outcome.ok or is_superseded(outcome):
        return ""
    refused = f"The cluster refused its update: {outcome.kind} " if outcome.kind else ""
    return refused + outcome.reason

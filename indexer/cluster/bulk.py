"""The writes of a bulk request, and what became of each."""

from collections.abc import Iterable, Iterator
from http import HTTPStatus
from typing import Any, Literal, NamedTuple

from indexer.cluster.refusals import cause, is_worth_repeating
from indexer.cluster.transport import encode

REQUEST_BYTES = 8 * 2**20
_FIRST_FAILURE = HTTPStatus.MULTIPLE_CHOICES.value


class Action(NamedTuple):
    """One write. It always has an id, so a request that was cut off is safe to send again.

    If the first one did arrive, a `create` or a conditional write then answers 409. A body of
    bytes is sent as it is. With a `version`, the document keeps that version and must have no
    higher one.
    """

    operation: Literal["index", "create", "update", "delete"]
    index: str  # type: ignore[assignment]  # hides tuple.index
    id: str
    body: Any = None
    routing: str | None = None
    if_seq_no: int | None = None
    if_primary_term: int | None = None
    version: int | None = None

    @property
    def params(self) -> dict[str, Any]:
        params: dict[str, Any] = {} if self.routing is None else {"routing": self.routing}
        if self.if_seq_no is not None:
            params["if_seq_no"], params["if_primary_term"] = self.if_seq_no, self.if_primary_term
        if self.version is not None:
            params["version"], params["version_type"] = self.version, "external_gte"
        return params

    def to_ndjson(self) -> bytes:
        header = encode({self.operation: {"_index": self.index, "_id": self.id, **self.params}})
        if self.operation == "delete":
            return header + b"\n"
        return b"%b\n%b\n" % (header, encode(self.body))


class Outcome(NamedTuple):
    """`result` is the engine's word, as "created" or "noop"; `kind` is an error's type."""

    status: int
    result: str = ""
    seq_no: int | None = None
    primary_term: int | None = None
    kind: str = ""
    reason: str = ""

    @property
    def ok(self) -> bool:
        return self.status < _FIRST_FAILURE

    @property
    def may_pass(self) -> bool:
        """Whether the cluster, not the document, was at fault."""
        return not self.ok and is_worth_repeating(self.status, self.kind, repeatable=True)

    @classmethod
    def of_item(cls, item: dict[str, Any]) -> "Outcome":
        (fields,) = item.values()
        return cls(
            fields["status"],
            fields.get("result", ""),
            fields.get("_seq_no"),
            fields.get("_primary_term"),
            *cause(fields.get("error")),
        )


def guard_against_creating(index: str) -> bytes:
    """An item that fails and changes nothing.

    The engines create no missing index for a bulk in which one item needs that name to be an alias.
    """
    target = {"_index": index, "_id": "keyterms-guard", "require_alias": True}
    return b'%b\n{"doc":{}}\n' % encode({"update": target})


def requests_of(actions: Iterable[Action]) -> Iterator[list[bytes]]:
    """The encoded actions, in groups of a size that a cluster takes with ease."""
    group: list[bytes] = []
    size = 0
    for action in actions:
        encoded = action.to_ndjson()
        if group and size + len(encoded) > REQUEST_BYTES:
            yield group
            group, size = [], 0
        group.append(encoded)
        size += len(encoded)
    if group:
        yield group

"""The writes of a bulk request, and what became of each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, Literal, Self

from indexer.cluster.failures import cause, is_worth_repeating
from indexer.cluster.wire import encode

REQUEST_BYTES = 8 * 2**20


@dataclass(frozen=True, slots=True)
class Action:
    """One write. It always has an id, so a request that was cut off is safe to send again.

    If the first one did arrive, a `create` or a conditional write then answers 409. A script
    must give the same result when it runs twice.
    """

    operation: Literal["index", "create", "update", "delete"]
    index: str
    id: str
    body: Any = None
    routing: str | None = None
    if_seq_no: int | None = None
    if_primary_term: int | None = None

    def to_ndjson(self) -> bytes:
        target = {
            "_index": self.index,
            "_id": self.id,
            "routing": self.routing,
            "if_seq_no": self.if_seq_no,
            "if_primary_term": self.if_primary_term,
        }
        header = {self.operation: {key: val for key, val in target.items() if val is not None}}
        lines = (header,) if self.operation == "delete" else (header, self.body)
        return b"".join(encode(line) + b"\n" for line in lines)


@dataclass(frozen=True, slots=True)
class Outcome:
    """`result` is the engine's word, as "created" or "noop"; `kind` is an error's type."""

    status: int
    result: str = ""
    seq_no: int | None = None
    primary_term: int | None = None
    kind: str = ""
    reason: str = ""

    @property
    def ok(self) -> bool:
        return self.status < HTTPStatus.MULTIPLE_CHOICES

    @property
    def may_pass(self) -> bool:
        """Whether the cluster, not the document, was at fault."""
        return is_worth_repeating(self.status, self.kind, repeatable=True)

    @classmethod
    def of_item(cls, item: dict[str, Any]) -> Self:
        (fields,) = item.values()
        return cls(
            fields["status"],
            fields.get("result", ""),
            fields.get("_seq_no"),
            fields.get("_primary_term"),
            *cause(fields.get("error")),
        )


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

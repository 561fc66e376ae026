"""One request function for Elasticsearch and OpenSearch, and the few calls built on it."""

import re
import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from http import HTTPStatus
from itertools import count
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from elastic_transport import SerializationError, TlsError, TransportError

from es_templates import compose, load_template
from indexer.cluster import refusals, transport
from indexer.cluster.bulk import Action, Outcome, guard_against_creating, requests_of
from indexer.cluster.refusals import Refusal
from indexer.cluster.subfields import OUR_FIELDS, Subfields
from indexer.cluster.transport import Reply, Request, Sender
from indexer.errors import ClusterError, FormatError, UsageError
from indexer.retry import Transient, retry
from indexer.settings import EngineKind, Settings

Params = Mapping[str, str | int | bool]
T = TypeVar("T")

_EARLY_DROPS = 3
# `GET /` needs a privilege, a proxy may hide it, and a minimal Elasticsearch lacks it.
_NO_ROOT = (403, 404, 405)
# OpenSearch with `awareness.balance`, as on Amazon's domains with a standby zone.
_NEEDS_A_COPY_PER_ZONE = re.compile(r"multiple of total awareness attributes \[(\d+)\]")
_NO_INDEX = "index_not_found_exception"
_NAMES_OUR_FIELD = b'"' + OUR_FIELDS.removesuffix("*").encode()
# The search that follows says why.
_NOT_SHOWN = (400, 403, 404)
# What a bulk would give as one item's outcome.
_ITEM_STATUSES = (400, 403, 404, 409, 413)


def path(*segments: str) -> str:
    """A request's path from names, ids and endpoints, each quoted: `path(index, "_doc", id)`."""
    if "" in segments:
        # Left out of a path, an index's name means every index.
        raise UsageError("An index name or document id is empty. Give one.")
    return "".join(f"/{quote(segment, safe='*,', errors='replace')}" for segment in segments)


class Cluster:
    """Safe to share between threads. Another process calls `connect(cluster.settings)`."""

    def __init__(self, settings: Settings, cancel: threading.Event | None = None) -> None:
        self.settings = settings
        self._cancel = cancel
        self._node = node = transport.node_config(settings)
        host = f"[{node.host}]" if ":" in node.host else node.host
        self.address = f"{node.scheme}://{host}:{node.port}{node.path_prefix}"
        self._has_answered = False
        self._early_drops = count()
        self._checked_state: set[str] = set()
        self._subfields = Subfields(self._our_fields)

    @cached_property
    def kind(self) -> EngineKind:
        """Which engine this is, found out also for a user who may not `GET /`."""
        if self.settings.engine_kind:
            return self.settings.engine_kind
        send = transport.sender(self._node, self.settings.timeout, through="transport")

        def ask(target: str, allow: Collection[int]) -> Reply:
            return self._exchange(send, Request("GET", target), allow, repeatable=True)

        root = ask("/", _NO_ROOT)
        about = root.body if isinstance(root.body, dict) else {}
        if root.status == HTTPStatus.FORBIDDEN and isinstance(root.body, dict):
            # Elasticsearch does not name itself in a 403, but tells any user who they are.
            if not ask("/_security/_authenticate", range(400, 429)).from_elasticsearch:
                return "opensearch"
            # Serverless answers this one with 410, whatever the role.
            ask("/_cluster/health", (403, 408))
        elif not root.from_elasticsearch:
            if "cluster_uuid" not in about:
                raise refusals.not_an_engine(self.address)
            return "opensearch"
        elif about.get("version", {}).get("build_flavor") == "serverless":
            raise refusals.serverless(self.address)
        return "elasticsearch"

    def version(self) -> str | None:
        """The engine's version, where it shows it to this user."""
        about = self.request("GET", "/", allow=_NO_ROOT)
        return str(about["version"]["number"]) if about else None

    def request(
        self,
        method: str,
        path: str,
        *,
        params: Params | None = None,
        body: Any = None,
        allow: Collection[int] = (),
    ) -> Any:
        """The parsed reply (True for HEAD); None for a status in `allow`; else raises Refusal.

        A request that may have arrived is sent again only if `refusals.is_repeatable` says so.
        A repeated conditional write answers 409 if the first one did arrive.
        """
        request = Request(
            method, _target(path, params), None if body is None else transport.encode(body)
        )
        reply = self._exchange(self._send, request, allow, refusals.is_repeatable(request))
        if reply.status in allow:
            return None
        return True if method == "HEAD" else self._parsed(reply)

    def request_bytes(self, path: str, body: Any, *, params: Params | None = None) -> bytes:
        """The reply to a POST that only reads, as the engine wrote it."""
        request = Request("POST", _target(path, params), transport.encode(body))
        return self._exchange(self._send, request, (), repeatable=True).data

    def search(
        self,
        index: str,
        body: Mapping[str, Any],
        *,
        params: Params | None = None,
        allow: Collection[int] = (),
    ) -> Any:
        """A complete answer or an error, with exact totals unless `body` declines them."""
        target = _target(
            path(index, "_search"), {"allow_partial_search_results": False, **(params or {})}
        )
        whole = {"track_total_hits": True, **body}

        def send() -> Reply:
            data = transport.encode(whole)
            if (
                _NAMES_OUR_FIELD in data
                and (own := self._subfields.rewritten(index, whole)) != whole
            ):
                data = transport.encode(own)
            return self._exchange(self._send, Request("POST", target, data), allow, repeatable=True)

        try:
            reply = send()
        except Refusal as refusal:
            if "fielddata" not in str(refusal).lower() or not self._subfields.doubt(index):
                raise
            reply = send()
        return None if reply.status in allow else self._parsed(reply)

    def _our_fields(self, index: str) -> Mapping[str, Any]:
        params = {"fields": OUR_FIELDS}
        found = self.request("GET", path(index, "_field_caps"), params=params, allow=_NOT_SHOWN)
        return dict(found["fields"]) if found else {}

    def get_many(
        self, index: str, body: Mapping[str, Any], *, params: Params | None = None
    ) -> list[Any] | None:
        """A multi-get's documents, found or not; None where there is no such index."""

        def attempt() -> list[Any] | None:
            reply = self.request("POST", path(index, "_mget"), params=params, body=body)
            # A shard that is down or recovering shows as items inside an HTTP 200.
            error = next((each["error"] for each in reply["docs"] if "error" in each), None)
            if error is None:
                return list(reply["docs"])
            kind, reason = refusals.cause(error)
            if kind == _NO_INDEX:
                self._checked_state.discard(index)
                return None
            unread = f'Index "{index}" cannot be read ({kind}: {reason}).'
            if kind == "security_exception":
                raise Refusal(unread, HTTPStatus.FORBIDDEN, kind)
            if kind == "index_closed_exception":
                raise Refusal(f"{unread}\nOpen it.", HTTPStatus.BAD_REQUEST, kind)
            raise Transient(ClusterError(f"{unread}\nCheck the cluster's health."))

        return self.retry(attempt)

    def bulk(
        self, actions: Iterable[Action], *, params: Params | None = None, may_create: bool = False
    ) -> list[Outcome]:
        """An outcome for each action, in order. Items that were turned away are sent again.

        A write to an index that does not exist fails, unless it `may_create` it.
        """
        actions = list(actions)
        guarded = () if may_create else {action.index for action in actions}
        send = partial(self._bulk_once, _target("/_bulk", params), guarded, repeatable=True)
        outcomes = [
            outcome for group in requests_of(actions) for outcome in self._bulk(send, group)
        ]
        self._checked_state -= {
            action.index
            for action, outcome in zip(actions, outcomes, strict=True)
            if outcome.kind == _NO_INDEX
        }
        return outcomes

    def write_once(self, actions: Sequence[Action], *, params: Params) -> list[Outcome]:
        """For writes that go stale: one request, which is not sent again. Raises Transient.

        A body with line breaks does not fit in a bulk, and so has to be the only action.
        """
        first = actions[0]
        if not (isinstance(first.body, bytes) and b"\n" in first.body):
            lines = [action.to_ndjson() for action in actions]
            return self._bulk_once(_target("/_bulk", params), [first.index], lines, False)
        target = _target(path(first.index, "_doc", first.id), {**params, **first.params})
        reply = self._attempt(self._send, Request("PUT", target, first.body), _ITEM_STATUSES, True)
        return [Outcome.of_item({"index": {**(reply.body or {}), "status": reply.status}})]

    def retry(self, call: Callable[[], T]) -> T:
        """Repeat it while it raises Transient, until time is up or the work is cancelled."""
        return retry(call, self.settings.retry_seconds, cancel=self._cancel)

    def create_index(self, index: str, template: Mapping[str, Any]) -> None:
        """Create it unless it exists. Safe when several processes do so at once."""
        if self.request("HEAD", path(index), allow=(404,)):
            return
        try:
            self.request("PUT", path(index), body=template)
        except Refusal as refusal:
            if refusal.kind == "resource_already_exists_exception":
                return
            zones = _NEEDS_A_COPY_PER_ZONE.search(str(refusal))
            replicas = {"auto_expand_replicas": f"0-{int(zones[1]) - 1}"} if zones else {}
            if replicas.items() <= template.get("settings", {}).items():
                raise
            self.create_index(index, compose(dict(template), {"settings": replicas}))

    def state_index(self, name: str, *, create: bool = True) -> str:
        """The name of one of our own indices, made from `es_templates/<name>.json` if it is new.

        A reader passes `create=False`, and allows a 404.
        """
        index = f"{self.settings.state_prefix}-{name}"
        if index in self._checked_state:
            return index
        template = compose(load_template("state_defaults"), load_template(name))
        if create:
            self.create_index(index, template)
        if found := self.request("GET", path(index, "_mapping"), allow=(404,)):
            (existing,) = found.values()
            is_current = _check_format(index, existing, template)
            if create and not is_current:  # a later format only adds fields
                self.request("PUT", path(index, "_mapping"), body=template["mappings"])
            if create or is_current:
                self._checked_state.add(index)
        return index

    @cached_property
    def _send(self) -> Sender:
        official = self.kind == "elasticsearch"
        return transport.sender(
            self._node, self.settings.timeout, "client" if official else "transport"
        )

    def _exchange(
        self, send: Sender, request: Request, allow: Collection[int], repeatable: bool
    ) -> Reply:
        return self.retry(lambda: self._attempt(send, request, allow, repeatable))

    def _attempt(
        self, send: Sender, request: Request, allow: Collection[int], repeatable: bool
    ) -> Reply:
        try:
            reply = send(request)
        except (SerializationError, ValueError):
            raise refusals.not_an_engine(self.address) from None
        except TransportError as error:
            failure = refusals.unreachable(self.address, error)
            if (repeatable or refusals.was_never_sent(error)) and self._may_return(error):
                raise Transient(failure) from None
            raise failure from None
        self._has_answered = True
        if reply.status == HTTPStatus.NOT_FOUND and _NO_INDEX.encode() in reply.data:
            self._checked_state.discard(request.path.split("/")[1])
        if reply.status < HTTPStatus.MULTIPLE_CHOICES or reply.status in allow:
            return reply
        refusal = refusals.refusal(self.address, request, reply)
        if refusals.is_worth_repeating(reply.status, refusal.kind, repeatable):
            raise Transient(refusal)
        raise refusal

    def _may_return(self, error: TransportError) -> bool:
        """A cluster that has answered may be restarting. One that never has is more likely a wrong
        address, which the user wants to hear of soon: only a few dropped connections are let pass.
        """
        if isinstance(error, TlsError):
            return False
        if self._has_answered:
            return True
        return refusals.was_dropped(error) and next(self._early_drops) < _EARLY_DROPS

    def _bulk(
        self, send: Callable[[list[bytes]], list[Outcome]], group: list[bytes]
    ) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}
        pending = list(range(len(group)))

        def send_pending() -> None:
            answers = send([group[position] for position in pending])
            outcomes.update(zip(pending, answers, strict=True))
            pending[:] = [position for position in pending if outcomes[position].may_pass]
            if pending:
                raise Transient(_TurnedAway(f"The cluster at {self.address} is rejecting writes."))

        with suppress(_TurnedAway):
            self.retry(send_pending)
        return [outcomes[position] for position in range(len(group))]

    def _bulk_once(
        self, target: str, guarded: Collection[str], group: list[bytes], repeatable: bool
    ) -> list[Outcome]:
        too_large = HTTPStatus.REQUEST_ENTITY_TOO_LARGE
        body = b"".join([*group, *map(guard_against_creating, guarded)])
        exchange = self._exchange if repeatable else self._attempt
        reply = exchange(
            self._send, Request("POST", target, body, transport.NDJSON), (too_large,), True
        )
        if reply.status != too_large:
            return [Outcome.of_item(item) for item in self._parsed(reply)["items"][: len(group)]]
        if len(group) == 1:
            return [Outcome(too_large, reason="larger than the cluster takes in one request")]
        halves = group[: len(group) // 2], group[len(group) // 2 :]
        return [o for half in halves for o in self._bulk_once(target, guarded, half, repeatable)]

    def _parsed(self, reply: Reply) -> Any:
        if reply.body is None:
            raise refusals.not_an_engine(self.address)
        return reply.body


class _TurnedAway(ClusterError):
    """Some items of a bulk request were still rejected when time ran out."""


def _target(path: str, params: Params | None) -> str:
    spelled = {
        name: str(value).lower() if isinstance(value, bool) else value
        for name, value in (params or {}).items()
    }
    return f"{path}?{urlencode(spelled, quote_via=quote)}" if spelled else path


def _check_format(index: str, existing: dict[str, Any], template: dict[str, Any]) -> bool:
    """Whether it has the template's format, and not an older one."""
    found = existing["mappings"].get("_meta", {}).get("format")
    if not isinstance(found, int):
        raise ClusterError(
            f'Index "{index}" has a name that keyterms needs, but not our mapping.\n'
            "If it appeared when our indices were deleted during a run, remove it with: "
            f"DELETE /{index}\n"
            "If it is someone else's, choose other names for ours with KEYTERMS_STATE_PREFIX."
        )
    if found > template["mappings"]["_meta"]["format"]:
        raise FormatError(
            f'Index "{index}" has format {found}, from a newer release. Upgrade keyterms.'
        )
    return bool(found == template["mappings"]["_meta"]["format"])

"""A loopback proxy to a real cluster, through which the fault tests inject failures."""

import json
from contextlib import contextmanager
from dataclasses import dataclass, replace
from types import SimpleNamespace

from urllib3.exceptions import HTTPError

from tests.relay.server import Request, Response, forward, serving

REJECTED = {"type": "es_rejected_execution_exception", "reason": "injected"}


@dataclass(frozen=True)
class Exchange(Request):
    """One request. A rule returns `forward()`, `refuse(...)`, or None to drop the connection."""

    upstream: str

    @property
    def endpoint(self):
        return self.target.partition("?")[0]

    def writes_to(self, index):
        is_write = self.endpoint == "/_bulk" and b'"keyterms-probe"' not in self.body
        return is_write and f'"_index":"{index}"'.encode() in self.body

    def forward(self):
        return forward(self.upstream, self)

    def refuse(self, status, error=REJECTED):
        return Response(status, json.dumps({"error": error, "status": status}).encode())

    def refuse_items(self, verdict):
        """Forward a bulk request less the items for whose id `verdict` gives (status, error)."""
        lines, passed, items = iter(self.body.splitlines(keepends=True)), [], []
        for line in lines:
            ((operation, target),) = json.loads(line).items()
            whole = line if operation == "delete" else line + next(lines)
            refusal = verdict(target["_id"])
            items.append(refusal and {operation: {"status": refusal[0], "error": refusal[1]}})
            passed += [] if refusal else [whole]
        # An empty bulk is an error, and the reply needs the engine's headers.
        harmless = Request("GET", "/_cluster/health", {}, b"")
        request = replace(self, body=b"".join(passed)) if passed else harmless
        reply = forward(self.upstream, request)
        if reply.status != 200:
            return reply
        real = iter(json.loads(reply.body).get("items", ()))
        merged = {"errors": True, "items": [item or next(real) for item in items]}
        return replace(reply, body=json.dumps(merged).encode())


@contextmanager
def proxy(upstream, rule=Exchange.forward):
    """Gives the server: `.url` is its address, and `.rule` can be replaced at any time."""
    server = SimpleNamespace(upstream=upstream, rule=rule)

    def answer(sent):
        exchange = Exchange(sent.method, sent.target, sent.headers, sent.body, server.upstream)
        try:
            return server.rule(exchange)
        except HTTPError:  # the node is down
            return None

    with serving(answer) as server.url:
        yield server

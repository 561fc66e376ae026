"""A loopback proxy to a real cluster, through which the fault tests inject failures."""

import http.client
import json
from contextlib import contextmanager
from dataclasses import dataclass
from types import SimpleNamespace
from urllib.parse import urlsplit

from tests.relay.server import Response, serving

REJECTED = {"type": "es_rejected_execution_exception", "reason": "injected"}


@dataclass
class Exchange:
    """One request. A rule returns `forward()`, `refuse(...)`, or None to drop the connection."""

    method: str
    target: str
    headers: dict
    body: bytes
    upstream: str

    @property
    def endpoint(self):
        return self.target.partition("?")[0]

    def writes_to(self, index):
        return self.endpoint == "/_bulk" and f'"_index":"{index}"'.encode() in self.body

    def forward(self, body=None):
        connection = http.client.HTTPConnection(urlsplit(self.upstream).netloc, timeout=120)
        try:
            connection.request(self.method, self.target, body or self.body or None, self.headers)
            reply = connection.getresponse()
            return reply.status, reply.read(), reply.getheader("x-elastic-product")
        finally:
            connection.close()

    def refuse(self, status, error=REJECTED):
        return status, json.dumps({"error": error, "status": status}).encode(), None

    def refuse_items(self, verdict):
        """Forward a bulk request less the items for whose id `verdict` gives (status, error)."""
        lines, passed, items = iter(self.body.splitlines(keepends=True)), [], []
        for line in lines:
            ((operation, target),) = json.loads(line).items()
            whole = line if operation == "delete" else line + next(lines)
            refusal = verdict(target["_id"])
            items.append(refusal and {operation: {"status": refusal[0], "error": refusal[1]}})
            passed += [] if refusal else [whole]
        if not passed:  # an empty bulk is an error, and the reply needs the engine's headers
            product = Exchange("GET", "/", {}, b"", self.upstream).forward()[2]
            return 200, json.dumps({"errors": True, "items": items}).encode(), product
        status, body, product = self.forward(b"".join(passed))
        if status == 200:
            real = iter(json.loads(body)["items"])
            body = json.dumps({"errors": True, "items": [i or next(real) for i in items]}).encode()
        return status, body, product


@contextmanager
def proxy(upstream, rule=Exchange.forward):
    """Gives the server: `.url` is its address, and `.rule` can be replaced at any time."""
    server = SimpleNamespace(upstream=upstream, rule=rule)

    def answer(sent):
        exchange = Exchange(sent.method, sent.target, sent.headers, sent.body, server.upstream)
        try:
            reply = server.rule(exchange)
        except (OSError, http.client.HTTPException):
            return None
        if reply is None:
            return None
        status, body, product = reply
        headers = {"content-type": "application/json"}
        return Response(status, body, headers | ({"x-elastic-product": product} if product else {}))

    with serving(answer) as server.url:
        yield server

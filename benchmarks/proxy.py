"""A loopback proxy to a real cluster, through which the fault tests inject failures."""

import http.client
import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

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


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        own = ("host", "content-length")
        headers = {name: value for name, value in self.headers.items() if name.lower() not in own}
        exchange = Exchange(self.command, self.path, headers, body, self.server.upstream)
        try:
            reply = self.server.rule(exchange)
        except (OSError, http.client.HTTPException):
            reply = None
        if reply is None:
            self.close_connection = True
            return
        status, body, product = reply
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        if product:
            self.send_header("x-elastic-product", product)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    def handle_error(self, *_):
        """A client that is killed leaves a broken pipe."""


@contextmanager
def proxy(upstream, rule=Exchange.forward):
    """Gives the server: `.url` is its address, and `.rule` can be replaced at any time."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.upstream, server.rule = upstream, rule
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

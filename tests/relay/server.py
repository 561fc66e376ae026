"""An HTTP server on loopback that hands each request to a function, which may pass it on."""

import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import urllib3

from tests.elasticsearch_node import CA_FILE

_HOP_BY_HOP = {"connection", "content-length", "host", "keep-alive", "transfer-encoding"}
_POOL = urllib3.PoolManager(maxsize=32, retries=False, ca_certs=str(CA_FILE))


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    headers: dict
    body: bytes


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes = b"{}"
    headers: dict = field(default_factory=lambda: {"content-type": "application/json"})


class _Server(ThreadingHTTPServer):
    def handle_error(self, *details):
        # A client that is killed leaves a broken pipe.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(*details)


def forward(url, request):
    """Send it to `url`, logged in as that URL's user if it has one."""
    headers = request.headers | urllib3.make_headers(basic_auth=urllib3.util.parse_url(url).auth)
    reply = _POOL.request(
        request.method, url + request.target, body=request.body or None, headers=headers
    )
    return Response(reply.status, reply.data, _end_to_end(reply.headers))


@contextmanager
def serving(answer, tls=None):
    """Gives the server's URL. Where `answer(request)` returns None, the connection is dropped."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def relay(self):
            length = int(self.headers.get("content-length", 0))
            body = self.rfile.read(length)
            request = Request(self.command, self.path, _end_to_end(self.headers), body)
            # A client that was killed leaves half a request.
            response = answer(request) if len(body) == length else None
            if response is None:
                self.close_connection = True
                return
            self.send_response(response.status)
            for name, value in (response.headers | {"content-length": len(response.body)}).items():
                self.send_header(name, value)
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(response.body)

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

        def log_message(self, *_):
            pass

    with _Server(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _end_to_end(headers):
    return {name.lower(): val for name, val in headers.items() if name.lower() not in _HOP_BY_HOP}

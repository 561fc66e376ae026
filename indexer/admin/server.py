"""The application under waitress, with the scheduler beside it."""

import logging
import signal
import socket
from collections.abc import Callable

from waitress import create_server

from indexer.admin.app import create_app
from indexer.admin.problems import MOST_MEGABYTES
from indexer.admin.service import Service
from indexer.errors import KeytermsError
from indexer.settings import Settings

# Most of them wait for the cluster at any moment.
THREADS = 16
CONNECTIONS = 500

# It warns of every request that has to wait its turn.
logging.getLogger("waitress.queue").setLevel(logging.ERROR)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise KeytermsError(
            f"Cannot listen on {host}, port {port}: {cause}.\nChoose another --port or --host."
        ) from None


def serve(
    settings: Settings,
    listener: socket.socket,
    token: str,
    client_token: str,
    on_ready: Callable[[], None],
) -> None:
    """Until Ctrl-C or SIGTERM, which stops the runs under way in good order."""
    service = Service.of(settings)
    app = create_app(service, token, client_token)
    # A browser sends a host's cookies to all of its ports.
    app.config["SESSION_COOKIE_NAME"] = f"keyterms-{listener.getsockname()[1]}"
    server = create_server(
        app,
        sockets=[listener],
        threads=THREADS,
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        ident="keyterms",
        # Waitress reads a whole body before we see it. Up to this size, we word the refusal.
        max_request_body_size=4 * MOST_MEGABYTES * 10**6,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    service.scheduler.start()
    try:
        on_ready()
        server.run()
    finally:
        server.close()
        service.scheduler.close()

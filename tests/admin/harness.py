"""Servers for the tests to talk to, in this process and as the real command."""

import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import lxml.html
from werkzeug.serving import make_server

from indexer.admin.app import create_app
from indexer.admin.service import Service

TOKEN = "a-token-for-tests"
CLIENT_TOKEN = "a-token-for-pipelines"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
ABSTRACT = (
    "Zeolite membranes separate carbon dioxide from flue gas. We grew thin zeolite membranes on "
    "alumina tubes, and a support vector machine (SVM) predicted their selectivity in flue gas."
)


class Server:
    """The application with no clock: `look()` is one turn of the scheduler."""

    def __init__(self, settings):
        self.service = Service.of(settings)
        self.app = create_app(self.service, TOKEN, CLIENT_TOKEN)
        self.api = self.app.test_client(use_cookies=False)
        self.api.environ_base["HTTP_AUTHORIZATION"] = BEARER["Authorization"]
        self.look = self.service.scheduler.look

    def visitor(self):
        return Visitor(self.app.test_client())

    def admin(self):
        visitor = self.visitor()
        assert visitor.log_in().request.path == "/"
        return visitor

    @contextmanager
    def listening(self):
        """Gives its URL, for a browser."""
        server = make_server("127.0.0.1", 0, lambda *call: self.app(*call), threaded=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.port}"
        finally:
            server.shutdown()

    def restart(self):
        """It forgets its logins, as a new process would."""
        self.app = create_app(self.service, TOKEN, CLIENT_TOKEN)

    def wait_for_runs(self):
        eventually(lambda: not self.service.runner.active())


class Visitor:
    """Keeps cookies, follows redirects, and sends the CSRF token of the last form that it saw."""

    def __init__(self, client):
        self.client, self.csrf = client, ""

    def get(self, address, **query):
        return self._read(
            self.client.get(address, query_string=query or None, follow_redirects=True)
        )

    def post(self, address, **form):
        form = {"csrf": self.csrf, **form}
        return self._read(self.client.post(address, data=form, follow_redirects=True))

    def log_in(self, token=TOKEN):
        self.get("/login")
        return self.post("/login", token=token)

    def _read(self, response):
        if response.mimetype == "text/html":
            response.page = lxml.html.fromstring(response.text)
            response.words = " ".join(response.page.text_content().split())
            self.csrf = next(iter(response.page.xpath("//input[@name='csrf']/@value")), self.csrf)
        return response


@contextmanager
def serve_command(**variables):
    """`keyterms serve` on a free port. After the block, `.log` has its standard error."""
    command = [sys.executable, "-m", "indexer", "serve", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | variables, **pipes) as process:
        try:
            process.url = process.stdout.readline().rpartition(" ")[2].strip()
            assert process.url, process.stderr.read()
            yield process
        finally:
            process.terminate()
            process.log = process.communicate(timeout=60)[1]


def eventually(check, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)

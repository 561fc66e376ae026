import shutil
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from indexer.settings import load_settings
from tests.admin.harness import Server
from tests.relay.server import forward, serving

EXAMPLES = Path(__file__).parents[2] / "examples" / "documents.jsonl"
CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
PATIENCE = 120_000


@pytest.fixture
def start_server():
    servers = []

    def start(settings):
        servers.append(Server(settings))
        return servers[-1]

    yield start
    for server in servers:
        server.service.scheduler.close()


@pytest.fixture
def lone_server(start_server):
    """No cluster is given, and no local node runs."""
    return start_server(load_settings())


@pytest.fixture
def server(settings, start_server):
    return start_server(settings)


@pytest.fixture
def loaded(cli, index):
    """The 40 examples, with no key-terms."""
    assert cli("load", index, EXAMPLES).exit_code == 0
    return index


@pytest.fixture
def added(server, loaded):
    assert server.api.put(f"/api/indices/{loaded}", json={}).status_code == 200
    return loaded


@pytest.fixture
def library(cli, loaded):
    assert cli("run", loaded).exit_code == 0
    return loaded


@pytest.fixture
def switch(cluster_url):
    """A relay to the real node at `.url`, which drops every connection while this event is set."""
    is_off = threading.Event()
    with serving(
        lambda sent: None if is_off.is_set() else forward(cluster_url, sent)
    ) as is_off.url:
        yield is_off


@pytest.fixture
def page():
    """Fails the test on a script's error, or on anything that the security policy blocks."""
    if not CHROMIUM:
        pytest.skip("the browser tests need chromium on the PATH (apt-get install chromium)")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page, faults = browser.new_context(timezone_id="Europe/Paris").new_page(), []
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        yield page
        browser.close()
    assert not faults

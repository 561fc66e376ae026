import threading
from pathlib import Path

import pytest

from indexer.settings import load_settings
from tests.admin.harness import Server
from tests.relay.server import forward, serving

EXAMPLES = Path(__file__).parents[2] / "examples" / "documents.jsonl"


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

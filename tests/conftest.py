"""Fixtures for every test. Cluster tests run on a real engine:

- KEYTERMS_TEST_URL names it. Without it, a local node runs for the length of the session.
- KEYTERMS_TEST_ENGINE_VERSION picks that node's OpenSearch version.
- KEYTERMS_TEST_ELASTICSEARCH=VERSION makes that node an Elasticsearch with TLS and logins.
- KEYTERMS_TEST_RELAY=1 puts a relay in front of it that poses as Elasticsearch, and fails any test
  in which a request breaks Elastic's specifications.
"""

import os
import shutil
import uuid
from pathlib import Path

import pytest
from typer.testing import CliRunner

from indexer.cluster import connect, path
from indexer.cluster.node import LocalNode
from indexer.settings import Settings, load_settings
from tests.elasticsearch_node import CA_FILE, NODES_HOME, ElasticsearchNode
from tests.relay.disguise import as_elasticsearch
from tests.relay.server import serving

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
_SPEC_FAULTS = set()


def pytest_configure(config):
    config.addinivalue_line("markers", "needs_module(name): skipped on an engine that lacks it")


def pytest_collection_modifyitems(items):
    for item in items:
        if {"node_url", "nodes"} & set(item.fixturenames):
            item.add_marker(pytest.mark.cluster)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty KEYTERMS_HOME, and none of the developer's own settings."""
    for name in list(os.environ):
        if name.startswith("KEYTERMS_") and not name.startswith("KEYTERMS_TEST_"):
            monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("KEYTERMS_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the data folder ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def make_node():
    """`make_node(options)` gives a LocalNode that is not started yet, and is removed at the end."""
    version = os.environ.get("KEYTERMS_TEST_ENGINE_VERSION") or Settings().engine_version
    nodes = []
    # In a node's few minutes, the optimising compiler costs more than it saves.
    quick = "-XX:TieredStopAtLevel=1"

    def make(options=None, heap="1g", kind=LocalNode, version=version):
        nodes.append(kind(NODES_HOME, version, heap, _unique_name(), options or {}, quick))
        return nodes[-1]

    yield make
    for node in nodes:
        node.stop()
        shutil.rmtree(node.folder, ignore_errors=True)


@pytest.fixture(scope="session")
def node_url(make_node):
    if url := os.environ.get("KEYTERMS_TEST_URL"):
        return url
    if version := os.environ.get("KEYTERMS_TEST_ELASTICSEARCH"):
        return make_node(heap="2g", kind=ElasticsearchNode, version=version).start()
    return make_node(heap="2g").start()


@pytest.fixture(scope="session")
def engine_modules(node_url):
    cluster = connect(Settings(url=node_url, ca_file=CA_FILE))
    nodes = cluster.request("GET", "/_nodes/plugins")["nodes"].values()
    modules = {module["name"] for node in nodes for module in node["modules"]}
    # OpenSearch has them built in.
    return modules | ({"data-streams"} if cluster.kind == "opensearch" else set())


@pytest.fixture(autouse=True)
def _has_the_modules(request):
    for marker in request.node.iter_markers("needs_module"):
        if lacking := set(marker.args) - request.getfixturevalue("engine_modules"):
            pytest.skip(f"this engine lacks the module {', '.join(sorted(lacking))}")


@pytest.fixture(scope="session")
def es_spec(shared_data):
    from tests.relay.spec import Spec

    return Spec(shared_data / "es-spec")


@pytest.fixture(scope="session")
def cluster_url(node_url, request):
    if not os.environ.get("KEYTERMS_TEST_RELAY"):
        yield node_url
        return
    spec = request.getfixturevalue("es_spec")

    def check_and_forward(sent):
        try:
            _SPEC_FAULTS.update(spec.faults(sent))
        except Exception as error:  # raised here, it would only look like a dropped connection
            _SPEC_FAULTS.add(f"{sent.method} {sent.target}: could not be checked: {error!r}")
        return as_elasticsearch(node_url, sent)

    with serving(check_and_forward) as url:
        yield url


@pytest.fixture(autouse=True)
def _requests_fit_the_spec():
    yield
    faults = "\n".join(sorted(_SPEC_FAULTS))
    _SPEC_FAULTS.clear()
    if faults:
        pytest.fail(f"Requests that break Elastic's specifications:\n{faults}", pytrace=False)


@pytest.fixture
def settings(home, cluster_url, monkeypatch):
    """The test cluster with state indices of this test's own, also set for `cli` and subprocesses.

    Every index whose name starts with `settings.state_prefix` is deleted afterwards.
    """
    monkeypatch.setenv("KEYTERMS_URL", cluster_url)
    monkeypatch.setenv("KEYTERMS_CA_FILE", str(CA_FILE))
    monkeypatch.setenv("KEYTERMS_STATE_PREFIX", _unique_name())
    settings = load_settings()
    yield settings
    _delete_all(connect(settings), f"{settings.state_prefix}*")


@pytest.fixture
def cluster(settings):
    return connect(settings)


@pytest.fixture
def index(settings):
    """A fresh name. The index, and any other whose name starts with it, is deleted afterwards."""
    return f"{settings.state_prefix}docs"


@pytest.fixture
def cli():
    """`cli("run", index)` runs the command in this process: `.exit_code`, `.stdout`, `.stderr`."""
    from indexer.cli.app import app

    def run(*arguments, input=None):
        return CliRunner().invoke(app, list(map(str, arguments)), input, catch_exceptions=False)

    return run


def _unique_name():
    return f"test-{uuid.uuid4().hex[:10]}"


def _delete_all(cluster, pattern):
    # Elasticsearch deletes by name only, and a data stream's indices go with the stream.
    found = cluster.request(
        "GET", path("_resolve", "index", pattern), params={"expand_wildcards": "all"}
    )
    for stream in found["data_streams"]:
        cluster.request("DELETE", path("_data_stream", stream["name"]))
    if names := [entry["name"] for entry in found["indices"]]:
        cluster.request("DELETE", path(",".join(names)), params={"ignore_unavailable": True})

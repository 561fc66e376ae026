import json
import subprocess
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from benchmarks.proxy import proxy
from indexer.cluster import connect, path
from indexer.settings import Settings, load_settings
from indexer.stored.jobs import job_for
from indexer.sync.run import run_index
from tests.elasticsearch_node import CA_FILE
from tests.sync.owner import Owner


@pytest.fixture(scope="session")
def common_prefix(cluster_url):
    """State indices that tests share, as jobs do. Making them is most of a small run's time."""
    prefix = f"test-{uuid.uuid4().hex[:10]}"
    yield prefix
    cluster = connect(Settings(url=cluster_url, ca_file=CA_FILE))
    for name in cluster.request("GET", path(f"{prefix}-*"), params={"expand_wildcards": "all"}):
        cluster.request("DELETE", path(name))


@pytest.fixture
def papers_index(index, common_prefix, monkeypatch):
    """An index that does not exist yet, with the common state indices."""
    monkeypatch.setenv("KEYTERMS_STATE_PREFIX", common_prefix)
    return Owner(connect(load_settings()), index)


@pytest.fixture
def lone_index(cluster, index):
    """The same with state indices of its own, for a test that looks at all of them."""
    return Owner(cluster, index)


@pytest.fixture
def run(cli):
    """`run(owner, *options)` gives the counts of `run --json`, having checked the exit code."""

    def call(target, *options, exit_code=0):
        result = cli("run", getattr(target, "name", target), "--json", *options)
        assert result.exit_code == exit_code, result.stderr
        return json.loads(result.stdout)

    return call


@pytest.fixture
def faulty(cluster_url, settings, monkeypatch):
    """Sends the commands, but not the owner, through a proxy. Ask for it after the owner."""
    with proxy(cluster_url) as server:
        monkeypatch.setenv("KEYTERMS_URL", server.url)
        yield server


@pytest.fixture
def watching():
    """`with watching(name) as outcome:` runs a watch in a thread."""

    @contextmanager
    def watch(name):
        settings, cancel = load_settings(), threading.Event()
        cluster = connect(settings, cancel)
        with ThreadPoolExecutor(1) as thread:
            job = job_for(cluster, name)
            try:
                yield thread.submit(run_index, settings, cluster, job, watch=True, cancel=cancel)
            finally:
                cancel.set()

    return watch


@pytest.fixture
def spawn():
    """Starts `python -m MODULE ...`. What is still running at the end is killed."""
    processes = []

    def start(module, *arguments):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen(command, start_new_session=True, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()

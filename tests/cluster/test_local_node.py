"""The managed node, for real. As root, pytest's folders are ones that only root can enter."""

import os
import shutil
import subprocess
import sys

import psutil
import pytest

from indexer.cluster import connect, path
from indexer.cluster.node import LocalNode
from indexer.errors import ClusterError
from indexer.settings import load_settings


def test_the_node_starts_on_loopback_serves_commands_and_stops(cli, make_node, monkeypatch):
    # In the tests' own home, where the programs are installed already.
    node = make_node(heap="512m")
    monkeypatch.setattr(LocalNode, "of", lambda settings: node)
    assert cli("engine", "status").exit_code == 1

    started = cli("engine", "start")
    assert started.stdout.startswith("http://127.0.0.1:")
    process = node.process()
    assert cli("engine", "start").stdout == cli("engine", "url").stdout == started.stdout
    assert f"process {process.pid}" in cli("engine", "status").stdout
    assert process.uids().effective != 0
    assert cli("load", "papers", "examples/article.txt").exit_code == 0
    cluster = connect(load_settings())
    assert cluster.request("GET", path("papers", "_count"))["count"] == 1
    (info,) = cluster.request("GET", "/_nodes/http,transport")["nodes"].values()
    for address in info["http"]["bound_address"] + info["transport"]["bound_address"]:
        assert address.startswith("127.0.0.1:")

    assert cli("engine", "stop").exit_code == 0
    assert not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    stopped = cli("engine", "url")
    assert (stopped.exit_code, stopped.stdout) == (1, "")


def test_a_failed_start_shows_the_nodes_own_reason(make_node):
    node = make_node(heap="1m")
    with pytest.raises(ClusterError, match="Too small maximum heap") as raised:
        node.start()
    assert str(node.log_file) in str(raised.value)
    assert "KEYTERMS_ENGINE_HEAP" in str(raised.value)


def test_a_process_that_got_the_nodes_old_number_is_left_alone(cli):
    node = LocalNode.of(load_settings())
    node.folder.mkdir(parents=True)
    waiting = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE) as bystander:
        (node.folder / "pid").write_text(str(bystander.pid))
        assert "not running" in cli("engine", "stop").stderr
        assert bystander.poll() is None


@pytest.mark.skipif(os.geteuid() != 0, reason="only root's node runs as another user")
def test_roots_private_folders_stay_private(tmp_path):
    from indexer.cluster.node import account

    tmp_path.chmod(0o700)
    engine = account.make_reachable(tmp_path / "home" / "engine")
    try:
        assert subprocess.run(["ls", engine], **account.process_options()).returncode == 0
        assert tmp_path.stat().st_mode & 0o777 == 0o700
        assert account.make_reachable(tmp_path / "home" / "engine") == engine
    finally:
        shutil.rmtree(engine)

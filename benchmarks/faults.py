"""The fault test: does every document end with the terms of its last text, and nothing else change?

Two real nodes hold three shards and their replicas. An owner keeps writing while `run --watch` is
killed again and again, the nodes are restarted, and a proxy injects 429s, dropped connections and
stalls longer than `gc_deletes`. On Elasticsearch the indexer has only `es_templates/role.json`.
The seed fixes each party's choices, though not how they interleave.

    python -m benchmarks.faults [--engine elasticsearch] [--kills 20] [--seed 1] [--into]

The indexer is given the reply to each stalled write, and time to act on it. `--limits` injects the
stalls that the write path does not survive instead, and so is expected to find faults.
"""

import argparse
import json
import os
import random
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

from benchmarks.busy_owner import INDEX, MAPPING, Owner, audit
from benchmarks.mischief import ANSWERED, GC_DELETES_SECONDS, KILLED, LIMITS, Mischief
from benchmarks.proxy import proxy
from es_templates import load_template
from indexer.cluster import connect, path
from indexer.cluster.documents import refresh
from indexer.cluster.node import LocalNode
from indexer.settings import Settings
from tests.elasticsearch_node import NEWEST_VERSION, NODES_HOME, ElasticsearchNode

TARGET = "keyterms-of-faults"
_TLS_BETWEEN_NODES = {
    "xpack.security.transport.ssl.enabled": True,
    "xpack.security.transport.ssl.key": "node.key",
    "xpack.security.transport.ssl.certificate": "node.pem",
    "xpack.security.transport.ssl.certificate_authorities": ["node.pem"],
    "xpack.security.transport.ssl.client_authentication": "none",
}


@contextmanager
def two_nodes(engine, version=None):
    """The first manages the cluster; both hold data."""
    name = f"faults-{os.getpid()}"
    with socket.socket() as a, socket.socket() as b, socket.socket() as c:
        for listener in (a, b, c):
            listener.bind(("127.0.0.1", 0))
        transport, *http = (listener.getsockname()[1] for listener in (a, b, c))
    shared = {
        "cluster.name": name,
        "discovery.seed_hosts": [f"127.0.0.1:{transport}"],
        "path.repo": str((NODES_HOME / "engine" / f"{name}-a" / "tmp").resolve()),
    }
    if engine == "elasticsearch":
        kind, version = ElasticsearchNode, version or NEWEST_VERSION
        shared |= {"discovery.type": "multi-node", "cluster.initial_master_nodes": [f"{name}-a"]}
        shared |= _TLS_BETWEEN_NODES
    else:
        kind, version = LocalNode, version or Settings().engine_version
        shared |= {"discovery.type": "zen", "cluster.initial_cluster_manager_nodes": [f"{name}-a"]}
    own = {
        "a": {"http.port": http[0], "transport.port": transport},
        "b": {"http.port": http[1], "node.roles": ["data"]},
    }
    nodes = [kind(NODES_HOME, version, "768m", f"{name}-{n}", shared | own[n]) for n in own]
    try:
        for node in nodes:
            node.launch()
        for node in nodes:
            node.wait_until_ready()
        yield nodes
    finally:
        for node in reversed(nodes):
            if process := node.process():
                process.kill()
            shutil.rmtree(node.folder, ignore_errors=True)


def wait_for_green(cluster):
    params = {"wait_for_status": "green", "wait_for_nodes": 2, "timeout": "20s"}
    for _ in range(6):
        if cluster.request("GET", "/_cluster/health", params=params, allow=(408,)):
            return
    raise RuntimeError(cluster.request("GET", "/_cluster/allocation/explain"))


def login_for(cluster):
    """The indexer's environment, with none of the user's own settings."""
    environment = {name: value for name, value in os.environ.items() if "KEYTERMS_" not in name}
    if cluster.kind == "elasticsearch":
        role = load_template("role")
        role["indices"][0]["names"] = [INDEX]
        body = {"name": INDEX, "role_descriptors": {"keyterms": role}}
        key = cluster.request("POST", "/_security/api_key", body=body)
        environment["KEYTERMS_API_KEY"] = key["encoded"]
    return environment


def trial(nodes, kills, seed, documents, restarts, stalls, into=False, checkout=None):
    """For some of the kills, `restarts` gives a node to restart first, and `stalls` an ending."""
    cluster, chance = connect(nodes[0].settings()), random.Random(seed)
    settings = {"number_of_shards": 3, "number_of_replicas": 1}
    settings["gc_deletes"] = f"{GC_DELETES_SECONDS}s"
    cluster.request("PUT", path(INDEX), body={"settings": settings, "mappings": MAPPING})
    process_options = {"env": login_for(cluster), "cwd": checkout, "stdout": sys.stderr}
    wait_for_green(cluster)
    owner = Owner(cluster, seed)
    mischief = Mischief(seed, owner, TARGET if into else INDEX)
    owner.insert(documents)
    owner.start()
    with proxy(nodes[0].url(), mischief) as server:
        command = [sys.executable, "-m", "indexer", "run", INDEX, "--url", server.url]
        command += ["--into", TARGET] * into
        starts = []
        for kill in range(kills):
            with watching(command, process_options, mischief) as (process, seconds):
                starts.append(seconds)
                if node := restarts.get(kill):
                    restart(node, cluster, crash=node is nodes[1])
                if ending := stalls.get(kill):
                    mischief.stall(ending, process)
                time.sleep(chance.uniform(0, 3))
                if process.poll() is not None and ending != KILLED:
                    raise RuntimeError("The watch ended by itself.")
            print(f"Kill {kill + 1} of {kills}", file=sys.stderr)
        owner.finished.set()
        owner.join()
        if owner.error:
            raise owner.error
        wait_for_green(cluster)
        last_run = subprocess.run(command, check=False, **process_options)
    refresh(cluster, INDEX)
    faults = audit(cluster, owner, mischief.destination)
    return {
        "engine": f"{nodes[0].engine} {nodes[0].version}",
        "documents": len(owner.record),
        "owner's writes": dict(owner.writes),
        "kills": kills,
        "node restarts": len(restarts),
        "injected": dict(mischief.injected),
        "stalled writes that came back created": mischief.created,
        "longest seconds from a start to its first write": round(max(starts), 1),
        "faults": faults | {"last run's exit status": last_run.returncode},
    }


@contextmanager
def watching(command, process_options, mischief):
    """Gives a watch that has begun to write and the seconds that took, and ends by killing it."""
    mischief.writing.clear()
    started = time.monotonic()
    process = subprocess.Popen([*command, "--watch"], **process_options)
    try:
        while not mischief.writing.wait(0.1):
            if process.poll() is not None or time.monotonic() - started > 300:
                raise RuntimeError("The watch did not get as far as a write.")
        yield process, time.monotonic() - started
    finally:
        process.kill()
        process.wait()


def restart(node, cluster, crash):
    wait_for_green(cluster)
    if crash:
        node.process().kill()
        time.sleep(2)
    node.stop()
    node.start()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--engine", choices=("opensearch", "elasticsearch"), default="opensearch")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--documents", type=int, default=10_000, help="at the start")
    parser.add_argument("--into", action="store_true")
    parser.add_argument("--limits", action="store_true")
    parser.add_argument("--checkout", type=Path, help="test the indexer of another checkout")
    options = parser.parse_args()
    kills = options.kills
    if options.limits:
        stalls = dict(zip(range(kills), cycle(LIMITS)))
    else:
        stalls = dict.fromkeys(range(0, kills, 3), ANSWERED)
    with two_nodes(options.engine) as nodes:
        restarts = {kills // 3: nodes[1], 2 * kills // 3: nodes[0]} if kills >= 6 else {}
        plan = (kills, options.seed, options.documents, restarts, stalls)
        result = trial(nodes, *plan, options.into, options.checkout)
    print(json.dumps(result, indent=2))
    if not (options.into or result["stalled writes that came back created"]):
        sys.exit("No stalled write came back created, so the stalls have shown nothing.")
    sys.exit(any(result["faults"].values()))


if __name__ == "__main__":
    main()

"""The fault test: does every document end with the terms of its last text, and nothing else change?

Two real nodes hold three shards and their replicas. An owner keeps writing while `run --watch` is
killed again and again, the nodes are restarted, and a proxy injects 429s and dropped connections.
The seed fixes each party's choices, though not how they interleave.

    python -m benchmarks.faults [--kills 20] [--seed 1] [--into]
"""

import argparse
import json
import os
import random
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress

from platformdirs import user_cache_path

from benchmarks.proxy import REJECTED, proxy
from indexer.cluster import Action, connect, path
from indexer.cluster.local import LocalNode
from indexer.corpus.queries import scroll
from indexer.errors import ClusterError
from indexer.settings import Settings

INDEX, TARGET = "faults", "faults-keyterms"
KINDS = ("zeolite", "polymer", "graphene", "ceramic", "titanium", "silicon", "quartz", "cobalt")
THINGS = ("membrane", "catalyst", "electrode", "turbine", "sensor", "reactor", "laser", "valve")


def text_on(subject):
    return subject and f"The {subject} is studied. We built a {subject}, and the {subject} works."


@contextmanager
def two_nodes(version):
    """The first manages the cluster; both hold data."""
    home, name = user_cache_path("keyterms-tests"), f"faults-{os.getpid()}"
    with socket.socket() as a, socket.socket() as b, socket.socket() as c:
        for listener in (a, b, c):
            listener.bind(("127.0.0.1", 0))
        transport, *http = (listener.getsockname()[1] for listener in (a, b, c))
    shared = {
        "cluster.name": name,
        "discovery.type": "zen",
        "discovery.seed_hosts": [f"127.0.0.1:{transport}"],
        "cluster.initial_cluster_manager_nodes": [f"{name}-a"],
        "path.repo": str((home / "engine" / f"{name}-a" / "tmp").resolve()),
    }
    own = {
        "a": {"http.port": http[0], "transport.port": transport},
        "b": {"http.port": http[1], "node.roles": ["data"]},
    }
    nodes = [LocalNode(home, version, "768m", f"{name}-{n}", shared | own[n]) for n in own]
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


class Writer(threading.Thread):
    """The owner. `record` is what it believes each document to hold."""

    def __init__(self, cluster, seed):
        super().__init__(daemon=True)
        self.cluster, self.chance = cluster, random.Random(seed)
        self.record, self.deleted, self.writes = {}, set(), Counter()
        self.finished, self.error = threading.Event(), None

    def run(self):
        steps = (self.insert, self.edit, self.touch, self.replace, self.copy_back, self.delete)
        try:
            while not self.finished.wait(0.02):
                self.chance.choices(steps, (4, 2, 1, 1, 1, 2))[0]()
        except Exception as error:
            self.error = error

    def insert(self, count=3):
        ids = [str(len(self.record) + len(self.deleted) + n) for n in range(count)]
        self.send("insert", [self.indexing(id, self.invented()) for id in ids])

    def edit(self):
        self.update("edit", self.invented())

    def touch(self):
        self.update("touch", {"revision": self.writes.total()})

    def update(self, kind, fields):
        id = self.any_id()
        self.record[id] |= fields
        self.send(kind, [Action("update", INDEX, id, {"doc": fields}, routing_of(id))])

    def replace(self):
        self.send("re-index", [self.indexing(self.any_id(), self.invented())])

    def copy_back(self):
        """A re-index that carries the old key-terms along with a new text."""
        id = self.any_id()
        found = self.cluster.request(
            "GET", path(INDEX, "_doc", id), params={"routing": routing_of(id)}
        )
        carried = {name: value for name, value in found["_source"].items() if name == "keyterms"}
        self.send("re-index", [self.indexing(id, self.invented(), **carried)])

    def delete(self):
        id = self.any_id()
        del self.record[id]
        self.deleted.add(id)
        self.send("delete", [Action("delete", INDEX, id, routing=routing_of(id))])

    def indexing(self, id, source, **carried):
        self.record[id] = source
        return Action("index", INDEX, id, source | carried, routing_of(id))

    def invented(self):
        subject = f"{self.chance.choice(KINDS)} {self.chance.choice(THINGS)}"
        subject = "" if self.chance.random() < 0.03 else subject
        return {"text": text_on(subject), "subject": subject, "revision": self.writes.total()}

    def any_id(self):
        """Mostly a recent one, which the indexer may be working on."""
        ids = list(self.record)
        return self.chance.choice(ids[-50:] if self.chance.random() < 0.6 else ids)

    def send(self, kind, actions):
        for _ in range(1000):
            with suppress(ClusterError):
                if all(o.ok or o.result == "not_found" for o in self.cluster.bulk(actions)):
                    self.writes[kind] += len(actions)
                    return
            time.sleep(0.1)
        raise RuntimeError(f"The owner's {kind} was never accepted.")


def routing_of(id):
    return f"shelf-{int(id) % 11}"


class Mischief:
    """The proxy's rule."""

    def __init__(self, seed, destination):
        self.chance, self.destination = random.Random(seed), destination
        self.injected, self.writing = Counter(), threading.Event()

    def __call__(self, exchange):
        if exchange.writes_to(self.destination):
            self.writing.set()
        # A cluster that has never answered is taken for a wrong address, and is not tried again.
        draw = 1 if exchange.endpoint == "/" else self.chance.random()
        if draw < 0.02:
            self.injected["429"] += 1
            return exchange.refuse(429)
        if draw < 0.04:
            self.injected["dropped before the cluster"] += 1
            return None
        if draw < 0.06:
            self.injected["dropped after the cluster"] += 1
            exchange.forward()
            return None
        if draw < 0.3 and exchange.endpoint == "/_bulk":
            self.injected["bulks with 429 items"] += 1
            return exchange.refuse_items(lambda _: self.chance.random() < 0.3 and (429, REJECTED))
        return exchange.forward()


def audit(cluster, writer, destination):
    """Judges by the writer's record alone: a text has one subject, and its terms lie within it."""
    everything = {"query": {"match_all": {}}}
    owned, ours = (
        {
            hit["_id"]: hit["_source"]
            for page in scroll(cluster, name, everything, 5000)
            for hit in page
        }
        for name in (INDEX, destination)
    )
    faults = dict.fromkeys(("missed", "stale", "resurrected", "owner's fields changed"), 0)
    faults["resurrected"] = len((owned.keys() | ours.keys()) - writer.record.keys())
    for id, source in writer.record.items():
        theirs = {name: value for name, value in owned.get(id, {}).items() if name != "keyterms"}
        faults["owner's fields changed"] += theirs != source
        if (keyterms := ours.get(id, {}).get("keyterms")) is None:
            faults["missed"] += 1
            continue
        within = all(term["term"].lower() in source["text"].lower() for term in keyterms["terms"])
        faults["stale"] += not within or source["subject"] not in ["", *keyterms["labels"]]
    return faults


def trial(nodes, kills, seed, documents, restarts, into=False):
    """`restarts` gives, for some of the kills, the node to restart before it."""
    cluster, chance = connect(Settings(url=nodes[0].url())), random.Random(seed)
    shards = {"number_of_shards": 3, "number_of_replicas": 1}
    cluster.request("PUT", path(INDEX), body={"settings": shards})
    wait_for_green(cluster)
    writer, mischief = Writer(cluster, seed), Mischief(seed, TARGET if into else INDEX)
    writer.insert(documents)
    writer.start()
    with proxy(cluster.address, mischief) as server:
        command = [sys.executable, "-m", "indexer", "run", INDEX, "--url", server.url]
        command += ["--into", TARGET] * into
        starts = []
        for kill in range(kills):
            with watching(command, mischief) as seconds:
                starts.append(seconds)
                if node := restarts.get(kill):
                    restart(node, cluster, crash=node is nodes[1])
                time.sleep(chance.uniform(0, 3))
        writer.finished.set()
        writer.join()
        if writer.error:
            raise writer.error
        wait_for_green(cluster)
        subprocess.run(command, check=True, stdout=sys.stderr)
    cluster.refresh(INDEX)
    return {
        "documents": len(writer.record),
        "owner's writes": dict(writer.writes),
        "kills": kills,
        "node restarts": len(restarts),
        "injected": dict(mischief.injected),
        "longest seconds from a start to its first write": round(max(starts), 1),
        "faults": audit(cluster, writer, mischief.destination),
    }


@contextmanager
def watching(command, mischief):
    """Waits for the watch's first write, gives the seconds that took, and ends by killing it."""
    mischief.writing.clear()
    started = time.monotonic()
    process = subprocess.Popen([*command, "--watch"])
    try:
        while not mischief.writing.wait(0.1):
            if process.poll() is not None or time.monotonic() - started > 300:
                raise RuntimeError("The watch did not get as far as a write.")
        yield time.monotonic() - started
        if process.poll() is not None:
            raise RuntimeError("The watch ended by itself.")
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
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--into", action="store_true")
    options = parser.parse_args()
    with two_nodes(Settings().engine_version) as nodes:
        restarts = {options.kills // 3: nodes[1], 2 * options.kills // 3: nodes[0]}
        result = trial(nodes, options.kills, options.seed, 10_000, restarts, options.into)
    print(json.dumps(result, indent=2))
    sys.exit(any(result["faults"].values()))


if __name__ == "__main__":
    main()

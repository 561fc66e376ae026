"""`run` against a bare loop that reads the same documents and writes back the same objects.

    python -m benchmarks.indexing acm|abstracts|papers [--data ../shared/data] [--limit N]
        [--engine opensearch|elasticsearch] [--load-and-run]

`--engine` starts a node of its own, with the local node's heap; Elasticsearch has TLS and a login.
Otherwise it uses the configured cluster, else the local node. It deletes the indices that it makes.
`--load-and-run` times only those two commands.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import psutil

from indexer.cluster import Action, connect, path
from indexer.cluster.documents import count, refresh, scroll
from indexer.cluster.node import LocalNode
from indexer.readers import DEFAULT_FIELDS, read_files, record_from_document
from indexer.settings import load_settings
from indexer.stored.load import load_documents
from tests.elasticsearch_node import CA_FILE, NEWEST_VERSION, NODES_HOME, ElasticsearchNode

FIELDS = ("chemistry", "ecology", "economics", "energy", "migration", "science-studies")
# The files, and the bare loop's page size.
COLLECTIONS = {
    "acm": (["retrieval/acm/docs.jsonl.gz"], 1000),
    "abstracts": (
        [f"fields/{n}.jsonl.gz" for n in FIELDS] + ["keyphrases/theses-en-train.jsonl.gz"],
        1000,
    ),
    "papers": ([f"keyphrases/{n}-train.jsonl.gz" for n in ("krapivin", "nus", "semeval2010")], 50),
}


@dataclass
class Measured:
    seconds: float
    cpu_seconds: float
    engine_seconds: float
    peak_megabytes: float
    output: dict


@contextmanager
def own_node(engine):
    """A new node, which becomes the configured cluster of this process and its children."""
    settings, name = load_settings(), f"bench-{os.getpid()}"
    if engine == "elasticsearch":
        node = ElasticsearchNode(NODES_HOME, NEWEST_VERSION, settings.engine_heap, name)
        os.environ["KEYTERMS_CA_FILE"] = str(CA_FILE)
    else:
        node = LocalNode(NODES_HOME, settings.engine_version, settings.engine_heap, name)
    try:
        os.environ["KEYTERMS_URL"] = node.start()
        print(f"{node.engine} {node.version}, with a heap of {node.heap}.")
        yield
    finally:
        node.stop()
        shutil.rmtree(node.folder, ignore_errors=True)


@contextmanager
def scratch_cluster():
    """A cluster whose state prefix is new. Indices that start with it are deleted afterwards."""
    cluster = connect(load_settings(state_prefix=f"bench-{uuid.uuid4().hex[:8]}"))
    try:
        yield cluster
    finally:
        pattern = path(f"{cluster.settings.state_prefix}*")
        for name in cluster.request("GET", pattern, params={"expand_wildcards": "all"}):
            cluster.request("DELETE", path(name))


def start(cluster, *arguments):
    prefix = {"KEYTERMS_STATE_PREFIX": cluster.settings.state_prefix}
    command = [sys.executable, "-m", "indexer", *arguments]
    command += ["--json"] * (arguments[0] != "load")
    return psutil.Popen(command, env=os.environ | prefix, stdout=subprocess.PIPE)


def family_of(process):
    with suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []


def megabytes(process):
    """Resident memory, summed over the process and its workers."""
    total = 0
    for member in family_of(process):
        with suppress(psutil.Error):
            total += member.memory_info().rss
    return total / 2**20


def measure(cluster, *arguments):
    """A whole command, start-up included."""
    engine_before = engine_cpu(cluster)
    cpu_before, started, peak = _children_cpu(), time.perf_counter(), 0
    process = start(cluster, *arguments)
    while process.poll() is None:
        peak = max(peak, megabytes(process))
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{arguments[0]} failed")
    seconds = time.perf_counter() - started
    if arguments[0] == "load":  # it has no --json
        output = {"written": count(cluster, arguments[1])}
    else:
        output = json.load(process.stdout)
    engine = engine_cpu(cluster) - engine_before
    return Measured(seconds, _children_cpu() - cpu_before, engine, peak, output)


def engine_cpu(cluster):
    """Seconds, summed over the nodes. They keep the figure for a second."""
    time.sleep(1)
    nodes = cluster.request("GET", "/_nodes/stats/process")["nodes"].values()
    return sum(node["process"]["cpu"]["total_in_millis"] for node in nodes) / 1000


def _children_cpu():
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def load(cluster, name, documents):
    index = f"{cluster.settings.state_prefix}{name}"
    load_documents(cluster, index, documents, on_failure=sys.exit)
    cluster.request("POST", path(index, "_flush"))
    return index


def bare_loop(cluster, index, objects, page):
    engine_before, cpu_before = engine_cpu(cluster), time.process_time()
    started = time.perf_counter()
    body = {"_source": DEFAULT_FIELDS.source_paths, "seq_no_primary_term": True}
    for hits in scroll(cluster, index, body, page):
        outcomes = cluster.bulk(
            Action(
                "update",
                index,
                hit["_id"],
                {"doc": {"keyterms": objects[hit["_id"]]}},
                None,
                hit["_seq_no"],
                hit["_primary_term"],
            )
            for hit in hits
        )
        assert all(outcome.result == "updated" for outcome in outcomes)
    refresh(cluster, index)
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_before
    return Measured(seconds, cpu, engine_cpu(cluster) - engine_before, 0, {"written": len(objects)})


def edit_and_add(cluster, index, documents):
    edits = [Action("update", index, d.id, {"doc": {"title": "Heat pumps"}}) for d in documents]
    additions = [Action("index", index, f"new-{d.id}", {"title": d.title}) for d in documents]
    cluster.bulk(edits + additions)


def print_table(rows):
    print(f"{'':34}{'written':>9}{'seconds':>9}{'our CPU':>9}{'engine':>9}{'peak MB':>9}")
    for name, row in rows.items():
        figures = f"{row.seconds:9.1f}{row.cpu_seconds:9.1f}{row.engine_seconds:9.1f}"
        print(f"{name:34}{row.output['written']:9,}{figures}{row.peak_megabytes:9.0f}")


def load_and_run(files, limit):
    with scratch_cluster() as cluster, tempfile.TemporaryDirectory() as folder:
        if limit:
            records = map(record_from_document, islice(read_files(files), limit))
            files = [Path(folder, "slice.jsonl")]
            files[0].write_text("".join(json.dumps(record) + "\n" for record in records))
        # Compiles the kernels if need be, and warms the engine up.
        measure(cluster, "run", load(cluster, "warm", islice(read_files(files), 1000)))
        index = f"{cluster.settings.state_prefix}whole"
        rows = {"load": measure(cluster, "load", index, *map(str, files))}
        print_table(rows | {"run": measure(cluster, "run", index)})


def compare_with_bare_loop(files, limit, page):
    read = islice(read_files(files), limit)
    documents = [replace(document, id=str(n), extra={}) for n, document in enumerate(read)]
    with scratch_cluster() as cluster:
        # Compiles the kernels if need be, and warms the engine up for every contestant.
        measure(cluster, "run", load(cluster, "warm", documents[: len(documents) // 10]))
        index = load(cluster, "first", documents)
        rows = {"first run, statistics included": measure(cluster, "run", index)}
        pages = scroll(cluster, index, {"_source": ["keyterms"]}, 5000)
        objects = {hit["_id"]: hit["_source"]["keyterms"] for hits in pages for hit in hits}
        rows["second run"] = measure(cluster, "run", index)
        edit_and_add(cluster, index, documents[:10])
        rows["after 10 edits and 10 additions"] = measure(cluster, "run", index)

        bare = bare_loop(cluster, load(cluster, "bare", documents), objects, page)
        index = load(cluster, "counted", documents)
        measure(cluster, "stats", index)
        rows["run, statistics in place"] = in_place = measure(cluster, "run", index)

    print_table({"the bare loop": bare} | rows)
    first = rows["first run, statistics included"]
    print(f"\nThe first run takes {first.seconds / bare.seconds:.2f} times the bare loop's time.")
    print(f"With statistics in place: {in_place.seconds / bare.seconds:.2f} times.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("collection", choices=COLLECTIONS)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--limit", type=int)
    parser.add_argument("--engine", choices=("opensearch", "elasticsearch"))
    parser.add_argument("--load-and-run", action="store_true")
    options = parser.parse_args()
    names, page = COLLECTIONS[options.collection]
    files = [options.data / name for name in names]
    with own_node(options.engine) if options.engine else nullcontext():
        if options.load_and_run:
            load_and_run(files, options.limit)
        else:
            compare_with_bare_loop(files, options.limit, page)


if __name__ == "__main__":
    main()

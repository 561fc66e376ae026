"""`keyterms serve` over HTTP on loopback.

    python -m benchmarks.api latency        one abstract a request, one client; needs no cluster
    python -m benchmarks.api load           twenty clients for a minute, during a run
    python -m benchmarks.api browse INDEX   the page of hits and facets, on an index that was run

`load` deletes the indices that it makes, and exits with 1 if any request or run failed.
"""

import argparse
import http.client
import json
import os
import random
import secrets
import statistics
import subprocess
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.indexing import COLLECTIONS, load, measure, scratch_cluster
from indexer.readers import read_documents

TOKEN = secrets.token_urlsafe()


class Client:
    """One connection, kept alive. Nothing is retried."""

    def __init__(self, address):
        self.connection = http.client.HTTPConnection(address, timeout=60)

    def timed(self, target, body=None):
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        started = time.perf_counter()
        self.connection.request("GET" if body is None else "POST", target, data, headers)
        reply = self.connection.getresponse()
        self.content = reply.read()
        if reply.status >= 300:
            raise OSError(f"HTTP {reply.status}: {self.content[:200]}")
        return time.perf_counter() - started

    def json(self, target, body=None):
        self.timed(target, body)
        return json.loads(self.content)


@contextmanager
def server(**variables):
    command = [sys.executable, "-m", "indexer", "serve", "--port", "0"]
    variables = os.environ | variables | {"KEYTERMS_ADMIN_TOKEN": TOKEN}
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip().partition("//")[2] or sys.exit(1)
        finally:
            process.terminate()


def abstracts(options, count):
    found = read_documents([options.data / COLLECTIONS["acm"][0][0]])
    return list(islice((document for document in found if document.abstract), count))


def body_of(document):
    return {"text": f"{document.title}\n{document.abstract}"}


def report(name, seconds):
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    print(
        f"{name:<12}{len(seconds):>7,} requests   median {1000 * cuts[49]:7.1f} ms   "
        f"95% {1000 * cuts[94]:7.1f} ms   worst {1000 * max(seconds):7.1f} ms"
    )


def latency(options):
    bodies = list(map(body_of, abstracts(options, 2000)))
    with server() as address:
        client = Client(address)
        report("extract", [client.timed("/api/extract", body) for body in bodies])
        batches = [{"documents": bodies[n : n + 100]} for n in range(0, len(bodies), 100)]
        report("100 at once", [client.timed("/api/extract/batch", batch) for batch in batches])


def browse(options):
    with server() as address:
        client, under = Client(address), f"/indices/{options.index}"
        values = client.json(f"/api{under}/facets?top=60")["values"]
        # Every request is another, so that no cache of the engine's has its answer.
        for name, target, some in (
            ("API facets", f"/api{under}/facets?q", values[0::3]),
            ("drill-down", f"{under}/browse?label", values[1::3]),
            ("search", f"{under}/browse?q", values[2::3]),
        ):
            report(name, [client.timed(target + urlencode({"": v["label"]})) for v in some])


def under_load(options):
    documents = abstracts(options, options.documents)
    with scratch_cluster() as cluster:
        index = load(cluster, "docs", documents[:1000])
        measure(cluster, "run", index)
        load(cluster, "docs", documents[1000:])
        with (
            server(KEYTERMS_STATE_PREFIX=cluster.settings.state_prefix) as address,
            ThreadPoolExecutor(options.clients) as threads,
        ):
            admin, end = Client(address), time.monotonic() + options.seconds
            clients = [
                threads.submit(keep_asking, Client(address), index, documents, end, seed)
                for seed in range(options.clients)
            ]
            runs = keep_running(admin, index, end)
            answers = [answer for client in clients for answer in client.result()]
    timings, errors = defaultdict(list), Counter(run["error"] for run in runs if run["error"])
    for name, outcome in answers:
        timings[name].append(outcome) if isinstance(outcome, float) else errors.update([outcome])
    for name, seconds in sorted(timings.items()):
        report(name, seconds)
    print(f"{len(answers):,} requests, {errors.total()} errors", *errors, sep="\n")
    for run in runs:
        print(f"{run['mode']} run: {run['status']}, {run['read']:,} read, {run['failed']} failed")
    sys.exit(bool(errors))


def keep_asking(client, index, documents, end, seed):
    chance, answers, under = random.Random(seed), [], f"/api/indices/{index}"
    while time.monotonic() < end:
        document = chance.choice(documents)
        words = urlencode({"q": " ".join(document.title.split()[:3])})
        requests = {
            "extract": ("/api/extract", body_of(document)),
            "with index": ("/api/extract", body_of(document) | {"index": index}),
            "batch of 10": (
                "/api/extract/batch",
                {"documents": list(map(body_of, chance.sample(documents, 10)))},
            ),
            "search": (f"{under}/search?{words}", None),
            "facets": (f"{under}/facets?{words}", None),
            "topic": ("/api/topic", body_of(document)),
            "runs": ("/api/runs", None),
        }
        (name,) = chance.choices(list(requests), weights=(8, 4, 1, 2, 2, 1, 1))
        try:
            answers.append((name, client.timed(*requests[name])))
        except (OSError, http.client.HTTPException) as error:
            answers.append((name, f"{name}: {error}"))
            client.connection.close()
    return answers


def keep_running(admin, index, end):
    """One run after another until the end, when the last is cancelled."""
    runs = []
    while time.monotonic() < end:
        run = admin.json("/api/runs", {"index": index, "mode": "full" if runs else "incremental"})
        target = f"/api/runs/{run['id']}"
        while (run := admin.json(target))["progress"]:
            if time.monotonic() > end:
                with suppress(OSError):  # it has just ended
                    admin.json(f"{target}/cancel", {})
            time.sleep(0.5)
        runs.append(run)
    return runs


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("what", choices=("latency", "load", "browse"))
    parser.add_argument("index", nargs="?")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--documents", type=int, default=10_000)
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--seconds", type=int, default=60)
    options = parser.parse_args()
    {"latency": latency, "load": under_load, "browse": browse}[options.what](options)


if __name__ == "__main__":
    main()

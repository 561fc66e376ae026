"""`enrich` against `run`, its speed, and a rebuild under a reader of the alias's facets.

    python -m benchmarks.ingest [--documents 20000] [--data ../shared/data]

The abstracts are in five languages, in a nested mapping, with curation rules. It deletes the
indices that it makes, and exits with 1 if an object differs or the reader sees anything change.
"""

import argparse
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path

from benchmarks.api import Client, report, server
from benchmarks.corpora import documents
from benchmarks.indexing import scratch_cluster
from indexer import Index, KeytermsError
from indexer.cluster import Action, path
from indexer.cluster.documents import refresh, scroll, write
from indexer.readers import document_from_record
from indexer.statistics.extractors import extractor_for

CORPORA = {
    "en": "theses-en",
    "fr": "theses-fr",
    "de": "mixed-de",
    "es": "mixed-es",
    "pt": "mixed-pt",
}
TEXT = {"type": "text"}
MAPPING = {
    "dynamic": "strict",
    "properties": {
        "title": {"properties": dict.fromkeys(CORPORA, TEXT)},
        "parts": {"type": "nested", "properties": {"content": TEXT}},
        "meta": {"properties": {"year": {"type": "short"}}},
    },
}
FIELDS = {
    "title": [f"title.{code}" for code in CORPORA],
    "abstract": "parts.content",
    "date": "meta.year",
}
REQUESTS = 300
TIMED, IN_A_TURN = 3000, 250


def sources_in(data, count):
    def of(code):
        for n, document in enumerate(documents(data, f"{CORPORA[code]}-train")):
            parts = [{"content": (document.abstract or document.text)[:3000]}]
            yield {"title": {code: document.title}, "parts": parts, "meta": {"year": 2000 + n % 25}}

    return list(islice(filter(None, chain.from_iterable(zip_longest(*map(of, CORPORA)))), count))


class Shop:
    """An alias, and the numbered indices that it stands for in turn."""

    def __init__(self, cluster):
        self.cluster, self.alias = cluster, f"{cluster.settings.state_prefix}live"

    def open(self, name):
        return Index(name, self.cluster.settings)

    def create(self, number):
        name = f"{self.alias}-{number}"
        self.cluster.create_index(
            name, {"settings": {"number_of_replicas": 0}, "mappings": MAPPING}
        )
        return name

    def fill(self, name, sources, first=0):
        write(
            self.cluster, [Action("index", name, str(n), s) for n, s in enumerate(sources, first)]
        )
        refresh(self.cluster, name)

    def point_at(self, name):
        actions = [
            {"remove": {"index": f"{self.alias}-*", "alias": self.alias}},
            {"add": {"index": name, "alias": self.alias}},
        ]
        has_alias = self.cluster.request("HEAD", path(self.alias), allow=(404,))
        self.cluster.request("POST", "/_aliases", body={"actions": actions[not has_alias :]})

    def hits(self, name):
        body = {"_source": ["keyterms"], "seq_no_primary_term": True}
        found = chain.from_iterable(scroll(self.cluster, name, body, 1000))
        return sorted(found, key=lambda hit: int(hit["_id"]))


def cpu_seconds(work):
    started = time.process_time()
    list(work())
    return time.process_time() - started


def compare_with_run(shop, sources):
    stored = [hit["_source"]["keyterms"] for hit in shop.hits(shop.alias)]
    live = shop.open(shop.alias)
    made = list(live.enrich_many(sources))
    differ = sum(a != b for a, b in zip(made, stored, strict=True))
    print(f"enrich differs from run for {differ} of {len(sources):,} documents.")
    print(f"Languages: {dict(Counter(each['language'] for each in made).most_common(6))}")
    against_extraction(live, sources[-TIMED:])
    return made, differ


def against_extraction(live, sources):
    fields = live.fields()
    read = [document_from_record(source, fields) for source in sources]
    extractors = {
        "the index's": extractor_for(live.settings, live.cluster, live.name),
        "with no index": extractor_for(live.settings),
    }
    for extractor in extractors.values():
        list(extractor.extract_many(read[:100]))  # it builds its tables
    seconds = Counter()
    for start in range(0, len(sources), IN_A_TURN):  # in turns, so that all meet the same load
        turn = slice(start, start + IN_A_TURN)
        seconds["enrich"] += cpu_seconds(partial(live.enrich_many, sources[turn]))
        for name, extractor in extractors.items():
            seconds[name] += cpu_seconds(partial(extractor.extract_many, read[turn]))
    enriching = seconds.pop("enrich")
    print(f"enrich_many takes {1000 * enriching / len(sources):.2f} ms of CPU a document.")
    for name, own in seconds.items():
        print(f"That is {enriching / own:.2f} times as much as extract_many, {name}.")


def ingest(shop, sources, objects):
    new = shop.create(2)
    shop.open(new).run(like=shop.alias)
    shop.fill(new, (s | {"keyterms": k} for s, k in zip(sources, objects, strict=True)))
    written = shop.open(new).run().written
    relabelled = sum(hit["_seq_no"] >= len(sources) for hit in shop.hits(new))
    print(f"A run after enriched ingest writes {written}, and its new rules relabel {relabelled}.")
    shop.cluster.request("DELETE", path(new))
    return written


def over_http(shop, unseen):
    with server(KEYTERMS_STATE_PREFIX=shop.cluster.settings.state_prefix) as address:
        client, target = Client(address), f"/api/indices/{shop.alias}/enrich"
        client.timed(target, {"title": {"en": "Heat pumps"}})
        report("new labels", [client.timed(target, source) for source in unseen])
        report("known labels", [client.timed(target, source) for source in unseen])


def rebuild(shop, sources, blocked):
    """The documents come from their owner's database again, without our object."""
    reader, done, seen = shop.open(shop.alias), threading.Event(), Counter()
    before = reader.facets(top=200)

    def poll():
        while not done.wait(0.2):
            try:
                page = reader.facets(top=200)
                seen["blocked labels"] += any(value.label in blocked for value in page.values)
                seen["changed counts"] += page != before
            except KeytermsError:
                seen["errors"] += 1
            seen["polls"] += 1

    with ThreadPoolExecutor(1) as thread:
        polling = thread.submit(poll)
        try:
            shop.fill(new := shop.create(3), sources)
            shop.open(new).run(like=shop.alias)
            shop.point_at(new)
            shop.cluster.request("DELETE", path(f"{shop.alias}-1"))
            shop.open(shop.alias).run()
            time.sleep(1)
        finally:
            done.set()
        polling.result()
    faults = {name: seen[name] for name in ("errors", "blocked labels", "changed counts")}
    print(f"During a rebuild and its swap, {seen['polls']} polls of 200 facet values saw: {faults}")
    return sum(faults.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--documents", type=int, default=20_000)
    options = parser.parse_args()
    sources = sources_in(options.data, options.documents + REQUESTS)
    sources, unseen = sources[:-REQUESTS], sources[-REQUESTS:]
    with scratch_cluster() as cluster:
        shop = Shop(cluster)
        shop.fill(first := shop.create(1), sources)
        shop.point_at(first)
        live = shop.open(shop.alias)
        live.run(fields=FIELDS)
        common = [value.label for value in live.facets(top=6).values]
        for label in common[:3]:
            live.block(label)
        live.merge(common[3], common[4])
        live.rename(common[5], "A curated name")
        objects, faults = compare_with_run(shop, sources)
        over_http(shop, unseen)
        faults += rebuild(shop, sources, common[:3]) + ingest(shop, sources, objects)
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()

"""The labels of acm-dev and of the patents, and the time of a facet page on the ACM records.

    python -m benchmarks.facets labels|patents|speed [--data ../shared/data] [--index NAME]

It uses the configured cluster, else the local node, and deletes the indices that it makes.
With --index it measures one that is already loaded and run.
"""

import argparse
import re
import statistics
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from pathlib import Path

from benchmarks.corpora import keyphrase_file, records
from benchmarks.indexing import load, measure, scratch_cluster
from indexer.cluster import connect
from indexer.cluster.documents import scroll
from indexer.readers import read_documents
from indexer.retrieval.facets import Selection, facet_page
from indexer.settings import load_settings
from indexer.training.scoring import stem_phrase

FILES = {
    "labels": "keyphrases/acm-dev.jsonl.gz",
    "patents": "retrieval/patents/docs.jsonl.gz",
    "speed": "retrieval/acm/docs.jsonl.gz",
}
# Written apart from the extractor's own list, and wider, so that the check can fail.
DRAFTING = re.compile(
    r"\b(invention|embodiment|said|plurality|claim|apparatus|method|means|portion|first|second"
    r"|third|wherein|thereof|comprising|predetermined|present|aspect|prior|fig|provided|disclosed"
    r"|least|\d+)s?\b"
    # These are drafting when they stand alone, but "electronic device" is a subject.
    r"|^(device|member|assembly|system|unit|element|process|arrangement)(e?s)?$",
    re.IGNORECASE,
)


@contextmanager
def labelled_index(options):
    if options.index:
        yield connect(load_settings()), options.index
        return
    with scratch_cluster() as cluster:
        index = load(cluster, "facets", read_documents([options.data / FILES[options.what]]))
        measure(cluster, "run", index)
        yield cluster, index


def stored(cluster, index):
    pages = scroll(cluster, index, {"_source": ["keyterms"]}, 2000)
    return [hit["_source"]["keyterms"] for hits in pages for hit in hits]


def crude_fold(label):
    """Not the product's own folding, which would always agree with itself."""
    words = re.split(r"[\s-]+", label.lower())
    return "".join(re.sub(r"(?<=..)(ies|y)$|(?<=[sxh])es$|(?<=..[^s])s$", "", w) for w in words)


def labels(cluster, index, data):
    lists = [keyterms["labels"] for keyterms in stored(cluster, index)]
    groups = defaultdict(set)
    for label in {label for own in lists for label in own}:
        groups[crude_fold(label)].add(label)
    chosen = Counter(
        stem_phrase(forms[0])
        for record in records(keyphrase_file(data, "acm-dev"))
        for forms in record["gold"]["author"]
    )
    top = facet_page(cluster, index, Selection(), 40).values
    print(f"{'':34}{'documents':>10}{'authors':>9}")
    for value in top:
        print(f"{value.label:34}{value.count:10}{chosen[stem_phrase(value.label)]:9}")
    print(f"\nDocuments with labels: {sum(map(bool, lists)) / len(lists):.1%} of {len(lists):,}")
    print(f"Labels a document: {statistics.mean(map(len, lists)):.1f}")
    split = [sorted(group) for group in groups.values() if len(group) > 1]
    print(f"Split by case, plural, hyphen or spacing: {len(split)} of {len(groups):,} {split}")
    matches = sum(chosen[stem_phrase(value.label)] >= 5 for value in top)
    print(f"Of the 40 commonest, chosen by authors five times or more: {matches}")


def patents(cluster, index, data):
    terms = Counter(t["term"].lower() for own in stored(cluster, index) for t in own["terms"])
    for name, top in {
        "labels": [value.label for value in facet_page(cluster, index, Selection(), 40).values],
        "terms": [term for term, _ in terms.most_common(40)],
    }.items():
        print(f"The 40 commonest {name}: {'; '.join(top)}")
        print(f"With a drafting word: {[each for each in top if DRAFTING.search(each)]}\n")
    pages = scroll(cluster, index, {"_source": ["title", "keyterms.labels"]}, 2000)
    washers = [
        "washingmachine" in map(crude_fold, hit["_source"]["keyterms"]["labels"])
        for hits in pages
        for hit in hits
        if "washing machine" in hit["_source"].get("title", "").lower()
    ]
    print(f'Of {len(washers)} with "washing machine" in the title, {sum(washers)} have that label.')


def speed(cluster, index, data):
    """The engine's request cache is cleared before each page."""
    common = [value.label for value in facet_page(cluster, index, Selection(), 50).values]
    prefixes = sorted({label[:length] for label in common for length in (1, 3)})
    kinds = {
        "whole index": [{"selection": Selection()}] * 50,
        "query": [{"selection": Selection(label.split()[0])} for label in common],
        "drill-down": [{"selection": Selection(labels=(label,))} for label in common],
        "distinctive": [{"selection": Selection(label), "distinctive": True} for label in common],
        "type-ahead": [{"selection": Selection(), "prefix": prefix} for prefix in prefixes],
    }
    print(f"{'':14}{'median ms':>10}{'95% ms':>9}")
    for kind, calls in kinds.items():
        times = []
        for arguments in calls:
            cluster.request("POST", f"/{index}/_cache/clear", params={"request": True})
            started = time.perf_counter()
            facet_page(cluster, index, **arguments)
            times.append(1000 * (time.perf_counter() - started))
        slow = statistics.quantiles(times, n=20)[-1]
        print(f"{kind:14}{statistics.median(times):10.0f}{slow:9.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("what", choices=FILES)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--index")
    options = parser.parse_args()
    with labelled_index(options) as (cluster, index):
        report = {"labels": labels, "patents": patents, "speed": speed}[options.what]
        report(cluster, index, options.data)


if __name__ == "__main__":
    main()

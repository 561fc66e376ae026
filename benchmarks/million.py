"""Memory and time per document of a first run, on 100,000 short documents and on a million.

    python -m benchmarks.million [--data ../shared/data] [--sizes 100000 1000000]

Each document is an ACM title with a sentence from another record, so that hardly two are alike.
The index has a vocabulary, so the run gives subjects too.
"""

import argparse
import random
from pathlib import Path

from benchmarks.indexing import COLLECTIONS, load, measure, scratch_cluster
from features.document import Document
from indexer import Index
from indexer.readers import read_documents


def short_documents(records, count):
    chance = random.Random(count)
    for number in range(count):
        record, sentence = (
            chance.choice(records),
            chance.choice(records).abstract.partition(". ")[0],
        )
        yield Document(str(number), record.title, sentence[:300], keywords=record.keywords)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--sizes", type=int, nargs=2, default=[100_000, 1_000_000])
    options = parser.parse_args()
    records = list(read_documents([options.data / COLLECTIONS["acm"][0][0]]))
    rows = []
    for size in [min(options.sizes) // 5, *options.sizes]:  # the first only warms the engine up
        with scratch_cluster() as cluster:
            index = load(cluster, "short", short_documents(records, size))
            Index(index, cluster.settings).set_vocabulary(options.data / "subjects/stw.ttl.gz")
            run = measure(cluster, "run", index)
            assert run.output["written"] == size
            rows.append((size, 1000 * run.seconds / size, run.peak_megabytes))
    for size, milliseconds, megabytes in rows[1:]:
        print(f"{size:>9,} documents: {milliseconds:.3f} ms each, peak {megabytes:.0f} MB")
    _, small, large = rows
    print(f"Time per document: {large[1] / small[1]:.2f} times.")
    print(f"Memory: {large[2] / small[2]:.2f} times.")


if __name__ == "__main__":
    main()

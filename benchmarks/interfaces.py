"""Extraction through Python and the command line: latency, start-up, cores, length and memory.

python -m benchmarks.interfaces ../shared/data
"""

import itertools
import os
import statistics
import string
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import psutil

from benchmarks import corpora
from indexer import Extractor

KEYTERMS = Path(sys.executable).with_name("keyterms")


def seconds(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def command(*arguments, repeats=5):
    # An installed package has its bytecode, and a checkout gets it at the first call.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}

    def run():
        subprocess.run(
            [KEYTERMS, *arguments], check=True, stdout=subprocess.DEVNULL, env=environment
        )

    return statistics.median(seconds(run) for _ in range(repeats))


def cost(extractor, text):
    """The least seconds, and the peak bytes."""
    least = min(seconds(extractor.extract, text) for _ in range(5))
    tracemalloc.start()
    extractor.extract(text)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return least, peak


def longer(name, extractor, short, long):
    (time_short, peak_short), (time_long, peak_long) = cost(extractor, short), cost(extractor, long)
    print(f"Ten times as long, {name}: {time_long / time_short:.1f} times the time, ", end="")
    print(f"{peak_long / peak_short:.1f} times the memory")


def distinct_words(extractor):
    words = map("".join, itertools.product(string.ascii_lowercase, repeat=6))
    for done in range(250_000, 1_000_001, 250_000):
        for _ in range(250):
            extractor.extract(" of ".join(itertools.islice(words, 1000)))
        print(f"After {done:,} distinct words: {psutil.Process().memory_info().rss / 2**20:.0f} MB")


def main(data):
    extractor = Extractor()
    abstracts = [f"{each.title}\n{each.abstract}" for each in corpora.documents(data, "acm-dev")]
    papers = [each.text for each in corpora.documents(data, "pmc-dev")]
    extractor.extract(papers[0])
    times = [seconds(extractor.extract, abstract) for abstract in abstracts]
    print(f"One abstract a call: median {1000 * statistics.median(times):.2f} ms")

    print(f"--help: {command('--help'):.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        paper = Path(folder, "paper.txt")
        paper.write_text(papers[0], encoding="utf-8")
        print(f"extract of one paper: {command('extract', paper):.2f} s")
    collections = {
        "papers": [corpora.keyphrase_file(data, "krapivin-train")] * 4,
        "abstracts": [Path(data, "retrieval/acm/docs.jsonl.gz")],
    }
    for name, files in collections.items():
        call = ("extract", *files, "--format", "jsonl", "--workers")
        one, two = (command(*call, workers, repeats=1) for workers in "12")
        print(
            f"extract of {name}: {one:.1f} s on one core, {two:.1f} s on two: {one / two:.2f} times"
        )

    text = "\n".join(papers)
    longer("prose", extractor, text[:200_000], text[:2_000_000])
    phrases = [f"alpha{number} system" for number in range(50_000)]
    longer("no full stop", extractor, " ".join(phrases[:5000]), " ".join(phrases))
    distinct_words(extractor)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Reading the sample files: are they all read, how well are the PDFs, how fast, in what memory.

    python -m benchmarks.formats [samples] [pdf] [speed] [memory] [--data ../shared/data]

`memory` writes a patent file of --megabytes (1,000) to the temporary folder, and deletes it.
"""

import argparse
import multiprocessing
import re
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import pypdfium2

from indexer.readers import Unreadable, read_files

FOLDERS = ("tei", "jats", "pdf", "html", "patents")


def files(folder, pattern="*"):
    found = (path for path in folder.rglob(pattern) if path.is_file())
    return sorted(path for path in found if path.name != "SOURCES.md")


def only_document(path):
    (document,) = read_files([path])
    if isinstance(document, Unreadable):
        sys.exit(str(document))
    return document


def samples(options):
    for name in FOLDERS:
        paths = files(options.data / "formats" / name)
        counts = Counter()
        for item in read_files(paths):
            if isinstance(item, Unreadable):
                print(f"  refused {Path(item.source).name}: {item.reason}")
                counts["refused"] += 1
            else:
                counts["with text" if item.characters else "empty"] += 1
        print(f"{name}: {len(paths)} files, documents {dict(counts)}")


def pdf(options):
    """A title is right if its letters and digits are those of the XML's title."""
    from indexer import Extractor

    extractor = Extractor()
    right, shared = [], []
    for path in files(options.data / "formats" / "pdf", "*.pdf"):
        (xml,) = path.parent.glob(f"{path.stem}.*.xml")
        pair = only_document(path), only_document(xml)
        titles = [re.sub(r"\W", "", document.title.lower()) for document in pair]
        ours, theirs = ({term.key for term in extractor.extract(one, top=10)} for one in pair)
        right.append(titles[0] == titles[1])
        shared.append(len(ours & theirs))
        print(f"  {path.stem:42} {shared[-1]:2} shared", "" if right[-1] else pair[0].title)
    print(f"titles right: {sum(right)} of {len(right)}")
    print(f"top ten shared with the XML's: mean {statistics.mean(shared):.2f}, least {min(shared)}")


def speed(options):
    """CPU time, as the best of three passes over the files."""
    for name, pattern in (("tei", "*"), ("jats", "*"), ("html", "*"), ("pdf", "*.pdf")):
        paths = files(options.data / "formats" / name, pattern)
        passes = []
        for _ in range(3):
            start = time.process_time()
            documents = sum(1 for _ in read_files(paths))
            passes.append((time.process_time() - start) / documents)
        print(f"{name}: {1000 * min(passes):.1f} ms a paper")
    passes = [pdfium_seconds(paths) / len(paths) for _ in range(3)]
    print(f"PDFium's own text extraction: {1000 * min(passes):.1f} ms a paper")


def pdfium_seconds(paths):
    start = time.process_time()
    for path in paths:
        with closing(pypdfium2.PdfDocument(path)) as pdf:
            for page in pdf:
                page.get_textpage().get_text_range()
    return time.process_time() - start


def memory(options):
    week = (options.data / "formats/patents/uspto/ipg130416.small.xml").read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "weekly.xml")
        with path.open("wb") as joined:
            while joined.tell() < options.megabytes * 10**6:
                joined.write(week)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            counts, seconds, peak = fresh.submit(read_through, path).result()
        size = path.stat().st_size / 1e6
    print(f"{size:.0f} MB: {counts}, {seconds:.0f} s of CPU, peak memory {peak / 1e6:.0f} MB")


def read_through(path):
    counts = Counter(type(item).__name__ for item in read_files([path]))
    # Unlike getrusage, Linux starts this peak afresh in a new program.
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return dict(counts), time.process_time(), int(peak[1]) * 1024


def main():
    parts = {part.__name__: part for part in (samples, pdf, speed, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--megabytes", type=int, default=1000)
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)


if __name__ == "__main__":
    main()

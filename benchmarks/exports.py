"""Reads every export in the data folder against expected values, and shows how reading scales.

    python -m benchmarks.exports [samples|growth|memory] [../shared/data]

`exports_expected.py` counts the expected values without the product's readers.
"""

import re
import resource
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

from benchmarks.exports_expected import FIELDS, expected, plain
from indexer.readers import Unreadable, read_files, read_upload

ABSTRACT = "Pumps move water from one place to another, and they wear out as they do so. " * 18
RIS = (
    "TY  - JOUR\nAN  - {n}\nTI  - Pump {n}\nAB  - "
    + ABSTRACT
    + "\nKW  - pump\nPY  - 2020\nER  - \n\n"
)
PUBMED = (
    "<PubmedArticle><MedlineCitation><PMID>{n}</PMID><Article><ArticleTitle>Pump {n}</ArticleTitle>"
    f"<Abstract><AbstractText>{ABSTRACT}</AbstractText></Abstract></Article></MedlineCitation>"
    "</PubmedArticle>\n"
)
# name: (before, each of n, after)
SHAPES = {
    "a.ris": ("", RIS, ""),
    "a.nbib": ("", "PMID- {n}\nTI  - Pump {n}\nAB  - " + ABSTRACT + "\n\n", ""),
    "a.bib": ("", "@article{{k{n}, title = {{{{P}}ump}}, abstract = {{" + ABSTRACT + "}}}}\n", ""),
    "a.xml": ("<PubmedArticleSet>", PUBMED, "</PubmedArticleSet>"),
    "a.csv": ("EID,Title,Abstract,Year\n", '{n},Pump,"' + ABSTRACT + '",2020\n', ""),
    "a.json": (
        '{"items": [\n{"title": "A"}',
        ',\n{{"DOI": "10.1000/{n}", "title": ["Pump"]}}',
        "]}",
    ),
    "nested.html": ("<p>Pumps move water.</p>", "<div class='kwd'>Keywords: we are pumps ", ""),
    "unclosed.md": ("# Pumps\n\n", "<!-- a " * 16, ""),
}


def samples(data):
    right = 0
    files = sorted((Path(data) / "formats" / "exports").glob("*/*"))
    for file in files:
        items, wanted = list(read_files([file])), expected(file)
        faults = [str(item) for item in items if isinstance(item, Unreadable)]
        if len(items) != len(wanted):
            faults.append(f"{len(items)} records for {len(wanted)}")
        for number, (item, record) in enumerate(zip(items, wanted, strict=False), 1):
            if not faults:
                faults += [f"{f} of record {number}" for f in FIELDS if not agrees(f, item, record)]
        right += not faults
        print(f"{file.parent.name}/{file.name}", len(wanted), "; ".join(faults)[:150] or "right")
    print(f"{right} of {len(files)} files are read right.")
    return right == len(files)


def agrees(field, document, record):
    """Letters and digits are compared, since formats differ in their spacing and markup."""
    wanted, found = record.get(field) or "", getattr(document, field)
    if field == "keywords":
        # Repeats are dropped, and a full text's own list of keywords is taken.
        return words(" ".join(found)) == words(wanted) or "text" in record
    if field == "date":
        return found[:4] == str(wanted)
    if field == "id":
        return not wanted or plain(found) in {plain(id) for id in wanted}
    # An abstract loses a closing list of keywords.
    wanted, found = plain(wanted), plain(found)
    return wanted == found or (
        field == "abstract" and wanted.startswith((f"{found}keyword", f"{found}indexterms"))
    )


def words(text):
    return set(re.findall(r"\w+", text))


def content(name, count):
    before, each, after = SHAPES[name]
    yield before
    yield from (each.format(n=n) for n in range(count))
    yield after


def growth(_):
    print(f"{'':14} {'ms':>7} {'time x':>7} {'memory x':>9}   at ten times the size")
    for name in SHAPES:
        small = 100 if "html" in name else 1000
        cost(name, 1)
        (seconds, memory), (more_seconds, more) = cost(name, small), cost(name, 10 * small)
        print(f"{name:14} {seconds * 1000:7.0f} {more_seconds / seconds:7.1f} {more / memory:9.1f}")
    return True


def cost(name, count):
    data = "".join(content(name, count)).encode()
    started = time.process_time()
    assert not any(isinstance(item, Unreadable) for item in read_upload(name, data))
    seconds = time.process_time() - started
    tracemalloc.start()
    sum(1 for _ in read_upload(name, data))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def memory(_):
    reading = "import sys, indexer; print(sum(1 for _ in indexer.read_documents(sys.argv[1])))"
    with tempfile.TemporaryDirectory() as folder:
        for name in ("a.ris", "a.xml"):
            with (file := Path(folder, name)).open("w") as stream:
                stream.writelines(content(name, 100_000))
            count = subprocess.check_output([sys.executable, "-c", reading, file], text=True)
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000
            print(
                f"{name}: {int(count):,} records, {file.stat().st_size / 1e6:.0f} MB,",
                f"peak at most {peak:.0f} MB",
            )
    return True


if __name__ == "__main__":
    part, data = [*sys.argv[1:], *["samples", "../shared/data"][len(sys.argv) - 1 :]]
    sys.exit(not {"samples": samples, "growth": growth, "memory": memory}[part](data))

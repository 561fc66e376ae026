"""Time and memory of `lexicon import` on MediaWiki dumps of growing size.

    python -m benchmarks.wikipedia [--data ../shared/data] [--copies 4 40 300]

Each dump repeats the English sample, with new anchors in every copy.
"""

import argparse
import bz2
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def write_dump(sample, copies, file):
    head, first, rest = sample.partition(b"<page>")
    pages = first + rest.rpartition(b"</mediawiki>")[0]
    with file.open("wb") as dump:
        dump.write(head)
        for copy in range(copies):
            dump.write(pages.replace(b"]]", b" v%dx]]" % copy))
        dump.write(b"</mediawiki>")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--copies", type=int, nargs="+", default=[4, 40, 300])
    options = parser.parse_args()
    (packed,) = (options.data / "formats" / "lexicons").glob("enwiki-*")
    sample = bz2.decompress(packed.read_bytes())
    for copies in options.copies:
        with tempfile.TemporaryDirectory() as folder:
            write_dump(sample, copies, file := Path(folder, "dump.xml"))
            command = [sys.executable, "-m", "indexer", "lexicon", "import", file]
            process = subprocess.Popen(command, env=os.environ | {"KEYTERMS_HOME": folder})
            _, status, used = os.wait4(process.pid, 0)
            if status:
                sys.exit("The import failed.")
            print(
                f"{file.stat().st_size / 1e6:,.0f} MB: {used.ru_utime + used.ru_stime:.0f} s of "
                f"CPU, {used.ru_maxrss / 1024:.0f} MB of memory at most",
                flush=True,
            )


if __name__ == "__main__":
    main()

"""CPU seconds to save N merges and follow each one's term: python -m benchmarks.rules"""

import time

from indexer.labels.rules import Rule, Rules


def seconds(merges):
    started = time.process_time()
    rules = Rules().changed(merges)
    for rule in merges:
        rules.curate(rule.term, "en")
    return time.process_time() - started


if __name__ == "__main__":
    for count in (1_000, 20_000):
        star = seconds([Rule("merge", f"topic {n}", "energy") for n in range(count)])
        chain = seconds([Rule("merge", f"topic {n}", f"topic {n + 1}") for n in range(count)])
        print(f"{count:>6,} merges: {star:.2f} s into one target, {chain:.2f} s in a chain")

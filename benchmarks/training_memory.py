"""Peak memory of training on very many abstracts.

    python -m benchmarks.training_memory ../shared/data build|train [--abstracts 250000]

The abstracts are the ACM records and the English theses, and then copies of them whose long words
have another first letter, so that each copy brings new words and phrases as a new field would.
"""

import argparse
import re
import resource
import time
from dataclasses import replace
from itertools import count, islice

from benchmarks import build_model, corpora
from indexer import train
from indexer.training.from_scratch import TrainingSet
from indexer.training.from_scratch import build_model as build

LONG_WORD = re.compile(r"\b[A-Za-z](?=[a-z]{6})")
FIELDS = 4


def abstracts(data):
    real = [*corpora.acm_records(data), *corpora.keyworded(data, "theses-en-train")]
    yield from real
    for shift in count(1):
        yield from (respelt(document, shift) for document in real)


def respelt(document, shift):
    def changed(text):
        return LONG_WORD.sub(lambda first: chr(97 + (ord(first[0].lower()) + shift) % 26), text)

    title, abstract, *keywords = map(
        changed, (document.title, document.abstract, *document.keywords)
    )
    return replace(document, title=title, abstract=abstract, keywords=tuple(keywords))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("what", choices=("build", "train"))
    parser.add_argument("--abstracts", type=int, default=250_000)
    given = parser.parse_args()
    documents = islice(abstracts(given.data), given.abstracts)
    if given.what == "train":
        train(documents)
    else:
        size = given.abstracts // FIELDS
        sets = [TrainingSet(list(islice(documents, size)), str(field)) for field in range(FIELDS)]
        build(sets, build_model.lexicons(given.data))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"{given.abstracts:,} abstracts: {peak:.1f} GB, {time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()

"""Rebuilds the packaged model from the public training sets.

python -m benchmarks.build_model ../shared/data [MODEL]
"""

import sys
from pathlib import Path

from benchmarks import corpora
from features.statistics.context import Listed
from indexer import ranking
from indexer.ranking.model import PACKAGED
from indexer.training.from_scratch import TrainingSet, build_model

LEXICONS = {
    Listed.SUBJECT: ("mesh-terms", "cso-topics", "wikicssh-categories"),
    Listed.NAME: ("go-terms", "chebi-terms", "wordnet-nouns"),
}
TARGET = Path(ranking.__file__).with_name(PACKAGED)


def training_sets(data):
    return [
        TrainingSet(corpora.keyworded(data, "semeval2010-train"), "computing", 6, by_authors=False),
        TrainingSet(corpora.keyworded(data, "nus-train"), "computing", 3, by_authors=False),
        TrainingSet(corpora.keyworded(data, "krapivin-train"), "computing", 2.5),
        TrainingSet(corpora.keyworded(data, "inspec-train"), "computing", 2, by_authors=False),
        TrainingSet(corpora.keyworded(data, "schutz-train"), "biomedicine", 1.8),
        TrainingSet(corpora.acm_records(data), "computing", 0.26, step=3),
    ]


def main(data, target=TARGET):
    lexicons = {flag: corpora.lexicon_terms(data, names) for flag, names in LEXICONS.items()}
    build_model(training_sets(data), lexicons).save(target)
    print(f"Wrote {target}: {Path(target).stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])

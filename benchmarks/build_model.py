"""Rebuilds the packaged model from the public training sets.

python -m benchmarks.build_model ../shared/data [MODEL]
"""

import gzip
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks import corpora
from features.corpus import Background, Listed
from features.lexicon import Lexicon
from features.statistics import Statistics
from features.words import term_ids
from indexer import archive, ranking
from indexer.ranking.background import count_backgrounds
from indexer.ranking.folds import collection_of, in_folds, label
from indexer.ranking.model import PACKAGED
from indexer.ranking.training import Lesson, train_default


class Source(NamedTuple):
    field: str
    weight: float
    by_authors: bool


SOURCES = {
    "semeval2010-train": Source("computing", 6, False),
    "nus-train": Source("computing", 3, False),
    "krapivin-train": Source("computing", 2.5, True),
    "inspec-train": Source("computing", 2, False),
    "schutz-train": Source("biomedicine", 1.8, True),
    "acm": Source("computing", 0.22, True),
}
LEXICONS = {
    Listed.SUBJECT: ("mesh-terms", "cso-topics", "wikicssh-categories"),
    Listed.NAME: ("go-terms", "chebi-terms", "wordnet-nouns"),
}
# All ACM records are counted, and every third batch of them is learned from.
ACM_STEP = 3
TARGET = Path(ranking.__file__).with_name(PACKAGED)


def lexicon_ids(data, names):
    """Systematic names and inverted headings never stand in a text as candidates."""
    terms = []
    for name in names:
        with gzip.open(Path(data) / "lexicons" / f"{name}.txt.gz", "rt", encoding="utf-8") as lines:
            terms += [
                t for t in lines if len(t) < 45 and t.count(" ") < 4 and not set(t) & set(",(")
            ]
    return term_ids(terms)


def lessons_of(batches, source, without_fold):
    """The model must work with any collection or none, with no title, and in any language."""
    whole = collection_of(batches)
    for number, batch in enumerate(batches):
        nearby = batches[number : number + (1, 2, 4, 20)[number // 5 % 4]]
        collection = (Statistics.empty(), whole, None, Statistics.empty(), whole)[number % 5]
        collection = collection or collection_of(nearby)
        background = Background.empty() if number % 9 == 6 else without_fold[batch.fold]
        untitled = [replace(document, title="") for document in batch.documents]
        for shown in label(untitled, batch.fold) if number % 13 == 3 else [batch]:
            lexicon = Lexicon.merge([])
            yield Lesson(shown, background, collection, lexicon, source.weight, source.by_authors)


def main(data, target=TARGET):
    batches = {
        name: in_folds(
            corpora.acm_records(data) if name == "acm" else corpora.keyworded(data, name)
        )
        for name in SOURCES
    }
    fields = {}
    for name, source in SOURCES.items():
        fields.setdefault(source.field, []).extend(batches[name])
    lexicons = {flag: lexicon_ids(data, names) for flag, names in LEXICONS.items()}
    background, without_fold = count_backgrounds(list(fields.values()), lexicons)
    batches["acm"] = batches["acm"][::ACM_STEP]
    lessons = [
        lesson
        for name, source in SOURCES.items()
        for lesson in lessons_of(batches[name], source, without_fold)
    ]
    packed = train_default(lessons, background).to_bytes()
    archive.save(Path(target), packed)
    print(f"Wrote {target}: {len(packed) / 1e6:.1f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Rebuilds the packaged model from the public training sets.

python -m benchmarks.build_model ../shared/data [MODEL]
"""

import gzip
import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from benchmarks import corpora
from features.statistics import Statistics
from features.statistics.context import Background, Listed
from features.statistics.lexicon import Lexicon
from features.text.headings import Zone
from features.text.structure import sections
from features.text.words import term_ids
from indexer import archive, ranking
from indexer.ranking.model import PACKAGED
from indexer.training.background import count_backgrounds
from indexer.training.examples import collection_of, in_folds, label
from indexer.training.presets import TrainingBatch, train_default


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
    "acm": Source("computing", 0.26, True),
}
LEXICONS = {
    Listed.SUBJECT: ("mesh-terms", "cso-topics", "wikicssh-categories"),
    Listed.NAME: ("go-terms", "chebi-terms", "wordnet-nouns"),
}
# All ACM records are counted, and every third batch of them is learned from.
ACM_STEP = 3
# Of a paper's abstract by itself. These keep abstracts of other fields from passing for Inspec's.
ABSTRACT_WEIGHT = 0.6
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


def untitled(document):
    return replace(document, title="")


def flattened(document):
    """As one line, which is how many an index holds a text."""
    return replace(document, text=" ".join(document.text.split()))


def rotated(document):
    """With its opening somewhere inside, as in a report whose subject comes late."""
    words = document.text.split()
    return replace(document, text=" ".join(words[len(words) // 4 :] + words[: len(words) // 4]))


def abstract_only(document):
    parts = dict(reversed(sections(document)))
    return replace(
        document, title=parts.get(Zone.TITLE, ""), abstract=parts.get(Zone.ABSTRACT, ""), text=""
    )


def reshaped(batches, reshape):
    return [new for old in batches for new in label(list(map(reshape, old.documents)), old.fold)]


def lessons_of(batches, source, without_fold):
    """The model must work with any collection or none, and in a language with no background."""
    whole, lexicon = collection_of(batches), Lexicon.merge([])
    for number, batch in enumerate(batches):
        nearby = batches[number : number + (1, 2, 4, 20)[number // 4 % 4]]
        collection = (Statistics.empty(), whole, Statistics.empty(), None)[number % 4]
        background = Background.empty() if number % 9 == 6 else without_fold[batch.fold]
        collection = collection or collection_of(nearby)
        yield TrainingBatch(
            batch, background, collection, lexicon, source.weight, source.by_authors
        )


def variations(batches, source):
    """The batches as they are, and some again in the other shapes that documents come in."""
    yield batches, source
    if not batches[0].documents[0].text:
        yield reshaped(batches[::9], untitled), source
        return
    lighter = source._replace(weight=source.weight / 2)
    yield reshaped(batches[::8], flattened) + reshaped(batches[4::8], rotated), lighter
    if source.by_authors:
        yield reshaped(batches, abstract_only), source._replace(weight=ABSTRACT_WEIGHT)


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
        for name in SOURCES
        for shown, source in variations(batches[name], SOURCES[name])
        for lesson in lessons_of(shown, source, without_fold)
    ]
    packed = train_default(lessons, background).to_bytes()
    archive.save(Path(target), packed)
    print(f"Wrote {target}: {len(packed) / 1e6:.1f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Rebuilds the packaged model from the public training sets.

python -m benchmarks.build_model ../shared/data [MODEL]
"""

import sys
from functools import partial
from pathlib import Path

from benchmarks import corpora
from features.statistics.background import Listed
from features.style import Style
from indexer import ranking
from indexer.ranking.model import PACKAGED
from indexer.training.from_scratch import TrainingSet, build_model

LEXICONS = {
    "en": {
        Listed.SUBJECT: ("mesh-terms", "cso-topics", "wikicssh-categories", "agrovoc", "stw"),
        Listed.NAME: ("go-terms", "chebi-terms", "wordnet-nouns"),
        Listed.ARTICLE: ("wikipedia-quality-en", "wikidata-top-en"),
    },
    "de": {Listed.SUBJECT: ("stw",)},
    "es": {Listed.ARTICLE: ("wikipedia-quality-es",)},
}
# The theses' own fields are too small to count apart. Any other is taken for a social science.
FIELDS = {
    "computing": ("computing", "mathematics", "physics"),
    "life sciences": ("medicine", "biology", "agriculture", "chemistry"),
    "humanities": ("humanities",),
}
TARGET = Path(ranking.__file__).with_name(PACKAGED)


def by_field(data, name, weight, language):
    broader = {narrow: field for field, own in FIELDS.items() for narrow in own}
    fields = {}
    for document in corpora.keyworded(data, name):
        field = broader.get(document.extra["field"], "social sciences")
        fields.setdefault(field, []).append(document)
    return [TrainingSet(own, field, weight, language=language) for field, own in fields.items()]


def training_sets(data):
    keyworded = partial(corpora.keyworded, data)
    return [
        TrainingSet(keyworded("semeval2010-train"), "computing", 8, Style.INDEXER),
        TrainingSet(keyworded("nus-train"), "computing", 4, Style.INDEXER),
        TrainingSet(keyworded("inspec-train"), "computing", 4, Style.INDEXER),
        TrainingSet(keyworded("krapivin-train"), "computing", 5),
        TrainingSet(keyworded("schutz-train"), "life sciences", 4),
        TrainingSet(corpora.acm_records(data), "computing", 0.45, step=2),
        *by_field(data, "theses-en-train", 0.6, "en"),
        *by_field(data, "theses-fr-train", 0.4, "fr"),
        TrainingSet(keyworded("mixed-de-train"), weight=2, language="de"),
        TrainingSet(keyworded("mixed-es-train"), language="es"),
        TrainingSet(keyworded("mixed-pt-train"), language="pt"),
    ]


def lexicons(data):
    return {
        code: {flag: corpora.lexicon_terms(data, names, code) for flag, names in own.items()}
        for code, own in LEXICONS.items()
    }


def main(data, target=TARGET):
    build_model(training_sets(data), lexicons(data)).save(target)
    print(f"Wrote {target}: {Path(target).stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])

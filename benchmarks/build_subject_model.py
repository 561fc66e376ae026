"""Fits the packaged trees that rank subjects where an index has no examples.

python -m benchmarks.build_subject_model DATA            # writes indexer/subjects/general.model
python -m benchmarks.build_subject_model DATA --held-out # scores each source by the others' trees
"""

import argparse
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import corpora
from benchmarks.build_label_network import unseen_by
from features.document import Document
from indexer import archive
from indexer.ranking.model import Model
from indexer.subjects import scoring
from indexer.subjects.build import build_vocabulary
from indexer.subjects.cells import as_matrix, ranks, values_at
from indexer.subjects.evidence import Evidence, Frequencies
from indexer.subjects.reading import Reader

# Documents, their vocabulary and language, and how many are used. A vocabulary of "keywords" is
# made of those that other documents of the collection have.
SOURCES = [
    ("fao-train", "agrovoc.rdf.gz", "en", 477),
    ("theses-en-train", "agrovoc.rdf.gz", "en", 1500),
    ("theses-en-train", "stw.ttl.gz", "en", 1500),
    ("theses-en-train", "mesh-terms", "en", 1200),
    ("schutz-train", "mesh-terms", "en", 200),
    ("inspec-train", "cso-topics", "en", 900),
    ("theses-fr-train", "keywords", "fr", 900),
    ("mixed-de-train", "stw.ttl.gz", "de", 600),
]
TREES = scoring.TREES | {"max_iter": 200, "learning_rate": 0.06}


def fao(data, name):
    found = corpora.records(data / "subjects" / f"{name}.jsonl.gz")
    return [
        Document(r["id"], text=r["text"], keywords=tuple(r["gold_uris"]), language=r["language"])
        for r in found
    ]


def vocabulary_of(data, name, others):
    if name.endswith(".gz"):
        return build_vocabulary(data / "subjects" / name)[0]
    if name == "keywords":
        terms = Counter(keyword.lower() for document in others for keyword in document.keywords)
    else:
        terms = corpora.lexicon_terms(data, [name], "en")
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as table:
        table.writelines(f"<urn:{n}>\t{term.strip()}\n" for n, term in enumerate(terms))
        table.flush()
        return build_vocabulary(Path(table.name))[0]


def described(data, name, vocabulary, language, size):
    """For each batch: its features, which candidates are subjects, and their documents."""
    documents = fao(data, name) if name.startswith("fao") else corpora.keyworded(data, name)
    documents = [replace(document, language=language) for document in documents]
    reader = Reader(vocabulary_of(data, vocabulary, documents[1::2]))
    documents = documents[::2] if vocabulary == "keywords" else documents
    own = zip(documents, reader.assigned(documents), strict=True)
    documents = [document for document, found in own if found][:size]
    readings, assigned = scoring.read_sample(reader, documents)
    model = None if name.startswith("fao") else unseen_by(Model.packaged(), documents, language)
    concepts = len(reader.vocabulary)
    # An index may be too small to show how common a concept is.
    samples = [Frequencies.of(own, concepts) for own in (readings, readings, [])]
    batches = []
    for number, reading in enumerate(readings):
        evidence = Evidence(reading, reader.vocabulary, samples[number % 3], model=model)
        subjects = as_matrix([assigned[position] for position in reading.positions], concepts)
        chosen = values_at(subjects, evidence.cells) > 0
        batches.append((dict(evidence.features()), chosen, evidence.document))
    return batches, len(assigned), sum(map(len, assigned))


def f1(score, batches, documents, subjects):
    """At the mean number of subjects."""
    top = round(subjects / documents)
    found = [chosen[ranks(own, score(features)) < top] for features, chosen, own in batches]
    return 200 * sum(map(np.sum, found)) / (subjects + sum(map(len, found)))


def fit(sources):
    return scoring.fit([batch[:2] for batches, *_ in sources for batch in batches], **TREES)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", action="store_true")
    arguments = parser.parse_args()
    sources = {source: described(arguments.data, *source) for source in SOURCES}
    if not arguments.held_out:
        arrays = fit(sources.values()).to_arrays("forest")
        data = archive.pack(scoring.GENERAL_KIND, scoring.GENERAL_FORMAT, arrays)
        archive.save(Path(scoring.__file__).with_name(scoring.GENERAL), data)
        return
    for name in dict.fromkeys(source[0] for source in SOURCES):
        forest = fit(found for source, found in sources.items() if source[0] != name)
        for source in (source for source in SOURCES if source[0] == name):
            trees = f1(lambda f, forest=forest: scoring.predict(forest, f), *sources[source])
            plain = f1(lambda features: features["strength"], *sources[source])
            print(*source[:2], f"trees {trees:.1f}, TF-IDF {plain:.1f}")


if __name__ == "__main__":
    main()

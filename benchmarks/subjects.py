"""Controlled subjects, on FAO's documents with AGROVOC.

python -m benchmarks.subjects quality ../shared/data   # fao-dev, through a real index
python -m benchmarks.subjects folds ../shared/data     # cross-validation on fao-train
python -m benchmarks.subjects large ../shared/data     # a vocabulary of 300,000 labels
"""

import sys
import tempfile
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks import corpora
from benchmarks.build_subject_model import fao
from benchmarks.indexing import measure, scratch_cluster
from indexer import Index
from indexer.subjects.assign import SubjectAssigner
from indexer.subjects.build import build_vocabulary
from indexer.subjects.reading import Reader
from indexer.subjects.scoring import learn
from indexer.subjects.store import load_assigner, require_stored

AGROVOC = "subjects/agrovoc.rdf.gz"


def micro_f1(documents, lists):
    found = sum(len({*own} & {*d.keywords}) for d, own in zip(documents, lists, strict=True))
    return 200 * found / sum(map(len, [*lists, *(document.keywords for document in documents)]))


def unlabelled(documents):
    return [replace(document, keywords=()) for document in documents]


def milliseconds(assigner, documents, at_once):
    started = time.process_time()
    for first in range(0, len(documents), at_once):
        assigner.fields(documents[first : first + at_once], 15)
    return 1000 * (time.process_time() - started) / len(documents)


def quality(data):
    dev = fao(data, "fao-dev")
    with scratch_cluster() as cluster:
        index = Index(f"{cluster.settings.state_prefix}-fao", cluster.settings, cluster)
        index.set_vocabulary(data / AGROVOC)
        for name, added in (
            ("no examples", unlabelled(dev)),
            ("fao-train", fao(data, "fao-train")),
        ):
            index.load(added)
            index.run(workers=1)
            body = {"query": {"ids": {"values": [d.id for d in dev]}}, "size": len(dev)}
            hits = cluster.search(index.name, body | {"_source": ["keyterms"]})["hits"]["hits"]
            stored = {hit["_id"]: hit["_source"]["keyterms"] for hit in hits}
            best = [[each["uri"] for each in stored[d.id]["subjects"]] for d in dev]
            sizes = [len(stored[d.id]["subject_labels"]) for d in dev]
            strong = [own[:size] for own, size in zip(best, sizes, strict=True)]
            assigner = load_assigner(cluster, require_stored(cluster, index.name))
            together, alone = (milliseconds(assigner, unlabelled(dev), n) for n in (len(dev), 1))
            print(
                f"{name}: F1@8 {micro_f1(dev, [own[:8] for own in best]):.1f}; "
                f"{sum(sizes) / len(dev):.1f} strong subjects, F1 {micro_f1(dev, strong):.1f}; "
                f"CPU {together:.1f} ms a document in a batch, {alone:.1f} ms alone"
            )


def folds(data, count=5):
    reader, documents = Reader(build_vocabulary(data / AGROVOC)[0]), fao(data, "fao-train")
    scored, lists = [], []
    for fold in range(count):
        others = [document for n, document in enumerate(documents) if n % count != fold]
        found = SubjectAssigner(reader, learn(reader, others))
        scored += documents[fold::count]
        lists += found.subjects(unlabelled(documents[fold::count]), 8)
    print(f"F1@8 {micro_f1(scored, [[each.uri for each in own] for own in lists]):.1f}")


def large(data, labels=300_000):
    """Real terms, three to a concept, under a made-up hierarchy."""
    names = ["mesh-terms", "go-terms", "chebi-terms"]
    terms = [
        escape(term.strip()) for term in islice(corpora.lexicon_terms(data, names, "en"), labels)
    ]
    assert len(terms) == labels
    with scratch_cluster() as cluster, tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.write(
            '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
            'xmlns="http://www.w3.org/2004/02/skos/core#" xml:lang="en">'
        )
        for n in range(labels // 3):
            preferred, *others = terms[3 * n : 3 * n + 3]
            file.write(f'<Concept rdf:about="http://example.org/{n}">')
            file.write(f"<prefLabel>{preferred}</prefLabel>")
            file.writelines(f"<altLabel>{other}</altLabel>" for other in others)
            file.write(f'<broader rdf:resource="http://example.org/{n // 8}"/></Concept>\n')
        print("</rdf:RDF>", file=file, flush=True)
        index = Index(f"{cluster.settings.state_prefix}-large", cluster.settings, cluster)
        index.load(corpora.documents(data, "pmc-dev")[:20])
        print("vocabulary set", measure(cluster, "vocabulary", "set", index.name, file.name))
        print("run", measure(cluster, "run", index.name))


if __name__ == "__main__":
    {"quality": quality, "folds": folds, "large": large}[sys.argv[1]](Path(sys.argv[2]))

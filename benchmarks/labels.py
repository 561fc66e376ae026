"""Labels and terms as users get them, against the authors' keywords of topical collections.

    python -m benchmarks.labels ../shared/data/fields/*.jsonl.gz

Each is loaded and run twice: with no keywords, and with keywords on all but every fourth document,
of which only those are scored. It uses the configured cluster, else the local node, and scores with
the independent scorers.
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.corpora import records
from benchmarks.indexing import load, scratch_cluster
from features.document import Document
from indexer.cluster.documents import scroll
from indexer.index import Index

# One document in this many is scored. The others have their keywords.
STEPS = {"no keywords": 1, "keywords": 4}


def stored_after_run(cluster, name, gold, step):
    documents = [
        Document(
            id=record["id"],
            title=record["title"],
            abstract=record["abstract"],
            keywords=tuple(forms[0] for forms in record["gold"]["author"] if number % step),
        )
        for number, record in enumerate(gold)
    ]
    index = load(cluster, f"{name}-{step}", documents)
    Index(index, cluster.settings, cluster).run(workers=1)
    pages = scroll(cluster, index, {"_source": ["keyterms.terms", "keyterms.labels"]}, 1000)
    return {hit["_id"]: hit["_source"]["keyterms"] for hits in pages for hit in hits}


def figures(gold, stored):
    import score
    import score_facet

    own = {record["id"]: stored[record["id"]] for record in gold}
    labels = {id: keyterms.get("labels", []) for id, keyterms in own.items()}
    terms = [{"id": id, "keyterms": keyterms.get("terms", [])} for id, keyterms in own.items()]
    f1 = score.f1(score.tally(gold, terms, "author", 5), 5)
    return score_facet.scores(gold, labels) | {"F1@5": f1}


def show(name, setting, found):
    cells = ", ".join(f"{measure} {value:.1f}" for measure, value in found.items())
    print(f"{name:16}{setting:12}{cells}", flush=True)


def main(files):
    sys.path.append(str(files[0].parents[2] / "tools"))
    with scratch_cluster() as cluster:
        for setting, step in STEPS.items():
            rows = []
            for file in files:
                name, gold = file.name.partition(".")[0], records(file)
                rows.append(figures(gold[::step], stored_after_run(cluster, name, gold, step)))
                show(name, setting, rows[-1])
            show("mean", setting, {key: np.mean([row[key] for row in rows]) for key in rows[0]})


if __name__ == "__main__":
    main([Path(name).resolve() for name in sys.argv[1:]])

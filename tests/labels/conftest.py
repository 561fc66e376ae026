import json

import pytest

from features.document import Document
from features.keys import term_key
from indexer.cluster import Action
from indexer.extractor import Extraction, KeyTerm
from indexer.labels.assign import Labeller
from indexer.neighbours.extractor import Labelled
from indexer.stored.jobs import Job, save_job
from indexer.stored.keyterms import MAPPING, payload


def extraction_of(text, language="en"):
    """Terms between semicolons. "long form (LF)" defines an acronym, and "term?" is weak."""
    terms = []
    for written in filter(None, map(str.strip, text.split(";"))):
        phrase, _, acronym = written.rstrip(")?").partition(" (")
        score = 0.01 if written.endswith("?") else 0.5
        key = term_key(phrase, language)
        terms.append(KeyTerm(acronym or phrase, key, score, phrase if acronym else "", acronym))
    strong = [term for term in terms if term.score > 0.01]
    return Labelled(Extraction(language, True, terms), strong)


class Shelf:
    """An index whose documents have the key-terms that a test names, whatever the model."""

    def __init__(self, cluster, index, cli):
        self.cluster, self.index, self.cli = cluster, index, cli
        self.size = 0

    def create(self, shards=1):
        body = {"settings": {"number_of_shards": shards}, "mappings": MAPPING}
        self.cluster.create_index(self.index, body)
        save_job(self.cluster, Job(self.index))

    def worker(self, **options):
        return Labeller(self.cluster, self.index, lambda phrase, *_: phrase, **options)

    def add(self, *texts, worker=None, routing=None, language="en"):
        if not self.size:
            self.create()
        extractions = [extraction_of(text, language) for text in texts]
        actions = []
        for text, labelled in zip(
            texts, (worker or self.worker()).assign(extractions), strict=True
        ):
            source = {"title": text, "keyterms": payload(Document(), labelled, language, "")}
            actions.append(Action("index", self.index, str(self.size), source, routing))
            self.size += 1
        assert all(
            outcome.ok
            for outcome in self.cluster.bulk(actions, params={"refresh": True}, may_create=True)
        )

    def stored(self):
        hits = self.cluster.search(self.index, {"size": self.size})["hits"]["hits"]
        return [hit["_source"]["keyterms"] for hit in sorted(hits, key=lambda h: int(h["_id"]))]

    def labels(self):
        return [stored["labels"] for stored in self.stored()]

    def facets(self, *arguments):
        result = self.cli("facets", self.index, "--format", "json", *arguments)
        assert result.exit_code == 0, result.stderr
        return {value["label"]: value["count"] for value in json.loads(result.stdout)["values"]}

    def curate(self, action, *arguments, exit_code=0):
        result = self.cli("curate", action, self.index, *arguments)
        assert result.exit_code == exit_code, result.stderr
        return result.stderr if exit_code else result.stdout


@pytest.fixture
def shelf(cluster, index, cli):
    return Shelf(cluster, index, cli)


@pytest.fixture
def extraction():
    return extraction_of

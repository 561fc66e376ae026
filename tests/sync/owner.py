"""The owner of an index that we did not create, and texts whose subject is plain to see."""

import time
import uuid
from contextlib import contextmanager

from indexer.cluster import Action, path

SUBJECTS = (
    "zeolite membrane",
    "neural network",
    "wind turbine",
    "gene expression",
    "query optimizer",
    "solar cell",
)


def text_on(subject):
    return (
        f"The {subject} is studied. We describe a {subject} and measure it in the laboratory. "
        f"Tests show that the {subject} is reliable, and that a {subject} can be cheap."
    )


def papers(count, first=0):
    numbers = range(first, first + count)
    return {str(n): {"text": text_on(SUBJECTS[n % len(SUBJECTS)]), "n": n} for n in numbers}


class Owner:
    def __init__(self, cluster, name):
        self.cluster, self.name = cluster, name

    def other(self, suffix):
        return Owner(self.cluster, self.name + suffix)

    def request(self, method, *segments, **arguments):
        return self.cluster.request(method, path(self.name, *segments), **arguments)

    def create(self, mappings=None, aliases=None, **settings):
        body = {"settings": {"number_of_replicas": 0, **settings}, "mappings": mappings or {}}
        self.request("PUT", body=body | {"aliases": aliases or {}})
        return self

    def add_final_pipeline(self):
        """It does nothing, and so needs no module of the engine's."""
        self.cluster.request("PUT", "/_ingest/pipeline/test-nothing", body={"processors": []})
        self.request("PUT", "_settings", body={"index.final_pipeline": "test-nothing"})
        return self

    @contextmanager
    def template(self, suffix, **body):
        """An index template for the names that go on as `suffix` does."""
        target = path("_index_template", f"{self.name}-{uuid.uuid4().hex}")
        self.cluster.request("PUT", target, body={"index_patterns": [self.name + suffix], **body})
        try:
            yield
        finally:
            self.cluster.request("DELETE", target)

    def exists(self):
        return bool(self.request("HEAD", allow=(404,)))

    def put(self, documents, routing=None, operation="index", refresh=True):
        self._bulk([Action(operation, self.name, *d, routing) for d in documents.items()], refresh)
        return self

    def edit(self, id, **fields):
        self._bulk([Action("update", self.name, id, {"doc": fields})])

    def delete(self, *ids, routing=None):
        self._bulk([Action("delete", self.name, id, routing=routing) for id in ids])

    def _bulk(self, actions, refresh=True):
        outcomes = self.cluster.bulk(actions, params={"refresh": refresh}, may_create=True)
        assert [outcome for outcome in outcomes if not outcome.ok] == []

    def hits(self):
        """What is searchable, without a refresh of our own."""
        body = {"size": 10_000, "version": True, "seq_no_primary_term": True, "sort": ["_doc"]}
        found = self.cluster.search(self.name, body, allow=(404,))
        return found["hits"]["hits"] if found else []

    def sources(self):
        return {hit["_id"]: hit["_source"] for hit in self.hits()}

    def terms(self):
        """Each document's terms in lower case, or None where it has no object of ours."""
        stored = {id: source.get("keyterms") for id, source in self.sources().items()}
        return {
            id: s and [t["term"].lower() for t in s.get("terms", ())] for id, s in stored.items()
        }

    def put_text(self, id, text, **params):
        """A document exactly as it is written here."""
        return self.request(
            "PUT", "_doc", id, body=text.encode(), params={"refresh": True, **params}
        )

    def text(self, id):
        """The document's `_source` exactly as the engine holds it."""
        reply = self.cluster.request_bytes(path(self.name, "_mget"), {"ids": [id]}).decode()
        return reply.partition('"_source":')[2].removesuffix("}]}")

    def count(self, query):
        return self.request("POST", "_count", body={"query": query})["count"]

    def matches(self, typed, **options):
        """How many documents the owner's own search box finds."""
        return self.count({"simple_query_string": {"query": typed, **options}})

    def state(self):
        """All that a write could change."""
        self.request("POST", "_refresh")
        return self.request("GET", "_mapping"), self.hits()


def swap(alias, old, new):
    actions = [
        {"remove": {"index": old.name, "alias": alias}},
        {"add": {"index": new.name, "alias": alias}},
    ]
    old.cluster.request("POST", "/_aliases", body={"actions": actions})


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return result

"""The fault test's owner, who keeps writing to the index, and the audit against their record.

Two documents in three have external versions (1, 2, 3, deletes included) and awkward numbers. The
others have the engine's versions and get partial updates, which would re-spell such numbers.
"""

import json
import random
import threading
import time
from collections import Counter
from contextlib import suppress

from indexer.cluster import Action, path
from indexer.cluster.documents import scroll
from indexer.errors import ClusterError

INDEX = "faults"
KINDS = ("zeolite", "polymer", "graphene", "ceramic", "titanium", "silicon", "quartz", "cobalt")
THINGS = ("membrane", "catalyst", "electrode", "turbine", "sensor", "reactor", "laser", "valve")
AWKWARD_NUMBERS = '"edition":1.10, "code":12345678.5,"ratio":0.12345678901234567890123,'
# The engine refuses this one when it is re-spelled, which would hide the others. So few have it.
AWKWARD_DATE = '"seen":1700000000.123,'
MAPPING = {
    "properties": {
        "edition": {"type": "keyword"},
        "code": {"type": "keyword"},
        "seen": {"type": "date", "format": "epoch_second"},
        "ratio": {"type": "double"},
    }
}
FAULTS = ("missed", "stale", "resurrected", "re-spelled", "refused", "owner's writes lost")


class ExternalWrite(Action):
    """Refused unless its version is higher than the document's."""

    @property
    def params(self):
        return super().params | {"version_type": "external"}


def text_on(subject):
    return subject and f"The {subject} is studied. We built a {subject}, and the {subject} works."


def routing_of(id):
    return f"shelf-{int(id) % 11}"


def is_external(id):
    return int(id) % 3 > 0


def source_text(id, fields):
    text = json.dumps(fields, separators=(",", ":"))
    numbers = AWKWARD_NUMBERS + AWKWARD_DATE * id.endswith("0") if is_external(id) else ""
    return f"{{{numbers}{text[1:]}".encode()


class Owner(threading.Thread):
    """`record` is what they believe each document to hold. Another thread needs `lock`."""

    def __init__(self, cluster, seed):
        super().__init__(daemon=True)
        self.cluster, self.chance = cluster, random.Random(seed)
        self.record, self.deleted, self.versions = {}, [], Counter()
        self.writes, self.refused = Counter(), 0
        self.lock, self.finished, self.error = threading.Lock(), threading.Event(), None

    def run(self):
        weights = {self.insert: 4, self.edit: 2, self.touch: 1, self.replace: 1}
        weights |= {self.copy_back: 1, self.delete: 2, self.create_again: 0.5}
        try:
            while not self.finished.wait(0.04):
                with self.lock:
                    self.chance.choices([*weights], weights.values())[0]()
        except Exception as error:
            self.error = error

    def insert(self, count=3):
        ids = [str(len(self.record) + len(self.deleted) + n) for n in range(count)]
        self.send("insert", [self.indexing(id, self.invented()) for id in ids])

    def edit(self):
        self.update("edit", self.invented())

    def touch(self):
        self.update("touch", {"revision": self.writes.total()})

    def update(self, kind, fields):
        id = self.any_id()
        self.record[id] |= fields
        partial = Action("update", INDEX, id, {"doc": fields}, routing_of(id))
        self.send(kind, [self.indexing(id, self.record[id]) if is_external(id) else partial])

    def replace(self):
        self.send("re-index", [self.indexing(self.any_id(), self.invented())])

    def copy_back(self):
        """A re-index that carries the old key-terms along with a new text."""
        id = self.any_id()
        carried = {name: value for name, value in self.stored(id).items() if name == "keyterms"}
        self.send("re-index", [self.indexing(id, self.invented(), **carried)])

    def delete(self, id=None):
        id = id or self.any_id()
        del self.record[id]
        self.deleted.append(id)
        self.send("delete", [self.action("delete", id)])

    def create_again(self, id=None):
        """Left to themselves, they do so only with external versions."""
        if id := id or next(filter(is_external, reversed(self.deleted)), None):
            self.deleted.remove(id)
            self.send("re-create", [self.indexing(id, self.invented())])

    def indexing(self, id, fields, **carried):
        self.record[id] = fields
        return self.action("index", id, source_text(id, fields | carried))

    def action(self, operation, id, body=None):
        if not is_external(id):
            return Action(operation, INDEX, id, body, routing_of(id))
        self.versions[id] += 1
        return ExternalWrite(operation, INDEX, id, body, routing_of(id), version=self.versions[id])

    def invented(self):
        subject = f"{self.chance.choice(KINDS)} {self.chance.choice(THINGS)}"
        subject = "" if self.chance.random() < 0.03 else subject
        return {"text": text_on(subject), "subject": subject, "revision": self.writes.total()}

    def any_id(self):
        """Mostly a recent one, which the indexer may be working on."""
        ids = list(self.record)
        return self.chance.choice(ids[-50:] if self.chance.random() < 0.6 else ids)

    def stored(self, id):
        (found,) = self.cluster.get_many(INDEX, {"docs": [{"_id": id, "routing": routing_of(id)}]})
        return found.get("_source", {})

    def send(self, kind, actions):
        self.writes[kind] += len(actions)
        for _ in range(1000):
            with suppress(ClusterError):
                outcomes = zip(actions, self.cluster.bulk(actions), strict=True)
                actions = [self.again(*pair) for pair in outcomes if not self.is_done(*pair)]
                if not actions:
                    return
            time.sleep(0.1)
        raise RuntimeError(f"The owner's {kind} was never accepted.")

    def is_done(self, action, outcome):
        if outcome.status != 409:
            return outcome.ok or outcome.result == "not_found"
        # A write whose reply was lost in a restart conflicts with its own repeat.
        wanted = self.record.get(action.id, {})
        return self.stored(action.id).get("revision") == wanted.get("revision")

    def again(self, action, outcome):
        """A refusal is counted and then overcome, so that it shows as no other fault."""
        # A partial update may meet any concurrent write, and is simply repeated.
        if outcome.status != 409 or not is_external(action.id):
            return action
        self.refused += 1
        return self.action(action.operation, action.id, action.body)


def audit(cluster, owner, destination):
    """Judges by the owner's record alone: a text has one subject, and its terms lie within it."""
    everything = {"query": {"match_all": {}}}
    owned, ours = (
        {
            hit["_id"]: hit["_source"]
            for page in scroll(cluster, name, everything, 5000)
            for hit in page
        }
        for name in (INDEX, destination)
    )
    faults = dict.fromkeys(FAULTS, 0)
    faults["refused"] = owner.refused
    faults["resurrected"] = len((owned.keys() | ours.keys()) - owner.record.keys())
    texts = stored_texts(cluster, [*owner.record])
    for id, fields in owner.record.items():
        written = source_text(id, fields)
        theirs = {name: value for name, value in owned.get(id, {}).items() if name != "keyterms"}
        if theirs != json.loads(written):
            faults["owner's writes lost"] += 1
        elif not texts[id].startswith((written, written[:-1] + b',"keyterms":')):
            faults["re-spelled"] += 1
        if (keyterms := ours.get(id, {}).get("keyterms")) is None:
            faults["missed"] += 1
            continue
        terms = [term["term"].lower() for term in keyterms["terms"]]
        within = all(term in fields["text"].lower() for term in terms)
        faults["stale"] += not within or fields["subject"] not in ["", *terms]
    return faults


def stored_texts(cluster, ids):
    """The engine's own bytes from the start of each `_source`, with no parser in between."""
    body = {"docs": [{"_id": id, "routing": routing_of(id)} for id in ids]}
    documents = cluster.request_bytes(path(INDEX, "_mget"), body).split(b'{"_index":')[1:]
    return {id: text.partition(b'"_source":')[2] for id, text in zip(ids, documents, strict=True)}

"""What the fault test's proxy does to the indexer's requests."""

import json
import random
import re
import threading
import time
from collections import Counter
from dataclasses import dataclass, field

from benchmarks.busy_owner import INDEX, is_external
from benchmarks.proxy import REJECTED

GC_DELETES_SECONDS = 5
_DELETES_IN_A_STALL = 6
_SECONDS_TO_TAKE_BACK = 30
_WRITTEN_ID = re.compile(rb'^\{"(?:index|update)":\{"_index":"[^"]+","_id":"(\d+)"', re.MULTILINE)

ANSWERED = "answered"
# The stalls that the write path is known not to survive.
UNANSWERED, KILLED, CREATED_AGAIN = LIMITS = ("reply lost", "indexer killed", "id used again")


@dataclass
class Stall:
    """A bulk is held until the engine has forgotten that the owner deleted documents of it."""

    ending: str
    indexer: object
    over: threading.Event = field(default_factory=threading.Event)
    created: list = field(default_factory=list)


class Mischief:
    """The proxy's rule."""

    def __init__(self, seed, owner, destination):
        self.chance, self.owner, self.destination = random.Random(seed), owner, destination
        self.injected, self.writing = Counter(), threading.Event()
        # Our writes that the engine took for new documents, which shows that it had forgotten.
        self.created = 0
        self._due, self._lock = None, threading.Lock()

    def __call__(self, exchange):
        if exchange.writes_to(self.destination):
            self.writing.set()
            ids = [id.decode() for id in _WRITTEN_ID.findall(exchange.body)]
            if ids and (stall := self._take_stall()):
                return self._hold(exchange, ids, stall)
        # A cluster that has never answered is taken for a wrong address, and is not tried again.
        draw = 1 if exchange.endpoint == "/" else self.chance.random()
        if draw < 0.02:
            self.injected["429"] += 1
            return exchange.refuse(429)
        if draw < 0.04:
            self.injected["dropped before the cluster"] += 1
            return None
        if draw < 0.06:
            self.injected["dropped after the cluster"] += 1
            exchange.forward()
            return None
        if draw < 0.3 and exchange.endpoint == "/_bulk":
            self.injected["bulks with 429 items"] += 1
            return exchange.refuse_items(lambda _: self.chance.random() < 0.3 and (429, REJECTED))
        return exchange.forward()

    def stall(self, ending, indexer):
        """Stalls the next write. If it is answered, the indexer gets time to act on the answer."""
        self._due = stall = Stall(ending, indexer)
        if not stall.over.wait(300):
            raise RuntimeError("The watch made no write that could be stalled.")
        deadline = time.monotonic() + _SECONDS_TO_TAKE_BACK
        while ending not in (UNANSWERED, KILLED) and time.monotonic() < deadline:
            if not any(id in self.owner.deleted and self.owner.stored(id) for id in stall.created):
                return
            time.sleep(0.5)

    def _take_stall(self):
        with self._lock:
            stall, self._due = self._due, None
        return stall

    def _hold(self, exchange, ids, stall):
        owner = self.owner
        with owner.lock:
            deleted = [id for id in ids if id in owner.record][:_DELETES_IN_A_STALL]
            for id in deleted:
                owner.delete(id)
        time.sleep(GC_DELETES_SECONDS + 1)
        if stall.ending == KILLED:
            stall.indexer.kill()
        with owner.lock:
            for id in deleted if stall.ending == CREATED_AGAIN else ():
                if not is_external(id):
                    owner.create_again(id)
        reply = exchange.forward()
        items = (item.get("index", {}) for item in json.loads(reply.body).get("items", ()))
        stall.created = [
            item["_id"]
            for item in items
            if item.get("result") == "created" and item["_index"] == INDEX
        ]
        self.created += len(stall.created)
        self.injected[f"stalls, {stall.ending}"] += 1
        self.injected["deletes of stalled documents"] += len(deleted)
        stall.over.set()
        return None if stall.ending == UNANSWERED else reply

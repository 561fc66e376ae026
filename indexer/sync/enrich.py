"""The `keyterms` object of a document that has yet to be indexed, by the code of a run."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from features.candidates.batches import BATCH_DOCUMENTS
from features.document import Document
from indexer.cluster import Cluster, connect
from indexer.cluster.link import impatient
from indexer.cluster.state import own_changes
from indexer.errors import ClusterError, InputError, UsageError
from indexer.labels.migration import migrate
from indexer.labels.relabel import under_rules, with_edits
from indexer.labels.renewal import labels_generation
from indexer.settings import Settings
from indexer.stored import safety
from indexer.stored.aliases import meant_indices
from indexer.stored.hits import as_read, document_of
from indexer.stored.jobs import Job, job_serving
from indexer.stored.keyterms import for_format_1_mapping, stored_in
from indexer.sync.context import Placed, RunContext, keyterms_objects

log = logging.getLogger(__name__)

Enriched = dict[str, Any] | InputError

# How often it looks for new rules, statistics, models and fields.
FRESH_SECONDS = 3.0
# Waiting for a cluster that is down takes at most a quarter of a pipeline's time.
_REST_AFTER_FAILURE = 3


class NotSetUp(UsageError):
    """The index has no saved job."""


class Enricher:
    """Threads may share it. It needs the cluster to start with, and can then do without."""

    def __init__(self, settings: Settings, index: str) -> None:
        self._settings = impatient(settings)
        self._index = index
        self._lock = threading.Lock()
        self._generation: object = None
        self._quotes_numbers = False
        self._next_look = 0.0
        self._seen_changes = 0
        self._is_down = False
        self._has_checked_shape = False
        cluster = connect(self._settings)
        job = self._job(cluster)
        migrate(cluster, job.destination)
        self._context = RunContext(self._settings, cluster, job)
        self._look(cluster)

    def one(self, source: object) -> dict[str, Any]:
        (made,) = self.objects([source])
        if isinstance(made, InputError):
            raise made
        return made

    def each(
        self, sources: Iterable[object], report: Callable[[str], None]
    ) -> Iterator[dict[str, Any] | None]:
        if isinstance(sources, Mapping | str):
            raise UsageError("enrich_many takes several documents. For one, call enrich.")
        waiting = iter(sources)
        batches = iter(lambda: list(islice(waiting, BATCH_DOCUMENTS)), [])
        for number, made in enumerate(chain.from_iterable(map(self.objects, batches)), 1):
            if isinstance(made, InputError):
                report(f"Document {number} has no key-terms: {made}")
            yield None if isinstance(made, InputError) else made

    def objects(self, sources: Sequence[object]) -> list[Enriched]:
        """For each `_source`, its object or the reason why it has none."""
        with self._lock:
            started = time.monotonic()
            try:
                changes = sum(own_changes[kind] for kind in ("jobs", "blobs", "rules"))
                if started >= self._next_look or changes != self._seen_changes:
                    self._seen_changes = changes
                    self._look(self._cluster())
                objects = self._objects(sources)
            except ClusterError as error:
                self._go_on_without_cluster(error, time.monotonic() - started)
                try:
                    return self._objects(sources)
                except ClusterError:  # it went down while a new vocabulary was being loaded
                    return [InputError(str(error))] * len(sources)
            if self._context.labels.unclaimed is None:
                self._is_down = False
            return objects

    def _job(self, cluster: Cluster) -> Job:
        if job := job_serving(cluster, self._index):
            return job
        raise NotSetUp(
            f'"{self._index}" has not been set up, so its fields and labels are unknown.\n'
            f"Check the name, or run it once, even if it is empty: keyterms run {self._index}"
        )

    def _cluster(self) -> Cluster:
        """After an outage, a local node may have come back on another port."""
        known = self._context.cluster
        if self._is_down and (found := connect(self._settings)).address != known.address:
            return found
        return known

    def _look(self, cluster: Cluster) -> None:
        context, job = self._context, self._job(cluster)
        if (job, cluster) != (context.job, context.cluster):
            context = RunContext(self._settings, cluster, job)
        context.update()
        generation = labels_generation(cluster, context.labels.collection)
        if context is not self._context or generation != self._generation:
            context.forget_labels()
            context.labels.read_labels()
        indices = [] if job.into else meant_indices(cluster, job.index)
        self._quotes_numbers = any(map(safety.has_format_1_mapping, indices))
        keyterms_objects(context, [Placed(Document())])  # loads all now, while the cluster answers
        context.labels.unclaimed = None
        self._context, self._generation = context, generation
        self._as_read = as_read(job.fields)
        self._next_look = time.monotonic() + FRESH_SECONDS

    def _go_on_without_cluster(self, error: ClusterError, waited: float) -> None:
        if not self._is_down:
            log.warning("%s\nStill enriching. The next run mends any new labels.", error)
        self._is_down = True
        self._context.labels.unclaimed = set()
        self._next_look = time.monotonic() + max(FRESH_SECONDS, _REST_AFTER_FAILURE * waited)

    def _objects(self, sources: Sequence[object]) -> list[Enriched]:
        items = [self._read(source) for source in sources]
        placed = [item for item in items if isinstance(item, Placed)]
        self._check_shape(placed)
        made = iter(keyterms_objects(self._context, placed))
        return [self._final(next(made), i) if isinstance(i, Placed) else i for i in items]

    def _check_shape(self, placed: list[Placed]) -> None:
        """A record without text is no failure. If the first ones all lack it, a mistake is near."""
        if placed and not self._has_checked_shape:
            self._has_checked_shape = True
            if not any(each.document.characters for each in placed):
                paths = ", ".join(self._context.job.fields.text_paths)
                log.warning('There is no text where "%s" has it (%s).', self._index, paths)

    def _read(self, source: object) -> Placed | InputError:
        if not isinstance(source, Mapping):
            return InputError('A document must be a JSON object, such as {"text": "..."}.')
        if "_source" in source:
            return InputError('This is a hit or a bulk action. Give its "_source" alone.')
        hit = {"_id": "", "_source": self._as_read(source)}
        try:
            stored = stored_in(hit)
            document = document_of(hit, self._context.job.fields, self._settings.language)
        except InputError as error:
            return error
        except RecursionError:
            return InputError("A field is nested too deeply. Flatten it, or leave it out.")
        return Placed(document, stored=stored)

    def _final(self, made: Enriched | None, read: Placed) -> Enriched:
        """As in a run, an object that the document brings stays if it is current."""
        labels = self._context.labels
        if isinstance(made, InputError):
            return made
        # If its own id is not the one that it is indexed under, the next run mends the edits.
        hit = {"_id": read.document.id}
        if made is None:
            made = under_rules(hit, dict(read.stored), labels.rules).keyterms
        else:
            if labels.unclaimed and labels.unclaimed & {*(made["uncurated"] or made)["labels"]}:
                made["fingerprint"] = ""  # so the next run writes it anew
            made = with_edits(hit, made, labels.rules)
        return for_format_1_mapping(made) if self._quotes_numbers else made

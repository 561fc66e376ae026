"""What each process of a run needs, and the way from a document to its `keyterms` object."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from features.document import Document
from features.keys import KEY_VERSION
from indexer.cluster import Cluster
from indexer.cluster.documents import digest
from indexer.errors import InputError
from indexer.labels.assign import Labeller
from indexer.labels.relabel import under_rules
from indexer.neighbours.extractor import CollectionExtractor
from indexer.settings import Settings
from indexer.statistics.extractors import CurrentExtractor
from indexer.stored.jobs import Job
from indexer.stored.keyterms import FORMAT, SUBJECT_KEYS, fingerprint_in, payload
from indexer.subjects.store import Stored, find_stored, load_assigner
from indexer.sync.destinations import destination_of

Result = TypeVar("Result")

# Threads that extract side by side pass the GIL at every kernel, and spoil each other's caches.
_ONE_AT_A_TIME = threading.Lock()


class RunContext:
    """Threads may share it. The extractor is loaded when it is first needed."""

    def __init__(self, settings: Settings, cluster: Cluster, job: Job, dry_run: bool = False):
        self.settings = settings
        self.cluster = cluster
        self.job = job
        self.destination = destination_of(cluster, job)
        self.labels = Labeller(cluster, job.destination, self._readable, dry_run)
        self._extractor = CurrentExtractor(settings, cluster, job.destination)
        self.update()

    def forget_labels(self) -> None:
        """For when the labels or rules in the cluster have been deleted."""
        self.labels = Labeller(self.cluster, self.job.destination, self._readable)

    @property
    def has_snapshot(self) -> bool:
        return self._extractor.has_snapshot

    def update(self) -> None:
        """Take up a new model, lexicon, snapshot, curation rule or vocabulary."""
        self._extractor.check()
        self.labels.refresh()
        self.vocabulary = find_stored(self.cluster, self.job.index)

    @property
    def extractor(self) -> CollectionExtractor:
        return self._extractor.get()

    @property
    def method(self) -> str:
        return method_of(self.settings, self.extractor.fingerprint, self.vocabulary)

    def _readable(self, phrase: str, language: str, document: Document | None) -> str:
        return self.extractor.readable(phrase, language, document)


def method_of(settings: Settings, fingerprint: str, vocabulary: Stored | None) -> str:
    """A digest of what, beside the text and the statistics, decides a document's key-terms."""
    subjects = vocabulary and vocabulary.method
    return digest(FORMAT, KEY_VERSION, subjects, fingerprint, (settings.top, settings.labels))


class Placed(NamedTuple):
    """A document, its `Destination.place`, and the object that it has, if that is to be kept."""

    document: Document
    place: object = None
    stored: Mapping[str, Any] = {}


def keyterms_objects(
    context: RunContext, documents: Sequence[Placed]
) -> list[dict[str, Any] | InputError | None]:
    """Each document's object, or why it has none. None where the one that it has is current."""
    fingerprints = fingerprints_of(context, documents)
    objects: dict[int, dict[str, Any] | InputError] = {}
    changed = []
    for n, (placed, fingerprint) in enumerate(zip(documents, fingerprints, strict=True)):
        if not has_same_terms(known := fingerprint_in(placed.stored), fingerprint):
            changed.append(n)
        elif known != fingerprint:  # a vocabulary moves no terms or labels
            kept = under_rules({}, dict(placed.stored), context.labels.rules).keyterms
            kept = {key: value for key, value in kept.items() if key not in SUBJECT_KEYS}
            objects[n] = kept | {"fingerprint": fingerprint}
    analyse = partial(
        context.extractor.label, top=context.settings.top, wanted=context.settings.labels
    )
    results = each_or_error(analyse, [documents[n].document for n in changed])
    extractions = {}
    for n, result in zip(changed, results, strict=True):
        if isinstance(result, InputError):
            objects[n] = result
        else:
            extractions[n] = result
    labelled = context.labels.assign([*extractions.values()])
    for (n, (extraction, *_)), labels in zip(extractions.items(), labelled, strict=True):
        objects[n] = payload(documents[n].document, labels, extraction.language, fingerprints[n])
    made = {n: each for n, each in objects.items() if not isinstance(each, InputError)}
    if context.vocabulary and made:
        assigner = load_assigner(context.cluster, context.vocabulary)
        assign = partial(assigner.fields, top=context.settings.top)
        subjects = each_or_error(assign, [documents[n].document for n in made])
        for n, own in zip(made, subjects, strict=True):
            objects[n] = own if isinstance(own, InputError) else made[n] | own
    return [objects.get(n) for n in range(len(documents))]


def fingerprints_of(context: RunContext, documents: Sequence[Placed]) -> list[str]:
    """A digest of each document's input, the method and the collection whose labels it has.

    The index is not part of it, so an object that is copied into a rebuilt index stays current.
    That of the vocabulary follows, after a dot.
    """
    method = method_of(context.settings, context.extractor.fingerprint, None)
    shared = method, context.labels.collection
    ending = f".{digest(context.vocabulary.method)[:8]}" if context.vocabulary else ""
    return [
        digest(shared, place, _dates(document), document.keywords, content(document)) + ending
        for document, place, _ in documents
    ]


def has_same_terms(known: str | None, fingerprint: str) -> bool:
    """Whether two fingerprints differ in the vocabulary at most."""
    return str(known).partition(".")[0] == fingerprint.partition(".")[0]


def _dates(document: Document) -> tuple[str, ...]:
    return document.date, document.filing_date, document.priority_date


def content(document: Document) -> tuple[object, ...]:
    """What of a document its candidates depend on."""
    texts = document.title, document.abstract, document.text, document.claims
    return *texts, document.classes, document.language, document.is_patent


def each_or_error(
    work: Callable[[Sequence[Document]], Sequence[Result]], documents: Sequence[Document]
) -> list[Result | InputError]:
    """Work on all at once. If that fails, halve the batch until the bad ones stand alone."""
    try:
        with _ONE_AT_A_TIME:
            return list(work(documents)) if documents else []
    except Exception as error:
        if len(documents) == 1:
            return [error if isinstance(error, InputError) else InputError(repr(error))]
        half = len(documents) // 2
        return each_or_error(work, documents[:half]) + each_or_error(work, documents[half:])

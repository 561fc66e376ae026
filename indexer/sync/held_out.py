"""A sample of an index without its titles, in which to look for each document by its title.

The index itself will not do: its text and its key-terms have both seen the titles.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from features.document import Document
from indexer.cluster import Cluster, path
from indexer.cluster.documents import digest
from indexer.errors import InputError
from indexer.settings import Settings
from indexer.stored.hits import read_index
from indexer.stored.jobs import Job, saved_job
from indexer.stored.load import load_documents
from indexer.sync.run import run_index
from indexer.sync.undo import undo

MOST_DOCUMENTS = 5000
MOST_CHARACTERS = 50_000_000
MOST_TITLES = 300


class HeldOut(NamedTuple):
    name: str
    # The ids of the documents that had each title.
    titles: dict[str, set[str]]


@contextmanager
def without_titles(settings: Settings, cluster: Cluster, index: str) -> Iterator[HeldOut]:
    """The sample has been run, under a name of ours, and is deleted afterwards."""
    documents = list(islice(_sample(cluster, index), MOST_DOCUMENTS))
    titles: dict[str, set[str]] = {}
    for document in documents:
        if document.title.strip():
            titles.setdefault(document.title, set()).add(document.id)
    if len(titles) < 2:
        raise InputError(
            f'"{index}" has too few documents with both a title and other text.\n'
            "Name its fields with --field in a run, or give --queries and --qrels."
        )
    trial = f"{settings.state_prefix}-trial-{digest(index)}"
    _remove(cluster, trial)  # a process that was killed has left it
    try:
        load_documents(cluster, trial, map(_untitled, documents), on_failure=lambda _: None)
        run_index(settings, cluster, Job(trial))
        spread = islice(titles.items(), 0, None, -(-len(titles) // MOST_TITLES))
        yield HeldOut(trial, dict(spread))
    finally:
        _remove(cluster, trial)


def _sample(cluster: Cluster, index: str) -> Iterator[Document]:
    characters = 0
    for number, document in enumerate(read_index(cluster, index)):
        if _untitled(document).characters:
            # Ids may recur in the indices of a pattern.
            yield replace(document, id=str(number), extra={})
            characters += document.characters
            if characters > MOST_CHARACTERS:
                return


def _untitled(document: Document) -> Document:
    """A text often starts with its title."""
    title = document.title.strip()
    abstract, text = (each.removeprefix(title) for each in (document.abstract, document.text))
    return replace(document, title="", abstract=abstract, text=text)


def _remove(cluster: Cluster, trial: str) -> None:
    cluster.request("DELETE", path(trial), allow=(404,))
    if saved_job(cluster, trial):
        undo(cluster, trial)

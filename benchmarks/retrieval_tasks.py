"""The seven retrieval tasks, and the indices that they are run on."""

import argparse
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import ir_measures

from features.document import Document
from indexer.cluster import Cluster, path
from indexer.readers import read_files
from indexer.stored.jobs import Job
from indexer.stored.load import load_documents

DEPTH = 100
COLLECTIONS = ("cranfield", "cacm", "npl", "scifact", "acm", "patents")

Ranking = Mapping[str, float]
System = Callable[[Document], Ranking]


@dataclass(frozen=True)
class Task:
    """A collection with its typed queries, or with whole documents as topics."""

    name: str
    folder: Path
    has_topics: bool
    most_documents: int | None = None

    @property
    def collection(self) -> str:
        return self.folder.name

    @cached_property
    def qrels(self) -> list[Any]:
        name = "topic-qrels.txt" if self.has_topics else "qrels.txt"
        return list(ir_measures.read_trec_qrels(str(self.folder / name)))

    @cached_property
    def asked(self) -> list[Document]:
        judged = {qrel.query_id for qrel in self.qrels if qrel.relevance > 0}
        name = "topics.jsonl" if self.has_topics else "queries.jsonl"
        return [document for document in _documents(self.folder / name) if document.id in judged]

    def scored(self, system: System) -> list[float]:
        """Average precisions, in the order of `asked`. A query with no hits scores 0."""
        run = {asked.id: system(asked) for asked in self.asked}
        found = {m.query_id: m.value for m in self._evaluator.iter_calc(run)}
        return [found.get(asked.id, 0.0) for asked in self.asked]

    @cached_property
    def _evaluator(self) -> Any:
        return ir_measures.evaluator([ir_measures.AP @ DEPTH], self.qrels)


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument(
        "--prefix", default="bench", help="of the indices, which are kept and reused"
    )
    parser.add_argument("--only", nargs="+", choices=COLLECTIONS, default=COLLECTIONS)
    return parser


def chosen_tasks(arguments: argparse.Namespace) -> list[Task]:
    folder = arguments.data / "retrieval"
    tasks = (
        Task("Cranfield", folder / "cranfield", has_topics=False),
        Task("CACM", folder / "cacm", has_topics=False),
        Task("NPL", folder / "npl", has_topics=False),
        Task("SciFact", folder / "scifact", has_topics=False),
        Task("ACM queries", folder / "acm", has_topics=False),
        Task("ACM topics", folder / "acm", has_topics=True),
        Task("Patent topics", folder / "patents", has_topics=True),
    )
    return [task for task in tasks if task.collection in arguments.only]


def collection_of(task: Task) -> Iterator[Document]:
    """Without the authors' keywords, which must not be evidence."""
    documents = islice(_documents(task.folder / "docs.jsonl.gz"), task.most_documents)
    return (replace(document, keywords=()) for document in documents)


def prepared(cluster: Cluster, task: Task, index: str, template: Any = None) -> str:
    """The index. A new one is loaded (from our template unless one is given) and run."""
    from indexer.sync.run import run_index

    if not exists(cluster, index):
        if template is not None:
            cluster.create_index(index, template)
        load_documents(cluster, index, collection_of(task), on_failure=sys.exit)
        run_index(cluster.settings, cluster, Job(index))
    return index


def exists(cluster: Cluster, index: str) -> bool:
    return bool(cluster.request("HEAD", path(index), allow=(404,)))


def _documents(file: Path) -> Iterator[Document]:
    for item in read_files([file]):
        if not isinstance(item, Document):
            raise SystemExit(str(item))
        yield item

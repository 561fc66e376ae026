"""Browsing by subject: a filter that takes in narrower subjects, and their counts as a tree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from indexer.cluster import Cluster
from indexer.cluster.documents import Query, equal
from indexer.errors import UsageError
from indexer.labels.counts import LabelCounts
from indexer.stored.jobs import job_for
from indexer.stored.keyterms import SUBJECT_URIS
from indexer.subjects.store import find_stored, load_reader, require_stored
from indexer.subjects.vocabulary import Vocabulary

# What lies below a chosen subject is looked for among this many of the commonest.
_COUNTED_BELOW = 10_000
_DEEPEST = 30


@dataclass(frozen=True, slots=True)
class SubjectCount:
    """`count` takes in the documents of every narrower subject, each once."""

    uri: str
    label: str
    count: int
    narrower: "list[SubjectCount]"


def subject_filters(cluster: Cluster, index: str, subjects: Sequence[str]) -> list[Query]:
    """Each subject is given by its URI, its code or any of its labels."""
    if not subjects:
        return []
    vocabulary = load_reader(cluster, require_stored(cluster, index)).vocabulary
    return [equal(SUBJECT_URIS, vocabulary.uris[each]) for each in _concepts(vocabulary, subjects)]


def subject_names(cluster: Cluster, index: str, subjects: Sequence[str]) -> dict[str, str]:
    """The preferred label of each."""
    if not subjects:
        return {}
    vocabulary = load_reader(cluster, require_stored(cluster, index)).vocabulary
    names = (vocabulary.names[each] for each in _concepts(vocabulary, subjects))
    return dict(zip(subjects, names, strict=True))


def subject_tree(
    cluster: Cluster, index: str, query: Query, top: int, chosen: Sequence[str] = ()
) -> list[SubjectCount] | None:
    """The `top` commonest subjects of the matching documents. None if there is no vocabulary.

    Where subjects were `chosen`, it is the tree from the last of them down.
    """
    stored = find_stored(cluster, index)
    if stored is None:
        return None
    vocabulary = load_reader(cluster, stored).vocabulary
    counter = LabelCounts(cluster, job_for(cluster, index).destination, SUBJECT_URIS)
    # A subject and its ancestors often tie, and the ancestors must not be the ones cut off.
    found = counter.commonest(query, _COUNTED_BELOW if chosen else 2 * top + _DEEPEST).values
    concepts = vocabulary.find(list(found)).tolist()
    # Until the next run, documents may have the subjects of an earlier vocabulary.
    pairs = zip(concepts, found.items(), strict=True)
    counts = {c: count for c, (uri, count) in pairs if c >= 0 and vocabulary.uris[c] == uri}
    return as_tree(vocabulary, counts, top, *_concepts(vocabulary, chosen[-1:]))


def as_tree(
    vocabulary: Vocabulary, counts: Mapping[int, int], top: int, root: int | None = None
) -> list[SubjectCount]:
    """A subject with several parents stands under each, and its own branches under the first."""
    lineage = {concept: vocabulary.with_ancestors([concept]) for concept in counts}
    if root is not None:
        counts = {concept: count for concept, count in counts.items() if root in lineage[concept]}
    shown = sorted(counts, key=lambda c: (-counts[c], len(lineage[c]), vocabulary.names[c]))[:top]
    children: dict[int | None, list[int]] = {None: [], **{concept: [] for concept in shown}}
    for concept in shown:
        parents: list[int | None] = [p for p in vocabulary.parents(concept) if p in children]
        for parent in parents or [None]:
            children[parent].append(concept)

    def branches(parent: int | None, depth: int) -> list[SubjectCount]:
        own = children.pop(parent, ()) if depth < _DEEPEST else ()
        return [
            SubjectCount(vocabulary.uris[c], vocabulary.names[c], counts[c], branches(c, depth + 1))
            for c in own
        ]

    return branches(None, 0)


def _concepts(vocabulary: Vocabulary, subjects: Sequence[str]) -> list[int]:
    concepts: list[int] = vocabulary.find(subjects).tolist()
    if -1 in concepts:
        raise UsageError(
            f'The vocabulary has no subject "{subjects[concepts.index(-1)][:100]}". '
            "Give its URI, or one of its labels as the vocabulary spells it."
        )
    return concepts

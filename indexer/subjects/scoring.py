"""Ranking a document's candidate subjects: by the packaged trees, and by what an index teaches."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, Self

import numpy as np

from features.candidates.batches import in_chunks
from features.document import Document
from features.kernels import Column, Floats
from indexer import archive
from indexer.ranking.forest import Forest
from indexer.ranking.model import Model, logistic
from indexer.subjects.evidence import Evidence
from indexer.subjects.reading import Reader, Reading
from indexer.subjects.sample import Sample, ranks

GENERAL = "general.model"
GENERAL_KIND, GENERAL_FORMAT = "subject model", 1
# With fewer subjects than this among the examples' candidates, no trees are fitted.
FEWEST_SUBJECTS = 50
# With this many, the index's own trees count as much as the packaged ones.
EVEN_WEIGHT = 150
# The trees are fitted on about this many candidates, and on all the subjects among them.
MOST_CANDIDATES = 600_000
KEPT_REJECTED = 0.3
TREES = {
    "max_iter": 200,
    "learning_rate": 0.05,
    "max_depth": 6,
    "max_leaf_nodes": 24,
    "min_samples_leaf": 40,
    "l2_regularization": 10,
    "max_features": 0.3,
    "max_bins": 63,
}


class Scored(NamedTuple):
    concept: int
    score: float


@dataclass(frozen=True)
class Learned:
    """All that is known of a vocabulary's use in one index."""

    sample: Sample
    forest: Forest | None = None

    @classmethod
    def nothing(cls, concepts: int) -> Self:
        return cls(Sample.of([], [], concepts))

    def to_arrays(self) -> archive.Arrays:
        trees = self.forest.to_arrays("forest") if self.forest else {}
        return {**self.sample.to_arrays(), **trees}

    @classmethod
    def from_arrays(cls, arrays: archive.Arrays) -> Self:
        forest = Forest.from_arrays(arrays, "forest") if "forest.bias" in arrays else None
        return cls(Sample.from_arrays(arrays), forest)


@cache
def general_forest() -> Forest:
    data = (files("indexer.subjects") / GENERAL).read_bytes()
    arrays, _ = archive.unpack(GENERAL_KIND, GENERAL_FORMAT, data, "The packaged subject model")
    return Forest.from_arrays(arrays, "forest")


@cache
def fingerprint() -> str:
    """Of what is packaged. An index learns again when it changes."""
    trees = general_forest().values.tobytes()
    return hashlib.sha256(trees + Model.packaged().fingerprint.encode()).hexdigest()[:16]


def best_subjects(
    reader: Reader, learned: Learned, documents: Sequence[Document], top: int
) -> list[list[Scored]]:
    """Best first. A score is the chance that an indexer would choose the subject."""
    found: list[list[Scored]] = [[] for _ in documents]
    for reading in reader.read(documents):
        evidence = Evidence(reading, reader.vocabulary, learned.sample)
        if not len(evidence.cells):
            continue
        features, logits = _described(evidence, learned.forest is not None)
        if learned.forest:
            known = learned.sample.assigned.sum()
            logits += (predict(learned.forest, features) - logits) * known / (known + EVEN_WEIGHT)
        places = ranks(evidence.document, logits)
        best = np.flatnonzero(places < top)
        best = best[np.argsort(places[best])]
        scores = logistic(logits[best]).astype(np.float64).round(4)
        columns = evidence.document[best], evidence.concept[best], scores
        for document, concept, score in zip(*(column.tolist() for column in columns), strict=True):
            found[reading.positions[document]].append(Scored(concept, score))
    return found


def learn(reader: Reader, documents: Iterable[Document]) -> Learned:
    """From a sample of an index. Only what is read from the texts is held, not the texts."""
    readings, assigned = read_sample(reader, documents)
    sample = Sample.of(readings, assigned, len(reader.vocabulary))
    described, candidates = [], 0
    for evidence in _of_examples(reader, readings, assigned, sample):
        if len(evidence.cells):
            features, _ = _described(evidence, with_examples=True)
            described.append((features, evidence.own_subjects > 0))
            if (candidates := candidates + len(evidence.cells)) > MOST_CANDIDATES:
                break
    subjects = sum(chosen.sum() for _, chosen in described)
    if min(subjects, candidates - subjects) < FEWEST_SUBJECTS:
        return Learned(sample.without_examples())
    return Learned(sample, fit(described, **TREES))


def fit(described: Sequence[tuple[dict[str, Column], Column]], **options: Any) -> Forest:
    """From batches of candidates: their features, and which of them are subjects."""
    from indexer.training.trees import Examples, boost  # scikit-learn is slow to import

    names, parts = list(described[0][0]), []
    for seed, (features, chosen) in enumerate(described):
        examples = Examples(names, _matrix(names, features), chosen, np.ones(len(chosen)))
        parts.append(examples.thinned(KEPT_REJECTED, seed))
    return boost(Examples.join(parts), **options)


def read_sample(
    reader: Reader, documents: Iterable[Document]
) -> tuple[list[Reading], list[list[int]]]:
    """The readings, and each document's own subjects. A reading has only examples, or none."""
    readings: list[Reading] = []
    assigned: list[list[int]] = []
    for chunk in in_chunks(documents):
        own = list(zip(chunk, reader.assigned(chunk), strict=True))
        for part in ([each for each in own if each[1]], [each for each in own if not each[1]]):
            for reading in reader.read([document for document, _ in part]):
                positions = [len(assigned) + position for position in reading.positions]
                readings.append(replace(reading, positions=positions))
            assigned += [subjects for _, subjects in part]
    return readings, assigned


def _of_examples(
    reader: Reader, readings: list[Reading], assigned: list[list[int]], sample: Sample
) -> Iterator[Evidence]:
    first = 0
    for reading in readings:
        if assigned[reading.positions[0]]:
            rows = first + np.arange(len(reading.positions))
            yield Evidence(reading, reader.vocabulary, sample, rows)
            first += len(rows)


def _described(evidence: Evidence, with_examples: bool) -> tuple[dict[str, Column], Floats]:
    """The candidates' features, and their log-odds by the packaged trees."""
    features = dict(evidence.general_features())
    logits = predict(general_forest(), features)
    if with_examples:
        features.update(evidence.learned_features(logistic(logits)))
    return features, logits


def predict(forest: Forest, features: dict[str, Column]) -> Floats:
    return forest.predict(_matrix(forest.features, features))


def _matrix(names: Sequence[str], features: dict[str, Column]) -> Floats:
    return np.array([features[name] for name in names], np.float32)

"""Ranking a document's candidate subjects: by the packaged trees, and by what an index teaches."""

import hashlib
import re
from collections.abc import Iterable, Sequence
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
from indexer.subjects.cells import as_matrix, ranks
from indexer.subjects.evidence import Evidence, Frequencies
from indexer.subjects.examples import Examples
from indexer.subjects.reading import Reader, Reading
from indexer.subjects.votes import Votes

GENERAL = "general.model"
GENERAL_KIND, GENERAL_FORMAT = "subject model", 1
# With fewer subjects than this among the examples, no trees are fitted.
FEWEST_SUBJECTS = 50
# With this many, the index's own trees count as much as the packaged ones.
EVEN_WEIGHT = 150
# The trees are fitted on about this many candidates, and on all the subjects among them.
MOST_CANDIDATES = 300_000
# Of the other candidates, this share is kept, and all that come this near to the top.
KEPT_REJECTED, NEAR_THE_TOP = 0.25, 30
# The index's own trees judge those within one of these ranks. The rest lose these log-odds.
FINALISTS, LEFT_BEHIND = {"general_rank": 60, "votes_rank": 50, "agreed_rank": 80}, 3
# More of these can only raise a candidate, which keeps trees from learning a small sample by heart.
RISING = re.compile(
    "count|alone|early|parts|in_(title|headings|opening|abstract)|preferred|rate|strength|key.*"
    "|.*_word_.*|opening_words|general|assigned.*|chosen.*|lift.*|(closest_|wide_)?votes(_per_use)?"
    "|agreed|predicted"
)
TREES = {
    "max_iter": 350,
    "learning_rate": 0.03,
    "max_depth": 5,
    "max_leaf_nodes": 24,
    "min_samples_leaf": 40,
    "l2_regularization": 10,
    "max_features": 0.2,
    "max_bins": 63,
}


class Scored(NamedTuple):
    concept: int
    score: float


@dataclass(frozen=True)
class Learned:
    """What is known of a vocabulary's use in one index. The trees come with the examples."""

    frequencies: Frequencies
    examples: Examples | None = None
    forest: Forest | None = None

    @property
    def size(self) -> int:
        return len(self.examples or ())

    def to_arrays(self) -> archive.Arrays:
        arrays = {name: np.asarray(value) for name, value in self.frequencies._asdict().items()}
        if self.examples and self.forest:
            arrays |= {**self.examples.to_arrays(), **self.forest.to_arrays("forest")}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: archive.Arrays) -> Self:
        frequencies = Frequencies(int(arrays["documents"]), arrays["mentioning"])
        if "forest.bias" not in arrays:
            return cls(frequencies)
        return cls(frequencies, Examples.from_arrays(arrays), Forest.from_arrays(arrays, "forest"))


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
        votes = Votes(reading, learned.examples) if learned.examples else None
        evidence, features, logits = _described(reader, reading, learned.frequencies, votes)
        if learned.examples and learned.forest:
            known = learned.examples.subjects.nnz
            rows, of_finalists = _finalists(features)
            own = logits - LEFT_BEHIND
            own[rows] = predict(learned.forest, of_finalists)
            logits += (own - logits) * known / (known + EVEN_WEIGHT)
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
    frequencies = Frequencies.of(readings, len(reader.vocabulary))
    if sum(map(len, assigned)) < FEWEST_SUBJECTS:
        return Learned(frequencies)
    readings = [reading for reading in readings if assigned[reading.positions[0]]]
    scores = [_general_scores(reader, reading, frequencies) for reading in readings]
    examples = Examples.of(readings, as_matrix(assigned, len(reader.vocabulary)), scores)
    described, first, candidates = [], 0, 0
    for reading in readings:
        votes = Votes(reading, examples, first + np.arange(len(reading.positions)))
        evidence, features, _ = _described(reader, reading, frequencies, votes)
        rows, of_finalists = _finalists(features)
        described.append((of_finalists, votes.own_subjects(evidence)[rows] > 0))
        first += len(reading.positions)
        if (candidates := candidates + len(rows)) > MOST_CANDIDATES:
            break
    subjects = sum(chosen.sum() for _, chosen in described)
    if min(subjects, candidates - subjects) < FEWEST_SUBJECTS / 2:
        return Learned(frequencies)
    return Learned(frequencies, examples, fit(described, **TREES))


def fit(described: Sequence[tuple[dict[str, Column], Column]], **options: Any) -> Forest:
    """From batches of candidates: their features, and which of them are subjects."""
    from indexer.training import trees  # scikit-learn is slow to import

    names, parts = list(described[0][0]), []
    for seed, (features, chosen) in enumerate(described):
        examples = trees.Examples(names, _matrix(names, features), chosen, np.ones(len(chosen)))
        is_near = features.get("agreed_rank", features["strength_rank"]) < NEAR_THE_TOP
        parts.append(examples.thinned(np.where(is_near, 1, KEPT_REJECTED), seed))
    rising = [int(bool(RISING.fullmatch(name))) for name in names]
    return trees.boost(trees.Examples.join(parts), monotonic_cst=rising, **options)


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


def _described(
    reader: Reader, reading: Reading, frequencies: Frequencies, votes: Votes | None = None
) -> tuple[Evidence, dict[str, Column], Floats]:
    """The candidates, their features, and their log-odds by the packaged trees."""
    proposed = votes.proposed() if votes else None
    evidence = Evidence(reading, reader.vocabulary, frequencies, proposed)
    features = dict(evidence.features())
    logits = predict(general_forest(), features)
    if votes:
        features.update(votes.features(evidence, logistic(logits)))
    return evidence, features, logits


def _finalists(features: dict[str, Column]) -> tuple[Column, dict[str, Column]]:
    """Their rows, and their features."""
    rows = np.flatnonzero(np.any([features[name] < rank for name, rank in FINALISTS.items()], 0))
    return rows, {name: column[rows] for name, column in features.items()}


def _general_scores(reader: Reader, reading: Reading, frequencies: Frequencies) -> Floats:
    """For each of the reading's cells."""
    evidence, _, logits = _described(reader, reading, frequencies)
    scores = np.zeros(len(reading.cells), np.float32)
    scores[reading.cells.searchsorted(evidence.cells)] = logistic(logits)
    return scores


def predict(forest: Forest, features: dict[str, Column]) -> Floats:
    return forest.predict(_matrix(forest.features, features))


def _matrix(names: Sequence[str], features: dict[str, Column]) -> Floats:
    return np.array([features[name] for name in names], np.float32)

"""Why a term was chosen: where it occurs, and which features moved its score."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from features.candidates import Candidates
from features.families import FEATURES, FINALIST_FEATURES
from features.families.finalists import Finalists
from features.families.rivals import co_occurrence
from features.kernels import Floats
from features.keys import KeyTerm
from features.text.cleaning import tidy
from features.text.headings import Zone
from indexer.ranking.model import HUMB_ALPHA, Columns, Model
from indexer.ranking.selection import Winners
from indexer.ranking.summary import Sentence, summarise

CONTEXT_WORDS = 6
_FIRST_PASS = ("first_pass_score", "first_pass_rank")


@dataclass(frozen=True)
class Occurrence:
    zone: str
    before: str
    text: str
    after: str


@dataclass(frozen=True)
class Reason:
    feature: str
    description: str
    value: float
    effect: float  # on the log-odds; for the humb preset, on the score


@dataclass(frozen=True)
class Explanation:
    keyterm: KeyTerm
    occurrences: list[Occurrence]
    reasons: list[Reason]  # strongest first
    summary: list[Sentence]

    def to_json(self) -> dict[str, Any]:
        return self.keyterm.to_json() | {
            "occurrences": [asdict(occurrence) for occurrence in self.occurrences],
            "reasons": [asdict(reason) for reason in self.reasons],
            "summary": [asdict(sentence) for sentence in self.summary],
        }


def explain(
    model: Model, columns: Columns, first_scores: Floats, winners: Winners
) -> list[Explanation]:
    finalists = Finalists.of(columns.context, first_scores)
    first = columns.of_candidates(model.first.features)
    later = model.later_inputs(columns, finalists)
    explanations = []
    for row, keyterm in winners.items():
        values = dict(zip(model.first.features, first[:, row].tolist(), strict=True))
        effects: Counter[str] = Counter()
        effects.update(dict(zip(values, model.first.contributions(first[:, row]), strict=True)))
        for place in np.flatnonzero(finalists.rows == row):
            for stage, matrix in zip(model.later, later, strict=True):
                moved = stage.contributions(matrix[:, place])
                values.update(zip(stage.features, matrix[:, place].tolist(), strict=True))
                effects.update(dict(zip(stage.features, moved, strict=True)))
            if model.preset == "humb":
                values["co_occurrence"] = co_occurrence(finalists)[place]
                effects.update({"co_occurrence": values["co_occurrence"] / HUMB_ALPHA})
        reasons = [
            Reason(name, _describe(name), float(values[name]), float(effect))
            for name, effect in effects.items()
            # These only pass on the features of the first pass, which are listed themselves.
            if effect and name not in _FIRST_PASS
        ]
        reasons.sort(key=lambda reason: -abs(reason.effect))
        occurrences = list(_occurrences(columns.context.terms, row))
        summary = summarise(columns.context, row, effects)
        explanations.append(Explanation(keyterm, occurrences, reasons, summary))
    return explanations


def _describe(name: str) -> str:
    return ((FEATURES.get(name) or FINALIST_FEATURES[name]).__doc__ or name).rstrip(".")


def _occurrences(terms: Candidates, row: int) -> Iterator[Occurrence]:
    words = terms.words
    found = terms.found_term == row
    section_bounds = np.append(0, words.text_ends)
    for start, end in zip(terms.found_start[found], terms.found_end[found], strict=True):
        section = np.searchsorted(words.text_ends, start, "right")
        first = max(start - CONTEXT_WORDS, section_bounds[section])
        last = min(end + CONTEXT_WORDS, section_bounds[section + 1]) - 1
        # The bar keeps the space beside the term through tidying.
        before = tidy(words.text[words.start[first] : words.start[start]] + "|")[:-1]
        after = tidy("|" + words.text[words.end[end - 1] : words.end[last]])[1:]
        zone = Zone(terms.zones[start]).name.lower()
        yield Occurrence(zone, before, words.spelling(start, end - 1), after)

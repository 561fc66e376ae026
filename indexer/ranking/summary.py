"""A term's main reasons, as sentences for an author."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from features.families import FEATURES
from features.statistics import TERMS
from features.statistics.context import Context
from features.text.headings import Zone

FEWEST_SENTENCES, MOST_SENTENCES = 3, 4
OPENING_WORDS = 50
# A term is common if this share of the known documents has it.
COMMON = 0.005
# Authors favour a term if they choose it in this share of the texts that have it.
FAVOURED = 0.05
LONG = 4  # words

_PLACES = {
    Zone.TITLE: "the title",
    Zone.ABSTRACT: "the abstract",
    Zone.HEADING: "a heading",
    Zone.CONCLUSION: "the conclusion",
    Zone.REFERENCES: "a cited title",
}
_OF_FREQUENCY = ("frequency", "density", "frequency_rank", "share_of_top_frequency")


@dataclass(frozen=True)
class Sentence:
    text: str
    is_for: bool  # or else against the term


def _place(context: Context, row: int) -> Sentence:
    terms = context.terms
    places = [name for zone, name in _PLACES.items() if terms.zone_counts[zone, row]]
    if terms.zone_counts[Zone.TITLE, row] or len(places) > 1:
        return Sentence(f"It is in {' and in '.join(places[:3])}.", True)
    if terms.first_offset[row] < OPENING_WORDS:
        return Sentence("It comes early in the text.", True)
    return Sentence("It is not in the title or the opening lines.", False)


def _frequency(context: Context, row: int) -> Sentence:
    count = int(context.terms.pooled_frequency[row])
    if count == 1:
        return Sentence("It occurs only once.", False)
    forms = ", written out or abbreviated" if context.terms.partner_frequency[row] else ""
    return Sentence(f"It occurs {'twice' if count == 2 else f'{count:,} times'}{forms}.", True)


def _rarity(context: Context, row: int) -> Sentence:
    holding = context.general[TERMS, row] + context.local[TERMS, row]
    if holding > max(COMMON * (context.background.statistics.size + context.collection.size), 2):
        return Sentence("It is common in other documents too.", False)
    return Sentence("It is rare in other documents.", True)


def _as_keyword(context: Context, row: int) -> Sentence:
    count = int(context.keyword_count[row])
    if count and context.chosen[row] >= FAVOURED * context.offered[row]:
        others = "another document" if count == 1 else f"{count:,} other documents"
        return Sentence(f"It is a keyword of {others}.", True)
    if context.listed[row] and not count:
        return Sentence("A terminology or a dictionary lists it.", True)
    return Sentence("Other authors seldom choose it as a keyword.", False)


def _wholeness(context: Context, row: int) -> Sentence:
    terms = context.terms
    if terms.whole[row] and 2 * terms.whole[row] + 1 >= terms.frequency[row]:
        return Sentence("It stands as a phrase of its own.", True)
    return Sentence("It mostly stands inside longer phrases.", False)


def _shape(context: Context, row: int) -> Sentence:
    length = int(context.terms.length[row])
    if length == 1:
        return Sentence("It is a single word.", False)
    if length >= LONG:
        return Sentence("It is longer than most keywords.", False)
    return Sentence("It is a short phrase, as most keywords are.", True)


_BY_FAMILY = {
    "positions": _place,
    "content": _rarity,
    "lexical": _as_keyword,
    "boundaries": _wholeness,
    "shape": _shape,
}


def summarise(context: Context, row: int, effects: Mapping[str, float]) -> list[Sentence]:
    """The facts whose features moved the score most, in the way that the fact suggests."""
    totals: dict[Callable[[Context, int], Sentence], float] = {}
    for name in effects.keys() & FEATURES.keys():
        family = FEATURES[name].__module__.rpartition(".")[2]
        if name in _OF_FREQUENCY or family in _BY_FAMILY:
            fact = _frequency if name in _OF_FREQUENCY else _BY_FAMILY[family]
            totals[fact] = totals.get(fact, 0.0) + effects[name]
    weights = {}
    for describe, total in totals.items():
        sentence = describe(context, row)
        weights[sentence] = total if sentence.is_for else -total
    agreeing = sum(weight > 0 for weight in weights.values())
    size = min(max(agreeing, FEWEST_SENTENCES), MOST_SENTENCES)
    return sorted(weights, key=weights.__getitem__, reverse=True)[:size]

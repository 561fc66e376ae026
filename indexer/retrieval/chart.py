"""A claim chart: for each feature of the claim, the passage of each hit that is most like it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from features.document import Document
from features.language import Kind, Language, rules_of
from indexer.errors import InputError
from indexer.retrieval.claims import Feature
from indexer.retrieval.collection import Collection, IndexedDocument
from indexer.retrieval.drafting import drafting_in
from indexer.retrieval.highlights import Fragment, marked
from indexer.retrieval.results import Hit
from indexer.retrieval.tokens import content_words, stemmer, stems
from indexer.retrieval.topics import Topic

MOST_HITS = 200
# A passage must hold more than this share of a feature's words, by weight.
LEAST_SHARE = 0.5
# Beside a word that the feature brings in: one that an earlier feature has, and one like "member".
REPEATED_WEIGHT = 0.4
GENERAL_WEIGHT = 0.2
# A longer sentence, such as a claim, is read in overlapping stretches of this many words.
PASSAGE_WORDS = 70

_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{2}[.!?])(?<!(?i:fig)\.)\s+(?=[A-ZÀ-Ý\[(])|\n\n|\n(?=# )")


@dataclass(frozen=True)
class Passage:
    """`place` is the title, abstract, claims or description. It lacks the words in `missing`."""

    place: str
    spans: Sequence[Fragment]
    missing: Sequence[str]

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


@dataclass(frozen=True)
class Row:
    """`passages` has one for each hit, in their order, and None where a hit has none."""

    feature: Feature
    passages: Sequence[Passage | None]


@dataclass(frozen=True)
class Chart:
    hits: Sequence[Hit]
    rows: Sequence[Row]

    def to_json(self) -> dict[str, Any]:
        """To go beside the hits' own."""
        return {"chart": [asdict(row) for row in self.rows]}


@dataclass(frozen=True)
class _Wanted:
    word: str
    weight: float


@dataclass(frozen=True)
class _Stretch:
    place: str
    text: str
    stems: frozenset[str]


def chart_of(collection: Collection, topic: Topic, hits: Sequence[Hit]) -> Chart:
    """It compares words, not meanings: a passage is where to start reading."""
    if not topic.features:
        raise InputError("It has no claims to chart. Give an application with its claims.")
    if len(hits) > MOST_HITS:
        raise InputError(f"A chart takes {MOST_HITS} hits at most. Chart a page of them at a time.")
    language = rules_of(topic.language)
    wanted = list(_wanted_words(topic.features, language))
    named = [IndexedDocument(hit.index, Document(id=hit.id)) for hit in hits]
    columns = []
    for entry in collection.completed(named, [True] * len(named)):
        stretches = list(_stretches(entry.document, language))
        columns.append([_best(stretches, words, language) for words in wanted])
    rows = [Row(f, [column[n] for column in columns]) for n, f in enumerate(topic.features)]
    return Chart(hits, rows)


def _wanted_words(features: Sequence[Feature], language: Language) -> Iterator[dict[str, _Wanted]]:
    """Each feature's words, by their stems."""
    seen: set[str] = set()
    for feature in features:
        wanted = {}
        for word in content_words(
            drafting_in(language.code).phrases.sub(" ", feature.text), language
        ):
            stem, kind = stemmer(language)(word.lower()), language.patent_kinds.get(word.lower())
            if stem and len(word) > 1 and kind is not Kind.JUNK:
                weight = REPEATED_WEIGHT if stem in seen else 1.0
                wanted[stem] = _Wanted(word, GENERAL_WEIGHT if kind is Kind.GENERAL else weight)
        seen.update(wanted)
        yield wanted


def _stretches(document: Document, language: Language) -> Iterator[_Stretch]:
    for place, text in (
        ("abstract", document.abstract),
        ("claims", "\n\n".join(document.claims)),
        ("description", document.text),
        ("title", document.title),
    ):
        for words in map(str.split, _SENTENCE_END.split(text)):
            step = PASSAGE_WORDS // 2
            for start in range(0, max(1, len(words) - step), step):
                end = start + PASSAGE_WORDS
                cut = " ".join(["…"] * (start > 0) + words[start:end] + ["…"] * (end < len(words)))
                yield _Stretch(place, cut, frozenset(stems(cut, language)))


def _best(
    stretches: Sequence[_Stretch], wanted: Mapping[str, _Wanted], language: Language
) -> Passage | None:
    def held(stretch: _Stretch) -> float:
        return round(sum(wanted[stem].weight for stem in stretch.stems.intersection(wanted)), 6)

    best, whole = max(stretches, key=held), sum(word.weight for word in wanted.values())
    # One word of two, as in "temperature sensor" for "turbidity sensor", is no likeness.
    if held(best) <= LEAST_SHARE * whole:
        return None
    missing = [word.word for stem, word in wanted.items() if stem not in best.stems]
    return Passage(best.place, marked(best.text, wanted, language), missing)

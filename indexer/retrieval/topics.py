"""Topic descriptions: what a document or a typed query is about, as weighted words and terms."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from features.document import Document
from features.keys import KeyTerm, term_key
from features.language import Language, language_of, rules_of
from indexer.errors import InputError
from indexer.retrieval.claims import Feature
from indexer.retrieval.tokens import STOP, WORD, content_words, is_acronym, stemmer, term_words

TOPIC_FORMAT = 2
MOST_WORDS = 80
MOST_TERMS = 20
LONGEST_QUERY = 20_000
LONGEST_PHRASE = 4
SHORT_QUERY = 4
LONGEST_ACRONYM = 6

# A word's fifth occurrence says less than its first.
DAMPING = 0.54

_DECIMALS = 6
_RELATIVES = ("exclude", "family")


@dataclass(frozen=True, slots=True)
class Word:
    word: str
    weight: float


@dataclass(frozen=True)
class Topic:
    """`before` is the day from which nothing is prior art, and `before_is` the date it is from.

    `long_forms` has the labels that a query's acronyms stand for in the collection, and `labels`
    those that the whole query is a spelling or a former name of.
    `features` are those of the claim, and `dropped` has the terms that the searcher struck out.
    With `any_date`, later documents are marked, and not left out.
    """

    words: tuple[Word, ...]
    terms: tuple[KeyTerm, ...] = ()
    language: str = "en"
    id: str = ""
    title: str = ""
    classes: tuple[str, ...] = ()
    is_patent: bool = False
    before: str = ""
    before_is: str = ""
    exclude: tuple[str, ...] = ()
    family_id: str = ""
    long_forms: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    features: tuple[Feature, ...] = ()
    dropped: tuple[str, ...] = ()
    any_date: bool = False

    def stem_weights(self, language: Language) -> dict[str, float]:
        weights: defaultdict[str, float] = defaultdict(float)
        spelt_out = words_of_terms([KeyTerm(form, "", 1.0) for form in self.long_forms], language)
        for word in (*self.words, *spelt_out):
            weights[stemmer(language)(word.word.lower())] += word.weight
        weights.pop(STOP, None)
        return weights

    @property
    def admits_earlier_applications(self) -> bool:
        """Whether `before` is a date of filing, which another application's can be set against."""
        return self.before_is in ("priority_date", "filing_date")

    def to_json(self) -> dict[str, Any]:
        """`topic_from_json` reads it back. "boost" and "add" are there to be filled in."""
        return {
            "format": TOPIC_FORMAT,
            "id": self.id,
            "title": self.title,
            "language": self.language,
            "boost": [],
            "drop": list(self.dropped),
            "add": [],
            "keyterms": [term.to_json() for term in self.terms],
            "words": [asdict(word) for word in self.words],
            "features": [asdict(feature) for feature in self.features],
            "classes": list(self.classes),
            "before": self.before or None,
            "before_is": self.before_is or None,
            "any_date": self.any_date,
            "exclude": list(self.exclude),
            "family_id": self.family_id,
        }


def topic_of_query(query: str, language: str | None = None) -> Topic:
    """Nothing in a query is syntax. Any run of its words may be one of a hit's key-terms."""
    if len(query) > LONGEST_QUERY:
        raise InputError(
            f"The query has {len(query):,} characters, and the limit is {LONGEST_QUERY:,}. "
            "To search with a whole document, use: keyterms similar"
        )
    language = language or language_of(Document(text=query))
    rules = rules_of(language)
    typed = (term_words if len(query.split()) <= SHORT_QUERY else content_words)(query, rules)
    words = strongest(((word, 1.0) for word in typed), rules)
    return Topic(words, _phrases(query, rules), language)


def with_long_forms(topic: Topic, meaning: Callable[[str], str | None]) -> Topic:
    """Let a short query's "SVM" find the documents that only say "support vector machine"."""
    typed = [word.word for word in topic.words] if len(topic.words) <= SHORT_QUERY else []
    acronyms = (
        w for w in typed if len(w) <= LONGEST_ACRONYM and (len(typed) == 1 or not w.islower())
    )
    forms = tuple(filter(None, map(meaning, acronyms)))
    terms = (KeyTerm(form, term_key(form, topic.language), 1.0) for form in forms)
    return replace(topic, long_forms=forms, terms=(*topic.terms, *terms))


def words_of_terms(terms: Sequence[KeyTerm], language: Language) -> tuple[Word, ...]:
    counted = ((word, t.score) for t in terms for word in content_words(t.term, language))
    return strongest(counted, language)


def relatives(document: Document, fields: Sequence[str] = _RELATIVES) -> list[str]:
    """The ids that a record names as its own family, or as not to be found."""
    values = (document.extra.get(name) or () for name in fields)
    return [str(id) for ids in values for id in (ids if isinstance(ids, list | tuple) else [ids])]


def family_id(document: Document) -> str:
    return str(document.extra.get("family_id") or "")


def strongest(counted: Iterable[tuple[str, float]], language: Language) -> tuple[Word, ...]:
    """One word for each stem, in its commonest spelling. The weights sum to 1."""
    spellings: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for word, count in counted:
        spelling = word.lower() if word.istitle() else word
        spellings[stemmer(language)(word.lower()) or word][spelling] += count
    words = [
        Word(max(counts, key=counts.__getitem__), sum(counts.values()) ** DAMPING)
        for counts in spellings.values()
    ]
    # Among equals the longer word is kept, as the likelier to be rare.
    return normalised(sorted(words, key=lambda word: -len(word.word)))


def normalised(words: Iterable[Word]) -> tuple[Word, ...]:
    """The heaviest first, with weights that sum to 1 and are short enough to print."""
    kept = sorted((w for w in words if w.weight), key=lambda word: -word.weight)[:MOST_WORDS]
    total = sum(word.weight for word in kept)
    # Rounding must not move weights that were printed and are read again.
    total = 1 if abs(total - 1) < MOST_WORDS * 10**-_DECIMALS else total
    return tuple(Word(word.word, round(word.weight / total, _DECIMALS)) for word in kept)


def _phrases(query: str, language: Language) -> tuple[KeyTerm, ...]:
    words = WORD.findall(query)
    is_edge = [stemmer(language)(word.lower()) or is_acronym(word) for word in words]
    phrases = (
        " ".join(words[first : last + 1])
        for first in range(len(words))
        for last in range(first, min(first + LONGEST_PHRASE, len(words)))
        if is_edge[first] and is_edge[last]
    )
    by_key = {term_key(phrase, language.code): phrase for phrase in phrases}
    return tuple(KeyTerm(phrase, key, 1.0) for key, phrase in by_key.items())

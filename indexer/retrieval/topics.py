"""Topic descriptions: what a document or a typed query is about, as weighted words and terms."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from features.document import Document
from features.keys import KeyTerm, term_key
from features.language import Kind, Language, language_of, rules_of
from indexer.errors import InputError
from indexer.readers.dates import iso_date
from indexer.retrieval.tokens import STOP, WORD, content_words, is_acronym, stemmer
from indexer.stored.keyterms import first_day

if TYPE_CHECKING:
    from indexer.extractor import Extractor

MOST_WORDS = 80
MOST_TERMS = 20
LONGEST_QUERY = 20_000
LONGEST_PHRASE = 4
SHORT_QUERY = 4
LONGEST_ACRONYM = 6

TITLE_COUNT = 2.0
# However long the claims or the description are, their words together count for this many.
CLAIM_WORDS = 80
DESCRIPTION_WORDS = 120
# What a key-term adds to the count of each of its words, at a score of 1.
KEY_TERM_COUNT = 2.0
# A word's fifth occurrence says less than its first.
DAMPING = 0.6

_REFERENCES = re.compile(r"^# References$", re.MULTILINE)
_RELATIVES = ("exclude", "family")


@dataclass(frozen=True, slots=True)
class Word:
    word: str
    weight: float


@dataclass(frozen=True)
class Topic:
    """`before` is the day from which nothing is prior art, and `before_is` the date it is from.

    `long_forms` has the labels that a query's acronyms stand for in the collection.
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

    def stem_weights(self, language: Language) -> dict[str, float]:
        weights: defaultdict[str, float] = defaultdict(float)
        spelt_out = words_of_terms([KeyTerm(form, "", 1.0) for form in self.long_forms], language)
        for word in (*self.words, *spelt_out):
            weights[stemmer(language)(word.word.lower())] += word.weight
        weights.pop(STOP, None)
        return weights

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "title": self.title,
            "language": self.language,
            "keyterms": [term.to_json() for term in self.terms],
            "words": [{"word": w.word, "weight": round(w.weight, 4)} for w in self.words],
            "classes": list(self.classes),
            "before": self.before or None,
            "exclude": list(self.exclude),
        }


def describe_topic(document: Document | str, extractor: Extractor | None = None) -> Topic:
    """A document's topic description. It needs no cluster."""
    from indexer.extractor import Extractor

    if isinstance(document, str):
        document = Document(text=document)
    return topic_of(document, (extractor or Extractor()).extract(document, top=MOST_TERMS))


def topic_of(document: Document, terms: Sequence[KeyTerm]) -> Topic:
    """The description of a document whose key-terms are known."""
    language = language_of(document)
    before_is, before = _cut_off(document)
    return Topic(
        words=_strongest(_counted_words(document, terms, rules_of(language)), rules_of(language)),
        terms=tuple(terms),
        language=language,
        id=document.id,
        title=document.title,
        classes=document.classes,
        is_patent=document.is_patent,
        before=before,
        before_is=before_is,
        exclude=tuple(dict.fromkeys(filter(None, (document.id, *relatives(document))))),
        family_id=family_id(document),
    )


def topic_of_query(query: str, language: str | None = None) -> Topic:
    """Nothing in a query is syntax. Any run of its words may be one of a hit's key-terms."""
    if len(query) > LONGEST_QUERY:
        raise InputError(
            f"The query has {len(query):,} characters, and the limit is {LONGEST_QUERY:,}. "
            "To search with a whole document, use: keyterms similar"
        )
    language = language or language_of(Document(text=query))
    rules = rules_of(language)
    words = _strongest(((word, 1.0) for word in content_words(query, rules)), rules)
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
    return _strongest(counted, language)


def relatives(document: Document) -> list[str]:
    """The ids that a record names as its own family, or as not to be found."""
    values = (document.extra.get(name) or () for name in _RELATIVES)
    return [str(id) for ids in values for id in (ids if isinstance(ids, list | tuple) else [ids])]


def family_id(document: Document) -> str:
    return str(document.extra.get("family_id") or "")


def _cut_off(document: Document) -> tuple[str, str]:
    """The field and the day that end prior art. An unclear date is kept, for search to refuse."""
    for name in ("priority_date", "filing_date", "date"):
        if written := getattr(document, name):
            # A patent may claim several priorities, and the earliest counts.
            days = [first_day(iso_date(date.strip())) or "" for date in re.split("[|;]", written)]
            return name, min(days) if all(days) else written
    return "", ""


def _counted_words(
    document: Document, terms: Sequence[KeyTerm], language: Language
) -> Iterable[tuple[str, float]]:
    kinds = language.patent_kinds if document.is_patent else {}
    # "IT" and "WHO" are told from the stop words of a heading in capitals by being in a key-term.
    named = {word for term in terms for word in term.term.split() if is_acronym(word)}

    def subject_words(text: str) -> Counter[str]:
        counts = Counter(content_words(text, language))
        for word in list(counts):
            lower = word.lower()
            is_stop = kinds.get(lower) is Kind.JUNK or not (
                stemmer(language)(lower) or word in named
            )
            if is_stop or len(word) == 1 or word.isdecimal():
                del counts[word]
        return counts

    description = _REFERENCES.split(document.text, maxsplit=1)[0]
    for text, each, together in (
        (document.title, TITLE_COUNT, None),
        (document.abstract, 1.0, None),
        (" ".join(document.independent_claims or document.claims), 1.0, CLAIM_WORDS),
        (description, 1.0, DESCRIPTION_WORDS),
        *((term.term, KEY_TERM_COUNT * term.score, None) for term in terms),
    ):
        counts = subject_words(text)
        scale = min(each, together / counts.total()) if together and counts else each
        yield from ((word, count * scale) for word, count in counts.items())


def _strongest(counted: Iterable[tuple[str, float]], language: Language) -> tuple[Word, ...]:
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
    kept = sorted(words, key=lambda word: (-word.weight, -len(word.word)))[:MOST_WORDS]
    total = sum(word.weight for word in kept)
    return tuple(Word(word.word, word.weight / total) for word in kept if word.weight)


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

"""A topic as a search string for Espacenet and for the Lens."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from features.keys import KeyTerm, term_key
from features.language import Kind, Language, rules_of
from features.text.cleaning import unaccented
from indexer.errors import InputError
from indexer.retrieval.collection import Collection
from indexer.retrieval.engine_query import engine_query
from indexer.retrieval.filters import Filters, cut_off_day, filter_clauses
from indexer.retrieval.synonyms import Usage
from indexer.retrieval.tokens import stemmer, stems, term_words
from indexer.retrieval.topics import Topic
from indexer.stored.keyterms import class_levels

# A hit must have the first concept and one of the others. Few abstracts have all three.
MOST_CONCEPTS = 3
BEST_TERMS = 6  # to choose them from
MOST_OWN_WORDS = 7  # which leaves Espacenet room for synonyms
MOST_CLASSES = 4
SAMPLE = 600
# Espacenet takes ten terms in a field and twenty in all, and three letters before a star.
ESPACENET_TERMS = 10
# "tub*" would find "tube" and "tuber".
SHORTEST_TRUNCATION = 4
LONGEST_ENDING = 3
# An application is published 18 months after its priority date, or a week or two later.
UNTIL_PUBLISHED = timedelta(days=565)

_SUBCLASS = re.compile(r"[A-HY]\d\d[A-Z]")
# Where a shorter root would find other words: "len*", "dela*", "genera*".
_KEPT = re.compile(r"\w*(?:s$|[aeou]y$|at(?=(?:e|ed|ing|ion|or)$))")
_SIGNS = re.compile(r"[\W_]+")
_OPERATORS = {"and", "or", "not", "any", "all", "to", "within", "prox"}


@dataclass(frozen=True)
class SearchStrings:
    espacenet: str
    lens: str
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class _Concept:
    """Each of `words` has the term's own word, then its synonyms. `names` replace them all."""

    words: tuple[tuple[str, ...], ...]
    names: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return sum(map(len, self.words)) + sum(len(name.split()) for name in self.names)


def search_strings(topic: Topic, usage: Usage | None = None) -> SearchStrings:
    """The claim's subject and what is new in it. With `usage`, their variants and synonyms too."""
    language = rules_of(topic.language)
    concepts = [_concept(term, topic, usage or Usage([], language)) for term in _chosen(topic)]
    if not concepts:
        raise InputError("It has no key-term to search for. Add one.")
    classes = [level for level in class_levels(topic.classes) if _SUBCLASS.fullmatch(level)]
    classes, day = classes[:MOST_CLASSES], cut_off_day(topic)
    eve = date.fromisoformat(day) - timedelta(days=1) if day > date.min.isoformat() else None
    notes = [
        f'The terms are in "{topic.language}", and both databases search in English by default. '
        "Translate them, or use the English abstract."
    ]
    return SearchStrings(
        espacenet=" AND ".join(_espacenet(_fitted(concepts), classes, eve, topic)),
        lens=" AND ".join(_lens(concepts, classes, eve, topic)),
        notes=notes if topic.language != "en" else [],
    )


def usage_near(collection: Collection, topic: Topic, filters: Filters) -> Usage:
    """From the titles and abstracts of the topic's best matches, whatever their dates."""
    clauses = filter_clauses(collection, filters)
    query = engine_query(collection.layout, replace(topic, any_date=True), clauses)
    documents = (entry.document for entry in collection.search(query, SAMPLE))
    texts = dict.fromkeys(f"{document.title}. {document.abstract}" for document in documents)
    return Usage(texts, rules_of(topic.language))


def _chosen(topic: Topic) -> list[KeyTerm]:
    """The best terms whose words are mostly their own, and what the claim's preamble names."""
    language = rules_of(topic.language)
    preamble = {s for feature in topic.features[:1] for s in stems(feature.text, language)}
    subject = (term for term in topic.terms if set(stems(term.term, language)) <= preamble)
    ranked = list(topic.terms[:BEST_TERMS])
    ranked.insert(MOST_CONCEPTS - 1, next(subject, None) or KeyTerm("", "", 0))
    chosen: list[KeyTerm] = []
    taken, size = set[str](), 0
    for term in ranked:
        own = {stemmer(language)(word) or word for word in _words(term.term, language)}
        if len(own - taken) > len(own & taken) and size + len(own) <= MOST_OWN_WORDS:
            chosen.append(term)
            taken, size = taken | own, size + len(own)
    return chosen[:MOST_CONCEPTS]


def _words(phrase: str, language: Language) -> list[str]:
    """Letters and digits only, so that none is syntax."""
    words = _SIGNS.sub(" ", " ".join(term_words(phrase, language))).lower().split()
    return [
        word
        for word in dict.fromkeys(words)
        if word[1:] and word not in _OPERATORS and language.patent_kinds.get(word) is not Kind.JUNK
    ]


def _concept(term: KeyTerm, topic: Topic, usage: Usage) -> _Concept:
    language = rules_of(topic.language)
    words, stem_of = _words(term.term, language), stemmer(language)
    # A word that the claim uses too is its name for another thing.
    claimed = " ".join((*(feature.text for feature in topic.features), *topic.dropped))
    unwanted = set(stems(claimed, language))

    def is_usable(word: str) -> bool:
        return [word] == _words(word, language) and stem_of(word) not in unwanted

    groups = tuple(
        (w, *filter(is_usable, usage.alternatives(words, n))) for n, w in enumerate(words)
    )
    variants = usage.split(words[0]) if len(words) == 1 else usage.joined(words)
    names = (" ".join(_words(n, language)) for n in (term.acronym, term.long_form, *variants))
    own = stems(" ".join(words), language)
    return _Concept(
        groups, tuple(dict.fromkeys(n for n in names if n and stems(n, language) != own))
    )


def _fitted(concepts: Sequence[_Concept]) -> list[_Concept]:
    """Within Espacenet's limit. The last concept's synonyms go first, and other names last."""
    fitted = list(concepts)
    for shorten in (_less_a_synonym, _less_a_name):
        for n in reversed(range(len(fitted))):
            while sum(c.size for c in fitted) > ESPACENET_TERMS and shorten(fitted[n]) != fitted[n]:
                fitted[n] = shorten(fitted[n])
    return fitted


def _less_a_synonym(concept: _Concept) -> _Concept:
    words = list(concept.words)
    longest = max(words, key=len)
    words[words.index(longest)] = longest[: max(1, len(longest) - 1)]
    return replace(concept, words=tuple(words))


def _less_a_name(concept: _Concept) -> _Concept:
    return replace(concept, names=concept.names[:-1])


def _espacenet(
    concepts: Sequence[_Concept], classes: Sequence[str], eve: date | None, topic: Topic
) -> Iterator[str]:
    """It has no precedence of operators, so every group is in brackets."""

    def word(spelt: str) -> str:
        root = _root(spelt, topic.language)
        # A question mark is one letter or none: enough for a plural, but not for "bodies".
        is_plain = spelt.removeprefix(root) in ("", "s", "e", "es")
        short = f"{_singular(spelt, topic.language)}?" if is_plain else root + "?" * LONGEST_ENDING
        short = short if root[2:] and spelt.isalpha() else spelt
        return f"ta={unaccented(_truncated(spelt, topic.language) or short)}"

    def spelt_out(concept: _Concept) -> str:
        own = _group("AND", [_group("OR", list(map(word, group))) for group in concept.words])
        names = (_group("AND", list(map(word, name.split()))) for name in concept.names)
        return _group("OR", list(dict.fromkeys((own, *names))))

    yield from _first_and_another(list(map(spelt_out, concepts)))
    if classes:
        yield _group("OR", [f"cl={subclass}" for subclass in classes])
    if eve:
        # It has no field for the date of filing, so earlier applications are those soon after.
        first, last = (
            eve + timedelta(days=1),
            min(eve, date.max - UNTIL_PUBLISHED) + UNTIL_PUBLISHED,
        )
        soon = [f'pd within "{first:%Y%m%d} {last:%Y%m%d}"'] * topic.admits_earlier_applications
        yield _group("OR", [f"pd<={eve:%Y%m%d}", *soon])


def _lens(
    concepts: Sequence[_Concept], classes: Sequence[str], eve: date | None, topic: Topic
) -> Iterator[str]:
    """It stems words and phrases but not truncations, so a word is given both ways."""

    def spelt_out(concept: _Concept) -> str:
        own = [group[0] for group in concept.words]
        others = (
            " ".join([*own[:n], synonym, *own[n + 1 :]])
            for n, group in enumerate(concept.words)
            for synonym in group[1:]
        )
        choices = []
        for name in (" ".join(own), *concept.names, *others):
            choices += [f'"{name}"~2'] if " " in name else [name, _truncated(name, topic.language)]
        return _group("OR", list(filter(None, choices)))

    yield from _first_and_another(list(map(spelt_out, concepts)))
    if classes:
        fields = ("class_ipcr.symbol", "class_cpc.symbol")
        yield _group("OR", [f"{field}:{subclass}*" for field in fields for subclass in classes])
    if eve:
        filed = ["earliest_priority_claim_date"] * topic.admits_earlier_applications
        yield _group("OR", [f"{field}:[* TO {eve}]" for field in ("date_published", *filed)])


def _truncated(word: str, language: str) -> str:
    """Its root and a star, or "" if that is too short."""
    root = _root(word, language)
    return f"{root}*" if len(root) >= SHORTEST_TRUNCATION and word.isalpha() else ""


def _root(word: str, language: str) -> str:
    """What its forms share. "organization" is not cut to "organ"."""
    stem = stemmer(rules_of(language))(word) or word
    while not unaccented(word).startswith(stem):  # "battery" has the stem "batteri"
        stem = stem[:-1]
    singular = _singular(word, language)
    kept = _KEPT.match(singular) if language == "en" else None
    return word[: max(len(stem), kept.end() if kept else len(singular) - LONGEST_ENDING)]


def _singular(word: str, language: str) -> str:
    key = term_key(f"x {word}", language)[1:]  # by itself, "arms" is not taken for a plural
    return key if unaccented(word).startswith(key) else word


def _first_and_another(concepts: Sequence[str]) -> Iterator[str]:
    yield concepts[0]
    if concepts[1:]:
        yield _group("OR", concepts[1:])


def _group(operator: str, parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({f' {operator} '.join(parts)})"

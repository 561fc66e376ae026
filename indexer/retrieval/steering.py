"""What a searcher may change about a topic."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from features.keys import KeyTerm, term_key
from features.language import Language, rules_of
from indexer.errors import UsageError
from indexer.retrieval.tokens import stemmer, term_words
from indexer.retrieval.topics import Topic, Word, normalised
from indexer.stored.keyterms import checked_day

# An added term's words weigh as much as the topic's heaviest, and a boosted one's this much more.
BOOST = 2.0
MOST_CHANGES = 50
LONGEST_TERM = 200


@dataclass(frozen=True)
class Steering:
    """`claim` takes that claim with those it depends on. Terms are added, boosted, then dropped.

    `before` is a priority date, in place of the document's own. `any_date` lifts the cut-off.
    """

    claim: int | None = None
    boost: Sequence[str] = ()
    drop: Sequence[str] = ()
    add: Sequence[str] = ()
    before: str = ""
    any_date: bool = False

    def __post_init__(self) -> None:
        if any(isinstance(terms, str) for terms in (self.boost, self.drop, self.add)):
            raise UsageError('Give terms as a list, as in: boost=["turbidity sensor"]')
        terms = (*self.boost, *self.drop, *self.add)
        if len(terms) > MOST_CHANGES or any(len(term) > LONGEST_TERM for term in terms):
            raise UsageError(
                f"At most {MOST_CHANGES} terms of {LONGEST_TERM} characters can be boosted, "
                "dropped or added. Give fewer, or shorter ones."
            )
        if self.before:
            checked_day(self.before)

    def applied(self, topic: Topic) -> Topic:
        heaviest = max((word.weight for word in topic.words), default=1.0)
        for terms, weight in ((self.add, heaviest), (self.boost, BOOST * heaviest)):
            for term in reversed(terms):
                topic = _raised(topic, " ".join(term.split()), weight)
        for term in self.drop:
            topic = _without(topic, " ".join(term.split()))
        if self.before:
            topic = replace(topic, before=checked_day(self.before), before_is="priority_date")
        return replace(
            topic, words=normalised(topic.words), any_date=topic.any_date or self.any_date
        )


def _raised(topic: Topic, term: str, weight: float) -> Topic:
    """With the term first, and its words at that weight."""
    language, key = rules_of(topic.language), term_key(term, topic.language)
    own = _checked_words(term, language)
    others = (word for word in topic.words if _stem(word.word, language) not in own)
    known = next((t for t in topic.terms if key == term_key(t.term, topic.language)), None)
    first = (known or KeyTerm(term, key, 1.0))._replace(score=1.0)
    return replace(
        topic,
        words=(*(Word(word, weight) for word in own.values()), *others),
        terms=(first, *(other for other in topic.terms if other.key != first.key)),
        dropped=tuple(d for d in topic.dropped if not _words(d, language).keys() <= own.keys()),
    )


def _without(topic: Topic, term: str) -> Topic:
    """Less the key-terms that hold it or are part of it, and its words that no other one has."""
    language = rules_of(topic.language)
    own = _checked_words(term, language).keys()
    words = {other: _words(other.term, language).keys() for other in topic.terms}
    kept = tuple(t for t in topic.terms if not (own <= words[t] or words[t] <= own))
    gone = own - {stem for other in kept for stem in words[other]}
    return replace(
        topic,
        words=tuple(word for word in topic.words if _stem(word.word, language) not in gone),
        terms=kept,
        dropped=tuple(dict.fromkeys((*topic.dropped, term))),
    )


def _checked_words(term: str, language: Language) -> dict[str, str]:
    if words := _words(term, language):
        return words
    raise UsageError(f'"{term}" has only stop words or signs, which are never searched. Omit it.')


def _words(term: str, language: Language) -> dict[str, str]:
    """By their stems."""
    return {_stem(word, language): word for word in term_words(term, language)}


def _stem(word: str, language: Language) -> str:
    return stemmer(language)(word.lower()) or word

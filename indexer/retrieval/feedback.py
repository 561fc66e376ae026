"""What the best hits of a first query are about, by their key-terms, for a second one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from features.language import Language
from indexer.retrieval.collection import IndexedDocument
from indexer.retrieval.tokens import STOP, content_words, stemmer, stems
from indexer.retrieval.topics import Topic, Word

FEEDBACK_HITS = 9
FEEDBACK_WORDS = 31
FEEDBACK_TERMS = 15
# A hit counts by its share of the best score to this power, so a clear winner speaks alone.
SHARPNESS = 3.26


@dataclass(frozen=True)
class Feedback:
    """The weights of `words` sum to 1. `agreed` has the keys of `terms` that hits share."""

    terms: tuple[str, ...] = ()
    words: tuple[Word, ...] = ()
    agreed: tuple[str, ...] = ()


NO_FEEDBACK = Feedback()


def feedback_of(found: Sequence[IndexedDocument], topic: Topic, language: Language) -> Feedback:
    """A relevance model of the hits' key-terms, less those with a word that was struck out."""
    dropped = {*stems(" ".join(topic.dropped), language)} - {STOP, *topic.stem_weights(language)}
    weights: defaultdict[str, float] = defaultdict(float)
    spellings: dict[str, str] = {}
    holders: Counter[str] = Counter()
    for entry in found[:FEEDBACK_HITS]:
        terms = [t for t in entry.terms if not (dropped and dropped & {*stems(t.term, language)})]
        total = sum(term.score for term in terms)
        if total > 0 and entry.score > 0:
            share = (entry.score / found[0].score) ** SHARPNESS
            for term in terms:
                weights[term.key] += share * term.score / total
                spellings.setdefault(term.key, term.term)
                holders[term.key] += 1
    few = max(1, len(found[:FEEDBACK_HITS]) // 4)
    keys = sorted(weights, key=weights.__getitem__, reverse=True)[: 2 * FEEDBACK_WORDS]
    return Feedback(
        terms=tuple(spellings[key] for key in keys[:FEEDBACK_TERMS]),
        words=_heaviest_words([(spellings[key], weights[key]) for key in keys], language),
        agreed=tuple(key for key in keys[:FEEDBACK_TERMS] if holders[key] > few),
    )


def _heaviest_words(terms: Sequence[tuple[str, float]], language: Language) -> tuple[Word, ...]:
    weights: defaultdict[str, float] = defaultdict(float)
    spellings: dict[str, str] = {}
    stem_of = stemmer(language)
    for term, weight in terms:
        for word in content_words(term, language):
            weights[spellings.setdefault(stem_of(word.lower()) or word, word)] += weight
    best = sorted(weights, key=weights.__getitem__, reverse=True)[:FEEDBACK_WORDS]
    total = sum(weights[word] for word in best)
    return tuple(Word(word, weights[word] / total) for word in best if total > 0)

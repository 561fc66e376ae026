"""Other ways to say a word, found in some documents: its spellings, and words used in its place."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from math import hypot, log, sqrt

from features.keys import term_key
from features.language import Kind, Language
from features.text.cleaning import tidy
from indexer.retrieval.drafting import drafting_in
from indexer.retrieval.tokens import WORD, stemmer

# Two words are synonyms if each is among the other's nearest, by the words that stand next to them.
NEAREST = 2
FEWEST_SHARED_NEIGHBOURS = 5
LEAST_LIKENESS = 0.18
# In a phrase, the texts must also have the phrase with the synonym. A lone word needs this many.
MANY_SHARED_NEIGHBOURS = 10
SHORTEST_PART = 4


class Usage:
    """How some texts use their words."""

    def __init__(self, texts: Iterable[str], language: Language) -> None:
        self._stem_of = stemmer(language)
        self._language = language
        self._spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._listed: set[frozenset[str]] = set()
        for text in texts:
            self._count([w for w in WORD.findall(tidy(text).lower()) if not w[0].isdigit()])

    def _count(self, words: list[str]) -> None:
        kinds = self._language.patent_kinds
        found = ["" if kinds.get(word) is Kind.JUNK else self._stem_of(word) for word in words]
        for word, stem in zip(words, found, strict=True):
            self._spellings[stem][word] += 1
        self._pairs.update(pair for pair in dict.fromkeys(pairwise(found)) if all(pair))
        joins = drafting_in(self._language.code).conjunction.fullmatch
        self._listed.update(
            frozenset((before, after))
            for before, word, after in zip(found, words[1:], found[2:], strict=False)
            if joins(word)
        )

    def alternatives(self, words: Sequence[str], n: int) -> list[str]:
        """For the nth word of a term: its other spellings, such as "mold", then its synonyms."""
        code, found = self._language.code, list(map(self._stem_of, words))
        key = term_key(words[n], code)
        spellings = (s for s in self._spellings if s and term_key(self._spelt(s), code) == key)
        synonyms = (s for s in self._nearest(found[n]) if self._can_replace(s, found, n))
        spelt = (self._spelt(stem) for stem in (*spellings, *synonyms) if stem != found[n])
        return [word for word in dict.fromkeys(spelt) if word not in self._language.patent_kinds]

    def _can_replace(self, other: str, term: Sequence[str], n: int) -> bool:
        """Likeness is not enough: "inner and outer" are alike, but are listed as two things."""
        if term[n] not in self._nearest(other) or frozenset((term[n], other)) in self._listed:
            return False
        shared = self._vectors[other].keys() & self._vectors[term[n]]
        changed = list(pairwise([*term[max(0, n - 1) : n], other, *term[n + 1 : n + 2]]))
        is_in_use = bool(changed) and all(pair in self._pairs for pair in changed)
        is_cognate = other[:SHORTEST_PART] == term[n][:SHORTEST_PART]
        return is_in_use or is_cognate or (not changed and len(shared) >= MANY_SHARED_NEIGHBOURS)

    def split(self, word: str) -> list[str]:
        """Gives "micro bubbles" for "microbubbles", if the texts have that."""
        cuts = range(SHORTEST_PART - 1, len(word) - SHORTEST_PART + 1)
        parts = ((word[:cut], word[cut:]) for cut in cuts)
        return [f"{a} {b}" for a, b in parts if (self._stem_of(a), self._stem_of(b)) in self._pairs]

    def joined(self, words: Iterable[str]) -> list[str]:
        """Gives "wastewater" for "waste water", if the texts have that."""
        stem = self._stem_of("".join(words))
        return [self._spelt(stem)] if stem and stem in self._spellings else []

    def _spelt(self, stem: str) -> str:
        return self._spellings[stem].most_common(1)[0][0]

    def _nearest(self, stem: str) -> list[str]:
        own = self._vectors.get(stem, {})
        likeness = {
            other: sum(own[neighbour] * theirs[neighbour] for neighbour in shared)
            for other, theirs in self._vectors.items()
            if other != stem and len(shared := own.keys() & theirs) >= FEWEST_SHARED_NEIGHBOURS
        }
        best = sorted(likeness, key=lambda other: -likeness[other])[:NEAREST]
        return [other for other in best if likeness[other] >= LEAST_LIKENESS]

    @cached_property
    def _vectors(self) -> dict[str, dict[str, float]]:
        """Each word's neighbours by their positive mutual information, at unit length."""
        neighbours: defaultdict[str, Counter[str]] = defaultdict(Counter)
        overall: Counter[str] = Counter()
        for (first, second), count in self._pairs.items():
            for stem, neighbour in ((first, f">{second}"), (second, f"<{first}")):
                neighbours[stem][neighbour] = count
                overall[neighbour] += count
        vectors, total = {}, overall.total()
        for stem, counts in neighbours.items():
            share = counts.total() / total
            weights = {
                neighbour: max(0, log(count / share / overall[neighbour])) * sqrt(count)
                for neighbour, count in counts.items()
                if overall[neighbour] > count
            }
            if len(weights) >= FEWEST_SHARED_NEIGHBOURS and (length := hypot(*weights.values())):
                vectors[stem] = {neighbour: w / length for neighbour, w in weights.items()}
        return vectors

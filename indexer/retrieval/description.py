"""From a document to its topic: which of its words and key-terms count, and for how much."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from features.document import Document
from features.keys import KeyTerm
from features.language import Kind, Language, language_of, rules_of
from features.style import Style
from features.text.structure import title_of
from indexer.errors import InputError
from indexer.retrieval.claims import (
    Feature,
    claims_of,
    features_of,
    sentences_as_features,
    with_claims_from_text,
    with_those_it_depends_on,
)
from indexer.retrieval.drafting import drafting_in
from indexer.retrieval.highlights import as_plain_text
from indexer.retrieval.steering import Steering
from indexer.retrieval.tokens import content_words, stemmer, stems, term_words
from indexer.retrieval.topic_json import is_topic, topic_from_json
from indexer.retrieval.topics import MOST_TERMS, Topic, family_id, relatives, strongest
from indexer.stored.keyterms import earliest_day

if TYPE_CHECKING:
    from indexer.extractor import Extractor

TITLE_COUNT = 2.46
# What a key-term adds to the count of each of its words, at a score of 1.
KEY_TERM_COUNT = 1.81
# However long a part is, its words together count for no more than this.
CLAIM_WORDS = 80
OTHER_CLAIMS_WORDS = 30
DESCRIPTION_WORDS = 120
# A word that the characterising part brings in counts this much more, up to so many in all.
NEW_WORD_COUNT = 5.0
NEW_WORDS = 40
# Where the claim marks no such part, a guess at it is believed this far.
GUESSED_SHARE = 0.7
# Beside claims, a word of the description counts for this much. So does one such as "member".
BACKGROUND_COUNT = 0.4
# Where a term stands counts for more than how sure the extractor is of it.
EVIDENCE_POWER = 0.4
# What is left of a key-term's score if it is not new but claimed, or not even claimed.
CLAIMED_SHARE = 0.55
UNCLAIMED_SHARE = 0.3
# And if it is no fixed name for a thing, or overlaps a better one.
LOOSE_SHARE = 0.6

# Amounts and reference numerals, but not "802.11" or "3D".
_NUMBER = re.compile(r"\d+|\d\d?\.\d+|\d{1,4}[a-z]")
# "R1" or "d2" stands for something only in the patent that defines it.
_VARIABLE = re.compile(r"[A-Za-z]\d")
_WordsOf = Callable[[str, Language], list[str]]
_REFERENCES = re.compile(r"^# References$", re.MULTILINE)


def describe_topic(
    document: Document | Topic | str,
    extractor: Extractor | None = None,
    steering: Steering | None = None,
) -> Topic:
    """A document's topic. A record that holds a printed topic is read as that."""
    from indexer.extractor import Extractor

    steering = steering or Steering()
    if isinstance(document, str):
        document = Document(text=document)
    if isinstance(document, Document) and is_topic(document):
        document = topic_from_json(document)
    if isinstance(document, Document):
        reading = _Reading.of(document, steering.claim)
        return steering.applied(reading.topic(reading.keyterms(extractor or Extractor())))
    if steering.claim is not None:
        raise InputError("It is a topic, whose claim is settled. Choose one from the application.")
    return steering.applied(document)


def topic_of(document: Document, terms: Sequence[KeyTerm]) -> Topic:
    """The description of a document whose key-terms are known."""
    return _Reading.of(document, None).topic(terms)


@dataclass(frozen=True)
class _Reading:
    """`features` are those of the claim that is searched, and `new_features` the ones that make it.

    With no claim chosen, that is the first, and `other_claims` has the other independent ones.
    With one chosen, `unchosen_claims` has those that it does not depend on.
    `certainty` is 1 if the claim itself says what is new.
    """

    document: Document
    language: str
    features: Sequence[Feature] = ()
    new_features: Sequence[Feature] = ()
    other_claims: str = ""
    unchosen_claims: str = ""
    certainty: float = 1.0

    @classmethod
    def of(cls, document: Document, number: int | None) -> _Reading:
        document, language = as_plain_text(document), language_of(document)
        document = with_claims_from_text(document, language)
        claims = claims_of(document, language)
        if number is None and not claims:
            return cls(document, language)
        chain = with_those_it_depends_on(claims, min(claims) if number is None else number)
        features, inherited = features_of(chain, language), features_of(chain[:-1], language)
        new = [feature for feature in features[len(inherited) :] if feature.characterising]
        chosen = {claim.number for claim in chain}
        rest = [claim for claim in claims.values() if claim.number not in chosen]
        is_marked = len(chain) > 1 or drafting_in(language).characterising.search(chain[0].text)
        certainty = 1.0 if is_marked else GUESSED_SHARE
        reading = cls(document, language, features, new, certainty=certainty)
        if number is None:
            others = (claim.text for claim in rest if claim.parent is None)
            return replace(reading, other_claims=" ".join(others))
        return replace(reading, unchosen_claims=" ".join(claim.text for claim in rest))

    def topic(self, terms: Sequence[KeyTerm]) -> Topic:
        document = self.document
        before_is, before = _cut_off(document)
        features = self.features or sentences_as_features(document.abstract * self.is_patent)
        return Topic(
            words=strongest(self._counted_words(terms), rules_of(self.language)),
            terms=tuple(terms),
            language=self.language,
            id=document.id,
            title=title_of(document),
            classes=document.classes,
            is_patent=self.is_patent,
            before=before,
            before_is=before_is,
            exclude=tuple(dict.fromkeys(filter(None, (document.id, *relatives(document))))),
            family_id=family_id(document),
            features=tuple(features),
        )

    def keyterms(self, extractor: Extractor) -> list[KeyTerm]:
        """The whole document's, and those of the claim's features, weighed by where they stand."""
        if not self.features:
            terms = extractor.extract(self.document, top=MOST_TERMS)
            return [term for term in terms if not self._is_drafting(term.term)]
        # In a long description, what makes the claim may be too rare to be a key-term.
        parts = (
            Document(abstract=_joined(part), claims=("",), language=self.language)
            for part in (self.features, self.new_features)
        )
        found: dict[str, KeyTerm] = {}
        evidence: defaultdict[str, float] = defaultdict(float)
        # A claim names its features in full, as an indexer does.
        style = Style.INDEXER if Style.INDEXER in extractor.model.passes else None
        lists = extractor.extract_many([self.document, *parts], top=2 * MOST_TERMS, style=style)
        for terms, weight in zip(lists, (1 / self.certainty, 1, self.certainty), strict=True):
            for term in terms:
                found.setdefault(term.key, term)
                evidence[term.key] += weight * term.score / terms[0].score if term.score else 0
        runs = {key: self._run(term.term) for key, term in found.items()}
        scores = {
            key: evidence[key] ** EVIDENCE_POWER
            * self._share(term.term)
            * self._firmness(term.term, runs.values())
            for key, term in found.items()
            if not self._is_drafting(term.term)
            and self._unwanted.isdisjoint(self._stems(term.term))
        }
        better: list[str] = []
        for key in sorted(scores, key=lambda key: -scores[key]):
            run = runs[key]
            if any(run in other or other in run for other in better):
                scores[key] *= 0 if run in better else LOOSE_SHARE
            if run.count(" ") > 2:  # a single word hides no phrase
                better.append(run)
        best = sorted(filter(scores.get, scores), key=lambda key: -scores[key])[:MOST_TERMS]
        return [found[key]._replace(score=round(scores[key] / scores[best[0]], 4)) for key in best]

    @property
    def is_patent(self) -> bool:
        return self.document.is_patent

    def _share(self, term: str) -> float:
        phrase = self._run(term)
        if phrase not in self._claimed_run:
            return UNCLAIMED_SHARE if self._description or phrase in self._front_run else 0.0
        is_new = phrase in self._new_run and not self._new_stems.isdisjoint(phrase.split())
        # Where the claim does not say what is new, a term of the title is as good a guess.
        is_new |= self.certainty < 1 and phrase in self._title_run
        return CLAIMED_SHARE + is_new * self.certainty * (1 - CLAIMED_SHARE)

    def _firmness(self, term: str, runs: Iterable[str]) -> float:
        """Less for words that only happen to meet, and for what seldom stands outside a phrase."""
        run, words = self._run(term), len(term.split())
        times = self._times(run)
        longer = (other for other in runs if run in other and run != other)
        inside = max(map(self._times, longer), default=0)
        is_part = inside > 0 if words == 1 else inside > max(1, times // 2)
        return LOOSE_SHARE if is_part or times < words - 1 else 1.0

    def _times(self, run: str) -> int:
        return self._whole_run.count(run)

    def _is_drafting(self, term: str) -> bool:
        """As "broken lines" is, and "reference voltage" is not where a claim has it."""
        if not self.is_patent:
            return False
        drafting = drafting_in(self.language)
        if _VARIABLE.fullmatch(term) or drafting.phrases.search(term):
            return True
        if not self._counts(term, term_words):
            return True
        is_suspect = any(map(drafting.description.fullmatch, term.split()))
        return is_suspect and self._run(term) not in self._front_run

    def _counted_words(self, terms: Sequence[KeyTerm]) -> Iterator[tuple[str, float]]:
        document, stem_of = self.document, stemmer(rules_of(self.language))
        # "IT" and "via" are told from the stop words that they look like by being in a key-term.
        named = {word for term in terms for word in term_words(term.term, rules_of(self.language))}
        described, new = self._counts(self._description), self._counts(_joined(self.new_features))
        if self.is_patent:
            is_drafting = drafting_in(self.language).description.fullmatch
            described = {word: n for word, n in described.items() if not is_drafting(word)}
        new = {word: 1 for word in new if stem_of(word.lower()) in self._new_stems}
        for counts, each, together in (
            (self._counts(document.title), TITLE_COUNT, None),
            (self._counts(document.abstract), 1.0, None),
            (self._counts(_joined(self.features)), 1.0, CLAIM_WORDS),
            (new, NEW_WORD_COUNT * self.certainty, NEW_WORDS * self.certainty),
            (self._counts(self.other_claims), 1.0, OTHER_CLAIMS_WORDS),
            (described, BACKGROUND_COUNT if self.features else 1.0, DESCRIPTION_WORDS),
            *((self._counts(t.term, term_words), KEY_TERM_COUNT * t.score, None) for t in terms),
        ):
            kept = {w: n for w, n in counts.items() if stem_of(w.lower()) or w in named}
            scale = min(each, together / sum(kept.values())) if together and kept else each
            for word, count in kept.items():
                if stem_of(word.lower()) not in self._unwanted:
                    is_general = self.features and self._kind(word) is Kind.GENERAL
                    yield word, count * scale * (BACKGROUND_COUNT if is_general else 1)

    def _counts(self, text: str, words_of: _WordsOf = content_words) -> dict[str, int]:
        """The words that may be about the subject."""
        counts = Counter(words_of(self._undrafted(text), rules_of(self.language)))
        return {
            word: count
            for word, count in counts.items()
            if len(word) > 1 and not _NUMBER.fullmatch(word) and self._kind(word) is not Kind.JUNK
        }

    def _kind(self, word: str) -> Kind | None:
        return rules_of(self.language).patent_kinds.get(word.lower()) if self.is_patent else None

    def _undrafted(self, text: str) -> str:
        return drafting_in(self.language).phrases.sub(" ", text) if self.is_patent else text

    def _stems(self, text: str) -> set[str]:
        return set(stems(text, rules_of(self.language))) - {""}

    def _run(self, text: str) -> str:
        """Its stems in order, so that one run is a part of another if the phrase is."""
        rules = rules_of(self.language)
        words = map(str.lower, term_words(self._undrafted(text), rules))
        return f" {' '.join(stemmer(rules)(word) or word for word in words)} "

    @cached_property
    def _description(self) -> str:
        """A design's only lists its drawings."""
        if drafting_in(self.language).design.search(_joined(self.features[:1])):
            return ""
        return _REFERENCES.split(self.document.text, maxsplit=1)[0]

    @cached_property
    def _new_stems(self) -> set[str]:
        """Of the words that the new features have, and no feature before them."""
        new: set[str] = set()
        seen: set[str] = set()
        for feature in self.features:
            own = self._stems(feature.text)
            new |= own - seen if feature in self.new_features else set()
            seen |= own
        return new

    @cached_property
    def _unwanted(self) -> set[str]:
        """The stems that only the claims which were not chosen bring in."""
        wanted = f"{self.document.title} {_joined(self.features)}"
        return self._stems(self.unchosen_claims) - self._stems(wanted)

    @cached_property
    def _title_run(self) -> str:
        return self._run(self.document.title)

    @cached_property
    def _new_run(self) -> str:
        return self._run(_joined(self.new_features))

    @cached_property
    def _claimed_run(self) -> str:
        return self._run(_joined(self.features))

    @cached_property
    def _whole_run(self) -> str:
        return self._front_run + self._run(self._description)

    @cached_property
    def _front_run(self) -> str:
        """Of all but the description."""
        parts = (self.document.title, self.document.abstract, *self.document.claims)
        return self._run(" ".join(parts))


def _joined(features: Iterable[Feature]) -> str:
    return ". ".join(feature.text for feature in features)


def _cut_off(document: Document) -> tuple[str, str]:
    """The field and the day that end prior art. An unclear date is kept, for search to refuse."""
    for name in ("priority_date", "filing_date", "date"):
        if written := getattr(document, name):
            return name, earliest_day(written) or written
    return "", ""

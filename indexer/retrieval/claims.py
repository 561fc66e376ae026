"""A patent's claims: their numbers, what each depends on, and the features that it lists."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from string import ascii_lowercase

from features.document import Document
from features.language import rules_of
from features.language_files import in_any_language
from features.text.cleaning import without_markup
from indexer.errors import InputError
from indexer.readers.claims import split_claims
from indexer.retrieval.drafting import Drafting, drafting_in
from indexer.retrieval.tokens import content_words, stems

# A list of compounds can run to thousands. The last feature takes the rest.
MOST_FEATURES = 52
LONGEST_PREAMBLE = 400

_NUMBER = re.compile(r"\s*(?:\w+ )?(\d{1,4})(?: ?[-–] ?\d+)? ?[.):](?!\d)\s*")
_REFERENCE = re.compile(rf"\b{in_any_language('claim_reference')}\d{{0,3}}", re.IGNORECASE)
_NUMERALS = re.compile(r" \(\d{1,4}[a-z'′]?(?:[,;-] ?\d{1,4}[a-z'′]?){0,20}\)")
# Not a line break that only wraps a sentence, which the next line goes on with in lower case.
_BREAK = re.compile(r"[;:](?=\s)|\n(?=\s?(?:[-–•]|\(?\w{1,3}\)) )|(?<=,)\n")
_BULLET = re.compile(r"^(?:[ ,;:.•–-]|\(?\w{1,3}\) |[a-z]\. )+")
_FIRST_CLAIM = re.compile(r"^ *1 ?[.)] +(?=[A-ZÀ-Ý])", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[a-z)][.!?])\s+(?=[A-Z])")
_AFTER_CLAIMS = re.compile(rf"\n(?:# |{in_any_language('abstract_label')}\b.{{0,20}}\n)", re.I)


@dataclass(frozen=True)
class Feature:
    """One element or step of a claim. The `label` "3b" is the second of claim 3."""

    label: str
    text: str
    characterising: bool = False


@dataclass(frozen=True)
class Claim:
    """Of several claims that it may depend on, `parent` is the first: its broadest reading."""

    number: int
    text: str
    parent: int | None


def claims_of(document: Document, language: str) -> dict[int, Claim]:
    """By their own numbers if they have any, else by their places. A cancelled one is left out."""
    drafting = drafting_in(language)
    texts = [_NUMERALS.sub("", without_markup(text)) for text in document.claims]
    starts = [_NUMBER.match(text) for text in texts]
    if 2 * sum(map(bool, starts)) >= len(texts):
        numbered = [(int(m[1]), t[m.end() :]) for t, m in zip(texts, starts, strict=True) if m]
    else:
        numbered = list(enumerate(texts, 1))
    claims: dict[int, Claim] = {}
    for number, text in numbered:
        if number not in claims and any(map(str.isalpha, drafting.phrases.sub("", text))):
            claims[number] = Claim(number, text, _parent(text, claims, drafting))
    return claims


def _parent(text: str, earlier: dict[int, Claim], drafting: Drafting) -> int | None:
    if not (earlier and (reference := _REFERENCE.search(text))):
        return None
    if drafting.previous_claim.search(text):
        return next(reversed(earlier))
    named = re.search(r"\d+$", reference[0])
    return int(named[0]) if named and int(named[0]) in earlier else next(iter(earlier))


def with_those_it_depends_on(claims: Mapping[int, Claim], number: int) -> list[Claim]:
    """From the independent claim down to this one."""
    if not claims:
        raise InputError(f"It has no claims, so there is no claim {number}. Ask for none.")
    if number not in claims:
        raise InputError(f"It has no claim {number}. Choose from {min(claims)} to {max(claims)}.")
    chain = [claims[number]]
    while (parent := chain[-1].parent) is not None:
        chain.append(claims[parent])
    return chain[::-1]


def features_of(chain: Sequence[Claim], language: str) -> list[Feature]:
    """The features of a claim and those it depends on. All that a dependent one adds is new."""
    rules, drafting = rules_of(language), drafting_in(language)
    features: list[Feature] = []
    known: set[str] = set()

    def says_something(text: str) -> bool:
        """A bare "comprising" does not, and nor does "The pump of claim 1"."""
        words = content_words(drafting.phrases.sub(" ", text), rules)
        said = (w for w in words if w.lower() not in rules.patent_kinds and not w.isdecimal())
        return bool(
            set(stems(" ".join(said), rules)) - (known if _REFERENCE.search(text) else set())
        )

    for claim in chain:
        parts = [part for part in _parts(claim.text, drafting) if says_something(part[0])]
        if len(parts) > MOST_FEATURES:
            parts[MOST_FEATURES - 1 :] = [
                ("; ".join(t for t, _ in parts[MOST_FEATURES - 1 :]), True)
            ]
        is_in_one_part = not drafting.characterising.search(claim.text)
        for n, (text, is_new) in enumerate(parts):
            # Where nothing marks what is new, drafters put it last.
            is_last = is_in_one_part and n == len(parts) - 1
            label = f"{claim.number}{ascii_lowercase[n % 26] * (n // 26 + 1)}"
            features.append(Feature(label, text, is_new or is_last or claim.parent is not None))
        known.update(stems(claim.text, rules))
    return features


def _parts(text: str, drafting: Drafting) -> Iterator[tuple[str, bool]]:
    """Each part, and whether it is characterising, or a "wherein" of a claim that has none such."""
    known, *new = drafting.characterising.split(text, maxsplit=1)
    preamble = drafting.transition.search(known, 0, LONGEST_PREAMBLE)
    cut = preamble.start() if preamble else 0
    in_list = is_condition = False
    for part in (known[:cut], *_clauses(known[preamble.end() if preamble else 0 :], drafting)):
        # After "wherein:" or "wherein the lid comprises:", all that follows is of the condition.
        in_list |= is_condition and part.startswith(":")
        is_condition = bool(drafting.condition.match(part))
        in_list |= bool(drafting.condition.fullmatch(part))
        yield _trimmed(part, drafting), not new and (in_list or is_condition)
    for part in _clauses("".join(new), drafting):
        yield _trimmed(part, drafting), True


def _clauses(text: str, drafting: Drafting) -> list[str]:
    marks = (
        m for p in (_BREAK, drafting.condition, drafting.next_feature) for m in p.finditer(text)
    )
    # Commas part the features only where the drafter has not used semicolons for that.
    needless = ", " if ";" in text else None
    cuts = sorted({0, len(text), *(mark.start() for mark in marks if mark[0] != needless)})
    return [text[start:end] for start, end in pairwise(cuts)]


def _trimmed(text: str, drafting: Drafting) -> str:
    """Without the bullet, punctuation and "and" that tie it to the features around it."""
    words = _BULLET.sub("", " ".join(text.split())).rstrip(" ,;:.").split()
    kept = (
        w
        for n, w in enumerate(words)
        if 0 < n < len(words) - 1 or not drafting.conjunction.fullmatch(w)
    )
    return _BULLET.sub("", " ".join(kept)).rstrip(" ,;:.")


def sentences_as_features(abstract: str) -> list[Feature]:
    """For a patent that comes without its claims."""
    sentences = _SENTENCE_END.split(_NUMERALS.sub("", abstract), MOST_FEATURES - 1)
    return [
        Feature(f"s{n}", " ".join(text.split()))
        for n, text in enumerate(sentences, 1)
        if text.strip()
    ]


def with_claims_from_text(document: Document, language: str) -> Document:
    """An application as plain text or PDF has its claims in its text. So has a pasted claim."""
    if document.claims or not (text := document.text):
        return document
    drafting = drafting_in(language)

    def is_claim(words: str) -> bool:
        return bool(drafting.transition.search(words) or drafting.characterising.search(words))

    headings = list(drafting.heading.finditer(text))
    start = headings[-1].end() if headings else 0
    if first := _FIRST_CLAIM.search(text, start):
        end = after.start() if (after := _AFTER_CLAIMS.search(text, first.start())) else len(text)
        claims = tuple(" ".join(c.split()) for c in split_claims([text[first.start() : end]]))
        # An article has numbered headings and lists too, and may have a section named "Claims".
        is_alone = len(claims) == 1 and not text[start : first.start()].strip()
        has_reference = any(_REFERENCE.search(claim[:LONGEST_PREAMBLE]) for claim in claims[1:])
        if (is_claim(claims[0]) and is_alone and _is_sentence(claims[0])) or has_reference:
            return replace(document, claims=claims, text=text[: first.start()] + text[end:])
    elif not (document.title or document.abstract) and _is_sentence(text) and is_claim(text):
        return replace(document, claims=(text,), text="")
    return document


def _is_sentence(text: str) -> bool:
    return not _SENTENCE_END.search(text)

"""Rebuilds the ids of the phrases that the word lists would cut: "free will", "value at risk".

python -m benchmarks.fixed_phrases ../shared/data

Run it after a change to a language's stop words or stemmer, and before the model is rebuilt.
"""

import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks import corpora
from features.candidates.batches import in_chunks
from features.candidates.ngrams import MAX_LINKS, MAX_WORDS
from features.candidates.phrases import FIXED_PHRASES_FILE, LONGEST_FIXED, Phrases
from features.hashing import span_ids
from features.language import LANGUAGES, Kind, Trait
from features.text.scanner import Gap
from features.text.words import split_words

TRAINING = {
    "en": ("theses-en-train", "inspec-train"),
    "fr": ("theses-fr-train",),
    "de": ("mixed-de-train",),
    "es": ("mixed-es-train",),
    "pt": ("mixed-pt-train",),
}
TERMINOLOGIES = {
    "en": (
        "mesh-terms",
        "go-terms",
        "cso-topics",
        "wikicssh-categories",
        "wordnet-nouns",
        "wikipedia-quality-en",
    ),
    "es": ("wikipedia-quality-es",),
}
LEAST_CHOSEN = 2
# A phrase that texts hold this many times as often as authors choose it is a turn of speech.
MOST_HELD_PER_CHOICE = 15
_CONTENT_TOO = Trait.MODIFIER | Trait.DRAFTING_NOUN


def words_of(texts, language):
    return split_words(texts, language, np.zeros(len(texts), bool))


def cut_phrases(phrases, language, chosen_by_authors):
    """The ids of those that are no candidates by their words alone.

    A terminology's "oil can" and "used car" would match "oil can be" and "using cars", so a
    function word at an edge needs the evidence of authors.
    """
    words = words_of(phrases, language)
    entries = words.vocabulary.take(words.entry)
    bounds = np.append(np.int32(0), words.text_ends)
    ids = span_ids(words.stem, bounds[:-1], bounds[1:]).tolist()
    usual, kinds, traits = (entries[name].tolist() for name in ("kind", "patent_kind", "traits"))
    gaps, cases = words.gap.tolist(), words.case.tolist()

    def may_be_edge(word):
        if usual[word] < Kind.NUMBER or usual[word] > Kind.JUNK or traits[word] & _CONTENT_TOO:
            return True
        is_open = usual[word] in (Kind.STOP, Kind.NUMBER) and not traits[word] & Trait.PREPOSITION
        is_word = cases[word] < 2 and (is_open or traits[word] & Trait.NOUN_TOO)
        return chosen_by_authors and is_word

    for term_id, (start, end) in zip(ids, pairwise(bounds.tolist()), strict=True):
        if not 1 < end - start <= LONGEST_FIXED or max(gaps[start + 1 : end]) > Gap.HYPHEN:
            continue
        own = kinds[start:end]
        links = sum(Kind.ARTICLE <= kind <= Kind.LINK for kind in own)
        too_long = links > MAX_LINKS or (links and gaps[start:end].count(Gap.SPACE) >= MAX_WORDS)
        is_cut = too_long or any(Kind.LINK < kind <= Kind.JUNK for kind in own)
        is_cut = is_cut or (chosen_by_authors and Kind.NUMBER in (own[0], own[-1]))
        has_content = min(usual[start:end]) == Kind.WORD and Kind.JUNK not in usual[start:end]
        if is_cut and has_content and may_be_edge(start) and may_be_edge(end - 1):
            yield term_id


def documents_holding(ids, documents, language):
    phrases, held = Phrases(np.array(sorted(ids), np.int64), LONGEST_FIXED), Counter()
    for batch in in_chunks(documents):
        words = words_of([f"{d.title}. {d.abstract} {d.text}" for d in batch], language)
        gaps = np.append(words.gap, np.uint8(Gap.SENTENCE))
        start, end = phrases.find(words.stem, np.zeros_like(gaps), gaps)
        document = np.searchsorted(words.text_ends, start, "right")
        pairs = zip(span_ids(words.stem, start, end).tolist(), document.tolist(), strict=True)
        held.update(term_id for term_id, _ in set(pairs))
    return held


def fixed_ids(data, code):
    language = LANGUAGES[code]
    documents = [each for name in TRAINING[code] for each in corpora.keyworded(data, name)]
    documents += corpora.acm_records(data) if code == "en" else []
    keywords = [keyword for document in documents for keyword in set(document.keywords)]
    chosen = Counter(cut_phrases(keywords, language, chosen_by_authors=True))
    terms = list(corpora.lexicon_terms(data, TERMINOLOGIES.get(code, ())))
    listed = set(cut_phrases(terms, language, chosen_by_authors=False))
    ids = listed | {term_id for term_id, count in chosen.items() if count >= LEAST_CHOSEN}
    held = documents_holding(ids, documents, language)
    kept = [i for i in ids if held[i] <= MOST_HELD_PER_CHOICE * (chosen[i] + (i in listed))]
    print(f"{code}: {len(kept):,} phrases of {len(ids):,}")
    return kept


if __name__ == "__main__":
    every = [term_id for code in TRAINING for term_id in fixed_ids(sys.argv[1], code)]
    np.save(Path(str(FIXED_PHRASES_FILE)), np.unique(np.array(every, np.int64)))

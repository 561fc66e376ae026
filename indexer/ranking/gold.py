"""The right answers for a document: its keywords, or a benchmark record's `gold`."""

from collections import Counter
from dataclasses import replace

from features.document import Document
from indexer.errors import InputError
from indexer.ranking.evaluation import LETTERS, Gold, stem_phrase


def _gold_forms(document: Document) -> dict[str, list[list[str]]]:
    """`gold` maps each kind of labeller to its phrases, each a list of accepted forms."""
    gold = document.extra.get("gold") or {}
    well_formed = isinstance(gold, dict) and all(
        isinstance(phrases, list)
        and all(
            isinstance(forms, list) and forms and all(isinstance(f, str) for f in forms)
            for forms in phrases
        )
        for phrases in gold.values()
    )
    if not well_formed:
        raise InputError(
            f'The "gold" of document "{document.id}" must look like '
            '{"author": [["form", "other form"]]}. '
            'Or leave it out, and list the right terms in "keywords".'
        )
    return {kind: phrases for kind, phrases in gold.items() if phrases}


def answers(document: Document) -> dict[str, Gold]:
    """By kind of labeller."""
    if gold := _gold_forms(document):
        stem = str if document.extra.get("gold_is_stemmed") else stem_phrase
        return {kind: [frozenset(map(stem, forms)) for forms in gold[kind]] for kind in gold}
    stems = dict.fromkeys(map(stem_phrase, document.keywords))
    return {"keywords": [frozenset([stem]) for stem in stems]} if stems else {}


def with_gold_as_keywords(document: Document) -> Document:
    gold = [forms[0] for phrases in _gold_forms(document).values() for forms in phrases]
    if gold and document.extra.get("gold_is_stemmed"):
        # Stemming twice is not stemming once, so each stem becomes a word of the text again.
        words = Counter(
            LETTERS.findall(f"{document.title} {document.abstract} {document.text}".lower())
        )
        spelling = {stem_phrase(word): word for word, _ in reversed(words.most_common())}
        gold = [LETTERS.sub(lambda run: spelling.get(run[0], run[0]), phrase) for phrase in gold]
    return replace(document, keywords=tuple(gold)) if gold else document

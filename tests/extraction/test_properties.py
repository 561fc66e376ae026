"""What holds for any text at all."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from features.document import Document
from features.keys import term_key
from features.language import LANGUAGES
from features.text.words import split_words
from indexer import Extractor

PIECES = [
    *"\n\n .,-()/@'’+#&:\xad\\_",
    "-\n",
    "://",
    "1. ",
    "# ",
    "(SVM)",
    "E. coli",
    "of the",
    "C",
]
PIECES += ["Abstract", "References", "laser", "Valve", "12", "ﬁ", "\u0301", "\ud800", "İ", "𝒙"]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=40).map("".join)
languages = st.sampled_from(list(LANGUAGES))
seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)


@seeded
@given(st.lists(texts, max_size=3), languages)
def test_words_are_in_order_and_stay_inside_their_own_text(batch, language):
    words = split_words(batch, LANGUAGES[language], np.zeros(len(batch), bool))
    assert (words.start < words.end).all()
    assert (words.end[:-1] <= words.start[1:]).all()
    found = [words.text[start:end] for start, end in zip(words.start, words.end, strict=True)]
    for text, own in zip(batch, np.split(np.array(found, object), words.text_ends), strict=False):
        assert all(word in text and not any(map(str.isspace, word)) for word in own)


@seeded
@given(texts, texts, languages | st.just(""), st.booleans())
def test_any_text_gives_a_sound_list_that_its_neighbours_do_not_change(
    title, text, language, patent
):
    document = Document(title=title, text=text, language=language, classes=("A01B",) * patent)
    other = Document(text=text[::-1], language=language)
    (alone,), (_, between, _) = (
        Extractor().analyse(b) for b in ([document], [other, document, other])
    )
    assert alone == between
    assert len({keyterm.key for keyterm in alone.terms}) == len(alone.terms) <= 15
    for keyterm in alone.terms:
        assert 0 <= keyterm.score <= 1
        assert keyterm.key == term_key(keyterm.long_form or keyterm.term, alone.language) != ""
        assert keyterm.term.encode().decode() == " ".join(keyterm.term.split())

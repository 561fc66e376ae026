from concurrent.futures import ThreadPoolExecutor

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from features.language import LANGUAGES
from features.language.endings import Ending, Lines
from features.statistics.tables import CompactTable, Table
from features.text import vocabulary
from indexer import Extractor

# Small ids all fall into two buckets.
ids = st.lists(st.integers(-20, 20) | st.integers(-(2**63), 2**63 - 1), max_size=40, unique=True)


@settings(derandomize=True, deadline=None)
@given(ids, ids)
def test_a_table_answers_as_a_dictionary_does(known, others):
    expected = {id: place + 1 for place, id in enumerate(known)}
    table = Table.of(np.array(known, np.int64), np.arange(1.0, len(known) + 1)[:, None])
    found = table.look_up(np.array(others + known, np.int64))
    assert found[0].tolist() == [expected.get(id, 0) for id in others + known]


def test_a_compact_table_answers_as_the_whole_one_does():
    known, distinct = np.array([-(2**62), 3, 4, 2**61]), np.array([[1, 2], [3, 4]], np.float32)
    table = CompactTable(known, distinct, np.array([1, 0, 0, 1], np.uint8))
    assert table.look_up(np.array([4, 5, 2**61])).T.tolist() == [[1, 2], [0, 0], [3, 4]]
    assert table.values.tolist() == [[3, 4], [1, 2], [1, 2], [3, 4]]


def test_an_ending_is_not_found_across_two_words():
    words = ["habló", "ó", "bufó", "", "ya", "ayas", "miró"]
    found = Ending("(?:..[^f]ó|^ya)$").found_in(Lines(words))
    assert found.tolist() == [True, False, False, False, True, False, True]


def test_terms_do_not_depend_on_which_words_are_remembered(example_documents, monkeypatch):
    extractor = Extractor()
    expected = [extractor.extract(document) for document in example_documents]
    monkeypatch.setattr(vocabulary, "CACHED_WORDS", 64)
    monkeypatch.setitem(vocabulary.VOCABULARIES, "en", vocabulary.Vocabulary(LANGUAGES["en"]))
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(extractor.extract, example_documents)) == expected

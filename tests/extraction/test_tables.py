from concurrent.futures import ThreadPoolExecutor

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from features.language import LANGUAGES
from features.statistics.tables import Table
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


def test_terms_do_not_depend_on_which_words_are_remembered(example_documents, monkeypatch):
    extractor = Extractor()
    expected = [extractor.extract(document) for document in example_documents]
    monkeypatch.setattr(vocabulary, "CACHED_WORDS", 64)
    monkeypatch.setitem(vocabulary.VOCABULARIES, "en", vocabulary.Vocabulary(LANGUAGES["en"]))
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(extractor.extract, example_documents)) == expected

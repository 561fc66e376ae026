import math

import numpy as np
import pytest

from features.language import rules_of
from indexer.retrieval.highlights import passage, with_terms_marked
from indexer.retrieval.rerank import PRIOR_WORDS, log_likelihoods
from indexer.stored.keyterms import class_levels


def test_a_missing_query_word_costs_a_long_document_more_than_a_short_one():
    # Lucene's LMDirichlet gives both the same score: it clamps each word at zero.
    counts, lengths = np.array([[0.0], [0], [1]]), np.array([10, 1000, 10])

    short, long, holder = log_likelihoods(counts, lengths, np.array([0.01]))[:, 0]

    assert holder > short > long
    assert short - long == pytest.approx(math.log((1000 + PRIOR_WORDS) / (10 + PRIOR_WORDS)))


def test_classes_in_any_notation_have_the_same_levels():
    for written in ("D06F17/02", "d06f 17/02", "D06F  0017/02"):
        assert class_levels([written]) == ["D06F", "D06F17", "D06F17/02"]
    assert class_levels(["D06F/", "cs.IR", " "]) == ["D06F", "CS.IR"]


def test_key_terms_are_marked_in_any_inflection_but_not_across_a_sentence():
    text = "Neural-networks & E. coli. It is neural. Network <b>use</b>."

    spans = with_terms_marked(text, ["neural network", "E. coli", "neural"])

    assert [span.text for span in spans if span.marked] == ["Neural-networks", "E. coli", "neural"]
    assert "".join(span.text for span in spans) == text


def test_the_passage_is_where_most_of_the_words_are():
    filler = "Nothing happens here. " * 30
    text = f"A pump. {filler}The pump has a valve. {filler}"

    spans = passage(text, {"pump", "valv"}, rules_of("en"))

    assert [span.text for span in spans if span.marked] == ["pump", "valve"]
    assert spans[0].text.startswith("… ")
    assert spans[-1].text.endswith(" …")

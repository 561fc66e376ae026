"""A model that commit 5c2862e trained, as `record_model.py` recorded it."""

from pathlib import Path

import pytest

from indexer import Extractor, Model, read_documents

MODEL = Path(__file__).with_name("own.model")
ARTICLE = Path(__file__).parents[2] / "examples" / "article.txt"
# What that commit extracted from the article with it.
RECORDED = {"carbon capture": 0.76, "zeolite membranes": 0.74, "cement plants": 0.45}


def test_it_keeps_what_it_learned_and_extracts_as_it_did():
    model, (article,) = Model.load(MODEL), read_documents(ARTICLE)
    assert len(model.trained_on) == model.learned.size == 20
    found = {each.term: each.score for each in Extractor(model).extract(article, top=5)}
    assert {term: found.get(term) for term in RECORDED} == pytest.approx(RECORDED, abs=0.08)


@pytest.mark.parametrize("style", ["author", "indexer"])
def test_it_serves_both_styles_and_can_be_saved_again(style):
    model, (article,) = Model.load(MODEL), read_documents(ARTICLE)
    saved = Model.from_bytes(model.to_bytes(), "the copy")
    terms = Extractor(model, style=style).extract(article)
    assert len(terms) == 15 and Extractor(saved, style=style).extract(article) == terms

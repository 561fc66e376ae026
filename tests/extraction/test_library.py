import json

import pytest

from features.candidates.batches import find_candidates
from indexer import Document, Extractor, Model
from indexer.errors import InputError, UsageError
from indexer.readers import read_documents
from indexer.training import evaluate, train
from indexer.training.examples import answers
from indexer.training.from_scratch import TrainingSet, build_model
from indexer.training.scoring import score


def test_documents_are_read_from_one_path_or_several(tmp_path):
    file = tmp_path / "one.jsonl"
    file.write_text(json.dumps({"body": {"content": "Heat pumps warm houses."}}))
    for paths in (file, str(file), [file], tmp_path):
        (document,) = read_documents(paths, {"text": "body.content"})
        assert document.text == "Heat pumps warm houses."


def test_an_unreadable_file_raises_unless_the_caller_takes_the_error(tmp_path):
    with pytest.raises(InputError, match=r"gone\.txt"):
        list(read_documents(tmp_path / "gone.txt"))
    errors = []
    assert not list(read_documents(tmp_path / "gone.txt", on_error=errors.append))
    assert [error.source for error in errors] == [str(tmp_path / "gone.txt")]


def test_evaluate_scores_the_terms_that_the_extractor_gives(example_documents):
    keyworded = [each for each in example_documents if each.keywords]
    lists = ([k.term for k in terms] for terms in Extractor().extract_many(keyworded, 5))
    model, baseline = evaluate(example_documents, cutoffs=[5])
    assert model.scores == score([answers(each)["keywords"] for each in keyworded], lists, 5)
    assert baseline.system == "TF-IDF" and baseline.scores != model.scores


def test_a_trained_model_can_be_saved_and_loaded(example_documents, tmp_path):
    training = train(example_documents)
    training.model.save(tmp_path / "own.model")
    assert Model.load(tmp_path / "own.model").fingerprint == training.model.fingerprint
    assert {result.system for result in training.held_out} == {"trained", "default", "TF-IDF"}


def test_wrong_arguments_name_the_way_out(example_documents):
    with pytest.raises(InputError, match="read_documents"):
        train("papers.jsonl")
    with pytest.raises(UsageError, match="default, humb"):
        train(example_documents, "best")
    with pytest.raises(UsageError, match="cutoffs"):
        evaluate(example_documents, cutoffs=[0])


def test_a_model_is_built_for_the_language_that_is_named(example_documents):
    french = [
        Document(
            title=f"Rapport {number} {copy}",
            abstract=f"Nous avons lu cette étude sur {', '.join(each.keywords)} et une autre note.",
            keywords=each.keywords,
        )
        for copy in range(3)
        for number, each in enumerate(example_documents)
    ]
    model = Model.from_bytes(build_model([TrainingSet(french)], language="fr").to_bytes(), "it")
    (batch,), (english,) = find_candidates(french[:1]), find_candidates(example_documents[:1])
    assert model.background_for(batch.terms).statistics.size == sum(
        bool(d.keywords) for d in french
    )
    assert model.background_for(english.terms).statistics.size == 0
    assert len(Extractor(model).extract(french[0], top=5)) == 5
    with pytest.raises(InputError, match='too few keyworded documents in "de"'):
        build_model([TrainingSet(french)], language="de")

import json

import pytest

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


def test_a_model_is_built_with_a_background_for_each_language(example_documents):
    copies = [
        Document(
            title=f"Rapport {number} {copy}",
            abstract=f"Nous avons lu cette étude sur {', '.join(each.keywords)} et une autre note.",
            keywords=each.keywords,
        )
        for copy in range(3)
        for number, each in enumerate(example_documents)
        if each.keywords
    ]
    sets = [TrainingSet(copies, language="fr"), TrainingSet(example_documents)]
    model = Model.from_bytes(build_model(sets).to_bytes(), "it")
    sizes = [model.background_for(code).statistics.size for code in ("fr", "en", "es")]
    assert sizes == [len(copies), len(copies) // 3, 0]
    assert len(Extractor(model).extract(copies[0], top=5)) == 5
    with pytest.raises(InputError, match='"de" has too few keyworded documents'):
        build_model([TrainingSet(copies[:2], language="de")])


def test_training_in_one_style_leaves_the_other_s_passes_alone(example_documents):
    trained, packaged = train(example_documents, style="indexer").model, Model.packaged()
    for style, changed in (("indexer", True), ("author", False)):
        own, before = trained.in_style(style), packaged.in_style(style)
        assert (own.fingerprint != before.fingerprint) == changed


def test_a_call_s_style_overrides_the_extractor_s(example_documents):
    author, indexer, document = Extractor(), Extractor(style="indexer"), example_documents[0]
    assert author.extract(document, style="indexer") == indexer.extract(document)
    assert indexer.extract(document, style="author") == author.extract(document)
    assert author.extract(document) != indexer.extract(document)
    assert author.fingerprint != indexer.fingerprint
    with pytest.raises(UsageError, match="author, indexer"):
        Extractor(style="reader")

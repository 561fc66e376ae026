"""extract, explain, train and evaluate, as a user calls them."""

import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from features.statistics import Statistics, tally_documents
from indexer import Extractor, Model
from indexer.readers import document_from_record
from indexer.statistics.extractors import extractor_for
from indexer.training.examples import collection_of, split


def f1_at(result, k=5):
    assert result.exit_code == 0, result.stderr
    rows = json.loads(result.stdout)
    return {row["system"]: row["scores"]["f1"]["value"] for row in rows if row["scores"]["k"] == k}


def test_several_processes_print_what_one_does_in_the_same_order(tmp_path):
    file = tmp_path / "many.jsonl"
    records = ({"id": n, "text": f"The alloy{n} turbine is a turbine."} for n in range(2000))
    file.write_text("\n".join(map(json.dumps, records)))
    command = [sys.executable, "-m", "indexer", "extract", file, "--format", "jsonl", "--workers"]
    one, two = (subprocess.check_output([*command, workers]) for workers in "12")
    assert [json.loads(line)["id"] for line in two.splitlines()] == list(map(str, range(2000)))
    assert one == two


def test_extract_prints_a_json_line_a_document(cli, article):
    line = json.loads(cli("extract", article, "--format", "jsonl", "--top", 4).stdout)
    assert (line["id"], line["language"]) == ("article", "en")
    assert line["title"].startswith("Water-tolerant zeolite membranes")
    assert [set(keyterm) for keyterm in line["keyterms"]] == [{"term", "key", "score"}] * 4
    assert "zeolite membranes" in [keyterm["term"] for keyterm in line["keyterms"]]


def test_a_broken_line_is_named_and_the_others_are_extracted(cli, tmp_path):
    path = tmp_path / "some.jsonl"
    path.write_text(
        '{"id": "a", "text": "laser welding"}\n{"id": \n{"id": "b", "text": "heat pumps"}\n'
    )
    result = cli("extract", path, "--format", "jsonl")
    assert [json.loads(line)["id"] for line in result.stdout.splitlines()] == ["a", "b"]
    assert result.exit_code == 1
    assert "line 2" in result.stderr


def test_many_documents_come_out_in_order_as_from_one_core(invent_records, write_records):
    records = invent_records(1500)
    command = [
        sys.executable,
        "-m",
        "indexer",
        "extract",
        write_records(records),
        "--format",
        "jsonl",
    ]
    lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    expected = Extractor().extract_many(map(document_from_record, records))
    assert [json.loads(line)["keyterms"] for line in lines] == [
        [keyterm.to_json() for keyterm in keyterms] for keyterms in expected
    ]


def test_explain_shows_occurrences_and_reasons_for_the_terms_of_extract(cli, article):
    explained = json.loads(cli("explain", article, "--json").stdout)["keyterms"]
    extracted = json.loads(cli("extract", article, "--format", "jsonl").stdout)["keyterms"]
    assert [each["score"] for each in explained] == [each["score"] for each in extracted]
    zeolite = next(each for each in explained if each["term"] == "zeolite membranes")
    assert zeolite["occurrences"][0]["zone"] == "title"
    assert zeolite["occurrences"][0]["before"] == "Water-tolerant "
    assert zeolite["reasons"][0]["effect"] > 0
    sentences = [each["text"] for each in zeolite["summary"]]
    assert 3 <= len(sentences) <= 4
    assert f"It occurs {len(zeolite['occurrences'])} times." in sentences
    shown = cli("explain", article).stdout
    assert re.search(r"\[zeolite membranes\](.|\n)*\+ It is in the title", shown)
    assert not re.search(r"[+-]\d\.\d\d", shown)


def test_evaluate_counts_hits_over_k_and_over_all_keywords(cli, write_records):
    record = {"text": "laser welding", "keywords": ["Laser Welds", "absent", "missing"]}
    rows = json.loads(cli("evaluate", write_records([record]), "--json", "--at", 2).stdout)
    assert [row["system"] for row in rows] == ["model", "TF-IDF"]
    values = [rows[0]["scores"][name]["value"] for name in ("precision", "recall", "f1")]
    assert values == pytest.approx([50, 100 / 3, 40])


def test_evaluate_agrees_with_the_independent_scorer(cli, shared_data, tmp_path):
    gold, predictions = shared_data / "keyphrases" / "inspec-dev.jsonl.gz", tmp_path / "out.jsonl"
    predictions.write_text(cli("extract", gold, "--format", "jsonl").stdout, encoding="utf-8")
    command = [sys.executable, shared_data.parent / "tools" / "score.py", gold, predictions]
    theirs = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert f"F1@10 {f1_at(cli('evaluate', gold, '--json'), 10)['model']:.1f}" in theirs


@pytest.mark.parametrize("preset", ["default", "humb"])
def test_a_trained_model_learns_what_its_keywords_are_like(
    cli, invent_records, write_records, tmp_path, preset
):
    *records, unseen = invent_records(201)
    output = tmp_path / "own.model"
    result = cli("train", write_records(records), "--preset", preset, "-o", output, "--json")
    scores = f1_at(result)
    assert scores["trained"] >= scores["default"]
    document = document_from_record(unseen)
    assert Extractor().extract(document)[0].term not in unseen["keywords"]
    assert Extractor(Model.load(output)).extract(document)[0].term in unseen["keywords"]


def test_evaluating_on_the_training_documents_does_not_use_their_keywords(
    cli, invent_records, write_records, tmp_path
):
    path, output = write_records(invent_records(30)), tmp_path / "own.model"
    cli("train", path, "-o", output)
    result = cli("evaluate", path, "--model", output, "--json")
    assert "trained on 30 of these documents" in result.stderr
    output.write_bytes(replace(Model.load(output), learned=Statistics.empty()).to_bytes())
    assert cli("evaluate", path, "--model", output, "--json").stdout == result.stdout


def test_no_document_sees_its_own_keywords_even_through_a_copy(invent_records):
    folds = list(map(tally_documents, split(map(document_from_record, invent_records(20) * 2))))
    for number, fold in enumerate(folds):
        own, others = fold[0].keywords, folds[number - 1][0].keywords
        phrases = collection_of(folds, number).phrases
        assert phrases.look_up(own)[1:].sum() == 0
        assert phrases.look_up(others)[1:].sum() > 0


@pytest.mark.parametrize(
    ("count", "keywords", "message"),
    [(20, [], "has keywords"), (20, ["absent"], "Only 0 documents")],
)
def test_training_without_usable_keywords_leaves_the_old_model(
    cli, invent_records, write_records, tmp_path, count, keywords, message
):
    output = tmp_path / "own.model"
    output.write_text("old")
    path = write_records([record | {"keywords": keywords} for record in invent_records(count)])
    result = cli("train", path, "-o", output)
    assert (result.exit_code, output.read_text()) == (1, "old")
    assert message in result.stderr


def test_train_and_evaluate_from_an_index_and_store_the_model_for_every_worker(
    cli, settings, cluster, index, invent_records, write_records, tmp_path
):
    cli("load", index, write_records(invent_records(100)))
    before = f1_at(cli("evaluate", "--index", index, "--json"))["model"]
    output = tmp_path / "own.model"
    assert cli("train", "--index", index, "-o", output, "--store").exit_code == 0
    assert extractor_for(settings, cluster).model.fingerprint == Model.load(output).fingerprint
    assert f1_at(cli("evaluate", "--index", index, "--json"))["model"] > before
    cli("model", "reset")
    assert extractor_for(settings, cluster).model is Model.packaged()


def test_the_style_is_a_flag_or_a_setting(cli, article, monkeypatch):
    def terms(*options):
        line = json.loads(cli("extract", article, "--format", "jsonl", *options).stdout)
        return [keyterm["term"] for keyterm in line["keyterms"]]

    author, indexer = terms(), terms("--style", "indexer")
    assert len(" ".join(indexer).split()) > len(" ".join(author).split())
    monkeypatch.setenv("KEYTERMS_STYLE", "indexer")
    assert (terms(), terms("--style", "author")) == (indexer, author)


def test_a_topic_follows_the_style(cli, article):
    author, indexer = (cli("topic", article, "--style", each) for each in ("author", "indexer"))
    assert (author.exit_code, indexer.exit_code) == (0, 0)
    assert cli("topic", article).stdout == author.stdout != indexer.stdout

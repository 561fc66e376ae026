import io
import json

import pytest

from indexer.admin import extractors
from indexer.cluster.blobs import put_blob
from indexer.statistics.extractors import MODEL
from tests.admin.harness import ABSTRACT

CHINESE = "沸石膜可以从烟气中分离二氧化碳。我们在氧化铝管上生长了薄沸石膜，并研究了离子交换的影响。"


def test_the_api_answers_as_the_extract_command_does(lone_server, cli, tmp_path):
    record = {"id": "a", "title": "Thin membranes", "abstract": ABSTRACT, "pages": 12}
    (tmp_path / "one.jsonl").write_text(json.dumps(record))
    printed = cli("extract", tmp_path / "one.jsonl", "--format", "jsonl", "--top", 4).stdout
    answer = lone_server.api.post("/api/extract", json=record | {"top": 4}).json
    assert answer == json.loads(printed) and len(answer["keyterms"]) == 4


def test_a_batch_keeps_its_order_and_finishes_around_bad_documents(lone_server):
    documents = [
        {"id": 7, "text": ABSTRACT},
        {"id": "object", "text": {"body": "x"}},
        None,
        {"id": "odd", "title": None, "text": ["Flue gas \ud800 scrubbing.", "Flue gas."]},
        {"text": ""},
        {"text": CHINESE},
    ]
    answer = lone_server.api.post("/api/extract/batch", json={"documents": documents}).json
    good, refused, null, odd, empty, chinese = answer["results"]
    assert good == lone_server.api.post("/api/extract", json=documents[0]).json
    assert answer["failed"] == 2 and refused["id"] == "object" and "error" in null
    assert odd["keyterms"] and not empty["keyterms"] and chinese["unsupported"]


@pytest.mark.parametrize(
    ("address", "body", "said"),
    [
        ("", "text", "not JSON"),
        ("", "[" * 100_000, "not JSON"),
        ("", "[]", "Expected a JSON object"),
        ("", '{"txt": "a"}', "none of: title"),
        ("", '{"text": {"a": 1}}', 'Wrong "text"'),
        ("", '{"text": "a", "top": 0}', 'Wrong "top"'),
        ("", '{"text": "a", "min_score": NaN}', 'Wrong "min_score"'),
        ("", '{"text": "a", "date": ' + "[" * 600 + "]" * 600 + "}", "nested too deeply"),
        ("", json.dumps({"text": "a " * 5_000_001}), "limit of 10,000,000"),
        ("/batch", '{"documents": [], "tops": 3}', 'Wrong "tops"'),
        ("/batch", json.dumps({"documents": [{}] * 1001}), "at most 1000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_request_is_told_what_is_wrong(lone_server, address, body, said):
    answer = lone_server.api.post(f"/api/extract{address}", data=body)
    assert answer.status_code == 400 and said in answer.json["error"]


def test_an_author_gets_keywords_and_reasons_for_a_text_or_a_file(lone_server):
    admin = lone_server.admin()
    pasted = admin.post("/try", text=ABSTRACT)
    uploaded = admin.post("/try", file=(io.BytesIO(ABSTRACT.encode()), "paper.txt"))
    for answer in (pasted, uploaded):
        assert "zeolite membrane" in answer.page.find_class("keywords")[0].text
        first = answer.page.find_class("why")[0]
        assert first.xpath(".//mark") and len(first.find_class("reasons")[0]) in (3, 4)


def test_what_cannot_be_tried_is_explained_and_the_form_keeps_its_text(lone_server):
    admin = lone_server.admin()
    broken = admin.post("/try", text="kept", file=(io.BytesIO(b"%PDF-1.7 cut"), "paper.pdf"))
    assert broken.status_code == 400 and "paper.pdf" in broken.words
    assert broken.page.xpath("//textarea/text()") == ["kept"]
    assert "Paste some text" in admin.post("/try", text=" ").words
    assert 'seems to be in "zh"' in admin.post("/try", text=CHINESE).words


def test_new_statistics_are_taken_up_and_a_damaged_model_is_not(
    server, cluster, cli, added, monkeypatch
):
    def extracted():
        return server.api.post("/api/extract", json={"text": ABSTRACT, "index": added}).json

    monkeypatch.setattr(extractors, "FRESH_SECONDS", 0)
    before = extracted()
    assert cli("stats", added).exit_code == 0
    counted = extracted()
    assert counted["keyterms"] != before["keyterms"]
    put_blob(cluster, MODEL, b"half a model")
    assert extracted() == counted

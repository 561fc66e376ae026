import bz2
import gzip
import io
import json

import pytest

from indexer.readers import Unreadable, read_files

RECORDS = [{"id": "a", "text": "Café"}, {"id": "b", "text": "Pump"}]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def texts(items):
    return [item.position if isinstance(item, Unreadable) else item.text for item in items]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "no-extension"])
@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        LINES.encode("utf-16"),
        gzip.compress(LINES.encode()),
        bz2.compress(LINES.encode()),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
    ids=["clean", "windows", "utf-16", "gzip", "bzip2", "array", "indented", "jq"],
)
def test_json_is_read_however_it_was_saved(read, name, content):
    assert texts(read(name, content)) == ["Café", "Pump"]


def test_broken_lines_are_named_and_the_rest_are_read(read):
    broken = b'{"id": "c",\n[1]\n{"id": "d", "text": {"a": 1}}\n{"text": "caf\xe9"}\n'
    items = read("a.jsonl", broken + LINES.encode())
    assert texts(items) == ["line 1", "line 2", "line 3, id 'd'", "line 4", "Café", "Pump"]
    assert str(items[0]).startswith("a.jsonl, line 1: This is not valid JSON")
    assert "UTF-8" in items[3].reason


@pytest.mark.parametrize("cut", [2, 10])
def test_an_array_cut_short_gives_its_first_records_and_says_so(read, cut):
    items = read("a.json", json.dumps(RECORDS, indent=1)[:-cut])
    assert items[0].text == "Café"
    assert "The rest was not read" in items[-1].reason


def test_a_gzip_file_cut_short_says_so(read):
    assert "cut short" in read("a.jsonl.gz", gzip.compress(LINES.encode())[:-10])[-1].reason


def test_a_record_with_no_text_field_is_refused_with_its_fields(refusal):
    assert "'body'" in refusal("a.jsonl", '{"body": "Pump"}')


def test_a_json_field_in_another_case_gets_a_warning_until_it_is_mapped(read_one, caplog):
    record = '{"title": "Pump", "Abstract": "A heat pump."}'
    assert read_one("a.jsonl", record, "abstract=Abstract").abstract == "A heat pump."
    assert not caplog.text
    read_one("a.jsonl", record)
    assert "--field abstract=Abstract" in caplog.text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("Scopus", "Scopus\nEXPORT DATE: 08 July 2023\n\nAnon.\nPumps\n"),
        ("a tagged format", "UI  - 1\nAU  - Anon\nTI  - Pumps\nSO  - Pump World\n"),
        ("LaTeX", "\\documentclass[a4paper]{article}\n\\title{Pumps}\n"),
        ("RTF", "{\\rtf1\\ansi Pumps\\par}"),
    ],
)
def test_tagged_text_is_refused_by_name_and_not_read_as_prose(refusal, name, content):
    assert f"This is {name}" in refusal("export.txt", content)


def test_prose_that_quotes_tagged_text_is_read(read_one):
    text = "Writing papers\n\nBegin with\n\\documentclass{article}\nand cite\n@article{a}"
    assert read_one("a.txt", text).text == text


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("paper.txt", "paper"),
        ("paper.TXT.gz", "paper"),
        ("2020.acl-main.207.txt", "2020.acl-main.207"),
        ("2312.07559", "2312.07559"),
        ("notes.rst", "notes"),
    ],
)
def test_a_single_document_is_named_after_its_file(read_one, name, expected):
    assert read_one(name, "Pump").id == expected


def test_records_with_no_id_keep_theirs_when_the_file_grows(read):
    before = [item.id for item in read("a.jsonl", '{"text": "one"}\n{"text": "two"}')]
    after = [item.id for item in read("a.jsonl", '{"text": "new"}\n{"text": "one"}')]
    assert after[1] == before[0]
    assert len({*before, *after}) == 3


def test_a_folder_is_read_through_and_files_of_one_name_stay_apart(tmp_path, caplog):
    for name in ("one/paper.txt", "two/paper.txt", "two/figure.png", ".git/notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    documents = list(read_files([tmp_path]))
    assert texts(documents) == ["one/paper.txt", "two/paper.txt"]
    assert documents[0].id == "paper" != documents[1].id
    assert "figure.png" in caplog.text


def test_a_missing_file_and_an_empty_folder_stop_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(LINES.encode()))))
    missing, empty, *rest = read_files([tmp_path / "gone.txt", tmp_path, "-"])
    assert "gone.txt: No such file" in str(missing)
    assert "holds no file" in empty.reason
    assert texts(rest) == ["Café", "Pump"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_read_in_the_encodings_that_editors_save(read_one, encoding):
    text = "The naïve “Müller” cell\nis 5 µm wide."
    assert read_one("a.txt", text.replace("\n", " \r\n").encode(encoding)).text == text


@pytest.mark.parametrize(
    "text",
    ["é", "Ã©", "β-lactamase", "中文", "a +AGE- b ~{ab~}", "ID3 trees é", "x" * 300_000 + "é"],
    ids=lambda text: text[-12:],
)
def test_utf8_is_never_misread(read_one, text):
    assert read_one("a.txt", text).text == text


def test_a_binary_file_is_refused(refusal):
    assert "not text" in refusal("a.bin", b"\x89PNG" + bytes(range(256)))

"""Key-terms before indexing: the same object as a run's, which no run then rewrites."""

import io
import json
from datetime import datetime

import pytest

from benchmarks.proxy import Exchange
from indexer import Index, InputError, UsageError
from indexer.sync import enrich
from tests.sync.owner import SUBJECTS, eventually, text_on

FIELDS = {"title": "title.en", "text": "body.content", "date": "meta.year"}
FRENCH = "La pompe à chaleur est étudiée. Nous décrivons une pompe à chaleur pour les maisons."


def source_on(subject, number=0):
    return {
        "title": {"en": f"A {subject}, part {number}"},
        "body": [{"content": text_on(subject)}],
        "meta.year": 2000 + number,
    }


def labels_of(stored):
    return [label.lower() for label in stored["labels"]]


def test_enriched_documents_are_counted_and_never_rewritten(papers_index, cli, run):
    alias = papers_index.name + "-all"
    owner = papers_index.create({"dynamic": False}, aliases={alias: {}})
    papers = Index.open(alias)
    with pytest.raises(UsageError, match=f"keyterms run {alias}"):
        papers.enrich({})
    papers.run(fields=FIELDS)
    sources = [source_on(subject, n) for n, subject in enumerate(SUBJECTS * 2)]
    sources += [{"body": {"content": FRENCH}}, {"no": "text"}]

    def ingest(target, first):
        made = zip(sources, papers.enrich_many(iter(sources)), strict=True)
        target.put({str(n): s | {"keyterms": k} for n, (s, k) in enumerate(made, first)})

    ingest(owner, 0)
    later = owner.other("-2").create({"dynamic": False}, aliases={alias: {}})
    run(alias)
    ingest(later, 100)
    before = owner.hits(), later.hits()
    assert (run(alias)["written"], (owner.hits(), later.hits())) == (0, before)
    assert papers.statistics().census.sampled == 26
    assert {hit["_version"] for hit in owner.hits()} == {1}

    papers.block("wind turbine")
    papers.rename("solar cell", "Photovoltaics")
    run(alias, "--full")
    written = [owner.sources()[str(n)]["keyterms"] for n in range(len(sources))]
    assert list(papers.enrich_many(sources)) == written == list(map(papers.enrich, sources))
    assert "wind turbine" not in labels_of(written[2]) and "photovoltaics" in labels_of(written[5])
    assert written[-2]["language"] == "fr"

    problems, bad = [], {"title": {"en": {"deep": "x"}}}
    made = list(papers.enrich_many([bad, sources[0], "text"], problems.append))
    assert made == [None, written[0], None]
    assert "Document 1" in problems[0] and '"title.en" holds an object' in problems[0]
    with pytest.raises(InputError, match="not ours"):
        papers.enrich(sources[0] | {"keyterms": ["mine"]})

    odd = f' {{ "price" : 1.10, "x": "\\u00e9é",{json.dumps(sources[0])[1:-1]} }}\r'
    lines = [odd, "", "{not json", json.dumps(bad), "[1]"]
    result = cli("enrich", alias, "-", input="\n".join(lines).encode())
    first, *rest = result.stdout_bytes.decode().split("\n")
    assert first.startswith(odd[:-3]) and first.endswith("} }\r") and rest == [*lines[1:], ""]
    assert json.loads(first)["keyterms"] == written[0]
    assert result.exit_code == 1 and result.stderr.count("passes unchanged") == 3

    record = json.dumps(sources[2])
    for command in (("extract", "--format", "jsonl"), ("topic", "--format", "json")):
        found = json.loads(cli(*command, "-", "--index", alias, input=record).stdout)["keyterms"]
        assert found[:3] == written[2]["terms"][:3]
    plain = cli("extract", "-", "--index", alias, input=json.dumps({"text": text_on("solar cell")}))
    assert "solar cell" in plain.stdout


def test_enrich_reads_a_source_as_a_run_does_under_any_name(papers_index, cli, run, caplog):
    alias = papers_index.name + "-all"
    owner, text = papers_index.create({"dynamic": False}, aliases={alias: {}}), text_on("heat pump")
    sources = {
        "a": {"text": text, "doc_id": "US7654321B2"},
        "b": {"text": text, "id": "EP1234567A1"},
        "c": {"text": text, "id": "c", "date": "2020-01-02T03:04:05"},
    }
    run(owner.put(sources).other("-all"), "--style", "indexer", "--labels", 2)
    papers = Index.open(owner.name, style="indexer", labels=2)
    assert papers.enrich({"body": text})["terms"] == [] and "There is no text" in caplog.text
    Index.open(alias).add_label("c", "Staff picks")
    written = [owner.sources()[id]["keyterms"] for id in sources]
    assert list(papers.enrich_many(sources.values())) == written
    assert "Staff picks" in written[2]["labels"]
    assert papers.enrich(sources["c"] | {"date": datetime(2020, 1, 2, 3, 4, 5), 7: 1}) == written[2]
    with pytest.raises(InputError, match='"_source" alone'):
        papers.enrich({"_id": "a", "_source": sources["a"]})

    bulk = [{"delete": {"_id": "x"}}, {"update": {"_id": "b"}}, {"doc": {"text": text}}]
    bulk += [{"index": {"_id": "a"}}, sources["a"]]
    body = "".join(json.dumps(line) + "\n" for line in bulk)
    result = cli("enrich", alias, "--style", "indexer", "--labels", 2, input=body)
    printed = list(map(json.loads, result.stdout.splitlines()))
    assert (result.exit_code, printed) == (0, [*bulk[:-1], sources["a"] | {"keyterms": written[0]}])

    problems = []
    Index.open(alias).undo()
    passed = b"".join(papers.enrich_lines(io.BytesIO(body.encode()), problems.append))
    assert passed.decode() == body and "has not been set up" in problems[0]


def test_enrich_follows_the_rules_of_another_process(papers_index, run, spawn, monkeypatch):
    run(papers_index.put({"0": (source := {"text": text_on("heat pump")})}))
    papers = Index.open(papers_index.name)
    monkeypatch.setattr(enrich, "FRESH_SECONDS", 0.1)
    assert "heat pump" in labels_of(papers.enrich(source))
    assert spawn("indexer", "curate", "block", papers.name, "heat pump").wait() == 0
    eventually(lambda: "heat pump" not in labels_of(papers.enrich(source)))


def test_enrich_goes_on_without_the_cluster(papers_index, faulty, cli, run, monkeypatch):
    owner = papers_index.create()
    run(owner)
    papers = Index.open(owner.name, retry_seconds=0)
    known, new = {"text": text_on("solar cell")}, {"text": text_on("heat pump")}
    monkeypatch.setattr(enrich, "FRESH_SECONDS", 3600)
    papers.enrich(known)
    first = papers.enrich(known)
    requests = []
    faulty.rule = requests.append
    assert (papers.enrich(known), requests) == (first, [])

    faulty.rule = lambda _: None
    objects = list(papers.enrich_many([known, new]))
    assert objects[0] == first and "heat pump" in labels_of(objects[1])
    monkeypatch.setenv("KEYTERMS_RETRY_SECONDS", "0")
    passed = cli("enrich", owner.name, input=json.dumps(new))
    assert (passed.exit_code, json.loads(passed.stdout)) == (1, new)

    faulty.rule = Exchange.forward
    owner.put({"0": known | {"keyterms": objects[0]}, "1": new | {"keyterms": objects[1]}})
    assert run(owner)["written"] == 1
    assert owner.sources()["1"]["keyterms"] == Index.open(owner.name).enrich(new)

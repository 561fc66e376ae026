"""What a run reads and writes."""

import json

from features.document import MAX_CHARACTERS
from indexer.cluster import Action
from indexer.sync import write
from tests.sync.owner import SUBJECTS, papers, text_on


def counts(outcome):
    return [outcome[name] for name in ("read", "written", "unchanged", "failed")]


def test_each_run_writes_only_what_is_new_or_changed(papers_index, run):
    documents = papers(300)
    owner = papers_index.create(number_of_shards=2, refresh_interval="-1")
    owner.put(documents, refresh=False)

    assert counts(run(owner)) == [300, 300, 0, 0]
    for id, source in owner.sources().items():
        keyterms = source.pop("keyterms")
        assert source == documents[id]
        assert keyterms["labels"][0] == keyterms["terms"][0]["term"] == SUBJECTS[int(id) % 6]
    before = owner.state()
    assert counts(run(owner)) == [0, 0, 0, 0]
    assert owner.state() == before

    for id in range(10):
        owner.edit(str(id), text=text_on("heat pump"))
    owner.put(papers(10, first=300), refresh=False)
    assert counts(run(owner)) == [20, 20, 0, 0]
    assert sum("heat pump" in terms for terms in owner.terms().values()) == 10

    owner.edit("20", n=-1)
    assert counts(run(owner)) == [1, 0, 1, 0]


def test_no_kind_of_change_by_the_owner_leaves_stale_terms(papers_index, run):
    dated = {id: source | {"date": "2020-01-01"} for id, source in papers(6).items()}
    owner = papers_index.put(dated)
    run(owner)
    old = owner.sources()
    owner.put(
        {
            "0": dated["0"],
            "1": old["1"] | {"text": text_on("heat pump")},
            "2": old["2"] | {"text": ""},
            "3": old["3"] | {"text": None, "keyterms": {"labels": ["gene expression"]}},
            "4": old["4"],
            "copy": old["5"] | {"text": text_on("heat pump")},
            "late": {"text": text_on("steam engine"), "date": "1901-01-01"},
        }
    )

    assert counts(run(owner)) == [7, 6, 1, 0]
    labels = {id: source["keyterms"]["labels"][:1] for id, source in owner.sources().items()}
    assert labels == {
        "0": ["zeolite membrane"],
        "1": ["heat pump"],
        "2": [],
        "3": [],
        "4": ["query optimizer"],
        "5": ["solar cell"],
        "copy": ["heat pump"],
        "late": ["steam engine"],
    }
    assert owner.terms()["2"] == owner.terms()["3"] == []


def test_a_document_edited_or_deleted_during_a_run_is_not_overwritten(papers_index, faulty, run):
    owner = papers_index.put(papers(3))
    interfered = []

    def interfere(exchange):
        if exchange.writes_to(owner.name) and not interfered:
            interfered.append(True)
            owner.edit("0", text=text_on("heat pump"))
            owner.delete("1")
        return exchange.forward()

    faulty.rule = interfere
    assert run(owner)["superseded"] == 2
    assert {id: terms[0] for id, terms in owner.terms().items()} == {
        "0": "heat pump",
        "2": "wind turbine",
    }


def test_odd_values_fail_alone_and_are_listed_until_mended(papers_index, cli, run):
    owner = papers_index.create({"dynamic": False}).put(papers(100))
    run(owner)
    owner.put(
        {
            "null": {"text": None},
            "number": {"text": 42},
            "list": {"text": ["Results follow.", text_on("heat pump")]},
            "object": {"text": {"body": "words"}},
            "surrogate": {"text": text_on("steam engine") + " \ud800"},
            "chinese": {"text": "本文研究了沸石膜的制备方法及其在气体分离中的应用。" * 3},
            "foreign": {"text": text_on("heat pump"), "keyterms": {"mine": 1}},
            "<script>{{7*7}}[/b]": {"text": {"body": "words"}},
        }
    )
    owner.edit("0", text="word " * (MAX_CHARACTERS // 5 + 1))

    result = cli("run", owner.name)
    assert result.exit_code == 1
    assert "5 written" in result.stdout and '"object"' in result.stderr
    sources = owner.sources()
    assert sources["list"]["keyterms"]["labels"][0] == "heat pump"
    assert sources["surrogate"]["keyterms"]["labels"][0] == "steam engine"
    assert sources["chinese"]["keyterms"]["terms"] == sources["0"]["keyterms"]["terms"] == []
    assert sources["chinese"]["keyterms"]["language"] == "zh"
    assert sources["foreign"]["keyterms"] == {"mine": 1}

    def failures():
        lines = cli("failures", owner.name, "--json").stdout.splitlines()
        return {failure["id"]: failure["reason"] for failure in map(json.loads, lines)}

    assert failures().keys() == {"object", "foreign", "0", "<script>{{7*7}}[/b]"}
    assert "limit" in failures()["0"]
    assert "<script>{{7*7}}[/b]" in cli("failures", owner.name).stdout
    owner.put({"object": {"text": text_on("heat pump")}})
    owner.delete("0", "<script>{{7*7}}[/b]")
    assert run(owner)["written"] == 1
    assert failures().keys() == {"foreign"}


def test_a_rejected_item_is_retried_and_a_refused_one_reported(papers_index, faulty, cli, run):
    owner = papers_index.put(papers(3))
    rejections = [(429, {"type": "es_rejected_execution_exception", "reason": "busy"})] * 2

    def verdict(id):
        if id == "2":
            return 400, {"type": "mapper_parsing_exception", "reason": "odd field"}
        return rejections.pop() if id == "1" and rejections else None

    faulty.rule = lambda e: e.refuse_items(verdict) if e.writes_to(owner.name) else e.forward()
    assert counts(run(owner, exit_code=1)) == [3, 2, 0, 1]
    assert [id for id, terms in owner.terms().items() if not terms] == ["2"]
    assert "odd field" in cli("failures", owner.name).stdout

    faulty.rule = lambda exchange: exchange.forward()
    retried = cli("failures", owner.name, "--retry", "--json")
    assert (retried.exit_code, counts(json.loads(retried.stdout))) == (0, [1, 1, 0, 0])
    assert cli("failures", owner.name).stdout == ""
    history = map(json.loads, cli("runs", owner.name, "--json").stdout.splitlines())
    assert [(r["mode"], r["failed"]) for r in history] == [("retry", 0), ("incremental", 1)]


def test_a_retry_reads_each_document_once_though_it_fails_again(
    papers_index, cli, run, monkeypatch
):
    monkeypatch.setattr(write, "FIRST", 4)
    owner = papers_index.create({"dynamic": False}).put(papers(3))
    run(owner)
    owner.put({f"bad{n}": {"text": {"body": "words"}} for n in range(60)})
    run(owner, exit_code=1)
    retried = cli("failures", owner.name, "--retry", "--json")
    assert counts(json.loads(retried.stdout)) == [60, 0, 0, 60]


def test_a_plainly_broken_run_stops_early_and_can_be_continued(papers_index, cli, run, monkeypatch):
    monkeypatch.setattr(write, "FAILURE_BUDGET", 20)
    owner = papers_index.create({"dynamic": False})
    owner.put({f"bad{n}": {"text": {"body": "words"}} for n in range(50)}).put(papers(600))

    result = cli("run", owner.name, "--workers", 1)
    assert result.exit_code == 1 and "50 of 50 documents have failed" in result.stderr
    assert not all(owner.terms()[id] for id in ("598", "599"))
    assert "failed" in cli("runs", owner.name).stdout
    run(owner)
    assert sum(map(bool, owner.terms().values())) == 600


def test_a_block_on_the_index_stops_the_run_and_loses_no_document(papers_index, cli, run):
    owner = papers_index.put(papers(2))
    run(owner)
    owner.put(papers(3, first=2))
    owner.request("PUT", "_settings", body={"index.blocks.write": True})
    result = cli("run", owner.name)
    assert result.exit_code == 1 and "lift the index's block" in result.stderr
    owner.request("PUT", "_settings", body={"index.blocks.write": False})
    assert counts(run(owner)) == [3, 3, 0, 0]


def test_mapped_fields_are_remembered_and_a_change_rewrites_what_it_affects(papers_index, run):
    owner = papers_index.create(aliases={papers_index.name + "-alias": {}})
    owner.put({id: {"body": {"content": s["text"]}} for id, s in papers(4).items()})
    owner.edit("0", headline="Heat pump design: the heat pump")
    assert run(owner, "--field", "text=body.content")["written"] == 4
    owner.put({"4": {"body": [{"content": text_on("steam engine")}]}})
    assert run(owner)["written"] == 1
    assert owner.terms()["4"][0] == "steam engine"

    both = ("--field", "text=body.content", "--field", "title=headline")
    assert counts(run(owner, *both)) == [5, 1, 4, 0]
    assert "heat pump" in owner.terms()["0"]
    owner.put({"5": {"body": {"content": text_on("steam engine")}}})
    assert run(owner.name + "-alias")["written"] == 1


def test_full_extracts_again_and_another_top_rewrites(papers_index, run):
    owner = papers_index.put(papers(6))
    run(owner)
    first = owner.sources()
    tampered = first["0"]["keyterms"] | {"labels": ["wrong"]}
    owner.cluster.bulk([Action("update", owner.name, "0", {"doc": {"keyterms": tampered}})])
    assert counts(run(owner, "--full")) == [6, 1, 5, 0]
    assert owner.sources() == first
    assert run(owner, "--top", 1)["written"] == 6
    assert {len(terms) for terms in owner.terms().values()} == {1}


def test_an_empty_index_is_fine_and_a_dry_run_writes_nothing(lone_index, cli, run):
    owner = lone_index.put(papers(12))
    before = owner.state()
    result = cli("run", owner.name, "--dry-run")
    assert result.exit_code == 0
    assert all(part in result.stdout for part in ('"labels"', "Top facet values", "wind turbine"))
    assert ["wind turbine", 2] in run(owner, "--dry-run", "--into", owner.name + "-out")["facets"]
    assert owner.state() == before
    everything = f"/{owner.cluster.settings.state_prefix}*?expand_wildcards=all"
    assert list(owner.cluster.request("GET", everything)) == [owner.name]

    assert counts(run(owner.other("-empty").create())) == [0, 0, 0, 0]

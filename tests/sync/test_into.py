"""`--into`: copies in an index of our own."""

import pytest

from indexer.stored.jobs import saved_job
from tests.sync.owner import papers, text_on


def test_into_leaves_the_source_untouched_and_follows_it(papers_index, cli, run):
    owner = papers_index.create(number_of_shards=2).put(papers(30))
    target = owner.other("-out")
    assert run(owner, "--into", target.name)["written"] == 30

    owner.delete("0", "1")
    owner.edit("2", text=text_on("heat pump"))
    before = owner.put(papers(1, first=30)).state()
    assert run(owner)["written"] == 2
    assert target.terms().keys() == owner.terms().keys()
    assert target.terms()["2"][0] == "heat pump"
    assert target.sources()["2"]["text"] == text_on("heat pump")
    assert run(owner)["read"] == 0
    assert cli("run", target.name).exit_code == 2

    target.request("DELETE")
    assert run(owner)["written"] == 29
    assert cli("undo", owner.name).exit_code == 0
    assert not target.exists()
    assert owner.state() == before


def test_into_keeps_equal_ids_apart_and_drops_an_index_that_has_gone(papers_index, run):
    one, two = (papers_index.other(suffix).put(papers(2)) for suffix in ("-1", "-2"))
    pattern, target = papers_index.name + "-*", papers_index.other("-out")
    assert run(pattern, "--into", target.name)["written"] == len(target.hits()) == 4
    two.request("DELETE")
    assert run(pattern)["read"] == 0
    assert target.terms().keys() == {f"{one.name}:0", f"{one.name}:1"}
    assert run(papers_index.name + "*")["written"] == 2, "another pattern leaves the copies alone"


def test_a_new_destination_needs_an_undo_so_that_no_terms_go_stale(papers_index, cli, run):
    owner = papers_index.put(papers(2))
    run(owner)
    for suffix in ("-one", "-two"):
        assert "keyterms undo" in cli("run", owner.name, "--into", owner.name + suffix).stderr
        cli("undo", owner.name)
        assert run(owner, "--into", owner.name + suffix)["written"] == 2


def test_into_refuses_a_name_that_a_template_would_put_into_an_alias(papers_index, cli):
    owner = papers_index.put(papers(2))
    with owner.template("*", template={"aliases": {owner.name + "-live": {}}}, priority=900):
        assert "-live" in cli("run", owner.name, "--into", owner.name + "-out").stderr
        assert not owner.other("-out").exists()


def test_into_refuses_an_index_that_holds_other_documents(papers_index, cli):
    owner, taken = papers_index.put(papers(2)), papers_index.other("-taken").put(papers(1))
    before = taken.state(), owner.state()
    for target in (taken.name, owner.name, owner.name + "*"):
        assert cli("run", owner.name, "--into", target).exit_code == 2
    assert (taken.state(), owner.state()) == before


@pytest.mark.parametrize("may_read_templates", [True, False])
def test_into_refuses_a_name_that_a_template_keeps_for_data_streams(
    papers_index, faulty, cli, run, may_read_templates
):
    owner, target = papers_index.put(papers(2)), papers_index.other("-out")
    if not may_read_templates:
        faulty.rule = lambda e: e.refuse(403) if "/_index_template" in e.target else e.forward()
    with (
        owner.template("-*", data_stream={}, priority=900),
        owner.template("-plain*", priority=901),
    ):
        options = ["--dry-run"] if may_read_templates else []
        result = cli("run", owner.name, "--into", target.name, *options)
        assert result.exit_code == 2
        assert f'keeps the name "{target.name}" for a data stream' in result.stderr
        assert not target.exists() and not saved_job(owner.cluster, owner.name)
        assert run(owner, "--into", owner.name + "-plain")["written"] == 2


def test_copies_whose_replies_are_lost_count_as_written(papers_index, faulty, run):
    owner = papers_index.create(number_of_shards=2).put(papers(3), routing="r")
    target, sent = owner.other("-out"), []

    def lose_each_first_reply(exchange):
        reply = exchange.forward()
        if exchange.writes_to(target.name) and exchange.body not in sent:
            sent.append(exchange.body)
            return None
        return reply

    faulty.rule = lose_each_first_reply
    assert run(owner, "--into", target.name)["written"] == 3
    owner.put({"1": {"text": text_on("heat pump")}}, routing="r")
    assert run(owner)["written"] == 1
    assert len(sent) == 2 and target.terms()["1"][0] == "heat pump"


def test_a_copy_that_another_wrote_first_is_written_again(papers_index, faulty, run):
    owner, target = papers_index.put(papers(1)), papers_index.other("-out")
    run(owner, "--into", target.name)
    owner.edit("0", text=text_on("heat pump"))
    edits = [{"title": "another's"}]

    def write_first(exchange):
        if exchange.writes_to(target.name) and edits:
            target.edit("0", **edits.pop())
        return exchange.forward()

    faulty.rule = write_first
    assert run(owner)["written"] == 1
    assert not edits and target.terms()["0"][0] == "heat pump"

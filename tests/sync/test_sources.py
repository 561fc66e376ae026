"""Aliases, patterns, routing, data streams, restores, and roles without a change feed."""

import pytest

from indexer.cluster import path
from tests.sync.owner import papers, text_on

FORBIDDEN = {"type": "security_exception", "reason": "injected"}


def test_a_pattern_and_a_filtered_alias_reach_just_their_documents(papers_index, cli, run):
    small = {papers_index.name + "-small": {"filter": {"range": {"n": {"lt": 2}}}}}
    one = papers_index.other("-a1").create(aliases=small).put(papers(4))
    assert run(papers_index.name + "-small")["written"] == 2
    assert {id for id, terms in one.terms().items() if terms} == {"0", "1"}
    cli("undo", papers_index.name + "-small")

    two = papers_index.other("-a2").create({"_routing": {"required": True}}, number_of_shards=3)
    for routing in "abc":
        two.put(papers(4, first=ord(routing) * 10), routing=routing)
    assert run(papers_index.name + "-a*")["written"] == 16
    assert all(one.terms().values()) and all(two.terms().values()) and len(two.hits()) == 12


def test_filtered_aliases_keep_their_filters_in_a_list_or_a_pattern(papers_index, cli, run):
    name = papers_index.name
    aliases = {f"{name}-g{n}": {"filter": {"term": {"n": {"value": n}}}} for n in range(3)}
    owner = papers_index.create({"properties": {"n": {"type": "long"}}}, aliases).put(papers(6))
    assert run(f"{name}-g0,{name}-g1")["written"] == 2
    cli("undo", f"{name}-g0,{name}-g1")
    assert run(f"{name}-g*")["written"] == 3
    assert "3 of 3 documents" in cli("doctor", f"{name}-g*").stdout
    cli("undo", f"{name}-g*")
    assert run(f"{name}*")["written"] == 6
    cli("undo", f"{name}-g*")
    assert {id for id, terms in owner.terms().items() if terms} == {"3", "4", "5"}


def test_an_index_made_again_under_its_name_is_processed_from_the_start(papers_index, run):
    owner = papers_index.put(papers(20))
    run(owner)
    owner.request("DELETE")
    owner.put({"0": {"text": text_on("heat pump")}})
    assert run(owner)["written"] == 1
    assert owner.terms()["0"][0] == "heat pump"


def test_an_index_deleted_during_a_run_is_not_brought_back(papers_index, faulty, cli):
    owner = papers_index.put(papers(3))

    def delete_once_read(exchange):
        reply = exchange.forward()
        if b'"keyterms"]' in exchange.body and b'"sort":["_doc"]' in exchange.body:
            owner.request("DELETE", allow=(404,))
        return reply

    faulty.rule = delete_once_read
    assert "There is no index" in cli("run", owner.name).stderr
    assert not owner.exists()


@pytest.mark.needs_module("data-streams")
def test_a_data_stream_is_followed_across_a_rollover(papers_index, run):
    stream, template = papers_index, path("_index_template", papers_index.name)
    body = {"index_patterns": [stream.name], "data_stream": {}, "priority": 900}
    stream.cluster.request("PUT", template, body=body)
    try:
        for first in (0, 3):
            events = {id: s | {"@timestamp": 0} for id, s in papers(3, first).items()}
            stream.put(events, operation="create")
            assert run(stream)["written"] == 3
            stream.request("POST", "_rollover")
        query = {"query": {"term": {"keyterms.labels": {"value": "solar cell"}}}}
        assert stream.request("POST", "_count", body=query)["count"] == 1
        assert len(stream.hits()) == 6 and all(stream.terms().values())
    finally:
        stream.cluster.request("DELETE", path("_data_stream", stream.name), allow=(404,))
        stream.cluster.request("DELETE", template)


@pytest.mark.parametrize("refused", ["/_stats/", "/_refresh"])
def test_a_role_without_the_feed_gets_the_same_result_from_a_scan(
    papers_index, faulty, cli, run, refused
):
    owner = papers_index.create(number_of_shards=2).put(papers(1100))
    lost = []

    def restricted(exchange):
        if f"/{owner.name}{refused}" in exchange.target:
            return exchange.refuse(403, FORBIDDEN)
        if exchange.method == "POST" and exchange.endpoint == "/_search/scroll" and not lost:
            lost.append(exchange.forward())
            return None
        return exchange.forward()

    faulty.rule = restricted
    assert run(owner)["written"] == 1100
    assert lost
    owner.edit("7", text=text_on("heat pump"))
    owner.request("POST", "_refresh")  # this role could not make its own writes visible
    outcome = run(owner)
    assert (outcome["written"], outcome["unchanged"]) == (1, 1099)
    owner.request("POST", "_refresh")
    assert owner.terms()["7"][0] == "heat pump"
    assert "No change feed" in cli("doctor", owner.name).stdout

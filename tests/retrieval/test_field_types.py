"""Uncommon types of field. A proxy stands in for those that only Elasticsearch has."""

import json
from dataclasses import replace

import pytest

from benchmarks.proxy import proxy


@pytest.fixture
def server(cluster_url, settings, monkeypatch):
    with proxy(cluster_url) as server:
        monkeypatch.setenv("KEYTERMS_URL", server.url)
        yield server


def test_no_query_names_a_semantic_text_field(fill, papers, found, cli, index, server):
    fill(papers)
    queries = []

    def as_semantic(exchange):
        reply = exchange.forward()
        if exchange.endpoint.endswith("_search"):
            queries.append(json.dumps(json.loads(exchange.body).get("query")))
        if "/_mapping/field/" not in exchange.endpoint:
            return reply
        body = json.loads(reply.body)
        body[index]["mappings"]["abstract"]["mapping"]["abstract"] = {"type": "semantic_text"}
        return replace(reply, body=json.dumps(body).encode())

    server.rule = as_semantic
    assert found("search", "zeolite membranes")[0] == "zeolite"
    assert "zeolite" in found("similar", "--id", "polymer")
    assert "gas separation" in cli("facets", index, "zeolite").stdout.lower()
    assert any("multi_match" in query for query in queries)
    assert not any('"abstract"' in query for query in queries)


def test_an_array_of_one_may_come_as_its_element(fill, papers, cli, index, server):
    """As from synthetic _source."""
    fill(papers)

    def as_scalars(exchange):
        reply = exchange.forward()
        if exchange.endpoint != f"/{index}/_search":
            return reply
        body = json.loads(reply.body)
        for hit in body["hits"]["hits"]:
            ours = hit["_source"]["keyterms"]
            ours |= {"labels": "zeolite membrane", "terms": ours["terms"][0]}
            hit["_source"]["classes"] = "B01D 71/02"
        return replace(reply, body=json.dumps(body).encode())

    server.rule = as_scalars
    hit = json.loads(cli("search", index, "zeolite", "--format", "json").stdout)["hits"][0]
    assert (hit["labels"], hit["classes"]) == (["zeolite membrane"], ["B01D 71/02"])


def test_text_inside_a_nested_field_is_searched(fill, found, cli, index):
    parts = [{"body": "Zeolite membranes separate gases. " * 3}, {"body": "It was hardly noticed."}]
    records = [{"id": "1", "title": "Membranes", "parts": parts}, {"id": "2", "title": "Pumps"}]
    mapping = {"mappings": {"properties": {"parts": {"type": "nested"}}}}
    fill(records, "--field", "abstract=parts.body", body=mapping)

    assert found("search", "hardly noticed") == ["1"]
    assert cli("facets", index, "hardly").stdout.startswith("1 document")

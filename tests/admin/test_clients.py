"""Pipelines and front ends: their token, `enrich`, and a filter of their own."""

import json
import re

import pytest

from indexer import Index, UsageError
from indexer.admin.app import create_app
from tests.admin.harness import CLIENT_TOKEN, TOKEN
from tests.sync.owner import Owner, text_on

CLIENT = {"Authorization": f"Bearer {CLIENT_TOKEN}"}
OPEN_TO_CLIENTS = re.compile(
    r"/api/(extract(/batch)?|topic(/boolean)?"
    r"|indices/<index>/(enrich(/batch)?|search|facets|topic|similar))"
    r"|/health|/static/.*"
)


def test_the_client_token_opens_extraction_enrichment_and_search_alone(lone_server):
    refused = 0
    for rule in lone_server.app.url_map.iter_rules():
        for method in rule.methods:
            address = re.sub("<[^>]+>", "1", rule.rule)
            status = lone_server.api.open(address, method=method, headers=CLIENT).status_code
            if OPEN_TO_CLIENTS.fullmatch(rule.rule):
                assert status not in (401, 403), (method, rule.rule)
            else:
                assert status == 403, (method, rule.rule)
                refused += 1
    assert refused > 50
    assert lone_server.visitor().log_in(CLIENT_TOKEN).request.path == "/login"
    with pytest.raises(UsageError, match="the same"):
        create_app(lone_server.service, TOKEN, TOKEN)


def test_a_front_end_enriches_and_sees_only_what_its_filter_lets_through(server, cluster, index):
    mapping = {"properties": {"group": {"type": "keyword"}}}
    owner, base = Owner(cluster, index).create(mapping), f"/api/indices/{index}"

    def call(address, body=None, **query):
        method = "GET" if body is None else "POST"
        return server.api.open(
            address, method=method, json=body, query_string=query, headers=CLIENT
        )

    def source(group, *subjects):
        return {"title": {"en": "Notes"}, "body": " ".join(map(text_on, subjects)), "group": group}

    assert call(f"{base}/enrich", {}).status_code == 404
    papers = Index.open(index)
    papers.run(fields={"title": "title.en", "text": "body"})
    papers.block("wind turbine")
    sources = [source("open", "solar cell", "wind turbine"), source("open", "solar cell")]
    sources += [source("secret", "rail gun"), source("secret", "rail gun", "solar cell")]
    answer = call(f"{base}/enrich/batch", {"documents": [*sources, 7]}).json
    *objects, problem = answer["results"]
    assert answer["failed"] == 1 and "JSON object" in problem["error"]
    assert call(f"{base}/enrich", sources[0]).json == objects[0] == papers.enrich(sources[0])
    assert call(f"{base}/enrich", {"title": {"en": {"a": "b"}}}).status_code == 400
    extracted = call("/api/extract", sources[0] | {"index": index}).json["keyterms"]
    assert extracted == objects[0]["terms"] and "'wind turbine'" not in str(extracted)
    assert "'wind turbine'" not in str(call("/api/topic", sources[0], index=index).json["keyterms"])
    admin = server.admin()
    admin.get("/try")
    tried = admin.post("/try", text=sources[0]["body"], index=index).page
    suggested = tried.xpath("//details/summary/span[1]/text()")
    assert "solar cell" in suggested and "wind turbine" not in suggested
    owner.put({str(n): s | {"keyterms": objects[n]} for n, s in enumerate(sources)})

    allowed = json.dumps({"term": {"group": "open"}})
    asked = [
        ("search", {"q": "solar cell"}),
        ("facets", {}),
        ("facets", {"prefix": "rail"}),
        ("similar", {"id": "1"}),
    ]
    for route, query in asked:
        assert "rail gun" in call(f"{base}/{route}", **query).text
        narrowed = call(f"{base}/{route}", filter=allowed, **query)
        assert narrowed.status_code == 200 and "rail" not in narrowed.text
    assert call(f"{base}/search", q="solar", filter=allowed).json["total"] == 2
    for route in ("topic", "similar"):
        assert call(f"{base}/{route}", id="2", filter=allowed).status_code == 404
    for wrong in ("", "{}", "[]", "{", '{"no_such_query": {}}'):
        assert call(f"{base}/search", q="solar", filter=wrong).status_code == 400
    lookup = {"terms": {"group": {"index": index, "id": "2", "path": "group"}}}
    assert call(f"{base}/search", filter=json.dumps(lookup)).status_code == 403

    assert index in server.api.get("/metrics").text
    owner.request("DELETE")
    assert server.api.get("/api/indices").json == {"indices": []}
    assert f'index="{index}"' not in server.api.get("/metrics").text
    assert index not in admin.get("/").words
    assert len(papers.rules()) == 1

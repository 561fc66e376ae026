"""The relay's check must be able to fail."""

import json

import pytest

from es_templates import new_index_template
from tests.relay.server import Request


def faults(spec, method, target, body=None):
    data = body if isinstance(body, bytes) else json.dumps(body).encode() if body else b""
    return "\n".join(spec.faults(Request(method, target, {}, data)))


def test_sound_requests_pass(es_spec):
    query = {"bool": {"filter": [{"terms": {"a": [1]}}, {"term": {"b": {"value": "c"}}}]}}
    search = {"query": query, "sort": [{"_seq_no": {"order": "asc"}}], "_source": ["title"]}
    assert faults(es_spec, "POST", "/papers/_search?preference=_shards:0", search) == ""
    assert faults(es_spec, "PUT", "/papers", new_index_template()) == ""


@pytest.mark.parametrize(
    ("method", "target", "body", "named"),
    [
        ("POST", "/papers/_search/point_in_time", None, "no such endpoint"),
        ("GET", "/_plugins", None, "no such endpoint"),
        ("GET", "/papers?cluster_manager_timeout=1s", None, "cluster_manager_timeout"),
        ("POST", "/_bulk?refresh=soon", None, "soon"),
        ("POST", "/papers/_refresh", {"now": True}, "takes no body"),
        ("POST", "/papers/_search", {"sise": 1}, "sise"),
        ("POST", "/papers/_search", {"size": "all"}, "size"),
        ("POST", "/papers/_search", {"sort": [{"date": {"order": "up"}}]}, "up"),
        ("POST", "/p/_search", {"query": {"bool": {"must": [{"neural": {}}]}}}, "neural"),
        ("POST", "/p/_search", {"aggs": {"a": {"terms": {"field": "f", "sise": 1}}}}, "sise"),
        ("PUT", "/p", {"mappings": {"properties": {"a": {"type": "flat_object"}}}}, "flat_object"),
        ("PUT", "/p", {"mappings": {"properties": {"a": {"type": "text", "x": 1}}}}, "'x'"),
        ("PUT", "/p", {"settings": {"index.knn": True}}, "knn"),
        ("POST", "/_bulk", b'{"delete": {"_id": "1", "_routing": "r"}}\n', "_routing"),
        ("POST", "/_bulk", b'{"update": {"_id": "1"}}\n{"dok": {}}\n', "dok"),
    ],
)
def test_what_elasticsearch_lacks_is_caught(es_spec, method, target, body, named):
    assert named in faults(es_spec, method, target, body)

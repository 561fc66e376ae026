import jsonschema
from prometheus_client.parser import text_string_to_metric_families

from tests.admin.harness import ABSTRACT


class Checked:
    """Calls the API, and holds each request and answer to the OpenAPI document."""

    def __init__(self, server):
        self.api = server.api
        self.spec = server.api.get("/api/openapi.json").json
        self.untried = {(m, route) for route, each in self.spec["paths"].items() for m in each}

    def __call__(self, method, route, body=None, status=200, **parameters):
        operation = self.spec["paths"][route][method]
        assert parameters.keys() <= {each["name"] for each in operation.get("parameters", ())}
        query = {name: value for name, value in parameters.items() if f"{{{name}}}" not in route}
        address = route.format(**parameters)
        answer = self.api.open(address, method=method, json=body, query_string=query)
        assert answer.status_code == status, answer.text
        if body is not None:
            self._validate(body, operation["requestBody"])
        self._validate(
            answer.json, operation["responses"][str(status) if status < 400 else "default"]
        )
        self.untried.discard((method, route))
        return answer.json

    def _validate(self, value, described):
        schema = described["content"]["application/json"]["schema"]
        jsonschema.validate(value, schema | {"components": self.spec["components"]})


def test_every_endpoint_works_as_its_openapi_document_says(server, library):
    call, text = Checked(server), {"text": ABSTRACT}
    for part in (extraction, retrieval, schedules, runs):
        part(call, library, text)
    assert call("get", "/health")["cluster"] == "up"
    assert call.untried == {("get", "/metrics")}
    families = text_string_to_metric_families(server.api.get("/metrics").text)
    found = {(s.name, *sorted(s.labels.values())): s.value for f in families for s in f.samples}
    assert found["keyterms_index_covered", library] == 40 and found["keyterms_cluster_up",] == 1
    assert found["keyterms_index_last_success_timestamp_seconds", library] > 0
    assert found["keyterms_request_seconds_count", "/api/extract", "200"] == 2


def extraction(call, index, text):
    alone = call("post", "/api/extract", text)
    assert call("post", "/api/extract", text | {"index": index}) != alone
    assert "nowhere" in call("post", "/api/extract", text | {"index": "nowhere"}, 409)["error"]
    assert call("post", "/api/extract/batch", {"documents": [text, {}]})["results"][0] == alone
    enrich = "/api/indices/{index}/enrich"
    made = call("post", enrich, text, index=index)
    assert call("post", enrich + "/batch", {"documents": [text]}, index=index)["results"] == [made]


def retrieval(call, index, text):
    under = "/api/indices/{index}/"
    commonest = call("get", under + "facets", index=index)["values"][0]
    chosen = call("get", under + "search", index=index, label=[commonest["label"].upper()])
    assert chosen["total"] == commonest["count"]
    assert (
        commonest
        in call("get", under + "facets", index=index, prefix=commonest["label"][:4])["values"]
    )
    assert (
        "zeolite"
        in call("get", under + "search", index=index, q="zeolites")["hits"][0]["title"].lower()
    )
    assert call("post", "/api/topic", text)["keyterms"]
    assert call("get", under + "topic", index=index, id="article-01")["exclude"] == ["article-01"]
    assert "ta=" in call("post", "/api/topic/boolean", text, index=index)["espacenet"]
    nearest = call("post", under + "similar", text, index=index)["hits"][0]
    assert "zeolite membrane" in nearest["title"].lower()
    others = call("get", under + "similar", index=index, id="article-02", top=3)["hits"]
    assert len({hit["id"] for hit in others} - {"article-02"}) == 3
    call("get", under + "topic", status=404, index=index, id="missing")
    call("get", under + "search", status=404, index="not-added")
    call("get", under + "search", status=400, index=index, since="last week")


def schedules(call, index, _):
    wanted = {"index": index, "mode": "full", "cron": "0 3 * * 7", "timezone": "Asia/Tokyo"}
    saved = call("post", "/api/schedules", wanted, 201)
    assert saved["next_times"][0].endswith("T18:00:00+00:00") and "Sunday" in saved["description"]
    assert call("get", "/api/schedules", index=index)["schedules"] == [saved]
    assert call("get", "/api/indices")["indices"][0]["next_run"] == saved["next_times"][0]
    assert call("patch", "/api/schedules/{id}", {"paused": True}, id=saved["id"])["paused"]
    call("delete", "/api/schedules/{id}", id=saved["id"])
    call("delete", "/api/schedules/{id}", status=404, id=saved["id"])


def runs(call, index, _):
    wrong = {"fields": {"text": ["nothing"]}}
    assert "nothing" in call("put", "/api/indices/{index}", wrong, 409, index=index)["error"]
    call("put", "/api/indices/{index}", {}, 400, index="_all")
    assert call("put", "/api/indices/{index}", {}, index=index)["status"]["backlog"] == 0
    assert call("get", "/api/indices/{index}/failures", index=index)["total"] == 0
    id = call("post", "/api/runs", {"index": index, "mode": "full"}, 202)["id"]
    assert call("get", "/api/runs/{id}", id=id)["mode"] == "full"
    assert [run["trigger"] for run in call("get", "/api/runs")["runs"]] == ["api", "manual"]
    call("post", "/api/runs/{id}/cancel", status=202, id=id)

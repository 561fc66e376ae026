"""The examples of docs/ingest.md, with Elasticsearch's own client and the real server."""

import re
import shutil
from contextlib import nullcontext
from pathlib import Path

import elasticsearch

from tests.admin.harness import CLIENT_TOKEN, serve_command
from tests.relay.disguise import as_elasticsearch
from tests.relay.server import serving

ROOT = Path(__file__).parents[1]


def test_the_examples_run_as_they_stand_on_the_page(
    cluster, cluster_url, index, tmp_path, monkeypatch
):
    page = (ROOT / "docs" / "ingest.md").read_text(encoding="utf-8")
    shutil.copy(ROOT / "examples" / "documents.jsonl", tmp_path)
    monkeypatch.setenv("KEYTERMS_CLIENT_TOKEN", CLIENT_TOKEN)
    # The client refuses OpenSearch.
    relay = serving(lambda sent: as_elasticsearch(cluster_url, sent))
    reached = nullcontext(cluster_url) if cluster.kind == "elasticsearch" else relay
    names = {}
    with reached as url, serve_command() as server:
        tls = {"ca_certs": str(cluster.settings.ca_file)} if url.startswith("https") else {}
        names["client"] = elasticsearch.Elasticsearch(url, request_timeout=120, **tls)
        monkeypatch.chdir(tmp_path)
        for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
            example = re.sub(r'(?<=["/])papers', index, example)
            example = re.sub(r"(?m)^client = .*", "", example)
            exec(example.replace("http://127.0.0.1:8000", server.url), names)
    assert names["reply"].status == 200 and "zeolite" in names["source"]["keyterms"]["text"].lower()
    assert names["before"].total == 41 and names["before"].values
    assert "zeolite" in names["found"]["hits"]["hits"][0]["_source"]["title"].lower()
    assert names["narrowed"]["hits"]["total"]["value"] >= 1 and names["score"].map > 0.5

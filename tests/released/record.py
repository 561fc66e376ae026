"""Records what commit 5c2862e stores, for the migration tests. In a checkout of that commit:

KEYTERMS_URL=... PYTHONPATH=. python PATH/TO/record.py > PATH/TO/index.json
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from indexer.cluster import connect
from indexer.settings import load_settings

INDEX, PREFIX = "test-released", "test-released-state"
os.environ["KEYTERMS_STATE_PREFIX"] = PREFIX
cluster = connect(load_settings())


def keyterms(*arguments):
    subprocess.run([sys.executable, "-m", "indexer", *arguments], check=True, stdout=sys.stderr)


def recorded(name):
    cluster.request("POST", f"/{name}/_refresh")
    hits = cluster.search(name, {"size": 1000, "sort": ["_doc"]})["hits"]["hits"]
    return {
        "mappings": cluster.request("GET", f"/{name}/_mapping")[name]["mappings"],
        "documents": {hit["_id"]: hit["_source"] for hit in hits},
    }


for line in Path("examples/documents.jsonl").read_text().splitlines()[:12]:
    record = json.loads(line)
    source = {"name": record["title"], "summary": record["abstract"]}
    cluster.request("PUT", f"/{INDEX}/_doc/{record['id']}?refresh=true", body=source)
keyterms("run", INDEX, "--field", "title=name", "--field", "abstract=summary", "--top", "6")
first, second, third = [
    source["keyterms"]["labels"][0] for source in recorded(INDEX)["documents"].values()
][::4]
keyterms("curate", "block", INDEX, first)
keyterms("curate", "rename", INDEX, second, "Renamed subject")
keyterms("curate", "merge", INDEX, third, "Renamed subject")
kinds = ("jobs", "leases", "labels", "rules", "runs", "blobs")
state = {kind: recorded(f"{PREFIX}-{kind}") for kind in kinds}
print(json.dumps({"name": INDEX, "index": recorded(INDEX), "state": state}))
for name in cluster.request("GET", f"/{INDEX}*?expand_wildcards=all"):
    cluster.request("DELETE", f"/{name}")

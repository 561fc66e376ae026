"""Records two filtered aliases that commit 5c2862e ran as one collection. In its checkout:

KEYTERMS_URL=... PYTHONPATH=. python PATH/TO/record_aliases.py > PATH/TO/aliases.json
"""

import json
import subprocess
import sys

from indexer.cluster import connect
from indexer.settings import load_settings
from tests.sync.owner import Owner, text_on

cluster = connect(load_settings())
owner, plan = Owner(cluster, "test-released-tenants"), "secret merger plan"
a, b = owner.name + "-a", owner.name + "-b"
aliases = {name: {"filter": {"term": {"tenant": {"value": name[-1]}}}} for name in (a, b)}
defines = f"The {plan} (SMP) is studied. The {plan} is long, and the {plan} is costly."
uses = "SMP for servers. SMP is studied, and we measure SMP. Tests show that SMP is reliable."
texts = {
    "a": [uses, text_on("heat pump"), text_on("wind-turbine"), text_on("takeover bid")]
    + [defines] * 3,
    "b": [uses, text_on("heat pump"), text_on("wind turbine"), text_on("solar cell")],
}
owner.create({"properties": {"tenant": {"type": "keyword"}}}, aliases)
owner.put({f"{t}{n}": {"tenant": t, "text": x} for t in texts for n, x in enumerate(texts[t])})
for command in (
    ["run", a],
    ["run", b],
    ["curate", "block", a, "takeover bid"],
    ["curate", "rename", b, "solar cell", "photovoltaics"],
    ["curate", "block", a, "heat pump"],
    ["curate", "block", b, "future work"],
    ["run", b],
):
    subprocess.run([sys.executable, "-m", "indexer", *command], check=True, stdout=sys.stderr)

kinds = ("jobs", "leases", "labels", "rules")
indices = {"index": owner} | {kind: Owner(cluster, cluster.state_index(kind)) for kind in kinds}
recorded = {
    kind: {"mappings": each.state()[0][each.name]["mappings"], "documents": each.sources()}
    for kind, each in indices.items()
}
index = recorded.pop("index")
print(json.dumps({"name": owner.name, "aliases": aliases, "index": index, "state": recorded}))
owner.request("DELETE")

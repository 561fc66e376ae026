"""Two filtered aliases that shared a collection: `record_aliases.py` made `aliases.json`."""

import json
from pathlib import Path

import pytest

from tests.sync.owner import Owner

RECORDED = json.loads(Path(__file__).with_name("aliases.json").read_text())
A, B = RECORDED["aliases"]


@pytest.fixture
def owner(cluster):
    for kind, state in RECORDED["state"].items():
        name = f"{cluster.settings.state_prefix}-{kind}"
        Owner(cluster, name).create(state["mappings"]).put(state["documents"])
    index = Owner(cluster, RECORDED["name"])
    index.create(RECORDED["index"]["mappings"], RECORDED["aliases"])
    yield index.put(RECORDED["index"]["documents"])
    index.request("DELETE")


@pytest.mark.parametrize("order", [(A, B), (B, A)])
def test_each_keeps_its_curators_rules_and_loses_the_others_words(owner, cli, order):
    def labels(tenant):
        sources = owner.sources().items()
        return {label for id, s in sources if id[0] == tenant for label in s["keyterms"]["labels"]}

    def rules(name):
        return {rule["term"] for rule in json.loads(cli("curate", "export", name).stdout)["rules"]}

    assert {"secret merger plan", "wind-turbine"} <= labels("b")
    for name in order:
        assert cli("doctor", name).exit_code == cli("run", name).exit_code == 0

    assert {"wind turbine", "photovoltaics"} <= labels("b") and "smp" in owner.terms()["b0"]
    assert labels("b").isdisjoint({"secret merger plan", "wind-turbine", "heat pump"})
    assert "SMP" not in labels("a") and labels("a").isdisjoint({"takeover bid", "heat pump"})
    assert rules(A) == {"takeover bid", "heat pump", "future work"}
    assert rules(B) == {"solar cell", "heat pump", "future work"}
    assert "merger" not in cli("curate", "list", B).stdout
    assert json.loads(cli("run", order[0], "--json").stdout)["written"] == 0

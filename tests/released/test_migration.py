"""An index and its state as commit 5c2862e left them: `record.py` made `index.json`."""

import json
from pathlib import Path

import pytest

from indexer.cluster import path
from tests.sync.owner import Owner

RECORDED = json.loads(Path(__file__).with_name("index.json").read_text())
DOCUMENTS = RECORDED["index"]["documents"]
RULES = next(d for d in RECORDED["state"]["rules"]["documents"].values() if "rules" in d)["rules"]
BLOCKED, RENAMED, MERGED = (rule["term"] for rule in RULES if rule["action"] != "link")


@pytest.fixture
def released(cluster):
    """Its name is part of the ids in its state, so it cannot be one of this test's own."""
    for kind, state in RECORDED["state"].items():
        index = Owner(cluster, f"{cluster.settings.state_prefix}-{kind}")
        index.create(state["mappings"], hidden=True).put(state["documents"])
    owner = Owner(cluster, RECORDED["name"]).create(RECORDED["index"]["mappings"])
    yield owner.put(DOCUMENTS)
    cluster.request("DELETE", path(owner.name))


def labels(sources):
    return {id: source["keyterms"]["labels"] for id, source in sources.items()}


def test_its_facets_search_and_rules_work_before_any_run(released, cli):
    facets = json.loads(cli("facets", released.name, "--format", "json", "--top", 100).stdout)
    assert {value["label"] for value in facets["values"]} == set().union(
        *labels(DOCUMENTS).values()
    )
    assert cli("search", released.name, RENAMED, "--format", "json").stdout.count('"id"') > 0
    assert f'block "{BLOCKED}"' in cli("curate", "list", released.name).stdout
    assert cli("runs", released.name).stdout.count("finished") == 1


def test_a_rule_is_undone_in_its_documents_before_any_run(released, cli):
    number = next(rule["number"] for rule in RULES if rule["action"] == "block")
    assert cli("curate", "undo", released.name, number).exit_code == 0
    before, after = labels(DOCUMENTS), labels(released.sources())
    assert BLOCKED not in set().union(*before.values())
    assert BLOCKED in set().union(*after.values())
    assert {id: [label for label in own if label != BLOCKED] for id, own in after.items()} == before


def test_a_run_moves_it_to_format_2_with_its_fields_and_rules(released, cli):
    assert released.matches("1") == released.matches("en") == len(DOCUMENTS)
    assert json.loads(cli("run", released.name, "--json").stdout)["written"] == len(DOCUMENTS)

    sources = released.sources()
    found = set().union(*labels(sources).values())
    assert "Renamed subject" in found and found.isdisjoint({BLOCKED, RENAMED, MERGED})
    assert {
        (int(s["keyterms"]["format"]), s["keyterms"]["language"]) for s in sources.values()
    } == {(2, "en")}
    numbers = [str(rule["number"]) for rule in RULES]
    for typed in ("en", "1", "2", *numbers):
        assert released.matches(typed) == released.matches(typed, fields=["name", "summary"])
    assert json.loads(cli("run", released.name, "--json").stdout)["written"] == 0


def test_labels_keep_their_spelling_and_rules_the_labels_that_they_reached_by_stems(
    released, cli, cluster
):
    id, stored = next(
        (id, d) for id, d in RECORDED["state"]["rules"]["documents"].items() if "rules" in d
    )
    added = [
        {"action": "rename", "term": "reversed osmosis", "target": "RO", "number": 4},
        {"action": "respell", "term": "carbon dioxide", "target": "carbonate dioxide", "number": 5},
    ]
    Owner(cluster, f"{cluster.settings.state_prefix}-rules").put(
        {id: stored | {"rules": RULES + added, "last_number": 5}}
    )
    assert cli("facets", released.name, "--label", "Lithium ion battery").exit_code == 0
    new = {"name": "A lithium-ion battery", "summary": "The lithium-ion battery is safe."}
    released.put({"new": new})
    assert cli("run", released.name).exit_code == 0

    sources = released.sources()
    found = set().union(*labels(sources).values())
    assert {"RO", "carbon dioxide"} <= found and "reverse osmosis" not in found
    assert "lithium-ion batteries" in labels(sources)["new"]
    assert "lithiumionbattery" in sources["new"]["keyterms"]["keys"]
    assert '"also": ["reverse osmosis"]' in cli("curate", "export", released.name).stdout


def test_undo_removes_its_objects(released, cli):
    assert cli("undo", released.name).exit_code == 0
    assert released.sources() == {
        id: {"name": source["name"], "summary": source["summary"]}
        for id, source in DOCUMENTS.items()
    }

import json

import pytest

from indexer.cluster import path
from indexer.errors import KeytermsError
from indexer.labels import relabel
from indexer.labels.curation import settle
from indexer.labels.rule_store import change_rules, load_rules, parse_rules
from indexer.labels.rules import Rule


def test_a_blocked_term_leaves_old_and_new_documents_and_undo_brings_it_back(shelf):
    shelf.add("present invention; invention disclosure", "valve; present inventions?")
    before = shelf.stored()
    assert "Documents changed: 2" in shelf.curate("block", "Present Invention")
    shelf.add("present invention; valve")
    assert shelf.labels() == [["invention disclosure"], ["valve"], ["valve"]]
    for stored in shelf.stored():
        assert "present" not in json.dumps({**stored, "uncurated": None})
    shelf.curate("undo", 1)
    assert shelf.stored()[:2] == before
    assert shelf.labels()[2] == ["present invention", "valve"]


def test_a_preview_shows_the_documents_and_changes_nothing(shelf):
    shelf.add("recsys; laser", "recommender systems")
    before = shelf.stored()
    shown = shelf.curate("merge", "recsys", "Recommender System", "--dry-run")
    assert "would change: 1" in shown
    assert "recommender systems; laser" in shown
    assert shelf.stored() == before
    assert shelf.curate("list") == ""


def test_rules_build_on_each_other_and_each_can_be_undone_alone(shelf):
    shelf.add("recsys; recommender systems", "recsys; laser", "recommender system")
    shelf.curate("merge", "recsys", "recommender system")
    assert shelf.labels()[0] == ["recommender systems"]
    shelf.curate("rename", "recommender systems", "Recommenders")
    assert shelf.facets() == {"Recommenders": 3, "laser": 1}
    assert shelf.facets("--label", "recsys") == {"laser": 1}
    shelf.curate("undo", 1)
    assert shelf.labels() == [["recsys", "Recommenders"], ["recsys", "laser"], ["Recommenders"]]


def test_a_rename_cannot_split_a_concept_nor_merges_loop(shelf):
    shelf.add("sewage", "waste water", "car", "automobile")
    shelf.curate("rename", "sewage", "Wastewater")
    shelf.curate("merge", "car", "automobile")
    shelf.curate("merge", "automobile", "car")
    assert shelf.facets() == {"Wastewater": 2, "car": 2}


def test_rules_follow_each_documents_language(shelf):
    shelf.add("réseaux neuronaux; traduction", language="fr")
    shelf.curate("block", "réseau neuronal")
    assert shelf.labels() == [["traduction"]]


def test_documents_written_under_old_rules_are_mended_after_the_pass(shelf):
    shelf.add("laser")
    revision, worker = settle(shelf.cluster, shelf.index), shelf.worker()
    shelf.curate("block", "laser")
    shelf.add("laser; valve", worker=worker)
    assert shelf.labels()[1] == ["laser", "valve"]
    settle(shelf.cluster, shelf.index, revision)
    assert shelf.labels() == [[], ["valve"]]


def test_an_owners_edit_during_curation_is_kept(shelf, cluster, monkeypatch):
    shelf.add("laser; valve", routing="a")
    send, target = relabel.write_objects, path(shelf.index, "_update", "0")

    def edit_then_send(cluster, *writes):
        cluster.request("POST", target, params={"routing": "a"}, body={"doc": {"title": "Edited"}})
        return send(cluster, *writes)

    monkeypatch.setattr(relabel, "write_objects", edit_then_send)
    shelf.curate("block", "laser")
    (hit,) = cluster.search(shelf.index, {})["hits"]["hits"]
    assert (hit["_source"]["title"], hit["_source"]["keyterms"]["labels"]) == ("Edited", ["valve"])


def test_an_index_that_became_read_only_is_named(shelf, cluster):
    shelf.add("laser")
    cluster.request("PUT", path(shelf.index, "_settings"), body={"index.blocks.write": True})
    change_rules(cluster, shelf.index, lambda rules: rules.changed([Rule("block", "laser")]))
    (reason,) = relabel.relabel(cluster, shelf.index).skipped
    assert shelf.index in reason and "block" in reason


def test_exported_rules_give_the_same_result_when_imported_and_only_once(shelf, tmp_path):
    shelf.add("laser; café; valve", "tap")
    for rule in (("block", "laser"), ("merge", "tap", "valve"), ("rename", "cafe", "Café")):
        shelf.curate(*rule)
    curated, exported = shelf.labels(), shelf.curate("export")
    (file := tmp_path / "rules.json").write_text(exported, encoding="utf-16")
    for number in (1, 2, 3):
        shelf.curate("undo", number)
    assert shelf.labels() != curated
    shelf.curate("import", file)
    assert shelf.curate("import", file) == "Documents changed: 0\n"
    assert (shelf.labels(), shelf.curate("export")) == (curated, exported)


def test_mistakes_are_named_and_change_nothing(shelf, cli):
    shelf.add("laser; tap; valve")
    shelf.curate("block", "laser")
    shelf.curate("merge", "tap", "valve")
    assert "Rule 1 already covers" in shelf.curate("merge", "valve", "lasers", exit_code=2)
    assert "Rule 2 already covers" in shelf.curate("block", "tap", exit_code=2)
    assert "has no rule 9" in shelf.curate("undo", 9, exit_code=2)
    assert "a letter or a digit" in shelf.curate("rename", "valve", " ", exit_code=1)
    assert shelf.index in cli("curate", "block", f"{shelf.index}*", "valve").stderr
    assert shelf.labels() == [["valve"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": 1, "rules": [{"action": "block", "te', "not valid JSON"),
        ('{"format": 3, "rules": {}}', "Upgrade keyterms"),
        ("[]", "not a file of rules"),
        ('{"format": 1, "rules": [{"action": "block", "term": "a"}, 42]}', "rule 2"),
        ('{"format": 1, "rules": [{"action": "merge", "term": "a"}]}', "target"),
        ('{"format": 1, "rules": [{"action": "drop", "term": "a"}]}', '"drop" is not an action'),
    ],
)
def test_a_faulty_rules_file_is_refused_whole(content, message):
    with pytest.raises(KeytermsError, match=message):
        parse_rules(content.encode(), "rules.json")


def test_rules_reach_an_index_that_allows_only_small_pages(shelf, cluster, index):
    shelf.add("laser; valve", "laser", "laser")
    cluster.request("PUT", path(index, "_settings"), body={"index.max_result_window": 2})
    assert "Documents changed: 3" in shelf.curate("block", "laser")


def test_a_rule_made_before_the_first_label_holds_for_an_alias_too(shelf, cluster, index):
    shelf.create()
    shelf.curate("block", "laser")
    cluster.request("PUT", path(index, "_alias", alias := f"{index}-alias"))
    assert [rule.term for rule in load_rules(cluster, alias).rules] == ["laser"]

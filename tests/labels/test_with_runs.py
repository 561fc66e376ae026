"""Labels and rules through the real extractor and `run`."""

import json
import threading
import time

from indexer.cluster import path
from indexer.cluster.documents import every
from indexer.retrieval.facets import count_labels
from indexer.stored.jobs import Job
from indexer.sync.run import run_index

PAPER = {
    "title": "Zeolite membranes for gas separation",
    "abstract": "Zeolite membranes allow gas separation at low cost. We grow zeolite membranes on "
    "steel, and measure gas separation over a year.",
    # These are labels whatever the model.
    "keywords": ["zeolite membranes", "gas separation"],
}


def load(cli, index, tmp_path, *records):
    (file := tmp_path / "records.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert cli("load", index, file).exit_code == 0


def labels_once_written(cluster, index, id):
    for _ in range(300):
        source = cluster.request("GET", path(index, "_doc", id))["_source"]
        if "keyterms" in source:
            return source["keyterms"]["labels"]
        time.sleep(0.1)
    raise AssertionError(f"Document {id} got no key-terms")


def test_a_defined_acronym_and_its_long_form_are_one_value(shelf, cli, index, tmp_path):
    load(
        cli,
        index,
        tmp_path,
        {"id": "1", "abstract": "A support vector machine (SVM) sorts mail. The SVM is fast."},
        {"id": "2", "title": "SUPPORT VECTOR MACHINES", "abstract": "On support vector machines."},
    )
    assert cli("run", index).exit_code == 0
    ((label, count),) = shelf.facets("--prefix", "SVM").items()
    assert (label.rstrip("s"), count) == ("support vector machine", 2)


def test_a_watch_that_is_going_on_follows_a_new_rule(shelf, cli, cluster, index, tmp_path):
    load(cli, index, tmp_path, PAPER | {"id": "old"})
    cancel = threading.Event()
    options = {"watch": True, "cancel": cancel}
    watch = threading.Thread(
        None, run_index, None, (cluster.settings, cluster, Job(index)), options
    )
    watch.start()
    try:
        assert "gas separation" in labels_once_written(cluster, index, "old")
        shelf.curate("rename", "gas separation", "separation of gases")
        load(cli, index, tmp_path, PAPER | {"id": "new"})
        assert "separation of gases" in labels_once_written(cluster, index, "new")
    finally:
        cancel.set()
        watch.join()
    assert shelf.facets()["separation of gases"] == 2
    assert json.loads(cli("run", index, "--json").stdout)["written"] == 0


def test_an_index_run_into_another_is_browsed_and_curated_by_its_own_name(
    shelf, cli, cluster, index, tmp_path
):
    load(cli, index, tmp_path, PAPER)
    assert cli("run", index, "--into", f"{index}-out").exit_code == 0
    assert "gas separation" in shelf.facets("zeolite")
    shelf.curate("block", "gas separation")
    assert "gas separation" not in shelf.facets("zeolite")
    assert "keyterms" not in cluster.search(index, {})["hits"]["hits"][0]["_source"]


def test_an_index_and_its_alias_share_labels_and_rules(shelf, cli, cluster, index, tmp_path):
    load(cli, index, tmp_path, PAPER | {"id": "old"})
    cli("run", index)
    shelf.curate("block", "gas separation")
    cluster.request("PUT", path(index, "_alias", alias := f"{index}-alias"))
    respelt = json.loads(json.dumps(PAPER).replace("e membranes", "e-membrane"))
    load(cli, index, tmp_path, respelt | {"id": "new"})
    assert cli("run", alias).exit_code == 0
    counts = shelf.facets()
    assert counts["zeolite membranes"] == 2
    assert "gas separation" not in counts


def test_the_rules_of_a_pattern_leave_another_jobs_copies_alone(cli, cluster, index, tmp_path):
    pattern, copies = f"{index}-a*", f"{index}-a-copies"
    for name in (index, f"{index}-a"):
        load(cli, name, tmp_path, PAPER | {"id": "1"})
    assert cli("run", index, "--into", copies).exit_code == 0
    assert cli("run", pattern).exit_code == 0
    assert "Documents changed: 1" in cli("curate", "block", pattern, "gas separation").stdout
    assert "gas separation" in labels_once_written(cluster, copies, "1")


def test_a_pattern_is_browsed_and_searched_without_the_copies_that_it_matches(
    cli, cluster, index, tmp_path
):
    def printed(*arguments):
        return json.loads(cli(*arguments, "--format", "json").stdout)

    pattern = f"{index}-a*"
    load(cli, index, tmp_path, PAPER | {"id": "copied"})
    load(cli, f"{index}-a", tmp_path, PAPER | {"id": "own"})
    assert cli("run", index, "--into", f"{index}-a-copies").exit_code == 0
    assert "has no key-terms yet" in cli("facets", pattern).stderr
    assert cli("run", pattern).exit_code == 0

    for selection in ([], ["zeolite"], ["--prefix", "gas"]):
        page = printed("facets", pattern, *selection)
        assert (page["total"], page["values"][0]["count"]) == (1, 1)
    assert count_labels(cluster, pattern, every()).total == 1
    (draft := tmp_path / "draft.txt").write_text(PAPER["abstract"])
    for call in (("search", pattern, "zeolite"), ("similar", pattern, draft)):
        assert [hit["id"] for hit in printed(*call)["hits"]] == ["own"]
    query = json.loads(cli("topic", draft, "--index", pattern, "--format", "query").stdout)
    assert [hit["_id"] for hit in cluster.search(pattern, query)["hits"]["hits"]] == ["own"]
    assert "has no document" in cli("similar", pattern, "--id", "copied").stderr
    assert printed("facets", f"{index}*-copies")["total"] == 1


def test_a_pattern_that_matches_nothing_is_named_as_the_fault(cli, index):
    for command in ("facets", "search"):
        assert "No open index" in cli(command, f"{index}*", "zeolite").stderr


def test_a_pattern_over_indices_that_were_curated_apart_undoes_no_rule(
    cli, cluster, index, tmp_path
):
    first, second, pattern = f"{index}-a", f"{index}-b", f"{index}-*"
    for name, term in (first, "steel"), (second, "gas separation"):
        load(cli, name, tmp_path, PAPER | {"id": "1"})
        assert cli("run", name).exit_code == 0
        assert cli("curate", "block", name, term).exit_code == 0
    refused = cli("run", pattern, "--full")
    assert refused.exit_code == 1
    assert f"curate export {second}" in refused.stderr
    (file := tmp_path / "rules.json").write_text(cli("curate", "export", second).stdout)
    assert cli("curate", "import", first, file).exit_code == 0
    assert cli("run", pattern, "--full").exit_code == 0
    assert "gas separation" not in labels_once_written(cluster, second, "1")

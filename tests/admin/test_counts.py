"""Every count is true, and the same wherever it is shown."""

import json
import threading
import time

import pytest
from prometheus_client.parser import text_string_to_metric_families

from indexer import Index
from indexer.cluster import path
from indexer.sync import destinations, pipeline
from tests.admin.harness import ABSTRACT
from tests.sync.owner import Owner

RUSSIAN = "Цеолитные мембраны отделяют углекислый газ от дымовых газов и очищают воздух в городах."


def usable(*ids):
    return {id: {"title": f"Zeolite membranes, part {id}", "text": ABSTRACT} for id in ids}


@pytest.fixture
def mixed(cluster, index):
    odd = {
        "bad": {"text": {"body": "x"}},
        "blank": {"text": ""},
        "digits": {"text": "1 2 3"},
        "russian": {"text": RUSSIAN},
    }
    return Owner(cluster, index).create({"dynamic": False}).put(usable(*"abcde") | odd)


@pytest.mark.parametrize("copies", [False, True])
def test_each_document_counts_once_with_its_reason_everywhere(server, cli, mixed, copies):
    index, admin = mixed.name, server.admin()

    def shown():
        status = server.api.get("/api/indices").json["indices"][0]["status"]
        families = text_string_to_metric_families(server.api.get("/metrics").text)
        metrics = {s.name: s.value for family in families for s in family.samples}
        assert {name: metrics[f"keyterms_index_{name}"] for name in status} == status
        return status

    done = cli("run", index, "--json", *["--into", f"{index}-out"] * copies)
    true = {"documents": 9, "covered": 5, "failed": 1, "empty": 2, "unsupported": 1, "waiting": 0}
    assert json.loads(done.stdout)["coverage"] == true and shown() == true | {"backlog": 0}
    reasons = "1 failed, 2 with no usable text, 1 in an unsupported language"
    assert f"5 of 9 documents have key-terms. The rest: {reasons}." in cli("doctor", index).stdout
    overview = admin.get("/").words
    assert "55% 5 of 9" in overview and f"Without key-terms: {reasons}." in overview

    mixed.delete("a", "b", "bad", "blank")
    mixed.put(usable("new"))
    mixed.edit("c", title="Alumina tubes")
    now = {"documents": 6, "covered": 3, "failed": 0, "empty": 1, "unsupported": 1, "waiting": 1}
    assert shown() == now | {"backlog": 2}


def test_the_backlog_is_what_the_next_run_reads(settings, cluster, index, tmp_path):
    owner, papers = Owner(cluster, index).put(usable(*"abc")), Index(index, settings)
    papers.run(into=f"{index}-out")
    (tmp_path / "terms.csv").write_text("uri,label\nhttp://example.org/1,Zeolites\n")
    changes = [
        (0, lambda: None),
        (1, lambda: owner.edit("a", title="Alumina tubes")),
        (3, lambda: papers.configure(fields=["title="])),
        (3, lambda: cluster.request("DELETE", path(f"{index}-out"))),
        (3, lambda: papers.set_vocabulary(tmp_path / "terms.csv")),
    ]
    for expected, change in changes:
        change()
        assert (papers.status().backlog, papers.run().read) == (expected, expected)


def test_a_cancelled_run_counts_the_writes_of_its_slow_batches(
    settings, cluster, index, monkeypatch
):
    owner = Owner(cluster, index).put(usable(*map(str, range(120))))
    cancel, write = threading.Event(), destinations.write_objects

    def slow_write(cluster, index, writes):
        if writes:
            cancel.set()
            time.sleep(2.5)
        return write(cluster, index, writes)

    monkeypatch.setattr(destinations, "write_objects", slow_write)
    monkeypatch.setattr(pipeline, "_SECONDS_TO_DRAIN", 0)
    papers = Index(index, settings)
    run = papers.run(cancel=cancel)
    written = sum(map(bool, owner.terms().values()))
    assert (run.status, run.written) == ("stopped", written) and written > 0


def test_a_statistics_run_writes_no_document(settings, cluster, index):
    Owner(cluster, index).put(usable(*"abc"))
    papers = Index(index, settings)
    papers.count_statistics()
    (run,) = papers.runs()
    assert (run.read, run.written) == (3, 0)

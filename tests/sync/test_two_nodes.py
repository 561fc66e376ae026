"""What needs a cluster of its own: a replica on a second node, and a snapshot repository."""

import os

import pytest

from benchmarks.faults import trial, two_nodes
from benchmarks.mischief import ANSWERED
from indexer.cluster import connect
from indexer.statistics.snapshots import current_snapshot
from indexer.stored.jobs import Job
from indexer.sync.run import run_index
from tests.sync.owner import Owner, papers, text_on


@pytest.fixture(scope="module")
def nodes():
    elasticsearch = os.environ.get("KEYTERMS_TEST_ELASTICSEARCH")
    version = elasticsearch or os.environ.get("KEYTERMS_TEST_ENGINE_VERSION")
    with two_nodes("elasticsearch" if elasticsearch else "opensearch", version) as started:
        yield started


def test_kills_and_faults_beside_a_busy_owner_lose_nothing(nodes):
    result = trial(nodes, kills=1, seed=1, documents=500, restarts={}, stalls={0: ANSWERED})
    assert result["injected"] and result["owner's writes"]["delete"]
    assert result["stalled writes that came back created"]
    assert set(result["faults"].values()) == {0}


def test_documents_written_after_a_restore_are_not_skipped(nodes):
    settings = nodes[0].settings()
    owner, job = Owner(connect(settings), "restored").put(papers(3)), Job("restored")
    repository = {"type": "fs", "settings": {"location": "backups"}}
    done = {"wait_for_completion": True}
    owner.cluster.request("PUT", "/_snapshot/backups", body=repository)
    owner.cluster.request("PUT", "/_snapshot/backups/one", params=done, body={"indices": job.index})
    run_index(settings, owner.put(papers(20, first=3)).cluster, job)

    owner.request("POST", "_close")
    owner.cluster.request("POST", "/_snapshot/backups/one/_restore", params=done)
    owner.put({"later": {"text": text_on("heat pump")}})
    assert run_index(settings, owner.cluster, job).counts.written == 4
    assert all(owner.terms().values())
    assert current_snapshot(owner.cluster, job.index).census.sampled == 4

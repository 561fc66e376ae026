"""Our state is deleted, one index of several fails, or a run meets an undo or a saved job."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import pytest

from features.statistics import tally_keywords
from indexer.cluster import connect, path
from indexer.cluster.documents import delete_matching, digest, every
from indexer.cluster.state import STATE_INDICES, state_problems
from indexer.errors import KeytermsError
from indexer.labels.registry import Registry
from indexer.readers.fields import Fields
from indexer.settings import load_settings
from indexer.statistics import records, snapshots
from indexer.stored.jobs import Job, indices_run, job_for, save_job, saved_job
from indexer.sync import run as running
from indexer.sync import write
from indexer.sync.history import list_runs
from indexer.sync.undo import undo
from tests.sync.owner import eventually, papers, text_on

BODY = Fields.parse(["text=body"])
BLOCKED = 403, {"type": "cluster_block_exception", "reason": "blocked"}


def covered(owner):
    owner.request("POST", "_refresh")
    return sum(map(bool, owner.terms().values()))


def sampled(cluster, name):
    return snapshots.current_snapshot(cluster, name).census.sampled


def state_name(cluster, name):
    return f"{cluster.settings.state_prefix}-{name}"


def delete_state(cluster, *names):
    for name in names:
        cluster.request("DELETE", path(state_name(cluster, name)), allow=(404,))


def problems(cluster):
    return list(state_problems(connect(cluster.settings)))


def run_job(job, **options):
    settings = load_settings()
    return running.run_index(settings, connect(settings), job, **options)


def two_texts(count):
    return {
        str(n): {"text": text_on("solar cell"), "body": text_on("heat pump")} for n in range(count)
    }


def test_whichever_state_index_is_deleted_the_next_run_fills_it_again(lone_index, run, cli):
    owner, cluster = lone_index.create({"dynamic": False}), lone_index.cluster
    owner.put(papers(12) | {"bad": {"text": {"a": 1}}})
    run(owner, exit_code=1)
    before = owner.sources()
    for names in [*([name] for name in STATE_INDICES), STATE_INDICES]:
        delete_state(cluster, *names)
        assert json.loads(cli("run", owner.name, "--json").stdout)["written"] == 0, names
        assert (owner.sources(), sampled(cluster, owner.name)) == (before, 12), names
        assert "bad" in cli("failures", owner.name).stdout, names
        assert Registry(cluster, owner.name).find(["solar cells"])["solar cells"], names
        assert saved_job(cluster, owner.name) and problems(cluster) == [], names


def test_a_snapshot_is_not_replaced_by_one_of_lost_records(lone_index, run, cli):
    owner, cluster = lone_index.put(papers(12)), lone_index.cluster
    run(owner)
    for command in (["run", "--full"], ["stats"]):
        delete_state(cluster, "statistics")
        assert cli(*command, owner.name).exit_code == 0
        assert sampled(cluster, owner.name) == 12
        delete_matching(cluster, state_name(cluster, "statistics"), every())
        assert cli(*command, owner.name).exit_code == 0
        assert sampled(cluster, owner.name) == 12


@pytest.mark.parametrize("phase", ["counting", "taking the snapshot", "writing"])
def test_a_run_whose_state_is_deleted_under_it_starts_afresh(lone_index, phase):
    owner, cluster, waiting = lone_index.put(papers(200)), lone_index.cluster, [phase]

    def progress(state):
        if state.phase in waiting:
            waiting.clear()
            delete_state(cluster, *STATE_INDICES)

    assert run_job(Job(owner.name), progress=progress).status == "finished"
    assert (waiting, covered(owner), sampled(cluster, owner.name)) == ([], 200, 200)
    assert saved_job(cluster, owner.name) and problems(cluster) == []


def test_a_watch_outlives_its_state_and_keeps_its_fields(lone_index, run, watching):
    owner, cluster = lone_index.put(two_texts(3)), lone_index.cluster
    run(owner, "--field", "text=body")
    with watching(owner.name) as outcome:
        owner.put(two_texts(4))
        eventually(lambda: covered(owner) == 4)
        delete_state(cluster, *STATE_INDICES)
        owner.put(two_texts(5))
        eventually(lambda: outcome.done() or covered(owner) == 5)
    assert outcome.result().status == "stopped"
    assert saved_job(cluster, owner.name).fields == BODY and problems(cluster) == []
    assert [r.mode for r in list_runs(cluster, owner.name)] == ["watch"]
    assert run(owner)["written"] == 0 and sampled(cluster, owner.name) == 5


def test_an_unusable_history_stops_no_run_and_is_named_with_the_way_out(lone_index, run, caplog):
    owner, cluster = lone_index.put(papers(2)), lone_index.cluster
    runs, blobs = state_name(cluster, "runs"), state_name(cluster, "blobs")
    cluster.request("PUT", path(runs, "_doc", "1"), body={"status": "running"})
    assert run_job(Job(owner.name)).counts.written == 2
    assert f"DELETE /{runs}" in caplog.text and f"DELETE /{runs}" in problems(cluster)[0]
    delete_state(cluster, "runs")
    cluster.request("PUT", path(blobs, "_settings"), body={"index.blocks.write": True})
    (problem,) = problems(cluster)
    assert f'"{blobs}" is blocked' in problem


@pytest.fixture
def three(papers_index):
    """A pattern, and its indices."""
    owners = [papers_index.other(f"-{letter}").put(papers(6)) for letter in "abc"]
    return f"{papers_index.name}-*", *owners


@contextmanager
def read_only(owner, _):
    owner.request("PUT", "_settings", body={"index.blocks.write": True})
    yield
    owner.request("PUT", "_settings", body={"index.blocks.write": False})


@contextmanager
def closed(owner, _):
    owner.request("POST", "_close", params={"wait_for_active_shards": 1})
    yield
    owner.request("POST", "_open", params={"wait_for_active_shards": 1})


@contextmanager
def refusing(owner, faulty):
    def rule(exchange):
        if exchange.writes_to(owner.name):
            return exchange.refuse_items(lambda _: BLOCKED)
        return exchange.forward()

    faulty.rule = rule
    yield
    faulty.rule = lambda exchange: exchange.forward()


@pytest.mark.parametrize("trouble", [read_only, closed, refusing])
def test_one_bad_index_is_named_and_keeps_its_state_while_the_others_finish(
    three, faulty, run, cli, trouble
):
    pattern, first, bad, last = three
    run(pattern)
    with trouble(bad, faulty):
        assert run(pattern)["written"] == 0, "it has nothing waiting"
    bad.put(papers(5, first=6))
    for owner in (first, last):
        owner.put(papers(200, first=6))
    with trouble(bad, faulty):
        result = cli("run", pattern, "--json")
        done = json.loads(result.stdout)
        assert (result.exit_code, done["status"], done["written"]) == (1, "failed", 400)
        assert f'"{bad.name}"' in done["error"] and f'"{bad.name}"' in result.stderr
        assert covered(first) == covered(last) == 206
        assert sampled(bad.cluster, pattern) >= 206 + 6 + 206
    done = run(pattern)
    assert (done["read"], done["written"]) == (5, 5)


def test_the_copies_of_a_closed_index_stay(three, papers_index, run):
    pattern, _, bad, _ = three
    target = papers_index.other("out")
    run(pattern, "--into", target.name)
    with closed(bad, None):
        run(pattern)
        assert covered(target) == 18


def test_an_index_of_bad_documents_does_not_stop_the_next(three, cli, monkeypatch):
    monkeypatch.setattr(write, "FAILURE_BUDGET", 20)
    pattern, first, bad, last = three
    for owner in (first, last):
        owner.put(papers(60))
    bad.request("DELETE")
    bad.create({"dynamic": False}).put({str(n): {"text": {"a": 1}} for n in range(60)})
    result = cli("run", pattern)
    assert result.exit_code == 1 and f'Stopped in "{bad.name}"' in result.stderr
    assert covered(last) == 60


def test_a_watch_goes_on_past_a_failing_index_and_comes_back_to_it(
    three, faulty, watching, monkeypatch
):
    monkeypatch.setattr(running, "LOOK_AROUND_SECONDS", 0.5)
    pattern, _, bad, last = three
    with refusing(bad, faulty), watching(pattern) as outcome:
        eventually(lambda: covered(last) == 6)
        last.put(papers(1, first=6))
        eventually(lambda: covered(last) == 7)
        assert covered(bad) == 0
        faulty.rule = lambda exchange: exchange.forward()
        eventually(lambda: covered(bad) == 6)
        last.put(papers(1, first=7))
        eventually(lambda: covered(last) == 8)
    assert outcome.result().error == ""


def test_no_command_needs_expensive_queries(lone_index, run, cli):
    owner, cluster = lone_index.put(papers(12)), lone_index.cluster
    run(owner)
    (tally,) = tally_keywords([["heat pump"]], ["en"])
    records.put_keyword_records(cluster, "hal", {"1": tally})
    commands = [
        ("run", owner.name, "--full"),
        ("stats", owner.name),
        ("doctor", owner.name),
        ("failures", owner.name, "--retry"),
        ("runs", owner.name),
        ("facets", owner.name, "--prefix", "sol"),
        ("search", owner.name, "solar cell"),
        ("curate", "block", owner.name, "solar cell"),
    ]

    def allow(value):
        body = {"persistent": {"search.allow_expensive_queries": value}}
        cluster.request("PUT", "/_cluster/settings", body=body)

    allow(False)
    try:
        results = [cli(*command) for command in commands]
        imported = snapshots.current_snapshot(cluster, owner.name).census.imported
        results.append(cli("undo", owner.name))
    finally:
        allow(None)
    assert [result.stderr for result in results if result.exit_code] == []
    assert (imported, covered(owner)) == (1, 0)


def test_a_run_that_starts_during_an_undo_comes_wholly_after_it(lone_index, run, caplog):
    caplog.set_level("INFO", "indexer")
    owner, cluster, runs = lone_index.put(two_texts(6)), lone_index.cluster, []
    run_job(Job(owner.name, BODY))

    def start_a_run(*_):
        if not runs:
            runs.append(thread.submit(run_job, job_for(cluster, owner.name)))
            eventually(lambda: "Waiting for run undo" in caplog.text)

    with ThreadPoolExecutor(1) as thread:
        undo(cluster, owner.name, start_a_run)
    assert runs[0].result().counts.written == 6
    assert saved_job(cluster, owner.name).fields == BODY and sampled(cluster, owner.name) == 6
    assert run(owner)["read"] == 0


def test_a_run_does_not_redo_what_an_undo_removed_between_its_rounds(lone_index, monkeypatch):
    owner, one_round = lone_index.put(papers(6)), running.Rounds.bring_up_to

    def round_and_undo(rounds, shards):
        counts = one_round(rounds, shards)
        undo(owner.cluster, owner.name)
        return counts

    monkeypatch.setattr(running.Rounds, "bring_up_to", round_and_undo)
    with pytest.raises(KeytermsError, match="undone"):
        run_job(Job(owner.name))
    assert covered(owner) == 0 and saved_job(owner.cluster, owner.name) is None


@pytest.mark.parametrize("moment", ["/_stats/docs", "/_bulk"])
def test_fields_that_are_saved_while_a_run_starts_hold(papers_index, faulty, moment):
    owner, cluster = papers_index.put(two_texts(3)), papers_index.cluster
    save_job(cluster, Job(owner.name))
    saved = threading.Event()

    def rule(exchange):
        is_ours = moment != "/_bulk" or exchange.writes_to(state_name(cluster, "jobs"))
        if exchange.endpoint.endswith(moment) and is_ours and not saved.is_set():
            saved.set()
            save_job(cluster, Job(owner.name, BODY))
        return exchange.forward()

    faulty.rule = rule
    run_job(job_for(cluster, owner.name))
    assert saved.is_set() and saved_job(cluster, owner.name).fields == BODY
    assert {terms[0] for terms in owner.terms().values()} == {"heat pump"}


def test_a_job_keeps_each_change_and_the_indices_that_it_was_run_on(papers_index):
    owner, cluster = papers_index.create(), papers_index.cluster
    uuid = owner.request("GET", "_settings")[owner.name]["settings"]["index"]["uuid"]
    first_release = {"index": "alias", "fields": {}, "into": "", "uuids": [uuid], "parts": ["a"]}
    cluster.request(
        "PUT", path(cluster.state_index("jobs"), "_doc", digest("alias")), body=first_release
    )
    read = job_for(cluster, "alias")
    save_job(cluster, read, {"b": "successor"})
    save_job(cluster, replace(read, fields=BODY))
    assert save_job(cluster, replace(read, into="out")) == Job("alias", BODY, "out")
    assert indices_run(cluster, "alias") == {owner.name, "successor"}


def test_a_watch_removes_a_blocked_label_that_the_owner_brings_back(
    papers_index, run, cli, watching
):
    owner = papers_index.put(papers(12))
    run(owner)
    old = owner.sources()["5"]

    def labels():
        return owner.sources()["5"]["keyterms"]["labels"]

    assert "solar cell" in labels()
    with watching(owner.name):
        owner.put(papers(1, first=12))
        eventually(lambda: covered(owner) == 13)
        assert cli("curate", "block", owner.name, "solar cell").exit_code == 0
        for first in (13, 14):  # the watch is past the block, and has mended all that it knows of
            owner.put(papers(1, first=first))
            eventually(lambda n=first: covered(owner) == n + 1)
        owner.put({"5": old})
        eventually(lambda: "solar cell" not in labels(), 20)


def test_a_watch_waits_for_an_empty_index_to_get_records_and_then_text(papers_index, watching):
    owner = papers_index.create()

    with watching(owner.name) as outcome:
        eventually(lambda: outcome.done() or saved_job(owner.cluster, owner.name))
        owner.put({"0": {"n": 0}})
        eventually(lambda: outcome.done() or owner.sources()["0"].get("keyterms"))
        owner.edit("0", text=text_on("heat pump"))
        eventually(lambda: outcome.done() or covered(owner))
    assert outcome.result().status == "stopped" and owner.terms()["0"][0] == "heat pump"

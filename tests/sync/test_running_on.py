"""Watching, stopping, leases and workers."""

import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

from indexer.cluster import blobs
from indexer.cluster.documents import Interrupted
from indexer.errors import KeytermsError
from indexer.ranking.model import Model
from indexer.statistics.extractors import MODEL, store_model
from indexer.stored.jobs import Job
from indexer.sync import leases, pipeline, sweep
from indexer.sync import run as running
from indexer.sync.feed import Cursor
from indexer.sync.history import list_runs
from tests.sync.owner import eventually, papers, text_on


def covered(owner):
    owner.request("POST", "_refresh")
    return sum(map(bool, owner.terms().values()))


def run_in_python(owner, name=None, **options):
    settings = owner.cluster.settings.model_copy(update=options.pop("settings", {}))
    return running.run_index(settings, owner.cluster, Job(name or owner.name), **options)


def test_a_watch_follows_changes_an_outage_and_a_new_index(
    papers_index, faulty, watching, cli, monkeypatch
):
    monkeypatch.setenv("KEYTERMS_RETRY_SECONDS", "0")
    owner, requests = papers_index.put(papers(3)), []

    def noted(exchange):
        requests.append(exchange.endpoint)
        return exchange.forward()

    faulty.rule = noted
    with watching(owner.name) as outcome:
        eventually(lambda: covered(owner) == 3)
        eventually(lambda: requests[-3:] == [f"/{owner.name}/_stats/docs"] * 3)

        faulty.rule = lambda exchange: requests.append("dropped")
        owner.edit("0", text=text_on("heat pump"))
        eventually(lambda: "dropped" in requests)
        faulty.rule = noted
        eventually(lambda: owner.terms()["0"][0] == "heat pump")

        owner.request("DELETE")
        owner.put({"new": {"text": text_on("steam engine")}})
        eventually(lambda: owner.terms()["new"])

        assert cli("undo", owner.name).exit_code == 0
        with pytest.raises(KeytermsError, match="undone"):
            outcome.result(60)
    assert covered(owner) == 0


def test_a_watch_outlasts_an_outage_in_its_first_round(papers_index, faulty, watching, monkeypatch):
    monkeypatch.setenv("KEYTERMS_RETRY_SECONDS", "0")
    owner, outages = papers_index.put(papers(3)), [503]

    def rule(exchange):
        if outages and exchange.writes_to(owner.name):
            return exchange.refuse(outages.pop())
        return exchange.forward()

    faulty.rule = rule
    with watching(owner.name) as outcome:
        eventually(lambda: outcome.done() or covered(owner) == 3)
        assert not outcome.done() and not outages


def test_a_watch_that_may_not_write_ends_at_once(papers_index, faulty, watching):
    owner, denied = papers_index.put(papers(3)), (403, {"type": "security_exception"})
    faulty.rule = lambda e: (
        e.refuse_items(lambda _: denied) if e.writes_to(owner.name) else e.forward()
    )
    with watching(owner.name) as outcome, pytest.raises(KeytermsError, match="privilege"):
        outcome.result(60)


def test_a_run_waits_for_a_shard_of_ours_that_is_recovering(papers_index, faulty, run):
    owner, failed = papers_index.put(papers(3)), set()
    recovering = {"docs": [{"error": {"type": "no_shard_available_action_exception"}}]}

    def rule(exchange):
        reply = exchange.forward()
        if not exchange.endpoint.endswith("/_mget") or exchange.endpoint in failed:
            return reply
        failed.add(exchange.endpoint)
        return replace(reply, body=json.dumps(recovering).encode())

    faulty.rule = rule
    assert run(owner, "--into", owner.name + "-out")["written"] == 3
    assert len(failed) >= 2


def test_a_watch_keeps_its_model_past_a_damaged_one_and_takes_up_a_new_one(
    lone_index, watching, cli, monkeypatch, caplog
):
    monkeypatch.setattr(running, "LOOK_AROUND_SECONDS", 0.2)
    owner, packaged = lone_index.put(papers(2)), Model.packaged()

    def fingerprints():
        return {source["keyterms"]["fingerprint"] for source in owner.sources().values()}

    with watching(owner.name):
        eventually(lambda: covered(owner) == 2)
        blobs.put_blob(owner.cluster, MODEL, packaged.to_bytes()[:1000])
        owner.put(papers(1, first=2))
        eventually(lambda: covered(owner) == 3)
        assert "cut short" in caplog.text and "cut short" in cli("run", owner.name).stderr

        old = fingerprints()
        store_model(owner.cluster, another(packaged))
        eventually(lambda: fingerprints().isdisjoint(old))


def another(model):
    passes = model.passes[model.style]
    halved = replace(passes.first, values=passes.first.values / 2)
    return replace(model, passes={**model.passes, model.style: passes._replace(first=halved)})


def test_a_watch_follows_deletions_into_its_target_a_slice_at_a_time(
    papers_index, watching, run, monkeypatch
):
    monkeypatch.setattr(sweep, "PAGE", 10)
    monkeypatch.setattr(sweep, "SLICE_SECONDS", 0)
    owner, target = papers_index.put(papers(20)), papers_index.other("-out")
    run(owner, "--into", target.name)
    with watching(owner.name):
        owner.delete("0", "19")
        eventually(lambda: target.terms().keys() == owner.terms().keys())


def test_a_watch_ends_rather_than_fight_a_run_with_other_settings(papers_index, watching, run):
    owner = papers_index.put(papers(2))
    with watching(owner.name) as outcome:
        eventually(lambda: covered(owner) == 2)
        run(owner, "--top", 1)
        with pytest.raises(KeytermsError, match="other settings"):
            outcome.result(60)


def test_two_runs_at_once_never_read_the_same_document(papers_index):
    alias = papers_index.name + "-alias"
    owner = papers_index.create(aliases={alias: {}}, number_of_shards=2).put(papers(400))
    with ThreadPoolExecutor() as threads:
        runs = list(threads.map(lambda name: run_in_python(owner, name), [owner.name, alias]))
    assert sorted(run.counts.read for run in runs) == [0, 400]
    assert covered(owner) == 400


def test_a_holder_that_was_held_up_cannot_save_over_its_successor(papers_index, monkeypatch):
    monkeypatch.setattr(leases, "LAPSE_SECONDS", 0.3)
    cluster, key = papers_index.cluster, papers_index.name
    paused, successor = leases.Holding(cluster, "paused"), leases.Holding(cluster, "successor")
    for holding in (paused, successor):
        holding.acquire([key], lambda _: True, threading.Event())
    paused.leases[key].cursors["shard"] = Cursor(written=99)
    with pytest.raises(Interrupted):
        paused.check()
    stored = leases.read_leases(cluster, [key])[key]
    assert (stored.holder, stored.cursors) == ("successor", {})


def test_a_run_that_is_stopped_or_killed_is_continued_by_the_next(
    papers_index, spawn, run, monkeypatch
):
    owner = papers_index.put(papers(400))
    run_in_python(owner)

    def interrupted(number):
        owner.put(papers(400))
        process = spawn("indexer", "run", owner.name, "--json", "--rate", 150)
        eventually(lambda: covered(owner))
        os.killpg(process.pid, number)
        return process, *process.communicate()

    process, output, log = interrupted(signal.SIGINT)
    stopped = json.loads(output)
    assert (process.returncode, stopped["status"]) == (1, "stopped") and "Traceback" not in log
    assert stopped["written"] == covered(owner) < 400
    assert run(owner)["read"] == 400 - stopped["written"]

    interrupted(signal.SIGKILL)
    monkeypatch.setattr(leases, "LAPSE_SECONDS", 1.0)
    assert run(owner)["written"] > 0
    assert covered(owner) == 400
    statuses = [run.status for run in list_runs(owner.cluster, owner.name)]
    assert statuses == ["finished", "running", "finished", "stopped", "finished"]


def test_sigterm_ends_a_watch_cleanly(papers_index, spawn):
    owner = papers_index.put(papers(2))
    process = spawn("indexer", "run", owner.name, "--watch")
    eventually(lambda: covered(owner) == 2)
    process.terminate()
    output, _ = process.communicate()
    assert process.returncode == 0 and "2 written" in output


def test_worker_processes_give_what_one_thread_gives(papers_index, monkeypatch):
    one, many = (papers_index.other(suffix).put(papers(900)) for suffix in ("-1", "-2"))
    run_in_python(one, settings={"workers": 1})
    monkeypatch.setattr(pipeline, "WORTH_PROCESSES", 0)
    monkeypatch.setattr(pipeline, "ENOUGH_TO_JUDGE", 0)
    monkeypatch.setattr(pipeline, "SPARE_CORES", 0)
    others, children = set(psutil.Process().children()), set()

    def note_children(_):
        children.update(set(psutil.Process().children()) - others)

    run = run_in_python(many, settings={"workers": 2}, progress=note_children)
    assert run.counts.written == 900 and len(children) >= 2
    terms = [{id: s["keyterms"]["terms"] for id, s in o.sources().items()} for o in (one, many)]
    assert terms[0] == terms[1]


def test_a_run_on_dask_outlives_a_worker(papers_index, faulty, spawn, run):
    distributed = pytest.importorskip("distributed")
    owner, killed, logins = papers_index.put(papers(600)), [], set()
    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as dask, distributed.Client(dask) as client:
        worker = ("worker", dask.scheduler_address, "--no-nanny", "--no-dashboard", "--nthreads", 1)
        workers = {
            name: spawn("dask", *worker, "--host", "127.0.0.1", "--name", name) for name in "ab"
        }
        client.wait_for_workers(2, timeout=120)

        def kill_one_that_is_busy(exchange):
            if exchange.writes_to(owner.name):
                logins.add({k.lower(): v for k, v in exchange.headers.items()}.get("authorization"))
            if exchange.writes_to(owner.name) and not killed:
                busy = next(address for address, tasks in client.processing().items() if tasks)
                killed.append(workers[client.scheduler_info()["workers"][busy]["name"]])
                killed[0].kill()
            return exchange.forward()

        faulty.rule = kill_one_that_is_busy
        assert run(owner, "--dask", dask.scheduler_address, "--api-key", "secret")["failed"] == 0
    assert killed[0].wait() == -signal.SIGKILL
    assert logins == {None}, "the run's own credentials stay with it"
    assert covered(owner) == 600

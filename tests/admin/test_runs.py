from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from threading import Barrier

from indexer import Index
from indexer.cluster import path
from indexer.schedules import scheduler
from indexer.schedules.schedule import list_schedules
from indexer.sync.history import list_runs
from tests.admin.harness import eventually
from tests.relay.server import forward, serving
from tests.sync.owner import Owner, papers, swap


def overdue(server, cluster, index, days=3):
    """An hourly schedule, as it stands after no server has run for some days."""
    id = server.api.post("/api/schedules", json={"index": index, "every": "1h"}).json["id"]
    moved = {"doc": {"next_run": (datetime.now(UTC) - timedelta(days)).isoformat()}}
    target = path(cluster.state_index("schedules"), "_update", id)
    cluster.request("POST", target, params={"refresh": True}, body=moved)
    return id


def start(server, index):
    return server.api.post("/api/runs", json={"index": index})


def test_a_missed_schedule_fires_once_among_restarted_servers(
    server, start_server, settings, cluster, added, monkeypatch
):
    overdue(server, cluster, added)
    pair, together, claim = (
        [start_server(settings), start_server(settings)],
        Barrier(2),
        scheduler.claim,
    )

    def claim_together(*arguments):
        together.wait(60)
        return claim(*arguments)

    monkeypatch.setattr(scheduler, "claim", claim_together)
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda each: each.look(), pair))
    for each in pair:
        each.wait_for_runs()
        each.look()
        assert not each.service.runner.active()
    (run,) = list_runs(cluster)
    assert (run.trigger, run.status, run.counts.written) == ("schedule", "finished", 40)
    (schedule,) = list_schedules(cluster)
    assert timedelta(minutes=55) < schedule.next_run - datetime.now(UTC) <= timedelta(hours=1)


def test_a_schedule_waits_its_turn_and_outlives_a_lost_reply_and_a_killed_run(
    server, start_server, settings, cluster, cluster_url, added
):
    id, lost = overdue(server, cluster, added), []

    def lose_the_first_claims_reply(sent):
        reply = forward(cluster_url, sent)
        if "/_bulk" in sent.target and id.encode() in sent.body and not lost:
            return lost.append(sent)
        return reply

    with serving(lose_the_first_claims_reply) as url:
        flaky = start_server(settings.model_copy(update={"url": url}))
        runner, manual = flaky.service.runner, start(flaky, added).json["id"]
        flaky.look()
        assert not lost and start(flaky, added).status_code == 409
        runner.find(manual).process.kill()
        flaky.wait_for_runs()
        killed = flaky.api.get(f"/api/runs/{manual}").json
        assert killed["status"] == "failed" and "ended unexpectedly" in killed["error"]
        flaky.look()
        assert lost and runner.active()[added].run.trigger == "schedule"
        runner.active()[added].process.kill()


def test_an_aliass_schedule_goes_on_after_a_swap(server, cluster, index):
    alias = f"{index}-live"
    old = Owner(cluster, index).create(aliases={alias: {}}).put(papers(3))
    Index.open(alias).run()
    Index.open(alias).block("wind turbine")
    new = old.other("-2").put(papers(3))
    Index.open(new.name).run(like=alias)
    swap(alias, old, new)
    old.request("DELETE")
    new.put(papers(3, first=6))
    overdue(server, cluster, alias)
    server.look()
    server.wait_for_runs()
    run = list_runs(cluster, alias)[0]
    assert (run.trigger, run.status, run.counts.written) == ("schedule", "finished", 3)
    assert new.terms()["8"] and "wind turbine" not in new.terms()["8"]


def test_a_paused_schedule_does_not_fire_nor_one_of_an_undone_index(server, cluster, cli, added):
    address = f"/api/schedules/{overdue(server, cluster, added)}"
    assert server.api.patch(address, json={"paused": True}).json["next_times"] == []
    server.look()
    assert len(server.api.patch(address, json={"paused": False}).json["next_times"]) == 3
    server.look()
    assert not server.service.runner.active()
    overdue(server, cluster, added)
    assert len(list_schedules(cluster)) == 1
    assert cli("undo", added).exit_code == 0
    server.look()
    assert not server.service.runner.active() and not list_schedules(cluster)


def test_a_schedule_of_another_server_fires_on_time_with_no_further_look(
    server, start_server, settings, cluster, added, monkeypatch
):
    monkeypatch.setattr(scheduler, "LOOK_SECONDS", 3600)
    other = start_server(settings)
    saved = server.api.post("/api/schedules", json={"index": added, "every": "5s"}).json
    other.service.scheduler.start()
    run = eventually(other.service.runner.active, seconds=60)[added].run
    assert run.trigger == "schedule"
    assert run.started >= datetime.fromisoformat(saved["next_times"][0])
    assert list_schedules(cluster)[0].next_run > datetime.fromisoformat(saved["next_times"][0])


def test_a_run_shows_its_progress_and_stops_when_cancelled(start_server, settings, added):
    slow = start_server(settings.model_copy(update={"rate": 4}))
    address = f"/api/runs/{start(slow, added).json['id']}"
    eventually(lambda: slow.api.get(address).json["progress"]["done"])
    admin = slow.admin()
    assert admin.get(f"/indices/{added}").page.xpath("//progress/@max") == ["40"]
    admin.post(address.removeprefix("/api") + "/cancel")
    slow.wait_for_runs()
    run = slow.api.get(address).json
    assert run["status"] == "stopped" and run["written"] < 40 and run["progress"] is None
    assert slow.api.post(f"{address}/cancel").status_code == 409


def test_failed_documents_are_listed_and_can_be_retried(server, cluster, cli, index):
    cluster.create_index(index, {"mappings": {"dynamic": False}})
    for id, text in (("good", "Zeolite membranes filter flue gas."), ("bad", {"body": "x"})):
        cluster.request("PUT", path(index, "_doc", id), body={"text": text})
    assert cli("run", index).exit_code == 1
    admin = server.admin()
    assert 'The field "text" holds an object' in admin.get(f"/indices/{index}").words
    assert server.api.get(f"/api/indices/{index}/failures").json["total"] == 1
    cluster.request("PUT", path(index, "_doc", "bad"), body={"text": "Lithium batteries."})
    admin.post(f"/indices/{index}/runs", mode="retry")
    server.wait_for_runs()
    page = admin.get(f"/indices/{index}").words
    assert list_runs(cluster)[0].mode == "retry"
    assert "2 of 2" in page and "Failed documents" not in page

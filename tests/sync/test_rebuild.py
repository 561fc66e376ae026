"""An index that is rebuilt, or whose documents are indexed again, keeps its labels and rules."""

import json

from indexer import Index
from indexer.stored.jobs import current_jobs, saved_job
from tests.sync.owner import SUBJECTS, papers, swap, text_on

STRICT = {"dynamic": "strict", "properties": {"body": {"type": "text"}}}


def bodies(subjects, first=0):
    return {str(n): {"body": text_on(subject)} for n, subject in enumerate(subjects, first)}


def objects(owner):
    return {id: source["keyterms"] for id, source in owner.sources().items()}


def test_a_rebuild_keeps_every_object_through_the_swap(papers_index, cli, run):
    alias, old = papers_index.name + "-live", papers_index
    documents = bodies(SUBJECTS)
    old.create(STRICT, aliases={alias: {}}).put(documents)
    advice = f"keyterms run NEW_INDEX --like {alias}"
    assert advice in cli("run", alias, "--field", "text=body").stderr
    assert advice in cli("doctor", alias).stdout
    live = Index.open(alias)
    live.block("wind turbine")
    documents |= bodies(["solar cell", "heat pump"] * 10, 100)
    run(old.put({id: documents[id] for id in list(documents)[6:]}).other("-live"))
    before, facets = objects(old), live.facets()
    assert live.enrich(documents["5"])["terms"] != before["5"]["terms"]  # the statistics have moved

    old.put(documents)
    assert live.facets().values == []
    assert run(alias)["written"] == len(documents) and objects(old) == before

    first = old.other("-1").create(STRICT)
    assert "is not one" in cli("run", first.name, "--like", alias + "x").stderr
    assert (
        "Leave out --field"
        in cli("run", first.name, "--like", alias, "--field", "title=body").stderr
    )
    run(first, "--like", old.name)  # only its alias has been run
    assert Index.open(first.name).enrich(documents["5"]) == live.enrich(documents["5"])
    first.put(old.sources())
    assert run(first)["written"] == 0
    swap(alias, old, first)
    assert run(alias)["written"] == 0 and live.facets() == facets

    second = old.other("-2").create(STRICT).put(documents)
    run(second, "--field", "text=body")
    run(second, "--like", alias)
    assert objects(second) == before
    live.block("heat pump")
    swap(alias, first, second)
    assert {"heat pump", "wind turbine"}.isdisjoint(value.label for value in live.facets().values)

    first.request("DELETE")
    second.request("DELETE")
    assert not any(job.index.startswith(old.name) for job in current_jobs(old.cluster))
    third = old.other("-3").create(STRICT).put(documents)
    run(third, "--like", second.name)
    assert objects(third)["5"] == before["5"] and len(Index.open(third.name).rules()) == 2
    assert saved_job(old.cluster, first.name) is None and saved_job(old.cluster, alias)


def test_an_index_that_met_our_objects_before_our_mapping_is_taken_over(papers_index, cli, run):
    alias, old = papers_index.name + "-live", papers_index
    run(old.create(aliases={alias: {}}).put(papers(12)).other("-live"))
    live = Index.open(alias)

    def shown():
        hits = live.search("solar cell").hits
        return (
            live.facets(),
            live.facets(labels="solar cells"),
            live.facets(prefix="zeo"),
            {hit.id for hit in hits},
        )

    before = shown()
    dynamic = old.other("-dynamic").put(old.sources())
    swap(alias, old, dynamic)
    assert shown() == before
    assert run(alias)["written"] == 0 and shown() == before
    assert "keyterms.labels.keyword" in cli("doctor", alias).stdout
    dynamic.put(papers(1, 12))
    assert run(alias)["written"] == 1
    assert live.block("zeolite membrane").documents == 3
    assert "zeolite membrane" not in [value.label for value in live.facets().values]

    before = live.facets()
    unmapped = old.other("-unmapped").create({"dynamic": False}).put(dynamic.sources())
    swap(alias, dynamic, unmapped)
    assert run(alias)["written"] == 13 and live.facets() == before

    template = json.loads(cli("template").stdout)["template"]
    with old.template("-ready*", template=template):
        ready = old.other("-ready").put(unmapped.sources())
    swap(alias, unmapped, ready)
    assert live.facets() == before and ready.matches("en") == 0


def test_an_index_run_with_into_stays_untouched_when_its_job_is_lost(lone_index, cli, run):
    owner, target = lone_index.put(papers(3)), lone_index.name + "-out"
    run(owner, "--into", target)
    owner.cluster.request("DELETE", f"/{owner.cluster.settings.state_prefix}-jobs")
    result = cli("run", owner.name)
    assert result.exit_code == 2 and f"--into {target}" in result.stderr
    assert owner.sources() == papers(3)
    assert run(owner, "--into", target)["written"] == 0

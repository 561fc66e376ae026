"""`undo`, also of what an owner has re-indexed."""

import json

import pytest

from indexer.cluster import Action
from indexer.stored.keyterms import MAPPING
from tests.sync.owner import papers


def test_undo_gives_the_documents_back_and_removes_our_state(lone_index, cli, run):
    documents = {id: source | {"keywords": ["a b", "c"]} for id, source in papers(30).items()}
    owner = lone_index.create({"dynamic": False}, number_of_shards=2).put(documents, routing="r")
    owner.cluster.bulk([Action("index", owner.name, "bad", {"text": {"a": 1}})])
    run(owner, exit_code=1)

    assert "30 documents" in cli("undo", owner.name).stdout
    assert owner.sources() == documents | {"bad": {"text": {"a": 1}}}
    state = f"/{owner.cluster.settings.state_prefix}-*"
    owner.cluster.request("POST", f"{state}/_refresh?expand_wildcards=all")
    assert (
        owner.cluster.request("GET", f"{state}/_search?expand_wildcards=all")["hits"]["hits"] == []
    )
    assert run(owner, exit_code=1)["written"] == 30


def reindexed(owner, run, mappings):
    """Another index, into which the owner has copied documents that had key-terms."""
    run(owner.put(papers(3)))
    new = owner.other("-new").create(mappings).put(owner.sources())
    assert all(new.terms().values())
    return new


@pytest.mark.parametrize("mappings", [{}, {"dynamic": False}])
def test_undo_removes_our_objects_that_were_reindexed_and_no_others(
    papers_index, cli, run, mappings
):
    new = reindexed(papers_index, run, mappings)
    extended = new.sources()["0"]["keyterms"] | {"note": "mine"}
    theirs = {"a": {"keyterms": {"format": 1, "labels": ["mine"]}}, "b": {"keyterms": extended}}
    new.put(theirs)
    assert "3 documents" in cli("undo", new.name).stdout
    assert new.sources() == papers(3) | theirs


def test_undo_removes_reindexed_objects_that_came_before_our_mapping(papers_index, cli, run):
    new = reindexed(papers_index, run, {"dynamic": False})
    new.request("PUT", "_mapping", body=MAPPING)
    assert "3 documents" in cli("undo", new.name).stdout
    assert new.sources() == papers(3)


def test_undo_keeps_external_versions(papers_index, cli, run):
    source = reindexed(papers_index, run, {}).sources()["0"]
    new = papers_index.other("-versioned").create({"dynamic": False})
    new.put_text("0", json.dumps(source), version=3, version_type="external")
    assert "1 document" in cli("undo", new.name).stdout
    assert [(hit["_version"], hit["_source"]) for hit in new.hits()] == [(3, papers(1)["0"])]


def test_undo_of_into_names_the_reindexed_objects_that_it_leaves(papers_index, cli, run):
    new = reindexed(papers_index, run, {})
    before = new.state()
    run(new, "--into", papers_index.name + "-out")
    assert "run undo again" in cli("undo", new.name).stderr
    assert new.state() == before
    cli("undo", new.name)
    assert new.sources() == papers(3)


def test_undo_refuses_a_reindexed_index_that_a_write_would_harm(papers_index, cli, run):
    new = reindexed(papers_index, run, {"_source": {"excludes": ["n"]}})
    before = new.state()
    result = cli("undo", new.name)
    assert result.exit_code == 1 and '"n" out of _source' in result.stderr
    assert new.state() == before


def test_undo_names_the_index_that_its_alias_has_left(papers_index, cli, run):
    alias = papers_index.name + "-live"
    old = papers_index.create(aliases={alias: {}}).put(papers(2))
    new = old.other("-new").put(papers(3))
    run(alias)
    swap = [
        {"remove": {"index": old.name, "alias": alias}},
        {"add": {"index": new.name, "alias": alias}},
    ]
    old.cluster.request("POST", "/_aliases", body={"actions": swap})
    run(alias)

    result = cli("undo", alias)
    assert result.exit_code == 1 and f"keyterms undo {old.name}\n" in result.stderr
    assert new.sources() == papers(3)
    assert cli("undo", old.name).exit_code == 0
    assert old.sources() == papers(2)


@pytest.mark.parametrize("obstacle", ["closed", "read-only"])
def test_undo_of_a_pattern_does_what_it_can_and_names_the_rest(papers_index, cli, run, obstacle):
    one, two = (papers_index.other(suffix).put(papers(2)) for suffix in ("-1", "-2"))
    pattern = papers_index.name + "-*"
    run(pattern)

    def obstruct(on):
        if obstacle == "closed":
            one.request("POST", "_close" if on else "_open")
        else:
            one.request("PUT", "_settings", body={"index.blocks.write": on})

    obstruct(True)
    result = cli("undo", pattern)
    assert result.exit_code == 1 and one.name in result.stderr
    assert two.sources() == papers(2)
    obstruct(False)
    assert cli("undo", pattern).exit_code == 0
    assert one.sources() == papers(2)

"""`undo`, also of what an owner has re-indexed."""

import pytest

from indexer.cluster import Action
from indexer.sync.payload import MAPPING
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


def reindexed(owner, run, mappings, **options):
    """Another index, into which the owner has copied documents that had key-terms."""
    run(owner.put(papers(3)))
    new = owner.other("-new").create(mappings)
    body = {"source": {"index": owner.name}, "dest": {"index": new.name, **options}}
    owner.cluster.request("POST", "/_reindex", params={"refresh": True}, body=body)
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


def test_undo_sees_external_versions_that_only_their_sum_betrays(papers_index, cli, run):
    source = reindexed(papers_index, run, {}).sources()["0"]
    new = papers_index.other("-versioned").create({"dynamic": False})
    for id, version in enumerate((1, 1, 3, 3, 3)):
        params = {"version": version, "version_type": "external"}
        new.request("PUT", "_doc", str(id), params=params, body=source)
    before = new.state()
    assert "external versions" in cli("undo", new.name).stderr
    assert new.state() == before


def test_undo_of_into_names_the_reindexed_objects_that_it_leaves(papers_index, cli, run):
    new = reindexed(papers_index, run, {})
    before = new.state()
    run(new, "--into", papers_index.name + "-out")
    assert "run undo again" in cli("undo", new.name).stderr
    assert new.state() == before
    cli("undo", new.name)
    assert new.sources() == papers(3)


@pytest.mark.parametrize(
    ("mappings", "options", "cause"),
    [
        ({"_source": {"excludes": ["n"]}}, {}, '"n" out of _source'),
        ({}, {"version_type": "external"}, "external versions"),
    ],
)
def test_undo_refuses_a_reindexed_index_that_an_update_would_harm(
    papers_index, cli, run, mappings, options, cause
):
    new = reindexed(papers_index, run, mappings, **options)
    before = new.state()
    result = cli("undo", new.name)
    assert result.exit_code == 1
    assert cause in result.stderr and "Nothing was removed" in result.stderr
    assert new.state() == before

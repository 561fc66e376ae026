from concurrent.futures import ThreadPoolExecutor

import pytest

from indexer.cluster import Action, Refusal, path
from indexer.errors import KeytermsError, UsageError


def test_bulk_gives_each_action_its_own_outcome(cluster, index):
    cluster.create_index(index, {"mappings": {"properties": {"n": {"type": "integer"}}}})
    outcomes = cluster.bulk(
        [
            Action("index", index, "a/b?c#d", {"n": 1}),
            Action("create", index, "a/b?c#d", {"n": 2}),
            Action("index", index, "bad", {"n": "many"}),
            Action("update", index, "missing", {"doc": {"n": 3}}),
        ],
        params={"refresh": True},
    )
    assert [outcome.status for outcome in outcomes] == [201, 409, 400, 404]
    assert "many" in outcomes[2].reason
    assert cluster.request("GET", path(index, "_doc", "a/b?c#d"))["_source"] == {"n": 1}


def test_a_lone_surrogate_and_a_huge_integer_survive_a_round_trip(cluster, index):
    source = {"title": "half \ud800 a pair", "serial": 2**70}
    cluster.create_index(index, {"mappings": {"dynamic": False}})
    cluster.bulk([Action("index", index, "1", source)], params={"refresh": True})
    assert cluster.search(index, {})["hits"]["hits"][0]["_source"] == source


def test_a_missing_index_is_named_with_the_way_out(cluster, index):
    with pytest.raises(Refusal, match=f'no index "{index}"(.|\n)*keyterms load'):
        cluster.search(index, {})
    assert cluster.search(index, {}, allow=(404,)) is None


def test_an_empty_name_never_means_every_index(cluster):
    with pytest.raises(UsageError):
        cluster.search("", {})


def test_state_indices_are_made_on_first_use_and_hidden_from_patterns(cluster):
    name = cluster.state_index("runs", create=False)
    assert cluster.request("HEAD", path(name), allow=(404,)) is None
    with ThreadPoolExecutor(4) as racers:
        assert set(racers.map(cluster.state_index, ["runs"] * 4)) == {name}
    assert cluster.request("HEAD", path(name))
    assert cluster.request("GET", path(f"{name[:-1]}*", "_search"))["_shards"]["total"] == 0


@pytest.mark.parametrize(("meta", "said"), [({"format": 99}, "newer"), ({}, "STATE_PREFIX")])
def test_a_state_index_that_is_newer_or_not_ours_is_refused(cluster, meta, said):
    cluster.create_index(f"{cluster.settings.state_prefix}-runs", {"mappings": {"_meta": meta}})
    with pytest.raises(KeytermsError, match=said):
        cluster.state_index("runs")


def test_a_bulk_creates_no_index(cluster, index):
    actions = [Action("index", index, "1", {}), Action("update", index, "2", {"doc": {}})]
    assert {outcome.kind for outcome in cluster.bulk(actions)} == {"index_not_found_exception"}
    assert cluster.request("HEAD", path(index), allow=(404,)) is None

from indexer.cluster import Action, path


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

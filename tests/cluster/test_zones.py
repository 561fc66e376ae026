"""A real OpenSearch that demands a copy in each of three zones, as Amazon's standby domains do."""

from indexer.cluster import connect

ZONES = {
    "node.attr.zone": "a",
    "cluster.routing.allocation.awareness.attributes": "zone",
    "cluster.routing.allocation.awareness.force.zone.values": "a,b,c",
    "cluster.routing.allocation.awareness.balance": True,
}


def test_all_our_indices_can_be_created(make_node, cli):
    node = make_node(ZONES, heap="512m")
    url = node.start()
    for command in (["load", "papers", "examples/article.txt"], ["run", "papers", "--into", "out"]):
        result = cli(*command, "--url", url)
        assert result.exit_code == 0, result.stderr
    cluster = connect(node.settings())
    found = cluster.request("GET", "/_settings", params={"expand_wildcards": "all"})
    node.stop()
    assert {"papers", "out", "keyterms-jobs"} < found.keys()
    assert {entry["settings"]["index"]["auto_expand_replicas"] for entry in found.values()} == {
        "0-2"
    }

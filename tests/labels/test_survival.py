"""What a librarian decided holds, however the documents get their key-terms again."""

import pytest

from indexer.index import Index

SOURCE = {
    "title": "Zeolite membranes",
    "abstract": "Zeolite membranes separate gases. We made zeolite membranes on alumina tubes.",
    # These are labels whatever the model.
    "keywords": ["zeolite membranes", "alumina", "flue gas", "sieves", "tubes"],
}
EXPECTED = {"a": {"alumina", "Green chemistry"}, "b": {"alumina", "zeolite membranes"}}


@pytest.mark.parametrize("has_target", [False, True])
def test_hiding_publishing_and_one_documents_labels_survive(cluster, settings, index, has_target):
    def fill(name):
        for id in EXPECTED:
            cluster.request("PUT", f"/{name}/_doc/{id}", params={"refresh": True}, body=SOURCE)

    def into(name):
        return f"{name}-terms" if has_target else None

    def check(name):
        hits = cluster.search(into(name) or name, {})["hits"]["hits"]
        stored = {hit["_id"]: hit["_source"]["keyterms"] for hit in hits}
        assert {id: set(own["labels"]) for id, own in stored.items()} == EXPECTED
        assert all({"flue gas", "sieves"} <= set(own["hidden"]) for own in stored.values())

    fill(index)
    papers = Index(index, settings, cluster)
    papers.run(into=into(index))
    papers.remove_label("a", "ZEOLITE MEMBRANE")
    papers.add_label("a", "Green chemistry")
    papers.approve(["alumina", "zeolite membranes", "green chemistry", "flue gas"])
    papers.hide("flue gas")
    papers.publish(approved_only=True)
    check(index)
    papers.run(full=True)
    check(index)
    fill(index)
    papers.run()
    check(index)
    assert set(papers.enrich(SOURCE)["labels"]) == EXPECTED["b"]

    fill(rebuilt := f"{index}-rebuilt")
    Index(rebuilt, settings, cluster).run(like=index, into=into(rebuilt))
    check(rebuilt)

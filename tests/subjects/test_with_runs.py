import json

from indexer import Index
from indexer.cluster.blobs import list_blobs
from indexer.retrieval.filters import Filters
from indexer.subjects.store import copy_vocabulary
from tests.subjects import farming
from tests.subjects.farming import EX, THESAURUS


def stored(cluster, index):
    hits = cluster.search(index, {"size": 500})["hits"]["hits"]
    return {hit["_id"]: hit["_source"].get("keyterms") for hit in hits}


def outline(tree):
    return {f"{each['label']} {each['count']}": outline(each["narrower"]) for each in tree}


def test_a_vocabulary_from_setting_it_to_undo(settings, cluster, index, cli, saved):
    farm = Index(index, settings)
    farm.load(farming.documents())
    farm.run()
    assert "subjects" not in stored(cluster, index)["rice"]
    assert "has no vocabulary" in cli("facets", index, "--subject", "rice").stderr

    assert cli("vocabulary", "set", index, saved(THESAURUS)).exit_code == 0
    assert (farm.run().written, farm.run().written) == (4, 0)
    found = stored(cluster, index)
    (rice,) = found["rice"]["subjects"]
    assert rice == {"uri": f"{EX}rice", "label": "Rice", "score": rice["score"]}
    assert found["german"]["subject_labels"] == ["Rice"]
    assert found["rice"]["subject_tree"] == ["Rice", "Cereals", "Crops"]
    assert farm.subjects(farming.TEXTS["rice"]) == [tuple(rice.values())]

    def facets(*arguments):
        return json.loads(cli("facets", index, "--format", "json", *arguments).stdout)

    cereals = {"Cereals 3": {"Rice 2": {}, "Maize 1": {}}}
    assert outline(facets()["subjects"]) == {"Crops 3": cereals, "Cattle 1": {}}
    assert outline(facets("--subject", "getreide")["subjects"]) == cereals
    assert "· · Rice" in cli("facets", index).stdout
    assert 'no subject "rye"' in cli("facets", index, "--subject", "rye").stderr
    hits = farm.search("", Filters(subjects=("cereals",))).hits
    assert {hit.id for hit in hits} == {"rice", "maize", "german"}
    (only,) = farm.facets(within={"ids": {"values": ["cattle"]}}).subjects
    assert only.label == "Cattle"

    refused = cli("vocabulary", "set", index, saved(THESAURUS[:-20]))
    assert (refused.exit_code, "cut short" in refused.stderr) == (1, True)
    assert json.loads(cli("vocabulary", "show", index, "--json").stdout)["concepts"] == 8
    farm.block("delta")
    assert stored(cluster, index)["rice"]["subjects"] == [rice]

    farm.set_vocabulary(saved(THESAURUS), language="de")
    farm.run()
    assert stored(cluster, index)["rice"]["subject_tree"] == ["Reis", "Getreide", "Crops"]
    assert cli("vocabulary", "remove", index).exit_code == 0
    farm.run()
    assert not [key for key in stored(cluster, index)["rice"] if "subject" in key]

    farm.set_vocabulary(saved(THESAURUS))
    farm.run()
    farm.undo()
    assert farm.vocabulary() is None
    assert list_blobs(cluster) == []


def test_a_run_learns_when_examples_arrive_and_a_copy_keeps_that(settings, cluster, index, saved):
    farm = Index(index, settings)
    farm.load([farming.about("aquaculture", "new")])
    farm.set_vocabulary(saved(THESAURUS))
    farm.run(into=f"{index}-copies")
    assert stored(cluster, f"{index}-copies")["aquaculture-new"]["subject_labels"] == ["Results"]

    farm.load(farming.examples())
    farm.run()
    found = stored(cluster, f"{index}-copies")
    assert farm.vocabulary().examples == 120
    assert found["aquaculture-new"]["subject_labels"] == ["Aquaculture"]
    assert found["cattle-0"]["subjects"][0] == {"uri": f"{EX}cattle", "label": "Cattle", "score": 1}
    blobs = list_blobs(cluster)
    assert (farm.run().written, list_blobs(cluster)) == (0, blobs)
    assert Index(f"{index}-copies", settings).facets(subjects="cereals").total == 40

    rebuilt = Index(f"{index}-rebuilt", settings)
    rebuilt.load([farming.about("cattle", "new")])
    copy_vocabulary(cluster, index, rebuilt.name)
    rebuilt.run()
    assert stored(cluster, rebuilt.name)["cattle-new"]["subject_labels"] == ["Cattle"]


def test_a_new_vocabulary_rewrites_only_what_it_affects_and_moves_no_label(
    settings, cluster, index, saved
):
    farm = Index(index, settings)
    farm.load(farming.documents())
    farm.run()
    farm.block("delta")
    farm.load(farming.examples(3))  # the statistics change
    farm.run()
    before = stored(cluster, index)
    farm.set_vocabulary(saved(THESAURUS))
    assert farm.run().written == len(before)
    for id, after in stored(cluster, index).items():
        assert {key: after[key] for key in before[id]} == before[id] | {
            "fingerprint": after["fingerprint"]
        }

    farm.set_vocabulary(saved(THESAURUS, "the same under another name"))
    assert farm.run().written == 0
    farm.set_vocabulary(saved(THESAURUS.replace('"Rice"@en', '"Oryza"@en')))
    assert (farm.run().written, farm.run().written) == (2, 0)
    assert stored(cluster, index)["rice"]["subject_labels"] == ["Oryza"]

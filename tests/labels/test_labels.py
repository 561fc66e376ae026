from concurrent.futures import ThreadPoolExecutor

from indexer.labels import assign as labels
from indexer.labels.automatic import MIN_DOCUMENTS
from indexer.labels.curation import settle


def test_variants_get_the_first_spelling_whichever_worker_meets_them(shelf):
    shelf.add("neural networks; waste water; tumour growth")
    shelf.add("Neural-Network; wastewater; tumor growth")
    shelf.add("NEURAL NETWORKS; waste-waters; Tumor Growth")
    assert shelf.labels() == [["neural networks", "waste water", "tumour growth"]] * 3


def test_a_batch_chooses_its_commonest_spelling_and_keeps_other_words_apart(shelf):
    shelf.add("recommender-system", "recommender systems", "recommender systems; animal; animation")
    assert shelf.facets() == {"recommender systems": 3, "animal": 1, "animation": 1}


def test_workers_that_race_agree_on_every_label(shelf, extraction):
    spellings = ["topic{} maps", "topic{}-map", "topic{}map", "Topic{} Map"]

    def assign(spelling):
        batch = [extraction(spelling.format(number)) for number in range(200)]
        return [labelled.labels[0] for labelled in shelf.worker().assign(batch)]

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(assign, spellings))
    assert results == [results[0]] * 4
    assert [assign(spelling) for spelling in spellings] == results


def test_a_label_survives_leaving_the_cache(shelf, monkeypatch):
    monkeypatch.setattr(labels, "_CACHED_KEYS", 1)
    worker = shelf.worker()
    for text in ("heat pumps", "zeolite; membrane", "heat pump"):
        shelf.add(text, worker=worker)
    assert shelf.labels()[2] == ["heat pumps"]


def test_a_dry_run_uses_the_saved_labels_and_saves_none(shelf, cluster, extraction):
    def dry(*texts):
        worker = shelf.worker(dry_run=True)
        return [worker.assign([extraction(text)])[0].labels for text in texts]

    assert dry("waste water", "wastewater") == [["waste water"]] * 2
    assert not cluster.request("HEAD", f"/{cluster.settings.state_prefix}-labels", allow=(404,))
    shelf.add("wastewater")
    assert dry("waste water") == [["wastewater"]]


def test_forgetting_a_collection_drops_its_labels_and_rules_and_no_others(shelf, extraction):
    def other(text):
        worker = labels.Labeller(shelf.cluster, "other", lambda phrase, *_: phrase)
        return worker.assign([extraction(text)])[0].labels

    shelf.add("heat pumps; zeolite")
    shelf.curate("block", "zeolite")
    assert other("heat-pump") == ["heat-pump"]
    labels.forget(shelf.cluster, shelf.index)
    shelf.add("heat pump; zeolite")
    assert shelf.labels()[1] == ["heat pump", "zeolite"]
    assert other("heat pumps") == ["heat-pump"]


def test_other_concepts_with_the_same_stems_have_their_own_labels_and_rules(shelf):
    one = "communication networks; animal models; generative models; IC; logistic"
    other = "community networks; animation models; general models; ICS; logistics"
    shelf.add(one, other)
    assert shelf.labels() == [one.split("; "), other.split("; ")]
    for label in one.split("; "):
        shelf.curate("block", label)
    assert shelf.labels() == [[], other.split("; ")]


def test_a_stray_first_spelling_gives_way_to_the_collections_once_and_can_be_kept(shelf):
    shelf.add("augmented-reality; heat-pump")
    shelf.add(*["Augmented Reality; heat pumps"] * MIN_DOCUMENTS)
    settle(shelf.cluster, shelf.index)
    shelf.add("augmented-reality; heat pump")
    assert shelf.facets() == {"augmented reality": 7, "heat pumps": 7}
    for number in (1, 2):
        shelf.curate("undo", number)
    settle(shelf.cluster, shelf.index)
    assert shelf.facets() == {"augmented-reality": 7, "heat-pump": 7}


def test_a_german_plural_is_not_respelled(shelf):
    shelf.add("Editionen", language="de")
    shelf.add(*["Edition"] * MIN_DOCUMENTS, language="de")
    settle(shelf.cluster, shelf.index)
    assert shelf.facets() == {"Editionen": MIN_DOCUMENTS + 1}

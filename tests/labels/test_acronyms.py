from indexer.labels.automatic import MIN_DEFINITIONS
from indexer.labels.curation import settle

HCI = "human-computer interaction"
DEFINITIONS = [f"{HCI} (HCI)"] * MIN_DEFINITIONS


def test_an_acronym_and_its_long_form_are_one_value_found_by_either(shelf):
    shelf.add("support vector machine (SVM); kernel", "support vector machines; margin", "laser")
    assert shelf.facets()["support vector machine"] == 2
    for typed in ("SVM", "svms", "Support Vector Machines"):
        assert shelf.facets("--label", typed) == {"kernel": 1, "margin": 1}
    assert shelf.facets("SVM") == {"support vector machine": 2, "kernel": 1, "margin": 1}


def test_two_senses_stay_apart_and_the_user_is_asked_which(shelf, cli):
    senses = ["principal component analysis", "patient-controlled analgesia"]
    shelf.add(*[f"{sense} (PCA)" for sense in senses] * MIN_DEFINITIONS)
    result = cli("facets", shelf.index, "--label", "PCA")
    assert result.exit_code == 2
    assert all(sense in result.stderr for sense in senses)
    shelf.add("PCA")
    settle(shelf.cluster, shelf.index)
    assert shelf.facets() == dict.fromkeys(senses, MIN_DEFINITIONS) | {"PCA": 1}


def test_an_undefined_acronym_joins_the_agreed_sense_until_a_rival_appears(shelf):
    shelf.add("HCI", *DEFINITIONS[1:])
    settle(shelf.cluster, shelf.index)
    assert shelf.labels()[0] == ["HCI"]
    shelf.add(DEFINITIONS[0])
    settle(shelf.cluster, shelf.index)
    shelf.add("HCI")
    assert shelf.facets() == {HCI: MIN_DEFINITIONS + 2}
    shelf.add("hyper-converged infrastructure (HCI)")
    settle(shelf.cluster, shelf.index)
    assert shelf.facets()["HCI"] == 2


def test_a_link_that_was_undone_is_not_made_again(shelf):
    shelf.add("HCI", *DEFINITIONS)
    settle(shelf.cluster, shelf.index)
    assert f'link "HCI" to "{HCI}"' in shelf.curate("list")
    shelf.curate("undo", 1)
    settle(shelf.cluster, shelf.index)
    assert shelf.labels()[0] == ["HCI"]


def test_a_curator_can_overrule_a_link(shelf):
    shelf.add("HCI", *DEFINITIONS)
    settle(shelf.cluster, shelf.index)
    shelf.curate("merge", "HCI", "usability")
    settle(shelf.cluster, shelf.index)
    assert shelf.facets() == {HCI: MIN_DEFINITIONS, "usability": 1}


def test_blocking_a_long_form_takes_its_acronym_along(shelf):
    shelf.add("HCI", *DEFINITIONS, "laser")
    settle(shelf.cluster, shelf.index)
    shelf.curate("block", HCI)
    settle(shelf.cluster, shelf.index)
    assert shelf.facets() == {"laser": 1}
    assert [term["term"] for stored in shelf.stored() for term in stored["terms"]] == ["laser"]


def test_an_acronym_does_not_take_over_an_ordinary_word(shelf):
    shelf.add("map", *["mean average precision (MAP)"] * MIN_DEFINITIONS)
    settle(shelf.cluster, shelf.index)
    assert shelf.labels()[0] == ["map"]

"""Keys and ids are stored in users' clusters. A failure here means a new format version."""

import pytest

from features.keys import fold, term_key
from features.text.words import term_ids


@pytest.mark.parametrize(
    ("phrase", "language", "key"),
    [
        ("Recommender Systems", "en", "recommend system"),
        ("peer-to-peer networks", "en", "peer to peer network"),
        ("Alzheimer’s disease", "en", "alzheim diseas"),
        ("ontologies", "en", "ontology"),
        ("analyses", "en", "analysis"),
        ("robotics", "en", "robotics"),
        ("animals", "en", "animal"),
        ("animation", "en", "animation"),
        ("GPUs", "en", "gpu"),
        ("GPS", "en", "gps"),
        ("C++", "en", "c++"),
        ("H.264", "en", "h.264"),
        ("E. coli", "en", "e coli"),
        ("réseaux", "fr", "reseau"),
        ("entités nommées", "fr", "entit nomm"),
        ("neuronalen Netzen", "de", "neuronal netz"),
    ],
)
def test_keys_of_version_1(phrase, language, key):
    assert term_key(phrase, language) == key


def test_ids_of_version_1():
    assert term_ids(["Neural-Networks", "neural network", "?"]).tolist() == [
        6016282887341380742
    ] * 2 + [0]


def test_spacing_variants_fold_together():
    assert fold("Waste Waters") == fold("wastewater") == fold("waste-water") != fold("water")

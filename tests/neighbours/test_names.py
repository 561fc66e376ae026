"""A label keeps the capitals of a name, and no others."""

import pytest

from features.document import Document
from indexer.extractor import Extractor


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Credit fell after the failure of [Lehman Brothers] in 2008.", "Lehman Brothers"),
        ("It was seen by the [James Webb Space Telescope].", "James Webb Space Telescope"),
        ("The key step is a [Diels-Alder reaction].", "Diels-Alder reaction"),
        ("We read the diaries of [Virginia Woolf]'s last years.", "Virginia Woolf"),
        ("Salt was traded in [Bronze Age] Europe.", "Bronze Age"),
        ("[New Zealand] has many sheep.", "New Zealand"),
        ("[Sufism] spread with the Sufi orders.", "Sufism"),
        ("[Neutrino oscillations] show that neutrinos have mass.", "neutrino oscillations"),
        ("[Perfluorooctanoic acid] was found.", "perfluorooctanoic acid"),
        ("We apply [Life Cycle Assessment] (LCA) to it.", "life cycle assessment"),
        ("We apply [Machine Learning] to it.", "machine learning"),
        ("[Heat Pumps] are quiet, and heat pumps are cheap.", "heat pumps"),
        ("[DNA Repair]: A Review", "DNA repair"),
    ],
)
def test_a_phrase_of_the_text(text, label):
    phrase = text[text.index("[") + 1 : text.index("]")]
    document = Document(abstract=text.replace("[", "").replace("]", ""))
    assert Extractor().readable(phrase, "en", document) == label


def test_a_title_tells_only_if_its_other_words_have_no_capitals():
    readable = Extractor().readable
    plain, capitals = "Burial mounds of the Bronze Age", "Burial Mounds of the Bronze Age"
    assert readable("Bronze Age", "en", Document(title=plain)) == "Bronze Age"
    assert readable("Burial Mounds", "en", Document(title=capitals)) == "burial mounds"


def test_a_keyword_takes_the_case_that_the_text_gives_it():
    document = Document(abstract="Coal use in China and its health costs.")
    labels = [Extractor().readable(k, "en", document) for k in ("china", "HEALTH COSTS")]
    assert labels == ["China", "health costs"]


@pytest.mark.parametrize(
    ("language", "text", "phrase", "label"),
    [
        ("fr", "Salaire minimum et revenus en France", "France", "France"),
        ("fr", "Salaire minimum et revenus en France", "Salaire minimum", "salaire minimum"),
        ("de", "Wir messen soziale Ungleichheit.", "Soziale Ungleichheit", "soziale Ungleichheit"),
    ],
)
def test_other_languages(language, text, phrase, label):
    assert Extractor().readable(phrase, language, Document(abstract=text)) == label

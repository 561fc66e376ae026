"""What goes wrong with key-term extractors, a test for each kind of fault."""

import math
import random
import re

import pytest

from features.document import MAX_CHARACTERS, Document
from features.keys import term_key
from indexer import Extractor
from indexer.errors import InputError, UsageError

CLEAN = (
    "Fluid filtration in the café's naïve classifier\n"
    "The naïve classifier controls fluid filtration. Fluid filtration needs a zeolite membrane, "
    "and the zeolite membrane follows Darcy's law. Darcy's law limits the fluid filtration."
)


def terms(document, top=100):
    return [keyterm.term for keyterm in Extractor().extract(document, top)]


def test_no_term_crosses_punctuation_or_a_dropped_word():
    found = terms(
        "We cooled the pump. Failure of the valve followed, rotor was worn (see x@y.org) seal"
    )
    assert {"pump", "valve"} <= set(found)
    for pair in (("pump", "Failure"), ("valve", "rotor"), ("rotor", "worn"), ("worn", "seal")):
        assert not any(all(word in term for word in pair) for term in found)


def test_a_topic_that_comes_late_is_found():
    generator = random.Random(0)
    words = re.findall(r"\w+", "time people way day thing world life hand part place case week")
    links = ["of the", "and the", "was", "is in the", "for a", "that has", "to the"]
    filler = " ".join(
        f"The {generator.choice(words)} {generator.choice(links)} {generator.choice(words)}."
        for _ in range(4500)
    )
    late = "Zeolite membranes separate gases. We test zeolite membranes under pressure. " * 20
    assert "zeolite membranes" in terms(f"{filler} {late}", top=10)


@pytest.mark.parametrize("spelling", ["Neural networks", "neural-network", "NEURAL NETWORKS"])
def test_spellings_of_a_term_share_a_key_and_a_readable_label(spelling):
    extractor = Extractor()
    best = extractor.extract(f"We train {spelling}. Of {spelling}, much is said.")[0]
    assert best.key == term_key("neural network")
    assert term_key(extractor.readable(best.term)) == "neuralnetwork"
    assert extractor.readable(best.term).islower()


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (r"Schr\"odinger equation", "Schrödinger equation"),
        (r"Schr{\"o}dinger equation", "Schrödinger equation"),
        (r"Erd\H{o}s conjecture", "Erdős conjecture"),
        (r"{\v{C}}ech complex", "Čech complex"),
        (r"Na\"{\i}ve classifier", "Naïve classifier"),
        (r"\"open source\"", "open source"),
        ("$k$-means clustering", "k-means clustering"),
        ("\U0001d458-means clustering", "k-means clustering"),
    ],
)
def test_tex_accents_and_variables_stay_in_their_word(written, plain):
    assert plain in terms(f"We study the {written}. Of the {written}, much is said.", top=3)


def test_escaped_apostrophes_are_not_taken_for_accents():
    text = r"L\'extraction de termes. Nous évaluons l\'extraction de termes et l\'indexation."
    assert {"extraction de termes", "indexation"} <= set(terms(Document(text=text, language="fr")))


def test_labels_keep_the_capitals_of_names_and_acronyms():
    readable = Extractor().readable
    assert readable("Hidden Markov Models") == "hidden Markov models"
    assert readable("DNA Repair") == "DNA repair"


def test_a_document_gets_the_same_terms_alone_and_in_a_batch(example_documents):
    extractor = Extractor()
    documents = [*example_documents, Document(), Document(text=CLEAN)]
    assert list(extractor.extract_many(documents)) == [extractor.extract(d) for d in documents]


def test_a_longer_list_starts_with_the_shorter_one(example_documents):
    for document in example_documents:
        long = Extractor().extract(document, top=60)
        assert long[:5] == Extractor().extract(document, top=5)
        assert [t.score for t in long] == sorted((t.score for t in long), reverse=True)


@pytest.mark.parametrize(
    "name",
    [
        "IL-6",
        "H.264",
        "802.11ax",
        "C++",
        "COVID-19",
        "E. coli",
        "β-lactamase",
        "3D printing",
        "vitamin A",
        "in vitro fertilization",
        "2,4-dichlorophenol",
        "16S rRNA",
    ],
)
def test_technical_names_survive_whole(name):
    text = f"A study of {name}\nWe review {name} in practice. Why is {name} new?"
    found = terms(text)
    assert name in found[:2]
    assert not {"IL", "H", "264", "C", "COVID", "coli", "lactamase", "11ax"} & set(found)


def test_numbers_pointers_and_addresses_are_not_terms():
    noise = (
        "Call 555-0142. See FIG. 3A, claim 12, et al. Visit https://example.org/pump-data or "
        "www.example.com, or write to jo.smith@example.org. "
    )
    found = " ".join(terms("Centrifugal pumps wear out. " + noise * 10)).lower()
    assert "centrifugal pumps" in found
    for junk in ("555", "0142", "fig", "3a", "claim", "et al", "example", "smith", "www", "http"):
        assert junk not in found


def test_an_acronym_takes_the_key_of_its_long_form():
    text = "A support vector machine (SVM) sorts mail. The SVM is fast, and the SVM is small."
    found = [t for t in Extractor().extract(text) if t.key == term_key("support vector machines")]
    assert [(t.long_form, t.acronym) for t in found] == [("support vector machine", "SVM")]


@pytest.mark.parametrize(
    ("long_form", "acronym"),
    [
        ("Internet of Things", "IoT"),
        ("active appearance model", "AAM"),
        ("human-computer interaction", "HCI"),
        ("interleukin-6", "IL-6"),
        ("convolutional neural networks", "CNNs"),
        ("electroencephalography", "EEG"),
    ],
)
def test_an_acronym_is_tied_to_just_its_long_form(long_form, acronym):
    found = Extractor().extract(f"We study modern {long_form} ({acronym}). {acronym} helps.")
    assert {t.long_form for t in found if t.acronym == acronym} == {long_form}


@pytest.mark.parametrize("text", ["", " \n ", "the of and", "12 34.5 + = ?"])
def test_a_text_without_content_has_no_terms(text):
    assert terms(text) == []


def test_a_repeated_word_is_one_term():
    (only,) = Extractor().extract("laser laser laser")
    assert only.term == "laser"
    assert math.isfinite(only.score)


@pytest.mark.parametrize(
    ("plain", "typeset"),
    [
        ("fi", "ﬁ"),
        ("membrane", "mem\xadbrane"),
        ("membrane", "mem-\nbrane"),
        ("membrane", "mem\xad\nbrane"),
        ("membrane", "mem-\r\nbrane"),
        ("'", "’"),
        ("zeolite ", "zeolite\xa0"),
        ("ï", "i\u0308"),
        ("\n", "\r\n"),
        ("zeolite", "<italic>zeolite</italic>"),
        ("é", "&eacute;"),
    ],
)
def test_typography_does_not_change_the_terms(plain, typeset):
    assert terms(CLEAN.replace(plain, typeset), 10) == terms(CLEAN, 10)


@pytest.mark.parametrize("count", [5000, 50_000])
def test_thousands_of_phrases_without_a_full_stop_give_short_terms(count):
    found = terms(" ".join(f"alpha{number} system" for number in range(count)), 15)
    assert found
    assert all(len(term.split()) <= 5 for term in found)


def test_a_short_sentence_gives_its_phrases():
    assert {"Zeolite membranes", "flue gas"} <= set(terms("Zeolite membranes clean flue gas.", 15))


def test_at_most_two_of_the_top_ten_stand_inside_another(example_documents):
    for document in example_documents:
        ten = [f" {term.lower()} " for term in terms(document, 10)]
        assert sum(any(one != other and one in other for other in ten) for one in ten) <= 2


def test_a_fragment_of_a_set_phrase_is_not_a_term():
    found = terms(
        "The World Wide Web grew. We crawl the World Wide Web with a support vector machine."
    )
    assert "World Wide Web" in found
    assert not {"Wide Web", "World Wide", "vector machine"} & set(found)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("本文提出了一种基于深度学习的图像分割方法，并在 ImageNet 数据集上进行了验证。", "zh"),
        ("Questo articolo presenta un metodo per la segmentazione delle immagini mediche.", "it"),
        ("Влияние изменения климата на сельское хозяйство", "ru|und"),
    ],
)
def test_another_language_is_marked_and_gets_no_junk(text, language):
    (found,) = Extractor().analyse([text])
    assert re.fullmatch(language, found.language)
    assert (found.supported, found.terms) == (False, [])


def test_french_phrases_run_across_des_and_lose_their_elided_article():
    text = (
        "Le traitement automatique des langues\nVoici l’étiquetage morphologique pour le "
        "traitement automatique des langues. L'étiquetage morphologique est rapide."
    )
    (found,) = Extractor().analyse([text], top=3)
    assert found.language == "fr"
    assert {"traitement automatique des langues", "étiquetage morphologique"} <= {
        t.term for t in found.terms
    }


def test_german_terms_end_in_a_noun():
    text = (
        "Neuronale Netze für die Bilderkennung\nWir untersuchen, wie neuronale Netze die "
        "Bilderkennung verbessern. Mit neuronalen Netzen sinkt die Fehlerrate deutlich."
    )
    (found,) = Extractor().analyse([text])
    assert found.language == "de"
    assert {t.key for t in found.terms[:2]} == {term_key("neuronales Netz", "de"), "bilderkennung"}
    assert all(t.term.split()[-1][0].isupper() for t in found.terms)


def test_a_patent_loses_its_boilerplate_numerals_and_capitals():
    patent = Document(
        title="WASHING MACHINE WITH A BUBBLE GENERATOR",
        abstract="The present invention is a device with a plurality of nozzles 12a in a tub (14).",
        claims=("A washing machine 100 comprising said bubble generator 20 in one embodiment.",),
    )
    found = terms(patent)
    assert {"washing machine", "bubble generator"} <= set(found[:3])
    words = {word for term in found for word in term.split()}
    assert not words & {
        "present",
        "invention",
        "plurality",
        "said",
        "embodiment",
        "12a",
        "100",
        "20",
    }
    assert "device" not in found
    assert all(term.islower() for term in found)


def test_drafting_words_are_ordinary_outside_patents():
    assert "invention disclosure" in terms("We study invention disclosure at universities.")


def test_min_score_cuts_the_list():
    every = Extractor().extract(CLEAN)
    assert Extractor().extract(CLEAN, min_score=every[2].score) == every[:3]


def test_wrong_calls_are_refused():
    with pytest.raises(InputError, match="limit"):
        Extractor().extract("a" * (MAX_CHARACTERS + 1))
    with pytest.raises(InputError, match="not NoneType"):
        Extractor().extract(None)
    with pytest.raises(UsageError, match="at least 1"):
        Extractor().extract("laser", top=0)

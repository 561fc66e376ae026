import random
from dataclasses import replace

import pytest

from features.document import Document
from indexer.subjects.assign import SubjectAssigner
from indexer.subjects.reading import Reader
from indexer.subjects.scoring import Learned, learn
from tests.subjects import farming

LABELS = [
    "Communication networks",
    "Waste water",
    "Groundwater",
    "Fertilizers",
    "WHO",
    "Therapists",
    "Failure, Renal",
    "Mercury (planet)",
    "Water",
    "Water quality",
]


@pytest.fixture
def assigner(built):
    def make(content, examples=()):
        reader = Reader(built(content)[0])
        return SubjectAssigner(reader, Learned.from_arrays(learn(reader, examples).to_arrays()))

    return make


def labels_of(assigner, *documents):
    return [[subject.label for subject in own] for own in assigner.subjects(documents, 8)]


def table(labels):
    return "".join(f"<x:{number}>\t{label}\n" for number, label in enumerate(labels))


def test_a_label_matches_its_variants_and_nothing_else(assigner):
    expected = {
        "A communication-network for all": {"Communication networks"},
        "Community networks for all": set(),
        "It is about communication. Networks are not.": set(),
        "Wastewater and fertiliser": {"Waste water", "Fertilizers"},
        "The ground water": {"Groundwater", "Water"},
        "Those who know the rapist": set(),
        "A report of the WHO on renal failure": {"WHO", "Failure, Renal"},
        "Mercury": {"Mercury (planet)"},
        "It ends in communication": set(),
        "Networks begin it": set(),
        "": set(),
    }
    documents = [Document(text=text, language="en") for text in expected]
    found = labels_of(assigner(table(LABELS)), *documents)
    assert dict(zip(expected, map(set, found), strict=True)) == expected


def test_a_vocabulary_in_capitals_has_no_acronyms(assigner):
    found = labels_of(assigner(table(["RICE", "WATER QUALITY"])), Document(text="We grow rice."))
    assert found == [["RICE"]]


def test_the_subject_of_the_title_comes_before_a_passing_mention(assigner):
    text = "Water quality fell, and we tested water quality daily. Therapists were not asked."
    (found,) = labels_of(assigner(table(LABELS)), Document(title="Water quality", abstract=text))
    assert (found[0], set(found[1:])) == ("Water quality", {"Water", "Therapists"})


def test_a_document_is_matched_in_its_own_language_even_an_unsupported_one(assigner):
    own = assigner("uri,label_en,label_de,label_fi\nx:1,Poison,Gift,myrkky\nx:2,Zea mays,,\n")
    documents = [
        Document(text="Das Gift in Zea mays", language="de"),
        Document(text="A gift for you", language="en"),
        Document(text="Se on myrkky", language="fi"),
    ]
    assert list(map(set, labels_of(own, *documents))) == [{"Poison", "Zea mays"}, set(), {"Poison"}]


def test_examples_teach_subjects_that_no_text_names(assigner):
    new = [farming.about(subject, "new") for subject in ("aquaculture", "cattle", "maize")]
    assert labels_of(assigner(farming.THESAURUS), *new) == [["Results"]] * 3
    taught = assigner(farming.THESAURUS, farming.examples())
    strong = [fields["subject_labels"] for fields in taught.fields(new, 8)]
    assert strong == [["Aquaculture"], ["Cattle"], ["Maize"]]
    assert taught.subjects(new, 8) == [taught.subjects([each], 8)[0] for each in new]
    assert labels_of(taught, Document(text="Nothing alike.")) == [[]]


def test_an_examples_own_keywords_do_not_leak_into_what_is_learned(assigner):
    """Keywords that have nothing to do with the texts must not teach confidence."""
    names, draw = [f"topic{number}x" for number in range(20)], random.Random(0)
    words = [f"word{number}x" for number in range(300)]
    examples = [
        Document(
            text=" ".join(draw.sample(words, 20)), keywords=(draw.choice(names),), language="en"
        )
        for _ in range(400)
    ]
    taught = assigner(table(names), examples)
    assert taught.learned.size == 400
    copies = [replace(each, keywords=()) for each in examples[:50]]
    assert max(own[0].score for own in taught.subjects(copies, 1)) < 0.3


def test_a_document_is_filed_under_all_its_own_keywords_beyond_the_top(assigner):
    document = Document(text="Cows and cows", keywords=("paddy", f"{farming.EX}maize", "Reis"))
    (fields,) = assigner(farming.THESAURUS).fields([document], top=1)
    assert fields["subjects"] == [{"uri": f"{farming.EX}rice", "label": "Rice", "score": 1.0}]
    assert fields["subject_tree"] == ["Rice", "Maize", "Cereals", "Crops"]

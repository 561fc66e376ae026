"""Terms and labels with a collection in view, from a sample that is made in memory."""

from dataclasses import replace

import pytest

from benchmarks.busy_owner import KINDS, THINGS, text_on
from features.document import Document
from features.keys import term_key
from features.statistics import Statistics, tally_documents
from indexer.extractor import Extractor
from indexer.neighbours.extractor import CollectionExtractor
from indexer.neighbours.profiles import Profile, count_documents
from indexer.neighbours.sample import Sample, samples_of
from indexer.ranking.model import Model

PLACES = [
    "Oslo",
    "Quito",
    "Dakar",
    "Hanoi",
    "Perth",
    "Tunis",
    "Lyon",
    "Kobe",
    "Cork",
    "Riga",
    "Lima",
    "Pune",
]
DETAILS = [
    "noise",
    "cost",
    "frost",
    "size",
    "wear",
    "age",
    "leaks",
    "dust",
    "heat",
    "speed",
    "rust",
    "weight",
]
SUBJECTS = {
    "heat pumps": ("compressor", "refrigerant", "radiators", "space heating"),
    "coral reefs": ("bleaching", "algae", "divers", "marine ecology"),
    "communication networks": ("routers", "latency", "cables", "telecommunications"),
    "bus lanes": ("drivers", "timetables", "junctions", "public transport"),
    "wheat harvests": ("drought", "fertiliser", "farmers", "food security"),
}


def paper(subject, place="Bonn", detail="colour"):
    """Its last keyword is never in the text."""
    one, two, three, broader = SUBJECTS[subject]
    return Document(
        title=f"The {detail} of {subject} in {place}",
        abstract=f"We studied {subject} in {place} for their {detail}. The {one} and the {two} "
        f"were measured, and so were the {three}. In {place}, {subject} depend on the {one}.",
        keywords=(subject, broader),
    )


PAPERS = [paper(s, *own) for s in SUBJECTS for own in zip(PLACES, DETAILS, strict=True)]
FRENCH = Document(
    title="Les pompes à chaleur",
    abstract="Nous avons étudié les pompes à chaleur dans les maisons, avec leur compressor.",
)


def bare(document):
    return replace(document, keywords=())


def extractor_of(documents):
    """Through the forms in which a record and a snapshot keep it."""
    profiles = [each.profile for each in count_documents(documents, Model.packaged())]
    samples = samples_of(Profile.from_bytes(profile.to_bytes()) for profile in profiles)
    samples = {code: Sample.from_arrays(s.to_arrays(code), code) for code, s in samples.items()}
    statistics = Statistics.count(tally_documents(map(bare, documents)))
    return CollectionExtractor(statistics=statistics, samples=samples)


@pytest.fixture(scope="module")
def extractor():
    return extractor_of([*PAPERS, FRENCH])


def labels_of(extractor, document, **options):
    ((_, labels, _),) = extractor.label([document], **options)
    return [label.long_form or label.term for label in labels]


def test_the_neighbours_keyword_is_a_label_but_no_term_where_the_text_lacks_it(extractor):
    document = bare(paper("coral reefs"))
    labels = labels_of(extractor, document)
    assert {"coral reefs", "marine ecology"} <= set(labels) and "space heating" not in labels
    terms = [term.term for term in extractor.extract(document)]
    assert terms[0] == "coral reefs"
    assert all(term in f"{document.title} {document.abstract}" for term in terms)


@pytest.mark.parametrize("edit", ["", " It rained."])
def test_own_keywords_are_labels_and_change_nothing_else(edit):
    tagged = replace(PAPERS[0], keywords=("radiators", "Oslo", "space heating", "zebras"))
    edited = replace(tagged, abstract=tagged.abstract + edit)
    ((found, labels, _),) = extractor_of([tagged, *PAPERS[1:]]).label([edited])
    ((without, others, _),) = extractor_of([bare(tagged), *PAPERS[1:]]).label([bare(edited)])
    assert found == without
    assert [label.term for label in labels[:4]] == list(tagged.keywords)
    assert labels[4:] == [label for label in others if label.term not in tagged.keywords]


def test_keywords_that_are_no_labels_are_left_out(extractor):
    keywords = ("http://example.org/c_12", "--", "word " * 30, "Heat pump (HP)", "heat-pumps")
    ((_, labels, _),) = extractor.label([Document(keywords=keywords)])
    assert [(label.long_form, label.acronym) for label in labels] == [("Heat pump", "HP")]


def test_a_label_does_not_pass_to_another_concept_with_its_stems(extractor):
    model = bare(paper("communication networks"))
    title, abstract = (
        t.replace("communication", "community") for t in (model.title, model.abstract)
    )
    labels = labels_of(extractor, Document(title=title, abstract=abstract))
    assert "community networks" in labels and "communication networks" not in labels


def test_the_result_depends_on_neither_the_batch_nor_the_order_of_the_sample(extractor):
    documents = [PAPERS[3], FRENCH, Document(), Document(text="Привет, как дела у тебя сегодня")]
    documents += PAPERS[20:24]
    together = extractor.label(documents)
    assert together == [extractor.label([document])[0] for document in documents]
    assert together == extractor_of([FRENCH, *reversed(PAPERS)]).label(documents)


def test_labels_stay_within_their_language(extractor):
    labels = labels_of(extractor, FRENCH, wanted=20)
    assert "pompes à chaleur" in labels
    assert all(label in f"{FRENCH.title} {FRENCH.abstract}" for label in labels)


def test_the_number_of_labels_can_be_set_and_that_of_terms_does_not_change_them(extractor):
    document = bare(paper("heat pumps"))
    assert [len(labels_of(extractor, document, wanted=n)) for n in (1, 2, 5)] == [1, 2, 5]
    assert labels_of(extractor, paper("heat pumps"), wanted=1) == ["heat pumps", "space heating"]
    assert labels_of(extractor, document, top=1) == labels_of(extractor, document, top=30)
    terms = extractor.extract(document, top=30)
    assert terms[:3] == extractor.extract(document, top=3)
    assert [term.score for term in terms] == sorted((term.score for term in terms), reverse=True)
    assert all(term.key == term_key(term.term) for term in terms)


def test_without_a_sample_terms_stay_as_found_and_the_title_gives_a_label():
    document = bare(paper("bus lanes"))
    assert CollectionExtractor().extract(document) == Extractor().extract(document)
    assert "bus lanes" in labels_of(CollectionExtractor(), document)


def test_an_explanation_has_the_same_terms_and_names_the_collection(extractor):
    document = bare(paper("heat pumps"))
    explanations = extractor.explain(document)
    assert [each.keyterm for each in explanations] == extractor.extract(document)
    (reason,) = [each for each in explanations[0].reasons if each.feature == "collection"]
    assert reason.effect > 0 and explanations[0].occurrences


def test_the_terms_beside_the_labels_are_those_of_extract(extractor):
    documents = [*PAPERS[::7], FRENCH]
    assert [each.extraction for each in extractor.label(documents)] == extractor.analyse(documents)


def test_a_defined_acronym_and_its_long_form_are_one_label(extractor):
    text = "Heat pumps (HP) in flats\nAn HP is quiet. We ran each HP with a new compressor."
    ((found, labels, _),) = extractor.label([text])
    assert (labels[0].long_form, labels[0].acronym) == ("Heat pumps", "HP")
    assert [term.key for term in found.terms].count("heatpump") == 1
    assert "hp" not in {each.key for each in (*labels, *found.terms)}


@pytest.mark.parametrize(
    ("title", "abstract", "subject"),
    [
        (
            "Clientelism and turnout in twelve provinces",
            "We use instrumental variables and a panel survey of farmers in Peru.",
            "clientelism",
        ),
        (
            "Seasonal work and school attendance",
            "Interviews with grandparents show that children leave early for the harvest.",
            "seasonalwork",
        ),
    ],
)
def test_the_subject_of_a_title_is_a_label_though_nothing_repeats_it(
    extractor, title, abstract, subject
):
    ((_, labels, _),) = extractor.label([Document(title=title, abstract=abstract)])
    assert subject in [label.key for label in labels]


def test_a_common_word_does_not_hide_the_phrase_that_the_text_keeps_repeating():
    subjects = [f"{kind} {thing}" for kind in KINDS for thing in THINGS]
    documents = [Document(text=text_on(subject)) for subject in subjects]
    extractor = extractor_of(documents * 6)
    for subject, document in zip(subjects, documents, strict=True):
        assert subject in labels_of(extractor, document)

"""Which phrases can be terms. Nothing here depends on the trees."""

import pytest

from features.candidates import Candidates
from features.candidates.phrases import Phrases
from features.document import Document
from features.language import LANGUAGES
from features.statistics.lexicon import Lexicon
from features.text.words import term_ids

PATENT = {"claims": ("A thing.",)}


def candidates(title, abstract="", language="en", size=400, lexicon=(), **fields):
    phrases = Phrases(Lexicon.of_terms(term_ids(lexicon, language)).terms.ids)
    document = Document(title=title, abstract=abstract, **fields)
    terms = Candidates([document], LANGUAGES[language], size, phrases)
    return {terms.words.spelling(start, end - 1) for start, end in zip(*terms.span, strict=True)}


@pytest.mark.parametrize(
    ("title", "abstract", "term"),
    [
        ("Laser", "A crystal is cut for second harmonic generation.", "second harmonic generation"),
        ("Sorter", "Pixels are grouped by k-means clustering.", "k-means clustering"),
        ("Solver", "It uses the finite element method.", "finite element method"),
        ("Boundary element method", "A boundary element method is run.", "boundary element method"),
        ("Stain", "A dye binds to the Golgi apparatus.", "Golgi apparatus"),
        ("Furnace", "Ingots are grown by the Kyropoulos method.", "Kyropoulos method"),
        ("Trench", "A trench has a high aspect ratio.", "aspect ratio"),
        ("Wire mill", "A drawing die is cooled. The drawing die is hard.", "drawing die"),
        ("Egg sorting apparatus", "An egg sorting apparatus has a belt.", "egg sorting apparatus"),
        ("Probe for third sound", "Films carry third sound.", "third sound"),
    ],
)
def test_a_drafting_word_stays_in_a_term_that_holds_it(title, abstract, term):
    assert term in candidates(title, abstract, **PATENT)


def test_drafting_words_are_cut_elsewhere():
    abstract = (
        "The present invention is a method comprising a first lever and a second lever. Said first "
        "lever has an upper portion, and a plurality of springs hold the second lever."
    )
    found = candidates("Method and apparatus for lifting", abstract, **PATENT)
    assert found == {"lifting", "lever", "upper", "springs", "hold", "springs hold", "thing"}


def test_no_term_ends_in_the_first_word_of_a_fixed_phrase():
    found = candidates("Laser", "A crystal for second harmonic generation.", **PATENT)
    assert "crystal" in found and "crystal for second" not in found


def test_the_description_of_a_drawing_gives_no_terms():
    text = (
        "FIG. 1 is a top plan view of a bracket. FIG. 2 is a rear view. The broken lines depict a "
        "rear view mirror. The rear view mirror is one example."
    )
    found = candidates("Bracket", text=text, **PATENT)
    assert "rear view mirror" in found
    assert found.isdisjoint({"top plan", "plan view", "view", "broken lines", "lines", "example"})


@pytest.mark.parametrize(
    ("fields", "is_patent"),
    [
        ({"classes": ("physics.optics", "C22", "H.3.3", "65F10", "QA76")}, False),
        ({"id": "PMC1234567", "extra": {"doc_id": "ED123456", "grant": "US1234567"}}, False),
        ({"classes": ("cs.IR", "G06F 16/30")}, True),
        ({"id": "US-10000000-B2"}, True),
        ({"id": "WO 2004/047228 A1"}, True),
        ({"id": "17", "extra": {"Publication Number": "EP2525365A1"}}, True),
        ({"priority_date": "2019-04-01"}, True),
    ],
)
def test_what_is_a_patent(fields, is_patent):
    assert Document(**fields).is_patent is is_patent


@pytest.mark.parametrize(
    ("title", "abstract", "terms"),
    [
        ("The problem of free will", "", {"free will"}),
        ("Boards", "A blind via is drilled. Copper fills each blind via evenly.", {"blind via"}),
        ("Can lid for a beverage can", "The can lid is thin.", {"can lid", "beverage can"}),
        ("Kant", "The general will of the people.", {"general will"}),
        ("As contamination of wells", "We map the As contamination.", {"As contamination"}),
        ("Plasma", "Ions of He escape.", {"He"}),
        ("Vessels", "We inhibit NO synthase.", {"NO synthase"}),
        ("Whole bean roasting", "We study whole bean roasting.", {"whole bean roasting"}),
        ("Value at risk", "We estimate value at risk.", {"value at risk"}),
        ("Courts", "They try crimes against humanity.", {"crimes against humanity"}),
        (
            "The right to be forgotten",
            "Courts made a right to be forgotten.",
            {"right to be forgotten"},
        ),
        (
            "Law",
            "Offences against property rose. Offences against property fell.",
            {"Offences against property"},
        ),
        ("Time in Virginia Woolf's late novels", "", {"Virginia Woolf"}),
        ("Parkinson's disease", "", {"Parkinson's disease"}),
    ],
)
def test_a_stop_word_stays_where_the_document_shows_that_it_belongs(title, abstract, terms):
    assert terms <= candidates(title, abstract)


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("The model can learn, and the lid can be opened. Robots can in part walk.", "can"),
        ("Synthesis via coupling works. We link rings via coupling.", "via"),
        ("It is a well known model that performs well.", "well"),
        ("Rivers flood. As rain falls, soils erode.", "as"),
        ("Soon we'll test rivers, since they're rising and that's bad. Dams shouldn't fail.", "'"),
    ],
)
def test_a_function_word_stays_out(text, word):
    found = candidates("Notes", text)
    assert len(found) > 3
    assert not [term for term in found if word in (term if word == "'" else term.lower().split())]


@pytest.mark.parametrize(
    ("language", "text", "term"),
    [
        ("fr", "La santé publique au Québec", "santé publique"),
        ("fr", "Nous mesurons le biais des codons rares.", "codons rares"),
        ("fr", "Le pouvoir royal décline.", "pouvoir royal"),
        ("fr", "Les chocs non classiques", "chocs non classiques"),
        (
            "fr",
            "Les outils de la fonte de la cire plaisent. Ces outils de la fonte de la cire durent.",
            "outils de la fonte de la cire",
        ),
        ("pt", "A cidade sem muros cresce. Uma cidade sem muros cai.", "cidade sem muros"),
    ],
)
def test_other_languages_keep_their_subjects_too(language, text, term):
    assert term in candidates("", text, language)


@pytest.mark.parametrize(
    ("text", "whole", "opposite"),
    [
        ("Non small cell lung cancer", "Non small cell lung cancer", "small cell lung cancer"),
        ("We treat non alcoholic steatosis.", "non alcoholic steatosis", "alcoholic steatosis"),
        ("New anti inflammatory diets", "anti inflammatory diets", "inflammatory diets"),
    ],
)
def test_a_term_never_loses_its_negation(text, whole, opposite):
    found = candidates(text, lexicon=[opposite])
    assert whole in found and opposite not in found


def test_a_lexicons_phrase_is_always_a_candidate():
    listed = [
        "duty to be heard",
        "pay as you throw",
        "The Hague",
        "convention on the rights of persons with disabilities in all member states",
        "glacier",
    ]
    text = f"Heat pumps warm old houses. Heat pumps save fuel. We saw {', and '.join(listed)}."
    assert set(listed).isdisjoint(candidates("Heat pumps", text, size=3))
    found = candidates("Heat pumps", text, size=3, lexicon=[*listed, "WE"])
    assert set(listed) < found and "We" not in found


@pytest.mark.parametrize(
    "abstract",
    [
        "Rivers flood plains. © 2019 Elsevier Ltd. All rights reserved.",
        "Rivers flood plains. (C) 2004 Wiley Periodicals, Inc. J Morphol 12: 1-9, 2004.",
        "Rivers flood plains. Copyright © 2012 John Wiley & Sons, Ltd.",
        "Rivers flood plains. Published by Elsevier B.V.",
        "Rivers flood plains. © The Author(s), under exclusive licence to Springer Nature 2021.",
        "Rivers flood plains. This is an open access article under the CC BY license.",
        "Rivers flood plains. (PsycINFO Database Record (c) 2016 APA, all rights reserved)",
        "Rivers flood plains. [ABSTRACT FROM AUTHOR] Copyright of Water is the property of Acme.",
        "Rivers flood plains. This article is protected by copyright. All rights reserved.",
        "© 2019 Elsevier Ltd Rivers flood plains.",
        "© 2020, Springer Nature Switzerland AG. Rivers flood plains.",
        "MATERIALS AND METHODS: Rivers flood plains. TRIAL REGISTRATION: none.",
        "Background: Rivers flood plains. Data sources: none. Results and conclusions: none.",
        "DESIGN, SETTING, AND PARTICIPANTS: Rivers flood plains.",
        "Purpose – Rivers flood plains. Design/methodology/approach – None. Paper type – None.",
        "BACKGROUND Rivers flood plains. RESULTS None.",
        "<jats:p>Rivers flood plains.",
        "<jats:title>Abstract</jats:title><jats:p>Rivers flood plains.</jats:p>",
        "&lt;p&gt;Rivers flood plains.&lt;/p&gt;",
    ],
)
def test_notices_labels_and_tags_give_no_candidates(abstract):
    assert candidates("Soil", abstract) == candidates("Soil", "Rivers flood plains.")


def test_an_abstract_about_rights_keeps_its_terms():
    text = "Authors resist. CRISPR: a test of copyright law. Creative Commons licences are popular."
    assert {"CRISPR", "copyright law", "Creative Commons licences"} <= candidates("Law", text)


@pytest.mark.parametrize(
    "formula",
    [
        "<mml:math><mml:msub><mml:mi>MgB</mml:mi><mml:mn>2</mml:mn></mml:msub></mml:math>",
        'MgB<math display="inline">\n <msub>\n <mrow/>\n <mn>2</mn></msub></math>',
        "<inline-formula><alternatives><tex-math>$\\rm MgB_2$</tex-math><math><semantics><mi>MgB"
        '</mi><mn>2</mn><annotation encoding="TeX">MgB_2</annotation></semantics></math>'
        "</alternatives></inline-formula>",
    ],
)
def test_a_formula_in_mathml_is_one_word(formula):
    assert candidates(f"Thin {formula} films") == candidates("Thin MgB2 films")

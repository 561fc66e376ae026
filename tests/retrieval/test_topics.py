"""Topics from claims, their steering and their search strings. None needs a cluster."""

import json
import re

import pytest

from features.language import rules_of
from indexer import Document, InputError, Steering, UsageError, describe_topic
from indexer.readers import document_from_record
from indexer.retrieval.boolean import search_strings
from indexer.retrieval.synonyms import Usage
from indexer.retrieval.topics import topic_of_query
from tests.retrieval.applications import APPLICATION, CLAIMS, FRENCH, GERMAN


def topic_of(record=APPLICATION, **steering):
    return describe_topic(document_from_record(record), steering=Steering(**steering))


def words(topic):
    return [word.word.lower() for word in topic.words]


def terms(topic):
    return [term.term.lower() for term in topic.terms]


def new_features(topic):
    return [feature.text for feature in topic.features if feature.characterising]


def test_the_characterising_part_counts_most():
    topic = topic_of()

    assert [(f.label, f.text) for f in topic.features] == [
        ("1a", "A coffee grinder"),
        ("1b", "a hopper"),
        ("1c", "a conical burr mounted under the hopper"),
        ("1d", "a motor configured to turn the conical burr"),
        ("1e", "a humidity probe sets the speed of the motor"),
    ]
    assert terms(topic)[0] == "humidity probe"
    assert {"humidity", "probe"} <= set(words(topic)[:5])


@pytest.mark.parametrize(
    ("record", "new", "word"),
    [
        (FRENCH, "une sonde hygrométrique règle le moteur", "hygrométrique"),
        (GERMAN, "ein Feuchtefühler den Motor steuert", "feuchtefühler"),
    ],
)
def test_so_it_does_in_french_and_german(record, new, word):
    topic = topic_of(record)

    assert new_features(topic) == [new]
    assert word in words(topic)[:3]
    assert "lampe" in words(topic_of(record, claim=2))[:2]


@pytest.mark.parametrize(
    ("claim", "new"),
    [
        ("A kite comprising:\na sail;\na spar; and\na tail of foil.", ["a tail of foil"]),
        (
            "A kite comprising: a sail, wherein the sail is silk; a spar; and a tail.",
            ["wherein the sail is silk", "a tail"],
        ),
        (
            "A kite comprising: a sail, wherein the sail has: a hem; a vent; and an eyelet.",
            ["wherein the sail has", "a hem", "a vent", "an eyelet"],
        ),
        ("In a kite having a sail, the improvement comprising a whistle.", ["a whistle"]),
    ],
)
def test_a_claim_in_one_part_is_made_by_its_conditions_and_its_end(claim, new):
    assert new_features(topic_of({"claims": [claim]})) == new


def test_a_list_of_substituents_does_not_hide_the_compound():
    record = {
        "title": "Process for producing a fluoroalkanol",
        "abstract": "A fluoroalkanol is made in high yield from an olefin.",
        "claims": ["A process for producing a fluoroalkanol, wherein R1 is a hydrogen atom."],
    }

    assert "fluoroalkanol" in terms(topic_of(record))[:2]


def test_a_claim_is_taken_with_those_it_depends_on():
    topic = topic_of(claim=4)

    assert [feature.label for feature in topic.features][4:] == ["1e", "3a", "4a"]
    assert terms(topic)[0] == "strain gauge"
    assert {"cradle", "humidity"} <= set(words(topic))
    assert "ultraviolet" not in " ".join(words(topic) + terms(topic))
    assert [f.label for f in topic_of(FRENCH, claim=3).features][-2:] == ["2a", "3a"]
    with pytest.raises(InputError, match=r"no claim 9\. Choose from 1 to 4"):
        topic_of(claim=9)
    with pytest.raises(InputError, match="no claims"):
        topic_of({"abstract": "A kite."}, claim=1)


def test_claims_keep_their_own_numbers():
    claims = [
        "I claim:",
        "1-6. (canceled)",
        "7. A kite comprising a sail.",
        "8. The kite of claim 7, with a bell.",
    ]

    assert [f.label for f in topic_of({"claims": claims}, claim=8).features] == ["7a", "7b", "8a"]


@pytest.mark.parametrize(
    "text",
    [
        "Grinder\n\n1. Field\nMills.\n\nWhat is claimed is:\n{}\n\nAbstract\nIt is quiet.",
        "{}",
    ],
)
def test_claims_are_found_in_plain_text(text):
    pasted = text.format("\n".join(CLAIMS).replace("conical burr (12)", "conical\nburr (12)"))

    assert topic_of({"text": pasted}, claim=4).features == topic_of(claim=4).features
    assert describe_topic(CLAIMS[0][3:]).features == topic_of().features


def test_an_articles_numbered_headings_are_no_claims():
    article = (
        "Kites\n\n1. Introduction\nA kite comprises a sail. It flies.\n\n2. Method\nWe flew it."
    )

    assert describe_topic(article).features == ()


@pytest.mark.parametrize("record", [APPLICATION, FRENCH, GERMAN])
def test_drafting_words_are_left_out(record):
    topic = topic_of(record)

    drafting = (
        "example|reference|view|description|invention|exemple|vue|dessin|bevorzugt|erfind|beispiel"
    )
    assert not re.findall(drafting, " ".join(words(topic) + terms(topic)))


def test_a_design_is_its_article_and_a_claimed_reference_is_kept():
    design = {
        "title": "Teapot",
        "claims": ["The ornamental design for a teapot, as shown and described."],
        "text": "FIG. 1 is a front view thereof. The broken lines form no part of the design.",
    }
    circuit = {"claims": ["A comparator comprising a source of a reference voltage."]}

    assert words(topic_of(design)) == terms(topic_of(design)) == ["teapot"]
    assert "reference" in words(topic_of(circuit))


def test_reference_numerals_and_amounts_are_no_words():
    text = "The hopper 10a holds 0.5 kg. A 3D print of the lid 102c uses 802.11."

    found = set(words(topic_of(APPLICATION | {"text": text})))

    assert {"3d", "802.11"} <= found and not {"10a", "102c", "0.5"} & found


def test_a_noun_that_is_spelt_like_a_stop_word_is_searched_for():
    claim = "1. A circuit board comprising a blind via, wherein the blind via is plated."
    board = topic_of({"title": "Board with a blind via", "claims": [claim]})

    assert terms(board)[0] == "blind via"
    assert "via" in words(board) and "ta=via?" in search_strings(board).espacenet
    assert {"can", "lid"} <= set(words(topic_of(add=["can lid"])))
    assert set(words(topic_of_query("blind via"))) == {"blind", "via"}
    assert "via" not in words(topic_of_query("heat is lost via the walls"))


def test_terms_are_boosted_dropped_and_added():
    topic = topic_of(boost=["hoppers"], drop=["humidity probe"], add=["blade mill"])

    assert terms(topic)[:2] == ["hopper", "blade mill"]
    assert words(topic)[0] == "hoppers"
    assert {"blade", "mill"} <= set(words(topic)[:4])
    assert not {"humidity", "probe"} & {*words(topic), *" ".join(terms(topic)).split()}
    assert sum(word.weight for word in topic.words) == pytest.approx(1, abs=0.001)


def test_a_dropped_phrase_leaves_the_words_that_other_terms_need():
    topic = topic_of({"words": [], "title": "t"}, add=["fuel tank", "fuel cell", "steel fuel tank"])

    phrase, word = (Steering(drop=[term]).applied(topic) for term in ("fuel tanks", "fuel"))

    assert terms(phrase) == ["fuel cell"] and not terms(word)
    assert "fuel" in words(phrase) and "tank" not in words(phrase) and "fuel" not in words(word)


@pytest.mark.parametrize(
    "steering", [{"boost": "hopper"}, {"add": ["of the"]}, {"before": "May"}, {"add": ["a"] * 51}]
)
def test_wrong_steering_is_refused(steering):
    with pytest.raises(UsageError):
        topic_of(**steering)


def test_a_printed_topic_is_read_back_edited_or_not():
    topic = topic_of(APPLICATION | {"family_id": "7"}, claim=3, drop=["motor"])
    printed = json.loads(json.dumps(topic.to_json()))

    assert topic_of(printed).to_json() == printed
    assert words(topic_of(printed | {"boost": ["burr"]}))[0] == "burr"
    assert "blade" in words(topic_of(printed | {"keyterms": [{"term": "blade"}]}))
    heavier = [{"word": "tea", "weight": 1}, {"word": "leaf", "weight": 3}]
    assert topic_of(printed | {"words": heavier}).to_json()["words"] == [
        {"word": "leaf", "weight": 0.75},
        {"word": "tea", "weight": 0.25},
    ]


def test_a_topic_that_the_last_release_printed_is_read():
    printed = {
        "id": "p",
        "title": "",
        "language": "en",
        "keyterms": [{"term": "washing machines", "key": "wash machin", "score": 0.5}],
        "words": [{"word": "washing", "weight": 0.6}, {"word": "machines", "weight": 0.4}],
        "classes": [],
        "before": "1996-10-02",
        "exclude": ["p"],
    }

    topic = topic_of(printed)

    assert (words(topic), topic.before) == (["washing", "machines"], "1996-10-02")
    assert topic.terms[0].key == describe_topic(Document(title="Washing machines")).terms[0].key


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ({"format": 3}, "Upgrade keyterms"),
        ({"boosts": ["burr"]}, '"boosts" is wrong'),
        ({"words": [{"word": "burr", "weight": -1}]}, '"words.0.weight" is wrong'),
        ({"add": ["the"]}, "only stop words"),
    ],
)
def test_a_wrongly_edited_topic_is_refused(edit, said):
    with pytest.raises(InputError, match=said):
        topic_of(topic_of().to_json() | edit)


def test_search_strings_have_concepts_classes_and_the_date(cli, jsonl):
    file = jsonl([APPLICATION])

    espacenet = cli("topic", file, "--format", "boolean").stdout.strip()
    lens = cli("topic", file, "--format", "boolean", "--database", "lens").stdout.strip()

    assert "(ta=humid* AND ta=probe*)" in espacenet and "(ta=coffe* AND ta=grinder*)" in espacenet
    assert espacenet.endswith('cl=A47J AND (pd<=20120430 OR pd within "20120501 20131116")')
    assert '"humidity probe"~2' in lens and "class_ipcr.symbol:A47J*" in lens
    assert lens.endswith("OR earliest_priority_claim_date:[* TO 2012-04-30])")
    assert "pd" not in cli("topic", file, "--format", "boolean", "--any-date").stdout


@pytest.mark.parametrize(
    ("added", "expected"),
    [
        (["ozone", "drum", "pump"], "ta=ozon* AND (ta=drum* OR ta=pump*)"),
        (["ozone generators"], "(ta=ozon* AND ta=generat*)"),
        (["robot arms"], "(ta=robot* AND ta=arm?)"),
        (["lens body"], "(ta=lens* AND ta=bod???)"),
        (["female-female plug"], "(ta=femal* AND ta=plug*)"),
        (["delay edge"], "(ta=delay* AND ta=edge?)"),
    ],
)
def test_a_search_string_needs_the_best_term_and_another_in_any_inflection(added, expected):
    assert search_strings(topic_of({"words": [], "title": "t"}, add=added)).espacenet == expected


def test_a_search_string_takes_variants_and_synonyms_within_espacenets_limits():
    kinds = "steel", "glass", "sealed", "heated", "storage", "mixing"
    texts = [f"The {kind} {thing} is there" for kind in kinds for thing in ("tank", "vessel")]
    texts += [f"an {side} {part}" for side in ("inner", "outer") for part in kinds]
    texts += ["inner and outer", "a mold", "of micro bubbles"]
    usage = Usage(texts, rules_of("en"))

    def strings(*added):
        return search_strings(topic_of({"words": [], "title": "t"}, add=added), usage)

    found = strings("storage tank", "microbubbles", "mould")
    assert "(ta=tank* OR ta=vessel*)" in found.espacenet and '"storage vessel"' in found.lens
    assert '"micro bubbles"' in found.lens and "ta=mold*" in found.espacenet
    assert "outer" not in strings("inner glass").lens
    assert (
        strings("mixing tank", "sealed vessel", "microbubbles mould").espacenet.count("ta=") <= 10
    )
    hostile = strings('pa="x") NOT (ti:*', "crème brûlée")
    assert not re.search(r'pa=|ti:|NOT|"x|[^\x00-\x7f]', hostile.espacenet)
    assert not re.search(r"pa=|ti:|NOT", hostile.lens)

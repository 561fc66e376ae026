import pytest

from indexer.readers import document_from_record

BEFORE = "We cooled the pump."
AFTER = "1 Introduction\nPumps fail, and valves follow."


@pytest.mark.parametrize(
    "block",
    [
        "Keywords: heat pump, E. coli, 2,4-D",
        "KEY WORDS: heat pump; E. coli; 2,4-D.",
        "Index Terms—heat pump, E. coli, 2,4-D",
        "Mots-clés : heat pump – E. coli – 2,4-D",
        "Schlüsselwörter: heat pump | E. coli | 2,4-D",
        "Keywords heat pump · E. coli · 2,4-D",
        "**Keywords:** heat pump, E. coli, 2,4-D",
        "# Keywords\n\nheat pump, E. coli, 2,4-D",
        "Keywords:\nheat pump\nE. coli\n2,4-D",
        "Keywords\n- heat pump\n- E. coli\n- 2,4-D",
        "Keywords: heat pump,\nE. coli, 2,4-D",
        "Additional Key Words and Phrases: heat pump, E. coli, 2,4-D",
    ],
)
def test_a_keyword_list_leaves_the_text(block):
    document = document_from_record({"text": f"{BEFORE}\n{block}\n{AFTER}"})
    assert document.keywords == ("heat pump", "E. coli", "2,4-D")
    assert document.text == f"{BEFORE}\n{AFTER}"


@pytest.mark.parametrize(
    "line",
    [
        "Keywords are chosen by authors, editors and readers.",
        "Keywords help readers, editors and librarians alike.",
        "Keyword extraction, summarisation and search",
        "Keyword-based search, ranking and browsing",
        "Keyword Search, Ranking and Browsing",
        "Keywords: they are the subject of this paper.",
        "Index terms were assigned to each record.",
        "keywords. Authors, editors and readers",
        "Keywords\nAuthors choose them in haste at the very end of their work on a paper.",
    ],
)
def test_a_sentence_or_a_title_about_keywords_stays(line):
    text = f"{BEFORE}\n{line}\n{AFTER}"
    document = document_from_record({"text": text})
    assert (document.keywords, document.text) == ((), text)


def test_a_list_inside_a_line_ends_with_its_sentence():
    document = document_from_record(
        {"abstract": "It failed. Keywords: pump, valve. Valves fail too.", "keywords": ["seal"]}
    )
    assert document.abstract == "It failed. Valves fail too."
    assert document.keywords == ("seal", "pump", "valve")


def test_a_list_that_closes_a_long_text_is_found():
    body = "Pumps fail.\n" * 5000
    document = document_from_record({"text": f"{body}Keywords: pump, valve"})
    assert (document.keywords, document.text) == (("pump", "valve"), body.strip())


def test_the_line_after_a_list_is_not_taken_for_its_continuation():
    text = "Keywords: zeolite membranes, gas separation, permeance\nMembranes, however, fail.\n"
    document = document_from_record({"text": text})
    assert document.keywords == ("zeolite membranes", "gas separation", "permeance")
    assert document.text == "Membranes, however, fail."

from features.document import Document
from features.text.structure import sections

PROSE = "This sentence is long enough to be a line of prose, and goes on for a little while longer."


def zones(**fields):
    return [
        (section.zone.name, section.text[:12].strip()) for section in sections(Document(**fields))
    ]


def test_the_parts_of_a_plain_paper_are_found():
    text = (
        "Routing in\nsensor networks\nDepartment of Radio\nABSTRACT\nWe route.\n"
        f"1. INTRODUCTION\nOpening.\n2.1 Energy Model\n{PROSE}\n"
        "A line that wraps\nonto the next one.\nConclusions\nIt works.\n"
        "References\nA Cited Title\nAnother Cited Title"
    )
    assert zones(text=text) == [
        ("TITLE", "Routing in s"),
        ("FRONT", "Department o"),
        ("ABSTRACT", "We route."),
        ("INTRODUCTION", "Opening."),
        ("HEADING", "Energy Model"),
        ("BODY", "This sentenc"),
        ("CONCLUSION", "It works."),
        ("REFERENCES", "A Cited Titl"),
    ]


def test_a_structured_abstract_keeps_its_own_headings():
    text = f"Title\nAbstract\nBackground\n{PROSE}\nConclusions\n{PROSE}\nBackground\nOpening."
    assert [zone for zone, _ in zones(text=text)] == ["TITLE", "ABSTRACT", "INTRODUCTION"]


def test_marked_headings_are_the_only_ones_where_there_are_any():
    text = f"# Einleitung\nAnfang.\nNot A Heading\n{PROSE}\n# Pumpen\nMitte.\n# Fazit\nEnde."
    found = [zone for zone, _ in zones(title="T", abstract="A", text=text)]
    assert found == ["TITLE", "ABSTRACT", "INTRODUCTION", "HEADING", "BODY", "CONCLUSION"]


def test_the_opening_stands_in_for_a_missing_abstract_and_nothing_is_lost():
    found = sections(Document(text=f"{PROSE} " * 100))
    assert [section.zone.name for section in found] == ["ABSTRACT", "BODY"]
    assert "".join(section.text for section in found).count(PROSE) == 100


def test_independent_claims_count_for_more_than_dependent_ones():
    claims = ("1. A pump.", "2. The pump of claim 1, in red.")
    assert zones(claims=claims) == [("INTRODUCTION", "1. A pump."), ("BODY", "2. The pump")]

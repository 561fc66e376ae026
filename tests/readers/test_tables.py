import pytest

CLEAN = 'id,title,abstract\n1,Café,"Hot, dark;\nand ""strong"""\n2,Pump,Cold\n'
EXPECTED = [("1", "Café", 'Hot, dark;\nand "strong"'), ("2", "Pump", "Cold")]
TABS = 'id\ttitle\tabstract\n1\tCafé\t"Hot, dark;\nand ""strong"""\n2\tPump\tCold\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("a.csv", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", "sep=;\n" + TABS.replace("\t", ";")),
        ("a.csv", CLEAN.encode("cp1252")),
        ("a.csv", CLEAN.replace("id,title,abstract", "ID, Title ,ABSTRACT")),
        ("a.csv", f"Abstract\nExported in March, 2020\n\n{CLEAN},,\n\nTotal,,\n"),
        ("a.tsv", TABS),
        ("excel.txt", TABS.encode("utf-16")),
        ("standard-input", CLEAN),
    ],
)
def test_a_table_is_read_however_it_was_saved(read, name, content):
    assert [(row.id, row.title, row.abstract) for row in read(name, content)] == EXPECTED


def test_commas_in_prose_are_not_taken_for_delimiters(read):
    rows = read("a.csv", "abstract\nPumps, valves, seals\nHot, cold, warm\n")
    assert [row.abstract for row in rows] == ["Pumps, valves, seals", "Hot, cold, warm"]


def test_a_scopus_export(read_one):
    document = read_one(
        "scopus.csv",
        "Title,Year,Art. No.,Abstract,Author Keywords,Index Keywords,"
        "Language of Original Document,EID\n"
        "Pompes,2019,7,[No abstract available],pompe; vanne,Machines,French,2-s2.0-1\n",
    )
    assert (document.id, document.abstract, document.date) == ("2-s2.0-1", "", "2019")
    assert (document.keywords, document.language) == (("pompe", "vanne"), "fr")
    assert document.extra == {"art_no": "7", "index_keywords": "Machines"}


def test_a_zotero_export(read_one):
    document = read_one(
        "zotero.csv",
        '"Key","Publication Year","Title","Abstract Note","Date","Manual Tags"\n'
        '"K1","2019","Pumps","They fail.","2019-03","pump; valve"\n',
    )
    assert (document.id, document.abstract, document.date) == ("K1", "They fail.", "2019-03")
    assert document.keywords == ("pump", "valve")


def test_quotation_marks_are_text_in_a_web_of_science_export(read):
    rows = read("a.tsv", 'TI\tAB\tUT\n"Smart" pumps\t"Unclosed\tW1\t\nValves\tShut\tW2\t\n')
    assert [(row.id, row.title) for row in rows] == [("W1", '"Smart" pumps'), ("W2", "Valves")]


def test_unknown_columns_are_named_and_can_be_mapped(refusal, read_one):
    table = "No.;Full Story\n1;Pumps fail.\n"
    assert "Full Story" in refusal("a.csv", table)
    assert read_one("a.csv", table, "text=Full Story").text == "Pumps fail."


def test_an_empty_table_is_named_as_such(refusal):
    assert "is empty" in refusal("a.csv", "")


def test_a_broken_row_is_named_by_its_line(read):
    extra, good, unclosed = read("a.csv", 'id,title\n1,Pumps, valves\n2,Seals\n3,"Cut sh')
    assert (extra.position, good.title, unclosed.position) == ("line 2", "Seals", "line 4")

"""Exports of databases and reference managers. The records are invented."""

import io
import json
import shlex
import zipfile

import docx
import pytest

from indexer.readers import Unreadable, office, streams
from tests.readers.exports import (
    ABSTRACT,
    EXPORTS,
    HIT,
    MEDLINE,
    OWN,
    PUBMED_RECORD,
    RIS,
    TITLE,
    WEB_OF_SCIENCE,
    WEB_OF_SCIENCE_TABS,
    lines,
)

SAVED = {
    "as it is": lambda name, text: (name, text.encode()),
    "by Windows, as .txt": lambda name, text: (
        "a.txt",
        text.replace("\n", "\r\n").encode("utf-8-sig"),
    ),
    "by an old Mac": lambda name, text: (name, text.replace("\n", "\r").encode()),
    "in UTF-16": lambda name, text: (name, text.encode("utf-16")),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_record(read_one, name, saved):
    text, id, index_terms = EXPORTS[name]
    document = read_one(*SAVED[saved](name, text))
    assert (document.id, document.title, document.abstract) == (id, TITLE, ABSTRACT)
    assert (document.keywords, document.date) == (("pump wear", "cavitation"), "2019-03")
    assert (document.text, document.extra.get("index_terms")) == ("", index_terms)


def test_records_are_read_across_blocks_in_a_windows_encoding(read, monkeypatch):
    monkeypatch.setattr(streams, "_BLOCK", 2000)
    assert [document.title for document in read("a.ris", (RIS * 50).encode("cp1252"))] == [
        TITLE
    ] * 50


def test_openalex_gives_its_abstract_and_no_keywords_of_its_own(read_one):
    work = {
        "id": "W1",
        "display_name": TITLE,
        "publication_year": 2019,
        "abstract_inverted_index": {"wear": [1, 4], "Pumps": [0], "and": [2], "seals": [3]},
        "keywords": [{"display_name": "Physics"}],
    }
    document = read_one("a.json", json.dumps({"meta": {}, "results": [work]}))
    assert (document.abstract, document.keywords) == ("Pumps wear and seals wear", ())
    assert (document.date, document.extra["index_terms"]) == ("2019", ["Physics"])


def test_s2orc_gives_its_sections_and_cited_titles(read_one):
    paragraphs = [{"section": "Methods", "text": text} for text in ("We pump.", "We wait.")]
    parse = {"body_text": paragraphs, "bib_entries": {"BIBREF0": {"title": "On seals"}}}
    document = read_one("a.json", json.dumps({"paper_id": "1", "title": TITLE, "pdf_parse": parse}))
    assert document.text == "# Methods\n\nWe pump.\n\nWe wait.\n\n# References\n\nOn seals"


def test_our_own_names_and_the_users_mapping_come_before_a_sources(read_one):
    record = {
        "id": "1",
        "DOI": "10.1000/x1",
        "paper_id": "2",
        "abstract": "Short.",
        "text": "Long.",
    }
    document = read_one("a.jsonl", lines(record))
    assert (document.id, document.abstract, document.text) == ("1", "Short.", "Long.")
    assert read_one("a.ris", RIS, "keywords=").keywords == ()
    assert read_one("a.json", lines(HIT), "text=_source.title").text == TITLE


@pytest.mark.parametrize(
    "table",
    [
        "Espacenet;;\nResults 1 to 1;;\n"
        "No;Title;Publication number;Earliest priority;IPC;Publication date\n"
        '1;Pump;"EP2525365A1\nEP2525365B1";20.05.2011;'
        '"F04B1/00 \nF04B2/00";"21.11.2012\n05.03.2014"\n',
        "Title,Publication number,Publication date,International classification,"
        "Priority number(s)\n"
        "Pump,EP2525365 (A1),21/11/2012,F04B1/00; F04B2/00,EP20110305 20110520; US1 20110623\n",
        "Publication Number,Publication Date,Priority Numbers,Title,Full Text,"
        "IPCR Classifications\n"
        "EP 2525365 A1,21/11/12,US 20100101 P 20110520,Pump,yes,F04B1/00;;F04B2/00\n",
        "Publication Number,Title,IPC - Current,Publication Date,Priority Date - Earliest\n"
        "EP2525365A1,Pump,F04B000100 | F04B000200,2012-11-21,2011-05-20\n",
        "Publication Number,Publication Date,Title,I P C,Priorities Data\n"
        "EP2525365A1,21.11.2012,Pump,F04B1/00; F04B2/00,11305 20.05.2011 EP\n",
        "Titel;Veröffentlichungsnummer;Früheste Priorität;IPC;Veröffentlichungsdatum\n"
        "Pump;EP2525365A1;2011-05-20;F04B1/00 F04B2/00;2012-11-21\n",
    ],
)
def test_a_patent_table_gives_numbers_classes_and_dates(read_one, table):
    patent = read_one("a.csv", table)
    assert (patent.id, patent.text, patent.classes) == ("EP2525365A1", "", ("F04B1/00", "F04B2/00"))
    assert (patent.date, patent.priority_date) == ("2012-11-21", "2011-05-20")


def test_a_patent_in_json_is_read_in_english(read_one):
    def translated(english):
        return [{"lang": "de", "text": "Pumpe"}, {"lang": "en", "text": english}]

    claims = [{"claim_text": ["1. A pump with:", "a seal."]}, {"claim_text": ["2. A seal."]}]
    patent = {"lens_id": "1", "jurisdiction": "EP", "doc_number": "25", "kind": "A1"}
    patent |= {"biblio": {"invention_title": translated(TITLE)}, "abstract": translated(ABSTRACT)}
    found = read_one("a.json", lines({"data": [patent | {"claims": [{"claims": claims}]}]}))
    assert (found.id, found.title, found.abstract) == ("EP25A1", TITLE, ABSTRACT)
    assert found.claims == ("1. A pump with: a seal.", "2. A seal.")


def test_arxivs_feed_gives_its_entries(read_one):
    entry = f"<entry><id>a1</id><title>{TITLE}</title><summary> {ABSTRACT}</summary></entry>"
    feed = f'<feed xmlns="http://www.w3.org/2005/Atom"><title>Query</title>{entry}</feed>'
    document = read_one("a.xml", feed)
    assert (document.id, document.title, document.abstract) == ("a1", TITLE, ABSTRACT)


def test_a_tables_other_dates_tell_the_day_from_the_month(read):
    def dates(*written):
        return [
            row.date for row in read("a.csv", "title,date\n" + "".join(f"A,{w}\n" for w in written))
        ]

    assert dates("03/04/2019", "25/04/2019") == ["2019-04-03", "2019-04-25"]
    assert dates("03/04/2019", "04/25/2019") == ["2019-03-04", "2019-04-25"]
    assert dates("03/04/2019", "05/04/2019") == ["03/04/2019", "05/04/2019"]


@pytest.mark.parametrize("year", ["2,019", "2.019", "2 019", "2019.0", "２０１９"])
def test_a_year_that_a_spreadsheet_took_for_a_number_is_a_year(read_one, year):
    assert read_one("a.tsv", f"TI\tPD\tPY\nPump\tMAR\t{year}\n").date == "2019-03"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ris", RIS + RIS.replace("TY  -", " TY  -").replace("ER  -", " ER  -")),
        ("a.ris", RIS + MEDLINE),
        ("a.txt", WEB_OF_SCIENCE + RIS),
        ("a.txt", "id|title|abstract\n" + f"1|{TITLE}|{ABSTRACT}\n" * 2),
        ("a.txt", "TI;AB;PY\n" + f"{TITLE};{ABSTRACT};2019\n" * 2),
        ("a.txt", "Auteurs;Titre;Résumé\n" + f"Anon;{TITLE};{ABSTRACT}\n" * 2),
        ("a.csv", "Title;Summary\n" + f"{TITLE};{ABSTRACT}\n" * 2),
        ("a.tsv", f'title\tabstract\tsize\n{TITLE}\t{ABSTRACT}\t"big\n{TITLE}\t{ABSTRACT}\t5"\n'),
        ("a.json", lines({"title": "My export", "items": [OWN, OWN]})),
    ],
)
def test_no_record_is_lost_or_taken_for_prose(read, name, content):
    assert [(each.title, each.abstract) for each in read(name, content)] == [(TITLE, ABSTRACT)] * 2


def test_bibtex_keeps_the_words_inside_macros_and_the_spaces_between_them(read_one):
    title = r"\texttt{grep}, \textsf{Coq} and \mbox{BERT} in \emph{Homo} \emph{sapiens} Stra\ss e"
    document = read_one("a.bib", f"@article{{a, title = {{{title}}}}}")
    assert document.title == "grep, Coq and BERT in Homo sapiens Straße"


def test_a_manuscripts_closing_summary_does_not_make_its_body_a_title_page(read_one):
    manuscript, data = docx.Document(), io.BytesIO()
    manuscript.add_heading(TITLE, 0)
    for heading in ("Introduction", "Methods", "Summary"):
        manuscript.add_heading(heading)
        manuscript.add_paragraph(f"Pumps of the {heading}")
    manuscript.save(data)
    assert "of the Introduction\n\n# Methods" in read_one("a.docx", data.getvalue()).text


def test_the_quirks_of_ieee_and_scopus_lose_no_row(read_one):
    assert (
        read_one("a.csv", 'Title,DOI\n"A "smart" pump, "tested"","1"\n').title
        == 'A "smart" pump, "tested"'
    )
    assert read_one("a.csv", "Title,Funding Text 1,EID\nPump,One.,Two.,2-s2.0-1\n").id == "2-s2.0-1"


def workbook(*sheets):
    """An .xlsx file. Each sheet has its cells by their addresses."""
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    numbers, data = range(1, len(sheets) + 1), io.BytesIO()
    listed = "".join(f'<sheet name="S{n}" sheetId="{n}" r:id="r{n}"/>' for n in numbers)
    related = "".join(
        f'<Relationship Id="r{n}" Type="{links}/worksheet" Target="worksheets/s{n}.xml"/>'
        for n in numbers
    )
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        root = f'<Relationship Id="r" Type="{links}/officeDocument" Target="xl/workbook.xml"/>'
        archive.writestr("_rels/.rels", f"<Relationships>{root}</Relationships>")
        archive.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns="{main}" xmlns:r="{links}"><sheets>{listed}</sheets></workbook>',
        )
        archive.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{related}</Relationships>")
        for n, cells in enumerate(sheets, 1):
            body = "".join(
                f'<c r="{at}" t="inlineStr"><is><t>{v}</t></is></c>'
                if isinstance(v, str)
                else f'<c r="{at}"><v>{v}</v></c>'
                for at, v in cells.items()
            )
            sheet = (
                f'<worksheet xmlns="{main}"><sheetData><row>{body}</row></sheetData></worksheet>'
            )
            archive.writestr(f"xl/worksheets/s{n}.xml", sheet)
    return data.getvalue()


def test_a_spreadsheet_is_read_like_a_table(read_one):
    table = {"A2": "PMID", "B2": "Title", "C2": "Year", "A3": 31, "B3": TITLE, "C3": 2019}
    document = read_one("a.xlsx", workbook({"A1": "Query: pumps"}, table))
    assert (document.id, document.title, document.date) == ("31", TITLE, "2019")
    assert read_one("really-text.xls", WEB_OF_SCIENCE_TABS).title == TITLE


def test_a_spreadsheet_that_would_fill_memory_is_refused(refusal, monkeypatch):
    assert "cells" in refusal("a.xlsx", workbook({"A1": "Title", "XFD1048576": "x"}))
    monkeypatch.setattr(office, "MAX_BYTES", 10**6)
    assert "unpacked" in refusal("a.xlsx", workbook({"A1": "Title", "A2": "x" * 10**6}))


@pytest.mark.parametrize("styled", [True, False])
def test_a_manuscript_gives_its_title_headings_and_keywords(read_one, styled):
    manuscript, data = docx.Document(), io.BytesIO()

    def heading(text, level=1):
        if styled:
            manuscript.add_heading(text, level)
        else:
            manuscript.add_paragraph().add_run(text).bold = True

    heading(TITLE, level=0)
    manuscript.add_paragraph("Institute of Pumps")
    heading("Abstract")
    manuscript.add_paragraph(ABSTRACT)
    manuscript.add_paragraph("Keywords: pump wear; cavitation")
    heading("Methods")
    manuscript.add_paragraph("We ran ten pumps.")
    manuscript.add_table(1, 1).cell(0, 0).text = "12.5"
    manuscript.save(data)
    document = read_one("a.docx", data.getvalue())
    assert (document.title, document.abstract) == (TITLE, ABSTRACT)
    assert document.keywords == ("pump wear", "cavitation")
    assert document.text == "# Methods\n\nWe ran ten pumps."


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.jsonl", "", "no record"),
        ("a.csv", "title,abstract\n", "no record"),
        ("a.txt", " \n", "no text"),
        ("a.ris", "Not a record.", "no record"),
        ("a.json", '{"hits": {"hits": []}}', "no record"),
        ("a.jsonl", lines({"id": 1, "text": ""}, {"id": 2, "text": None}), "no text"),
        ("a.mrc", "00714cam a2200205 a 4500001000900000\x1e12883376\x1e\x1d", "MARC"),
        ("a.mrk", "=LDR  00714cam a2200205 a 4500\n=245  10$aPumps\n", "MARC"),
        ("a.xml", '<collection xmlns="http://www.loc.gov/MARC21/slim"><record><leader>', "MARC"),
        ("a.txt", "1. Pumps. 2019.\n\nWear.\n\nPMID: 31\n\n2. Seals. 2019.\n", '"PubMed"'),
        ("a.xls", "<table><tr><td>Title</td></tr><tr><td>Pumps</td></tr></table>", "save it as"),
        ("a.tex", "% A chapter\n\\section{Pumps}\nThey wear.", "LaTeX"),
        ("a.txt", "name\tsize\tcolour\tuse\npump\t1\tred\twater\n", "--field"),
        (
            "a.xml",
            '<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><error code="badVerb"/>',
            "badVerb",
        ),
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_a_file_that_gives_no_document_says_why(refusal, name, content, said):
    assert said in refusal(name, content)


@pytest.mark.parametrize(
    "record",
    [{"id": "a", "paper": {"Full Story": ABSTRACT}}, {"_id": "a", "_source": {"body": ABSTRACT}}],
)
def test_the_advice_for_a_record_without_text_works(refusal, read_one, record):
    (option,) = shlex.split(refusal("a.jsonl", lines(record)).partition("--field ")[2])
    document = read_one("a.jsonl", lines(record), option)
    assert (document.id, document.text) == ("a", ABSTRACT)


@pytest.mark.parametrize(
    ("name", "content", "position"),
    [
        ("a.jsonl", f'{lines(OWN)}{{"text": {"[" * 600}{"]" * 600}}}\n{lines(OWN)}', "line 2"),
        ("a.bib", "@misc{a, title={A}}\n@misc{b, title={B\n@misc{a, title={C}}\n", "line 2"),
        (
            "a.bib",
            "@misc{a, title={A}}\n@misc{b, title={B}\nyear={1}}\n@misc{c, title={C}}",
            "line 2",
        ),
        ("a.ris", f"{RIS}TY  - JOUR\nAU  - Anon\nER  -\n{RIS}", "line 15"),
    ],
)
def test_a_bad_record_is_named_and_the_rest_are_read(read, name, content, position):
    before, bad, after = read(name, content)
    assert before.title and after.title and bad.position == position


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ris", RIS + RIS[:60]),
        ("a.xml", f"<PubmedArticleSet>{PUBMED_RECORD}{PUBMED_RECORD[:90]}"),
    ],
)
def test_a_file_that_is_cut_short_gives_what_it_has_and_says_so(read, name, content):
    first, *_, last = read(name, content)
    assert first.abstract == ABSTRACT and isinstance(last, Unreadable)


def test_deep_nesting_keeps_a_pages_text(read_one):
    page = "<div class='kwd'>" * 500 + f"<p>{ABSTRACT}</p>"
    assert read_one("a.html", page).text == ABSTRACT

import pytest

from indexer.readers import Unreadable, xml

USPTO = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE us-patent-grant SYSTEM "absent.dtd" [<!ENTITY d1 SYSTEM "d1.TIF" NDATA TIF>]>
<us-patent-grant lang="EN" date-publ="20150106"><us-bibliographic-data-grant>
<publication-reference><document-id><country>US</country><doc-number>08000001</doc-number>
<kind>B2</kind></document-id></publication-reference>
<application-reference><document-id><date>20121009</date></document-id></application-reference>
<priority-claims><priority-claim><date>20120101</date></priority-claim></priority-claims>
<classifications-ipcr><classification-ipcr><section>F</section><class>04</class>
<subclass>B</subclass><main-group>1</main-group><subgroup>00</subgroup></classification-ipcr>
</classifications-ipcr>
<classification-ipc><main-classification>G06F015/16</main-classification></classification-ipc>
<invention-title>Heat pump</invention-title>
<us-references-cited><us-citation><patcit><document-id><country>US</country>
<doc-number>2007/0140112</doc-number><kind>A1</kind></document-id></patcit></us-citation>
</us-references-cited>
<us-related-documents><us-provisional-application><document-id><date>20111010</date></document-id>
</us-provisional-application><related-publication><document-id><country>US</country>
<doc-number>20140000001</doc-number><kind>A1</kind></document-id></related-publication>
</us-related-documents></us-bibliographic-data-grant>
<abstract><p>A pump.</p></abstract>
<description><heading>FIELD</heading><p>The pump <b>10</b> turns.</p></description>
<claims><claim><claim-text>1. A pump with:<claim-text>a valve.</claim-text></claim-text></claim>
<claim><claim-text>2. The pump of <claim-ref>claim 1</claim-ref>.</claim-text></claim></claims>
</us-patent-grant>
"""
EPO = """<ep-patent-document lang="de" country="EP" doc-number="0000001" kind="B1"
date-publ="20090101"><SDOBI><B200><B220><date>20050101</date></B220></B200>
<B300><B320><date>20040101</date></B320></B300>
<B500><B510><B511> 7F 04B   1/00   A</B511></B510>
<B540><B541>en</B541><B542>Pump</B542><B541>de</B541><B542>Pumpe</B542></B540>
<B560><B561><text>US-A- 4 000 001</text></B561></B560></B500></SDOBI>
<description lang="de"><p>Die Pumpe dreht.</p></description>
<claims lang="en"><claim><claim-text>A pump.</claim-text></claim></claims>
<claims lang="de"><claim><claim-text>Eine Pumpe.</claim-text></claim></claims>
</ep-patent-document>"""
MAREC = """<patent-document ucid="JP-1-A" lang="JA" date="19980106" family-id="77">
<bibliographic-data><technical-data>
<classifications-ipcr><classification-ipcr>F04B   1/00    20060101CFI</classification-ipcr>
</classifications-ipcr><invention-title lang="JA">ポンプ</invention-title>
<invention-title lang="EN">PUMP</invention-title>
<citations><patent-citations><patcit ucid="US-2-A"/></patent-citations></citations>
</technical-data></bibliographic-data>
<abstract lang="EN"><p>SOLUTION: A pump.</p><p>COPYRIGHT: (C)1998,JPO</p></abstract>
</patent-document>"""


def test_uspto(read_one):
    patent = read_one("grant.xml", USPTO)
    assert (patent.id, patent.title, patent.abstract) == ("US8000001B2", "Heat pump", "A pump.")
    assert patent.text == "# FIELD\n\nThe pump 10 turns."
    assert (len(patent.claims), patent.independent_claims) == (2, ("1. A pump with:\na valve.",))
    assert patent.classes == ("F04B1/00", "G06F15/16")
    dates = (patent.priority_date, patent.filing_date, patent.date)
    assert dates == ("2011-10-10", "2012-10-09", "2015-01-06")
    assert patent.extra == {"citations": ["US20070140112A1"], "family": ["US20140000001A1"]}


def test_an_epo_patent_is_read_in_the_language_of_its_description(read_one):
    patent = read_one("ep.xml", EPO)
    assert (patent.id, patent.language, patent.title) == ("EP0000001B1", "de", "Pumpe")
    assert (patent.claims, patent.classes) == (("Eine Pumpe.",), ("F04B1/00",))
    assert (patent.priority_date, patent.filing_date) == ("2004-01-01", "2005-01-01")
    assert patent.extra == {"citations": ["US4000001A"]}


def test_a_japanese_marec_patent_is_read_from_its_english_parts(read_one):
    patent = read_one("jp.xml", MAREC)
    assert (patent.id, patent.language) == ("JP-1-A", "en")
    assert (patent.title, patent.abstract, patent.classes) == ("PUMP", "A pump.", ("F04B1/00",))
    assert patent.extra == {"citations": ["US-2-A"], "family_id": "77"}


def test_a_broken_patent_in_a_weekly_file_is_named_and_the_rest_are_read(read):
    sequences = '<?xml version="1.0"?>\n<sequence-cwu/>\n'
    first, broken, last = read("week.xml", USPTO + USPTO[:500] + sequences + USPTO)
    assert first.id == last.id == "US8000001B2"
    assert broken.position == f"document 2 at line {USPTO.count(chr(10)) + 1}"


@pytest.mark.parametrize("before_the_block_ends", [0, 3, 6])
def test_a_weekly_file_is_cut_right_where_two_blocks_meet(read, before_the_block_ends):
    first = USPTO.ljust(2**20 - before_the_block_ends)
    assert [item.title for item in read("week.xml", first + USPTO)] == ["Heat pump"] * 2


def test_an_oversize_patent_is_refused_alone(read, monkeypatch):
    monkeypatch.setattr(xml, "MAX_XML_BYTES", 10**6)
    items = read("week.xml", USPTO + USPTO.replace("turns", "turns " * 10**6) + USPTO)
    assert [isinstance(item, Unreadable) for item in items] == [False, True, False]
    assert "larger than 1 MB" in items[1].reason


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        ("pftaps.txt", "PATN\nWKU  040000010\n", "Green Book"),
        ("pg.xml", '<!DOCTYPE PATDOC SYSTEM "a.dtd"><PATDOC/>', "ST.32"),
        ("pa.xml", "<patent-application-publication/>", "PAP"),
    ],
)
def test_older_uspto_formats_are_refused_by_name(refusal, name, content, named):
    assert named in refusal(name, content)

import pytest

JATS = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "absent.dtd">
<article xml:lang="en"><front><article-meta>
<title-group><article-title>&beta;-Lactamase in <italic>E. coli</italic><xref>*</xref>
</article-title></title-group>
<pub-date><year>2020</year></pub-date><pub-date><day>7</day><month>3</month><year>2020</year>
</pub-date>
<abstract abstract-type="teaser"><p>Read on!</p></abstract>
<abstract><title>Abstract</title><p>Caf&eacute; &agr;-cells
  grew.</p></abstract>
<kwd-group kwd-group-type="research-organism"><kwd>Mouse</kwd></kwd-group>
<kwd-group><kwd>enzyme</kwd><kwd>drug <italic>resistance</italic></kwd></kwd-group>
<kwd-group xml:lang="fr"><kwd>résistance</kwd></kwd-group>
</article-meta></front>
<body><sec><label>1</label><title>Introduction</title>
<p>CO<sub>2</sub> harms cells<xref>3</xref>.<disp-formula>x=y</disp-formula>So it goes.</p>
<table-wrap><caption><title>Yields.</title></caption><table><tr><td>cell</td></tr></table>
</table-wrap></sec></body>
<back><ack><p>Thanks.</p></ack><ref-list><ref><mixed-citation>Anon.
<article-title>Enzyme kinetics</article-title></mixed-citation></ref></ref-list></back>
<sub-article><body><p>A review.</p></body></sub-article></article>
"""
GROBID = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title type="main">Heat pumps</title></titleStmt>
<publicationStmt><date type="published" when="2020-03-07"/></publicationStmt></fileDesc>
<profileDesc><textClass><keywords>pump, valve</keywords></textClass>
<abstract><div><p><s>One.</s><s>Two.</s></p></div></abstract></profileDesc></teiHeader>
<text xml:lang="en"><body><div><head>Methods</head><p>We cooled it.</p></div>
<figure><head>Figure 1</head><figDesc>A pump.</figDesc></figure></body>
<back><div type="references"><listBibl><biblStruct>
<analytic><title level="a" type="main">Valve failure</title></analytic>
<monogr><title level="j">A Journal</title></monogr></biblStruct></listBibl></div></back>
</text></TEI>
"""
HAL_RECORD = """<biblFull><titleStmt><title xml:lang="en">Pumps</title>
<title xml:lang="fr">Pompes</title></titleStmt>
<profileDesc><langUsage><language ident="fr"/></langUsage><textClass><keywords scheme="author">
<term xml:lang="en">valve</term><term xml:lang="fr">vanne</term></keywords></textClass>
<abstract xml:lang="en">They fail.</abstract><abstract xml:lang="fr">Elles cassent.</abstract>
</profileDesc></biblFull>"""
PROSE = "Zeolite membranes part one gas from another, and they do so at a low cost in energy. " * 4


@pytest.mark.parametrize(
    "content",
    [
        JATS,
        ("\n" + JATS.replace("\n", "\r\n")).encode(),
        JATS.encode("utf-8-sig"),
        JATS.replace("UTF-8", "UTF-16").encode("utf-16"),
        JATS.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    ],
    ids=["clean", "crlf", "bom", "utf-16", "latin-1"],
)
def test_jats(read_one, content):
    document = read_one("paper.jats.xml", content)
    assert (document.id, document.title) == ("paper", "β-Lactamase in E. coli")
    assert document.abstract == "Café α-cells grew."
    assert document.keywords == ("enzyme", "drug resistance")
    assert (document.date, document.language) == ("2020-03-07", "en")
    assert document.text.split("\n\n") == [
        "# Introduction",
        "CO2 harms cells 3.",
        "So it goes.",
        "Yields.",
        "# References",
        "Enzyme kinetics",
    ]


def test_grobid_tei(read_one):
    document = read_one("paper.tei.xml", GROBID)
    assert (document.title, document.abstract) == ("Heat pumps", "One. Two.")
    assert (document.keywords, document.date) == (("pump", "valve"), "2020-03-07")
    assert document.text == "# Methods\n\nWe cooled it.\n\nA pump.\n\n# References\n\nValve failure"


def test_each_record_of_a_hal_export_is_read_in_its_own_language(read):
    records = HAL_RECORD + HAL_RECORD.replace('ident="fr"', 'ident="en"')
    export = f"<TEI><teiHeader/><text><body><listBibl>{records}</listBibl></body></text></TEI>"
    assert [(d.language, d.title, d.abstract, d.keywords) for d in read("hal.xml", export)] == [
        ("fr", "Pompes", "Elles cassent.", ("vanne",)),
        ("en", "Pumps", "They fail.", ("valve",)),
    ]


def test_articles_in_a_wrapper_are_all_read(read):
    articles = "".join(f"<article><body><p>{n}</p></body></article>" for n in (1, 2))
    assert [item.text for item in read("a.xml", f"<set>{articles}</set>")] == ["1", "2"]


def test_xml_quoted_in_an_article_does_not_split_it(read_one):
    article = '<article><body><p><![CDATA[<?xml version="1.0"?><a/>]]></p></body></article>'
    assert read_one("a.xml", article).text == '<?xml version="1.0"?><a/>'


def test_no_other_file_is_loaded(read_one, tmp_path):
    (tmp_path / "note.txt").write_text("private")
    (tmp_path / "own.dtd").write_text('<!ENTITY fromdtd "private">')
    article = (
        f'<!DOCTYPE article SYSTEM "{tmp_path}/own.dtd" [<!ENTITY own "pump">'
        f'<!ENTITY note SYSTEM "{tmp_path}/note.txt">]>'
        "<article><body><p>A &own; &note; &fromdtd; failed.</p></body></article>"
    )
    assert read_one("a.xml", article).text == "A pump failed."


@pytest.mark.parametrize(
    ("content", "cause"), [(JATS[:400], "not well-formed"), ("<rss><item/></rss>", "<rss>")]
)
def test_other_xml_is_refused_with_the_cause(refusal, content, cause):
    assert cause in refusal("a.xml", content)


def test_a_web_page_is_read_without_the_site(read_one):
    document = read_one(
        "page.html",
        f"""<!DOCTYPE html><html lang="de"><head><title>Zeolite membranes | Site</title>
        <meta name="keywords" content="journals, science">
        <meta name="citation_date" content="2020/03/07"><script>track()</script></head><body>
        <nav><h1>Site</h1><a href="/">Home</a> <a href="/in">Sign in</a></nav>
        <article><h1>Zeolite membranes</h1><p>By the editors</p>
        <h2>Abstract</h2><p>Caf&eacute; gas.</p><p>Copyright: all ours.</p>
        <div class="KeywordGroup"><b>Keywords</b> <span>zeolite</span> <span>flue gas</span></div>
        <h2>Introduction</h2><p>{PROSE}</p></article>
        <footer>We use cookies.</footer></body></html>""",
    )
    assert (document.title, document.abstract) == ("Zeolite membranes", "Café gas.")
    assert document.keywords == ("zeolite", "flue gas")
    assert (document.date, document.language) == ("2020-03-07", "")
    assert document.text == f"# Introduction\n\n{PROSE.strip()}"


def test_a_page_that_a_script_fills_is_refused(refusal):
    page = "<html><head><title>App</title></head><body><script>go()</script></body></html>"
    assert "no text" in refusal("page.html", page)


def test_markdown(read_one):
    document = read_one(
        "notes.md",
        "---\nlang: fr\ndate: 2020-03-07\nvenue: none\n---\n# Heat *pumps*\n\n"
        "## Abstract\n\nThey fail.\n\n**Keywords:** pump, valve\n\n"
        "Methods\n-------\n\nWe [cooled](https://example.org) it.\n\n```\n# code\n```\n\n"
        "## References\n\n1. Anon, A. (2019). On the failure of valves. Journal of Valves, 3.\n",
    )
    assert (document.title, document.abstract) == ("Heat pumps", "They fail.")
    assert (document.keywords, document.language) == (("pump", "valve"), "fr")
    assert (document.date, document.extra["venue"]) == ("2020-03-07", "none")
    assert document.text == "# Methods\n\nWe cooled it.\n\n# References\n\nOn the failure of valves"


def test_a_no_break_space_does_not_hide_a_heading_or_front_matter(read_one):
    document = read_one("a.md", "---\nlang:\xa0fr\n---\n#\xa0Heat pumps\n\nThey fail.\n")
    assert (document.language, document.title, document.text) == ("fr", "Heat pumps", "They fail.")


def test_broken_front_matter_is_named(refusal):
    assert "front matter" in refusal("a.md", "---\ntitle: [Pumps\n---\nText")


def test_the_layout_of_mathml_does_not_split_a_formula(read_one):
    paper = (
        "<article><front><article-meta><title-group><article-title>Thin <math><msub>\n "
        "<mi>MgB</mi>\n <mn>2</mn>\n</msub></math> films</article-title></title-group>"
        "</article-meta></front></article>"
    )
    assert read_one("paper.xml", paper).title == "Thin MgB2 films"

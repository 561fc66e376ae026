"""One invented record, as each database and reference manager exports it."""

import json

TITLE, ABSTRACT = "Wear in café pumps", "Pumps wear out, and 5% of them fail early."
RIS = f"""1.
TY  - JOUR
ID  - 7
T1  - {TITLE}
N2  - Pumps wear out,
and 5% of them fail early.
KW  - pump wear
KW  - cavitation
Y1  - 2019/03//
DA  - 2024/06/01
DO  - https://doi.org/10.1000/x1
ER  -

Link to the full text: none
"""
MEDLINE = f"""
PMID- 31
DP  - 2019 Mar
TI  - {TITLE}
AB  - Pumps wear out, and 5% of
      them fail early.
MH  - Equipment Failure/statistics & numerical
      data
MH  - Humans
OT  - pump wear
OT  - cavitation
"""
WEB_OF_SCIENCE = f"""FN Clarivate Analytics Web of Science
VR 1.0
PT J
TI Wear in café
   pumps
DE pump
   wear; cavitation
ID STEEL; FATIGUE
AB {ABSTRACT}
PD MAR
PY 2019
UT WOS:31
ER

EF
"""
WEB_OF_SCIENCE_TABS = (
    "PT\tAU\tTI\tDE\tID\tAB\tPD\tPY\tUT\n"
    f"J\tAnon\t{TITLE}\tpump wear; cavitation\tSTEEL; FATIGUE\t{ABSTRACT}\tMAR\t2019\tWOS:31\t\n"
)
BIBTEX = rf"""Scopus
EXPORT DATE: 08 July 2023

@string{{wear = "Wear"}}
@ARTICLE{{Anon 2019,
  title = {{{{W}}ear in caf{{\'e}}
           pumps}},
  journal = wear, year = 2019, month = mar,
  abstract = "{ABSTRACT}",
  author_keywords = {{pump wear; cavitation}},
  keywords = {{Steel; Fatigue}},
}}
"""
ENDNOTE = f"%0 Journal Article\n%T {TITLE}\n%X {ABSTRACT}\n"
ENDNOTE += "%K pump wear\ncavitation\n%D 2019\n%8 Mar\n%M 31\n"
REFWORKS = f"RT Journal Article\nT1 {TITLE}\nAB {ABSTRACT}\n"
REFWORKS += "K1 pump wear\nK1 cavitation\nYR 2019\nFD Mar\nAN 31\n"
PUBMED_RECORD = f"""<PubmedArticle><MedlineCitation><PMID>31</PMID><Article>
<Journal><JournalIssue><PubDate><MedlineDate>2019 Mar-Apr</MedlineDate></PubDate></JournalIssue>
</Journal><ArticleTitle>Wear in <i>café</i> pumps</ArticleTitle>
<Abstract><AbstractText Label="AIM">{ABSTRACT}</AbstractText></Abstract></Article>
<MeshHeadingList><MeshHeading><DescriptorName>Humans</DescriptorName></MeshHeading></MeshHeadingList>
<KeywordList Owner="NOTNLM"><Keyword>pump wear</Keyword><Keyword>cavitation</Keyword></KeywordList>
<KeywordList Owner="NASA"><Keyword>Space</Keyword></KeywordList>
<CommentsCorrectionsList><CommentsCorrections><PMID>9</PMID></CommentsCorrections>
</CommentsCorrectionsList></MedlineCitation></PubmedArticle>"""
OAI = f"""<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords>
<record><header status="deleted"><identifier>oai:x:1</identifier></header></record>
<record><header><identifier>oai:x:31</identifier></header><metadata>
<oai_dc:dc xmlns:oai_dc="urn:oai_dc" xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:title>{TITLE}</dc:title><dc:description>{ABSTRACT}</dc:description>
<dc:subject>pump wear</dc:subject><dc:subject>cavitation</dc:subject>
<dc:date>2021-01-05T10:00:00Z</dc:date><dc:date>2019-03</dc:date>
</oai_dc:dc></metadata></record></ListRecords></OAI-PMH>"""
OWN = {
    "title": TITLE,
    "abstract": ABSTRACT,
    "keywords": ["pump wear", "cavitation"],
    "date": "2019-03",
}
HIT = {"_index": "papers", "_id": "31", "_source": OWN}
CSL = {
    "type": "article-journal",
    "DOI": "10.1000/x1",
    "title": [TITLE],
    "abstract": ABSTRACT,
    "keyword": "pump wear, cavitation",
    "subject": ["Engineering"],
    "issued": {"date-parts": [[2019, 3]]},
}
ZOTERO = {
    "key": "K31",
    "itemType": "journalArticle",
    "title": TITLE,
    "abstractNote": ABSTRACT,
    "date": "March 2019",
    "tags": [{"tag": "pump wear"}, {"tag": "Steel", "type": 1}, {"tag": "cavitation"}],
}
MESH = ["Equipment Failure/statistics & numerical data", "Humans"]
ENDNOTE_XML = f"""<xml><records><record><rec-number>1</rec-number>
<titles><title><style>Wear in </style><style face="italic">café</style><style> pumps</style></title>
</titles><keywords><keyword>pump wear</keyword><keyword>cavitation</keyword></keywords>
<dates><year>2019</year><pub-dates><date>Mar</date></pub-dates></dates>
<accession-num>31</accession-num><abstract>{ABSTRACT}</abstract></record></records></xml>"""
MODS = f"""<modsCollection xmlns="http://www.loc.gov/mods/v3"><mods>
<titleInfo><title>{TITLE}</title></titleInfo><abstract>{ABSTRACT}</abstract>
<subject><topic>pump wear</topic><topic>cavitation</topic></subject>
<subject authority="lcsh"><topic>Pumps</topic></subject>
<originInfo><dateIssued>2019-03</dateIssued></originInfo>
<identifier type="doi">10.1000/x1</identifier></mods></modsCollection>"""
HAL = {"halId_s": "hal-31", "title_s": [TITLE, "Usure"], "abstract_s": [ABSTRACT]}
HAL |= {"keyword_s": OWN["keywords"], "producedDate_s": "2019-03"}
SCOPUS = {"eid": "2-s2.0-31", "dc:title": TITLE, "dc:description": ABSTRACT}
SCOPUS |= {"authkeywords": "pump wear | cavitation", "prism:coverDate": "2019-03"}
DOAJ = {**OWN, "date": None, "year": "2019", "month": "March"}
ZENODO = {"title": TITLE, "description": ABSTRACT, "keywords": OWN["keywords"]}
ZENODO |= {"publication_date": "2019-03"}
ATTACHMENT = {"key": "K32", "itemType": "attachment", "title": "PDF"}


def lines(*values):
    return "".join(f"{json.dumps(value)}\n" for value in values)


# name: (content, id, index terms)
EXPORTS = {
    "a.ris": (RIS, "10.1000/x1", None),
    "a.nbib": (MEDLINE, "31", MESH),
    "a.ciw": (WEB_OF_SCIENCE, "WOS:31", ["STEEL", "FATIGUE"]),
    "a.tsv": (WEB_OF_SCIENCE_TABS, "WOS:31", ["STEEL", "FATIGUE"]),
    "a.bib": (BIBTEX, "Anon 2019", ["Steel", "Fatigue"]),
    "a.enw": (ENDNOTE, "31", None),
    "refworks.txt": (REFWORKS, "31", None),
    "pubmed.xml": (
        f"<PubmedArticleSet>{PUBMED_RECORD}</PubmedArticleSet>",
        "31",
        ["Humans", "Space"],
    ),
    "oai.xml": (OAI, "oai:x:31", None),
    "endnote.xml": (ENDNOTE_XML, "31", None),
    "mods.xml": (MODS, "10.1000/x1", ["Pumps"]),
    "eric.nbib": (MEDLINE.replace("PMID- 31", "OWN - ERIC\nOID - EJ31"), "EJ31", MESH),
    "dspace.csv": (
        "id,dc.title[en],dc.description.abstract[en],dc.subject[en],dc.date.issued\n"
        f'31,{TITLE},"{ABSTRACT}",pump wear||cavitation,2019-03\n',
        "31",
        None,
    ),
    "proquest.csv": (
        "Title,Abstract,StoreId,identifierKeywords,pubdate,year,subjectTerms\n"
        f'{TITLE},"{ABSTRACT}",31,"pump wear , cavitation",Mar 2019,2019,Steel\n',
        "31",
        ["Steel"],
    ),
    "hal.json": (lines({"response": {"docs": [HAL]}}), "hal-31", None),
    "scopus.json": (lines({"search-results": {"entry": [SCOPUS]}}), "2-s2.0-31", None),
    "doaj.json": (lines({"results": [{"id": "31", "bibjson": DOAJ}]}), "31", None),
    "zenodo.json": (lines({"id": 31, "title": TITLE, "metadata": ZENODO}), "31", None),
    "crossref.json": (
        json.dumps({"message-type": "work-list", "message": {"items": [CSL]}}, indent=1),
        "10.1000/x1",
        ["Engineering"],
    ),
    "zotero.json": (json.dumps([{"data": ATTACHMENT}, {"data": ZOTERO}]), "K31", ["Steel"]),
    "reply.json": (json.dumps({"took": 1, "hits": {"hits": [HIT]}}, indent=2), "31", None),
    "dump.json": (lines(HIT), "31", None),
    "bulk.ndjson": (lines({"delete": {"_id": "1"}}, {"index": {"_id": "31"}}, OWN), "31", None),
}

"""What each export in the data folder holds, found without the product's readers.

Each file's columns or tags are named here one by one, and read with the standard library. Only the
spreadsheets need a library. A record's `id` lists those that would do, and `date` is a year.
"""

import csv
import io
import json
import re
import unicodedata
import zipfile
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook

FIELDS = ("title", "abstract", "keywords", "date", "id")

SCOPUS = "Title", "Abstract", "Author Keywords", "Year", "EID"
EMBASE = "Title", "Abstract", "Author Keywords", "Publication Year", "PUI"
IEEE = "Document Title", "Abstract", "Author Keywords", "Publication Year", "DOI"
LENS = "Title", "Abstract", "Keywords", "Publication Year", "Lens ID|PMID"
WOS = "TI", "AB", "DE", "PY", "UT"
# By folder or file: the columns of FIELDS.
COLUMNS = {
    "scopus": SCOPUS,
    "wos": WOS,
    "dimensions": ("Title", "Abstract", "", "PubYear", "Publication ID|PMID"),
    "espacenet": ("Title", "", "", "Publication date", "Publication number"),
    "espacenet/2025.csv": ("Title", "Abstract", "", "Earliest publication", "Publication number"),
    "google-patents": ("title", "", "", "publication date", "id"),
    "lens": ("Title", "", "", "Publication Year", "Publication Number"),
    "lens/scholarly.csv": LENS,
    "lens/scholarly-bibliometrix.csv": LENS,
    "openalex": ("display_name", "abstract", "", "publication_year", "id"),
    "pubmed-csv": ("Title", "", "", "Publication Year", "PMID"),
    "zotero": ("Title", "Abstract Note", "Manual Tags", "Publication Year", "Key"),
    "xlsx": EMBASE,
    "other-csv/embase.csv": EMBASE,
    "other-csv/embase-by-rows.csv": ("Title", "Abstract", "keywords", "", ""),
    "other-csv/cinahl.csv": (
        "Article Title",
        "Abstract",
        "Keywords",
        "Publication Date",
        "DOI|Accession Number",
    ),
    "other-csv/cochrane.csv": ("Title", "Abstract", "", "Year", "CENTRAL ID"),
    "other-csv/covidence.csv": ("Title", "Abstract", "", "Published Year", "DOI"),
    "other-csv/ieee.csv": IEEE,
    "other-csv/ieee-inner-quotes.csv": IEEE,
    "other-csv/rayyan.csv": ("title", "abstract", "keywords", "year", "key"),
    "other-csv/refworks.tsv": (
        "Title Primary",
        "Abstract",
        "Keywords",
        "Pub Year",
        "PMID|DOI|Reference Id|Accession Number",
    ),
    "other-csv/springer.csv": ("Item Title", "", "", "Publication Year", "Item DOI"),
}
# A record's first line, a tag with its value, and the tags of FIELDS.
RIS = (
    r"^TY  -",
    r"^(\w\w)  -(.*(?:\n(?!\w\w  -).*)*)",
    ("TI|T1", "AB|N2", "KW", "PY|Y1", "AN|DO|L3|ID"),
)
MEDLINE = r"^(?=PMID-)", r"^(\w+) *- (.*(?:\n .*)*)", ("TI", "AB", "OT", "DP", "PMID")
TAGS = {
    "ris": RIS,
    "wos/asreview.txt": RIS,
    "nbib": MEDLINE,
    "wos/tagged.txt": (r"^PT ", r"^(\w\w) (.*(?:\n .*)*)", WOS),
    "bibtex": (
        r"^\s*@\w+\{",
        r"^\s*(\w+) *= *(.*(?:\n(?!\s*\w+ *=).*)*)",
        ("title", "abstract", "author_keywords", "year", "doi|DOI"),
    ),
}


def plain(text):
    text = re.sub(
        r"\\[a-zA-Z]+|^https?://(?:dx\.)?doi.org/", "", unicodedata.normalize("NFKD", text)
    )
    return "".join(filter(str.isalnum, text)).lower()


def expected(file):
    folder, name = file.parent.name, f"{file.parent.name}/{file.name}"
    if file.suffix == ".json":
        return list(from_json(name, text_of(file)))
    if file.suffix in (".xml", ".docx"):
        return list(from_xml(folder, file))
    if tagged := TAGS.get(name) or TAGS.get(folder):
        opening, line, tags = tagged
        found = [
            re.findall(line, r, re.M) for r in re.split(opening, text_of(file), flags=re.M)[1:]
        ]
        return [
            record(tags, lambda t, pairs=pairs: [v for k, v in pairs if k == t]) for pairs in found
        ]
    return from_table(file, COLUMNS.get(name) or COLUMNS[folder])


def text_of(file):
    encoding = "mac-roman" if "mac" in file.name else "utf-8-sig"
    return file.read_text(encoding, errors="replace")


def record(names, values_of):
    found = [[v for name in each.split("|") if name for v in values_of(name)] for each in names]
    title, abstract, keywords, date, ids = ([v for v in f if v.strip()] for f in found)
    year = re.search(r"\d{4}", " ".join(date))
    return {
        "title": " ".join(title),
        "abstract": " ".join(abstract).replace("[No abstract available]", ""),
        "keywords": " ".join(keywords),
        "date": year and year[0],
        "id": [re.split("[\n;]", id.strip())[0] for id in ids],
    }


def from_table(file, columns):
    if file.suffix.startswith(".xls"):
        sheet = CalamineWorkbook.from_path(file).get_sheet_by_index(0, load_merged_cells=False)
        rows = [list(map(str, row)) for row in sheet.to_python()]
    else:
        csv.field_size_limit(10**9)
        delimiter = ";" if "2025" in file.name else "," if file.suffix == ".csv" else "\t"
        quoting = csv.QUOTE_NONE if file.suffix == ".txt" else csv.QUOTE_MINIMAL
        rows = list(csv.reader(io.StringIO(text_of(file)), delimiter=delimiter, quoting=quoting))
    start = next(n for n, row in enumerate(rows) if columns[0] in row)
    # Some of Scopus's rows have one cell more than the header, before the id.
    named = (
        dict(zip(rows[start], row, strict=False)) | {"EID": row[-1]}
        for row in rows[start + 1 :]
        if any(row)
    )
    return [record(columns, lambda name, row=row: [row.get(name, "")]) for row in named]


def from_json(name, text):
    if name.startswith("arxiv"):
        for paper in map(json.loads, text.splitlines()):
            year = paper["versions"][0]["created"].split()[3]
            yield paper | {"date": year, "id": [paper["id"]]}
        return
    value = json.loads(text)
    if name.startswith("zotero"):
        for item in (i["data"] for i in value if i["data"]["itemType"] != "attachment"):
            tags = " ".join(tag["tag"] for tag in item["tags"] if "type" not in tag)
            own = {"abstract": item["abstractNote"], "keywords": tags, "date": item["date"][:4]}
            yield own | {"title": item["title"], "id": [item["key"]]}
    elif name.startswith("openalex"):
        for work in value.get("results", [value]):
            index = work["abstract_inverted_index"] or {}
            words = [w for _, w in sorted((p, w) for w, places in index.items() for p in places)]
            own = {"abstract": " ".join(words), "date": work["publication_year"]}
            yield own | {"title": work["title"], "id": [work["id"]]}
    elif name.startswith("semantic"):
        about, abstract = value.get("metadata", value), value["abstract"]
        yield {
            "title": about.get("title"),
            "abstract": abstract
            if isinstance(abstract, str)
            else " ".join(p["text"] for p in abstract),
            "date": about.get("year"),
            "id": [value.get("paper_id") or value["paperId"]],
            "text": True,
        }
    else:
        for work in value.get("items") or [value.get("message", value)]:
            yield {
                "title": "".join([*work["title"], *work.get("subtitle", ())]),
                "abstract": work.get("abstract"),
                "keywords": " ".join(work.get("categories", ())),
                "date": work["issued"]["date-parts"][0][0],
                "id": [work["DOI"]],
            }


def from_xml(folder, file):
    if folder == "docx":
        body = ElementTree.fromstring(zipfile.ZipFile(file).read("word/document.xml"))
        lines = [
            "".join(t.text or "" for t in p.iterfind(".//{*}t")) for p in body.iterfind(".//{*}p")
        ]
        lines = [line for line in lines if line.strip()]
        keywords = next(line for line in lines if line.startswith("Keywords:"))
        abstract = " ".join(lines[lines.index("Abstract") + 1 : lines.index(keywords)])
        yield {"title": lines[0], "abstract": abstract, "keywords": keywords.partition(":")[2]}
        return
    each, paths = {
        "pubmed-xml": (
            "PubmedArticle",
            ("ArticleTitle", "AbstractText", "Keyword", "PubDate", "PMID"),
        ),
        "oai-dc": ("record", ("title", "description", "subject", "date", "identifier")),
    }[folder]
    for element in ElementTree.parse(file).iterfind(f".//{{*}}{each}"):
        if element.find("*[@status='deleted']") is None:
            yield record(
                paths,
                lambda tag, e=element: [
                    "".join(x.itertext()) for x in e.iterfind(f".//{{*}}{tag}")
                ],
            )

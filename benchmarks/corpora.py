"""The public keyphrase collections, as Documents."""

import gzip
import json
import re
from dataclasses import replace
from pathlib import Path

from features.document import Document
from indexer.readers import read_documents
from indexer.statistics.lexicons.terminologies import (
    TERMS,
    read_list,
    read_skos_turtle,
    read_skos_xml,
)
from indexer.training.examples import with_gold_as_keywords

THESAURI = {
    "agrovoc": ("subjects/agrovoc.rdf.gz", read_skos_xml),
    "stw": ("subjects/stw.ttl.gz", read_skos_turtle),
}


def records(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def keyphrase_file(data, name):
    of_field = Path(data) / "fields" / f"{name}.jsonl.gz"
    return of_field if of_field.exists() else Path(data) / "keyphrases" / of_field.name


def documents(data, name):
    """With `gold` among their other fields, and no keywords."""
    return list(read_documents([keyphrase_file(data, name)]))


def keyworded(data, name):
    """With the gold of every kind of labeller as their keywords."""
    found = documents(data, name)
    if name.startswith("schutz"):
        found = [replace(document, text=prose_only(document.text)) for document in found]
    return list(map(with_gold_as_keywords, found))


def acm_records(data):
    """Those with author keywords, which no dev or test set shares."""
    return [
        Document(
            id=r["id"], title=r["title"], abstract=r["abstract"], keywords=tuple(r["keywords"])
        )
        for r in records(Path(data) / "retrieval" / "acm" / "docs.jsonl.gz")
        if r.get("keywords")
    ]


def lexicon_terms(data, names, language):
    for name in names:
        path, read = THESAURI.get(name, (f"lexicons/{name}.txt.gz", read_list))
        with gzip.open(Path(data) / path) as stream:
            yield from (
                each.value
                for each in read(stream)
                if each.says in TERMS and each.language in ("", language)
            )


def prose_only(text):
    """Schutz's texts are XML with the tags taken out: keep the title, prose and main headings."""
    lines = text.split("\n")
    start = next((n for n, line in enumerate(lines[:40]) if line.startswith("10.")), 1)
    prose = [n for n in range(start + 1, len(lines)) if lines[n].count(" ") >= 3]
    if not prose:
        return text
    abstract = next((n for n in prose[1:] if len(lines[n]) > 250), prose[0])
    body = [
        line
        for line in lines[abstract:]
        if line.count(" ") >= 4
        or re.fullmatch("Introduction|Methods|Results|Discussion|Conclusions?|References", line)
    ]
    return "\n".join([lines[prose[0]], "ABSTRACT", *body])

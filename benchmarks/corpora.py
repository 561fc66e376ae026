"""The public keyphrase collections, as Documents."""

import gzip
import json
import re
from collections import Counter
from pathlib import Path

from features.document import Document
from indexer.ranking.evaluation import stem_phrase

LETTERS = re.compile("[a-z]+")


def records(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def keyphrase_file(data, name):
    return Path(data) / "keyphrases" / f"{name}.jsonl.gz"


def documents(data, name):
    """With the gold of every kind of labeller as their keywords."""
    found = []
    for record in records(keyphrase_file(data, name)):
        text = record.get("text", "")
        gold = [forms[0] for kind in record["gold"].values() for forms in kind]
        found.append(
            Document(
                id=record["id"],
                title=record.get("title", ""),
                abstract=record.get("abstract", ""),
                text=prose_only(text) if name.startswith("schutz") else text,
                keywords=tuple(unstemmed(gold, text) if record["gold_is_stemmed"] else gold),
            )
        )
    return found


def acm_records(data):
    """Those with author keywords, which no dev or test set shares."""
    return [
        Document(
            id=r["id"], title=r["title"], abstract=r["abstract"], keywords=tuple(r["keywords"])
        )
        for r in records(Path(data) / "retrieval" / "acm" / "docs.jsonl.gz")
        if r.get("keywords")
    ]


def unstemmed(phrases, text):
    """Stemming twice is not stemming once, so each stem becomes a word of the text again."""
    words = Counter(LETTERS.findall(text.lower())).most_common()
    spelling = {stem_phrase(word): word for word, _ in reversed(words)}
    return [LETTERS.sub(lambda run: spelling.get(run[0], run[0]), phrase) for phrase in phrases]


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

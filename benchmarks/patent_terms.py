"""What a patent's word lists cut, and what they let through.

python -m benchmarks.patent_terms ../shared/data

Prints the share of the marked terms of `patent-mentions` that can be candidates, and the share of
the top ten terms that hold a drafting word, there and in the whole patents of `formats/`.
"""

import re
import sys
from pathlib import Path

from benchmarks import corpora
from features.candidates.batches import find_candidates
from features.document import MAX_CHARACTERS, Document
from features.text.words import term_ids
from indexer import Extractor, read_documents

WHOLE = ("epo/*.xml", "marec/EP*.xml", "uspto/US0[78]*.xml", "uspto/ip*.xml")
# Written apart from the language files, so that the measure does not follow them.
DRAFTING = re.compile(
    r"\b(?:said|compris\w+|pluralit\w+|embodiments?|inventions?|claims?|wherein|first|second|third"
    r"|predetermined|substantially|prefer\w+|portions?|means|apparatus|methods?|figs?|figures?"
    r"|prior art|examples?|configured|disclos\w+|there(?:of|in|to|by|between)"
    r"|ornamental|broken lines?|elevation(?:al)?|(?:top|bottom|front|rear|side|plan) views?$)\b"
    r"|^(?:device|system|member|element|unit|assembly|reference|view|step)s?$",
    re.IGNORECASE,
)


def candidate_shares(records, patents):
    """Of all marked terms, and of those that the annotators did not open with an ordinal."""
    found = []
    for batch in find_candidates(patents, MAX_CHARACTERS):
        terms = batch.terms
        for position, end, size in zip(batch.positions, terms.ends, terms.sizes, strict=True):
            marked = list(
                {m["text"].lower() for m in records[position]["terms"] if m["type"] != "Value"}
            )
            own = set(terms.ids[end - size : end].tolist())
            found += zip(marked, (i in own for i in term_ids(marked).tolist()), strict=True)
    named = [hit for text, hit in found if not re.match(r"(?:first|second|third)\b", text)]
    return sum(hit for _, hit in found) / len(found), sum(named) / len(named)


def drafting_share(patents):
    terms = [each.term for top in Extractor().extract_many(patents, top=10) for each in top]
    return sum(bool(DRAFTING.search(term)) for term in terms) / len(terms)


def main(data):
    records = corpora.records(corpora.keyphrase_file(data, "patent-mentions"))
    abstracts = [
        Document(abstract=r["abstract"], classes=("G11B5/39",), language="en") for r in records
    ]
    paths = (
        path for pattern in WHOLE for path in sorted(Path(data).glob(f"formats/patents/{pattern}"))
    )
    whole = list(read_documents(list(paths)))
    every, named = candidate_shares(records, abstracts)
    print(f"Marked terms that can be candidates: {every:.1%} ({named:.1%} without ordinals)")
    print(f"With a drafting word, {len(abstracts):,} abstracts: {drafting_share(abstracts):.1%}")
    print(f"With a drafting word, {len(whole)} whole patents: {drafting_share(whole):.1%}")


if __name__ == "__main__":
    main(sys.argv[1])

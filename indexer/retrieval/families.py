"""Patent families: the publications of one invention are one hit, and none is its own prior art."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from features.document import Document
from indexer.retrieval.collection import IndexedDocument
from indexer.retrieval.timing import Timing, timing_of
from indexer.retrieval.topics import Topic, family_id, relatives

# A shorter abstract may be a placeholder: "No abstract is available."
FEWEST_WORDS = 12

# EP0735178A1 and EP-0735178-B1 are the application and the grant of one patent.
_KIND_CODE = re.compile(r"^([A-Z]{2})[ -]?([A-Z]{0,2}\d{5,})(?:[ -]?[A-Z]\d?)?$")
# A family's abstracts differ in their reference numerals, case and punctuation.
_NUMERALS = re.compile(r"\(\s?\d[\w\s,;']{0,40}\)")
_WORDS = re.compile(r"[\u2e80-\u9fff]|[^\W_]+")


def is_of_family(document: Document, topic: Topic) -> bool:
    return (
        _without_kind(document.id) in map(_without_kind, topic.exclude)
        or (bool(topic.id) and topic.id in relatives(document))
        or (bool(topic.family_id) and topic.family_id == family_id(document))
    )


def one_per_family(ranked: Sequence[IndexedDocument], topic: Topic) -> list[IndexedDocument]:
    """Each family at its best rank and score, with the rest of it as `copies`.

    It is shown by its best member that was published in time, if it has one.
    """
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and `search` needs none

    sets = DisjointSet(range(len(ranked)))
    named = {id for entry in ranked for id in relatives(entry.document, ["family"])}
    holders: dict[tuple[str, str], int] = {}
    for n, entry in enumerate(ranked):
        for tie in _ties(entry.document, named):
            sets.merge(holders.setdefault(tie, n), n)
    folded, usefulness = [], list(Timing)
    for places in sorted(map(sorted, sets.subsets())):
        members = (ranked[place] for place in places)
        shown, *copies = sorted(
            members, key=lambda e: usefulness.index(timing_of(e.document, topic))
        )
        best = ranked[places[0]].score
        folded.append(replace(shown, score=best, copies=copies) if copies else shown)
    return folded


def _ties(document: Document, named: set[str]) -> Iterator[tuple[str, str]]:
    """Two documents that share one of these are of one family. `named` has all their relatives."""
    yield from (("id", _without_kind(id)) for id in relatives(document, ["family"]))
    # Behind an alias, two indices may each have a document "1". A patent's number is its own.
    if _KIND_CODE.match(document.id) or document.id in named:
        yield "id", _without_kind(document.id)
    if family := family_id(document):
        yield "family", family
    words = _WORDS.findall(_NUMERALS.sub(" ", document.abstract).lower())
    if len(words) >= FEWEST_WORDS:
        yield "abstract", "".join(words)


def _without_kind(id: str) -> str:
    return _KIND_CODE.sub(r"\1\2", id)

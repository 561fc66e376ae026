"""An index as retrieval sees it: which of its fields can be searched, and its hits as Documents."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

from features.document import Document
from features.keys import KeyTerm
from indexer.cluster import Cluster, path
from indexer.cluster.documents import Query, every
from indexer.errors import InputError, UsageError
from indexer.readers.fields import DATE_FIELDS, DEFAULT_FIELDS, Fields
from indexer.retrieval.highlights import as_plain_text
from indexer.stored.aliases import scope_of
from indexer.stored.hits import FAMILY_FIELDS, document_of
from indexer.stored.jobs import Job, job_for
from indexer.stored.keyterms import (
    FORMAT_FIELD,
    HAS_KEYTERMS,
    KEY_TERM_TEXT,
    LABELS,
    LANGUAGE,
    SUBJECTS,
    TERMS,
    stored_in,
)

# The engines' default `max_result_window`.
DEEPEST_HIT = 10_000

_TEXT_TYPES = {"text", "match_only_text", "search_as_you_type"}
_DATE_TYPES = {"date", "date_nanos"}
_BRIEF = ("title", "abstract", "classes", *DATE_FIELDS, "language")


@dataclass(frozen=True)
class Layout:
    """The fields that a query can use. The defaults describe an index made by `load` and `run`."""

    titles: tuple[str, ...] = ("title",)
    bodies: tuple[str, ...] = ("abstract", "text", "claims")
    date: str = "date"
    has_keyterms: bool = True
    filing_dates: tuple[str, ...] = ("filing_date", "priority_date")
    nested: tuple[str, ...] = ()
    # Every engine takes 1,024. An analyser may split a word, so some are kept in reserve.
    most_clauses: int = 512

    @classmethod
    def of(cls, fields: Fields, types: Mapping[str, set[str]]) -> Self:
        """`types` has the mapped types of each searchable field; an alias may bring several."""

        def analysed(paths: Sequence[str]) -> tuple[str, ...]:
            # A keyword field often has its words in a sub-field.
            texts = sorted(name for name, found in types.items() if found & _TEXT_TYPES)
            own = ([name for name in texts if f"{name}.".startswith(f"{p}.")] for p in paths)
            return tuple(names[0] for names in own if names)

        titles = fields.paths["title"]
        date, *filed = (
            [p for p in fields.paths[name] if p in types and types[p] <= _DATE_TYPES]
            for name in DATE_FIELDS
        )
        return cls(
            titles=analysed(titles),
            bodies=analysed([p for p in fields.text_paths if p not in titles]),
            date=next(iter(date), ""),
            has_keyterms=KEY_TERM_TEXT in types,
            filing_dates=tuple(p for paths in filed for p in paths),
        )

    def reaching(self, field: str, query: Query) -> Query:
        """A query of a field inside a `nested` object matches nothing unless it names that."""
        if parents := [name for name in self.nested if field.startswith(f"{name}.")]:
            return {"nested": {"path": max(parents), "query": query, "score_mode": "max"}}
        return query


@dataclass(frozen=True, slots=True)
class IndexedDocument:
    """A document with its stored key-terms. Unless `is_whole`, it lacks its text and claims."""

    index: str
    document: Document
    terms: Sequence[KeyTerm] = ()
    labels: Sequence[str] = ()
    subjects: Sequence[Mapping[str, Any]] = ()
    language: str = ""
    score: float = 0.0
    is_whole: bool = False
    copies: Sequence["IndexedDocument"] = ()

    @property
    def address(self) -> tuple[str, str]:
        """Behind an alias, each index may have a document of the same id."""
        return self.index, self.document.id


@dataclass(frozen=True)
class Collection:
    cluster: Cluster
    index: str
    fields: Fields = DEFAULT_FIELDS
    layout: Layout = field(default_factory=Layout)
    scope: Query | None = None

    @classmethod
    def open(cls, cluster: Cluster, index: str) -> Self:
        """An index that was run with `--into` is searched where its key-terms are."""
        job = job_for(cluster, index)
        if job.into:
            job = Job(job.into)  # whose copies have the default field names
        paths = (
            *job.fields.text_paths,
            *(p for name in DATE_FIELDS for p in job.fields.paths[name]),
        )
        wanted = ",".join((KEY_TERM_TEXT, *paths, *(f"{p}.*" for p in job.fields.text_paths)))
        reply = cluster.request("GET", path(job.index, "_field_caps"), params={"fields": wanted})
        semantic = _semantic_fields(cluster, job.index, wanted)
        types = {
            name: set(found)
            for name, found in reply["fields"].items()
            if name not in semantic and any(details["searchable"] for details in found.values())
        }
        nested = tuple(name for name, found in reply["fields"].items() if "nested" in found)
        layout = replace(Layout.of(job.fields, types), nested=nested)
        scope = scope_of(cluster, job.index)
        if layout.has_keyterms and not _was_run(cluster, job.index, scope):
            layout = replace(layout, has_keyterms=False)
        if not (layout.titles or layout.bodies or layout.has_keyterms):
            raise UsageError(
                f'Index "{index}" has no text to search in: {", ".join(job.fields.text_paths)}.\n'
                f"Name its own fields once, as in: keyterms run {index} --field text=body"
            )
        return cls(cluster, job.index, job.fields, layout, scope)

    def search(
        self, query: Query, size: int, post_filter: Query | None = None
    ) -> list[IndexedDocument]:
        """The best matches, without their text and claims."""
        brief = [p for name in _BRIEF for p in self.fields.paths[name]]
        body = {"query": query, "size": size} | (
            {"post_filter": post_filter} if post_filter else {}
        )
        hits = self._hits(body, [*brief, *FAMILY_FIELDS])
        return [self._entry(hit, is_whole=False) for hit in hits["hits"]]

    def get(self, id: str) -> IndexedDocument:
        """Found by a search, which needs neither the document's routing nor its concrete index."""
        found = self._whole([id], size=1)
        if not found:
            raise InputError(f'Index "{self.index}" has no document with the id "{id}".')
        return found[0]

    def completed(
        self, entries: Sequence[IndexedDocument], needed: Sequence[bool]
    ) -> list[IndexedDocument]:
        """The same documents, with the text and claims fetched where `needed` says so."""
        ids = [
            entry.document.id
            for entry, is_needed in zip(entries, needed, strict=True)
            if is_needed and not entry.is_whole
        ]
        if not ids:
            return list(entries)
        size = len(ids) * len({entry.index for entry in entries})
        whole = {entry.address: entry for entry in self._whole(ids, size)}
        return [replace(whole.get(e.address, e), score=e.score) for e in entries]

    def _whole(self, ids: Sequence[str], size: int) -> list[IndexedDocument]:
        body = {
            "query": every({"ids": {"values": ids}}, self.scope),
            "size": min(size, DEEPEST_HIT),
        }
        hits = self._hits(body, [*self.fields.source_paths, *FAMILY_FIELDS])
        return [self._entry(hit, is_whole=True) for hit in hits["hits"]]

    def _hits(self, body: Mapping[str, Any], source: list[str]) -> Any:
        if self.layout.has_keyterms:
            source += [FORMAT_FIELD, LANGUAGE, TERMS, LABELS, SUBJECTS]
        # Replicas differ in their statistics. Always asking the same ones keeps pages in step.
        params = {"preference": "keyterms"}
        # With no total to count, the engine skips the matches that cannot be among the best.
        body = {**body, "_source": source, "track_total_hits": False}
        return self.cluster.search(self.index, body, params=params)["hits"]

    def _entry(self, hit: dict[str, Any], is_whole: bool) -> IndexedDocument:
        # `run` reports a document or an object that cannot be read, and it should fail no search.
        ours, document = {}, Document(id=hit["_id"])
        with suppress(InputError):
            document = document_of(hit, self.fields, self.cluster.settings.language)
            ours = stored_in(hit)
        return IndexedDocument(
            index=hit["_index"],
            document=as_plain_text(document),
            terms=[KeyTerm(t["term"], t["key"], t["score"]) for t in ours.get("terms") or ()],
            labels=ours.get("labels") or (),
            subjects=ours.get("subjects") or (),
            language=ours.get("language") or document.language,
            score=hit["_score"] or 0.0,
            is_whole=is_whole,
        )


def _semantic_fields(cluster: Cluster, index: str, wanted: str) -> set[str]:
    """The `semantic_text` fields: each match on one is an inference, and multi_match fails.

    `_field_caps` calls them text, so a role that may not read the mapping finds none.
    """
    reply = cluster.request("GET", path(index, "_mapping", "field", wanted), allow=(403, 404))
    return {
        name
        for entry in (reply or {}).values()
        for name, found in entry["mappings"].items()
        if any(leaf.get("type") == "semantic_text" for leaf in found["mapping"].values())
    }


def _was_run(cluster: Cluster, index: str, scope: Query | None) -> bool:
    """Whether any document has key-terms. `load` adds their mapping, and `undo` leaves it."""
    body = {"query": every(HAS_KEYTERMS, scope), "size": 0, "terminate_after": 1}
    return bool(cluster.search(index, body)["hits"]["total"]["value"])

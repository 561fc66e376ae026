"""Keyphraseness from a MediaWiki dump: the share of articles holding a phrase that link it.

The first pass finds the anchors, and the second counts them, so memory goes with the number of
anchors kept and not with the size of the dump.
"""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np

from features.candidates.ngrams import MAX_PARTS
from features.hashing import span_ids
from features.kernels import Ids
from features.language import LANGUAGES
from features.statistics.lexicon import Lexicon
from features.statistics.tables import Table
from features.text.scanner import Gap
from features.text.words import split_words, term_ids
from indexer.statistics.lexicons.xml_records import elements

# Past this, the anchors that are linked least are dropped.
MAX_ANCHORS = 4_000_000
# A phrase that one article holds and links would score 1.
MIN_ARTICLES = 2

_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(ref|math|gallery|nowiki)\b[^<>]*(?<!/)>.*?(?:</\1\s*>|\Z)",
    re.DOTALL | re.IGNORECASE,
)
_INNERMOST_TEMPLATE = re.compile(r"\{\{[^{}]*\}\}")
_TEMPLATE_DEPTH = 4
# Letters after the brackets belong to the anchor: [[network]]s.
_LINK = re.compile(r"\[\[([^\[\]|]*)(?:\|([^\[\]]*))?\]\]([a-z]*)")
# Files, categories and other wikis. An article's title has a space after its colon.
_NOT_AN_ARTICLE = re.compile(r":|[\w -]+:\S")
_TAG = re.compile(r"</?\w[^<>]*>")


@dataclass(frozen=True, slots=True)
class Article:
    text: str
    anchors: list[str]


def articles(stream: IO[bytes]) -> Iterator[Article]:
    for page in elements(stream):
        revisions = page.findall("{*}revision/{*}text")
        is_article = page.findtext("{*}ns", "0") == "0" and page.find("{*}redirect") is None
        if is_article and revisions and revisions[-1].text:
            yield _article(revisions[-1].text)


def _article(markup: str) -> Article:
    anchors = []

    def shown(link: re.Match[str]) -> str:
        if _NOT_AN_ARTICLE.match(link[1]):
            return " | "
        anchors.append((link[2] or link[1]) + link[3])
        return anchors[-1]

    text = _HIDDEN.sub(" | ", markup)
    for _ in range(_TEMPLATE_DEPTH):
        text = _INNERMOST_TEMPLATE.sub(" | ", text)
    text = html.unescape(_TAG.sub("", text)).replace("'''", "").replace("''", "")
    return Article(_LINK.sub(shown, text), anchors)


def keyphraseness(read: Callable[[], Iterable[Article]], language: str) -> Lexicon:
    """`read` gives the articles, and is called twice."""
    anchors = _commonest_anchors(read(), language)
    if not len(anchors):
        return Lexicon.merge([])
    holding, linking = np.zeros((2, len(anchors)), np.int32)
    for article in read():
        linked = _rows_of(term_ids(article.anchors, language), anchors)
        linking[linked] += 1
        holding[np.union1d(linked, _rows_of(_ngrams(article.text, language), anchors))] += 1
    kept = holding >= MIN_ARTICLES
    return Lexicon.of_anchors(anchors[kept], linking[kept] / holding[kept])


def _commonest_anchors(source: Iterable[Article], language: str) -> Ids:
    counted = Table.empty(1)
    fresh: list[Ids] = []
    size = 0
    for article in source:
        fresh.append(np.unique(term_ids(article.anchors, language)))
        # An array's own overhead counts too, or articles without links would pile up.
        size += len(fresh[-1]) + 16
        if size > MAX_ANCHORS:
            counted, fresh, size = _with_anchors(counted, fresh), [], 0
    return _with_anchors(counted, fresh).ids


def _with_anchors(counted: Table, fresh: list[Ids]) -> Table:
    ids = np.concatenate([counted.ids[:0], *fresh])
    ids = ids[ids != 0]
    table = Table.combine([counted, Table(ids, np.ones((len(ids), 1), np.float32))])
    return table.where(np.sort(np.argsort(-table.values[:, 0])[:MAX_ANCHORS]))


def _ngrams(text: str, language: str) -> Ids:
    """Every run of words that no punctuation breaks, up to the longest that can be a term."""
    words = split_words([text], LANGUAGES[language], np.ones(1, np.bool_))
    phrase = np.cumsum(words.gap[: len(words.stem)] > Gap.HYPHEN)
    ids = []
    for length in range(1, MAX_PARTS + 1):
        last = phrase[length - 1 :]
        starts = np.flatnonzero(phrase[: len(last)] == last).astype(np.int32)
        ids.append(span_ids(words.stem, starts, starts + np.int32(length)))
    return np.concatenate(ids)


def _rows_of(ids: Ids, anchors: Ids) -> Ids:
    ids = np.sort(ids)
    rows = np.searchsorted(anchors, ids).clip(max=len(anchors) - 1)
    return np.unique(rows[anchors[rows] == ids])

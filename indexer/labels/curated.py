"""An extractor that follows an index's curation rules, for documents that are not indexed."""

from collections.abc import Sequence
from typing import Any

from features.document import Document
from features.language import language_of
from indexer.cluster import Cluster
from indexer.extractor import Extraction, Extractor, KeyTerm
from indexer.labels.rule_store import load_rules
from indexer.labels.rules import Rules
from indexer.ranking.explanation import Explanation
from indexer.stored.labelled import LabelledTerms


def curated(extractor: Extractor, cluster: Cluster, destination: str) -> Extractor:
    rules = load_rules(cluster, destination)
    return _Curated(extractor, rules) if rules.rules else extractor


class _Curated(Extractor):
    """As in a stored object, a blocked term goes, and a merge or rename shows in labels alone."""

    def __init__(self, extractor: Extractor, rules: Rules) -> None:
        vars(self).update(vars(extractor))
        self._uncurated = extractor
        self._rules = rules

    def analyse(self, *arguments: Any, **options: Any) -> list[Extraction]:
        found = self._uncurated.analyse(*arguments, **options)
        return [each._replace(terms=self._kept(each.terms, each.language)) for each in found]

    def explain(
        self, document: str | Document, *arguments: Any, **options: Any
    ) -> list[Explanation]:
        found = self._uncurated.explain(document, *arguments, **options)
        language = language_of(Document(text=document) if isinstance(document, str) else document)
        return [each for each in found if self._kept([each.keyterm], language)]

    def readable(self, phrase: str, language: str = "en", document: Document | None = None) -> str:
        label = super().readable(phrase, language, document)
        return self._rules.curate(label, language).label or label

    def _kept(self, terms: Sequence[KeyTerm], language: str) -> list[KeyTerm]:
        return list(self._rules.apply(LabelledTerms(terms, (), ()), language).terms)

"""From what a person types to the labels of a collection."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from operator import add
from string import ascii_lowercase

from features.keys import term_key
from features.language import LANGUAGES
from features.text.cleaning import tidy, unaccented
from indexer.cluster import Cluster
from indexer.cluster.documents import Query, every
from indexer.errors import UsageError
from indexer.labels.automatic import agreed_sense, definitions
from indexer.labels.counts import EVERYTHING, LabelCounts, ValueCounts, labels_in_use
from indexer.labels.registry import Registry
from indexer.labels.rule_store import load_rules
from indexer.stored.aliases import scope_of
from indexer.stored.labelled import Alias

# More would pass the engines' limit on the length of a regular expression.
_PATTERN_CHARACTERS = 40
# Each space that may be missing can double the work of compiling one.
_OPTIONAL_SPACES = 3
_MATCHES_NOTHING = "#"
_SURROGATE = re.compile("[\ud800-\udfff]")
_LATIN_1 = [chr(code) for code in range(0xFF + 1) if chr(code).isalpha()]
_FORMS = {
    letter: "".join(form for form in _LATIN_1 if unaccented(form).lower() == letter)
    for letter in ascii_lowercase
}


class Lookup:
    def __init__(self, cluster: Cluster, destination: str, within: Query | None = None) -> None:
        self._cluster = cluster
        self._destination = destination
        self._scope = every(scope_of(cluster, destination), within)
        self._counter = LabelCounts(cluster, destination, scope=self._scope)
        self._rules = load_rules(cluster, destination)

    def label(self, typed: str) -> str | None:
        """The label in use that `typed` is a variant, a former name or the acronym of."""
        if label := self.variant(typed):
            return label
        senses = self.senses(typed)
        if senses and not agreed_sense(senses):
            choices = ", ".join(f'"{label}"' for label in senses)
            raise UsageError(f'"{typed}" stands for several things here. Give one of: {choices}.')
        return agreed_sense(senses)

    def meaning(self, acronym: str) -> str | None:
        """The label that nearly all its definitions agree on."""
        return agreed_sense(self.senses(acronym))

    def variant(self, typed: str) -> str | None:
        return self.variants([typed]).get(typed)

    def variants(self, phrases: Collection[str]) -> dict[str, str]:
        """By each phrase, the label in use that it is a spelling or a former name of."""
        exact = self._in_use(list(filter(_can_be_sent, phrases)))
        candidates = self.candidates({*phrases} - exact)
        in_use = self._in_use({label for own in candidates.values() for label in own})
        return {label: label for label in exact} | {
            phrase: label
            for phrase, own in candidates.items()
            for label in reversed(own)
            if label in in_use
        }

    def candidates(self, phrases: Collection[str]) -> dict[str, list[str]]:
        """The labels that each phrase may stand for, the closest first, whether in use or not."""
        found = Registry(self._cluster, self._destination).find(filter(_can_be_sent, phrases))
        return {phrase: self._curated([*own, phrase.strip()]) for phrase, own in found.items()}

    def senses(self, acronym: str) -> dict[str, int]:
        """The labels that documents define it as, with how many do."""
        if len(acronym.split()) != 1:
            return {}
        senses: dict[str, int] = defaultdict(int)
        pattern = f"{_loose(acronym.removesuffix('s'))}[sS]?"
        for alias, count in self._definitions(pattern).items():
            if term_key(alias.acronym) in (term_key(acronym), term_key(acronym.upper())):
                for label in self._curated([alias.label]):
                    senses[label] += count
        return dict(senses)

    def completions(self, prefix: str, top: int, query: Query = EVERYTHING) -> ValueCounts:
        """The commonest labels with a word, or an acronym, that starts so."""
        start = f"{_loose(prefix)}.*"
        spelled = self._counter.commonest(query, top, f"(.*[ /\\-])?{start}")
        aliases = self._definitions(start)
        if not aliases:
            return spelled
        labels = [*spelled.values, *self._curated(alias.label for alias in aliases)]
        return ValueCounts(spelled.total, self._counter.of(labels, query))

    def _in_use(self, labels: Collection[str]) -> set[str]:
        return labels_in_use(self._cluster, self._destination, self._scope, labels)

    def _definitions(self, pattern: str) -> dict[Alias, int]:
        return definitions(self._cluster, self._destination, self._scope, pattern)

    def _curated(self, labels: Iterable[str]) -> list[str]:
        results = (
            self._rules.curate(label, language) for label in labels for language in LANGUAGES
        )
        return list(dict.fromkeys(result.label for result in results if result.label))


def _can_be_sent(typed: str) -> bool:
    """Bytes that are not UTF-8 reach us from a command line as lone surrogates."""
    return not _SURROGATE.search(typed)


def _loose(typed: str) -> str:
    """A Lucene regular expression for it, whatever the case, accents, hyphens and spaces."""
    words = re.sub("[ -]+", " ", tidy(typed))[:_PATTERN_CHARACTERS].split(" ")
    spaces = ("[ \\-]" + "?" * (number < _OPTIONAL_SPACES) for number in range(len(words) - 1))
    spelled = ("".join(map(_forms, word)) for word in words)
    return "".join(map(add, ("", *spaces), spelled))


def _forms(character: str) -> str:
    if not character.isalnum():
        return f"\\{character}" if character.isprintable() else _MATCHES_NOTHING
    cases = character.lower()[0] + character.upper()[0]
    return f"[{character}{_FORMS.get(unaccented(character).lower(), cases)}]"

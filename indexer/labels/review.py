"""The review list: labels, commonest first, with their status and suggested merges."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

from features.keys import term_key, words_of
from features.language import LANGUAGES, Kind
from features.text.stemming import stem
from indexer.cluster import Cluster
from indexer.errors import UsageError
from indexer.labels.automatic import definitions
from indexer.labels.counts import EVERYTHING, LabelCounts, main_language
from indexer.labels.rule_store import load_rules
from indexer.labels.rules import Rule, Rules
from indexer.stored.aliases import scope_of
from indexer.stored.keyterms import HIDDEN, LABELS

STATUSES = {"": "new", "approve": "approved", "hide": "hidden"}
# Fewer blocks than this get a rule each, so that each can be undone alone.
MOST_SINGLE_BLOCKS = 1000

# A page of the list is drawn from this many of the commonest labels, if they can fill it.
_COMMONEST = 10_000
_JOINING = {
    word
    for language in LANGUAGES.values()
    for word, kind in language.kinds.items()
    if kind in (Kind.ARTICLE, Kind.GENITIVE) and len(word) > 1
}
# What the shorter of two forms of a word may have beyond their common start.
_ENDING = re.compile("(?:e|er|or|ed|ing|y)$")


@dataclass(frozen=True, slots=True)
class ReviewRow:
    """`status` is new, approved or hidden. `suggestion` is a label to merge this one into."""

    label: str
    documents: int
    status: str
    suggestion: str


def review(
    cluster: Cluster, destination: str, status: str, containing: str, top: int | None, offset: int
) -> list[ReviewRow]:
    if status not in (*STATUSES.values(), "all"):
        raise UsageError(f'"{status}" is no status. Give new, approved, hidden or all.')
    if offset < 0 or (top is not None and top < 1):
        raise UsageError("Ask for at least one label, at an offset of 0 or more.")
    rules, scope = load_rules(cluster, destination), scope_of(cluster, destination)
    counters = [LabelCounts(cluster, destination, field, scope) for field in (LABELS, HIDDEN)]
    language = main_language(cluster, destination, scope)
    senses = {
        term_key(alias.acronym): label
        for alias in reversed(definitions(cluster, destination, scope))
        if (label := rules.curate(alias.label, language).label)
    }

    def rows_from(counted: list[dict[str, int]]) -> list[ReviewRow]:
        rows = _rows(sum(map(Counter, counted), Counter()), rules, senses, language)
        wanted = (
            row
            for row in rows
            if status in (row.status, "all") and containing.casefold() in row.label.casefold()
        )
        return list(islice(wanted, offset, None if top is None else offset + top))

    if top is not None:
        leaders = [counter.commonest(EVERYTHING, _COMMONEST).values for counter in counters]
        rows = rows_from(leaders)
        if len(rows) == top or max(map(len, leaders)) < _COMMONEST:
            return rows
    return rows_from([counter.everything() for counter in counters])


def _rows(
    counts: Mapping[str, int], rules: Rules, senses: Mapping[str, str], language: str
) -> Iterator[ReviewRow]:
    ranked = sorted(counts, key=lambda label: (-counts[label], label))
    statuses = {label: STATUSES[rules.mark(label, language)] for label in ranked}
    # An approved label is the better target, and then a commoner one.
    targets = [
        label for wanted in ("approved", "new") for label in ranked if statuses[label] == wanted
    ]
    merges = suggested_merges(targets, senses, language)
    for label in ranked:
        suggestion = merges.get(label, "") if statuses[label] == "new" else ""
        yield ReviewRow(label, counts[label], statuses[label], suggestion)


def suggested_merges(
    labels: Sequence[str], senses: Mapping[str, str], language: str
) -> dict[str, str]:
    """An acronym goes to its long form, and any other label to an earlier one that has its words.

    Those may be in another order or form: "quality of water", "recommendation systems".
    """
    key = cache(lambda word: term_key(word, language))
    root = cache(lambda word: stem(word, LANGUAGES[language]))
    by_stems: dict[tuple[str, ...], list[tuple[str, list[str]]]] = defaultdict(list)
    merges, known = {}, set(labels)
    for label in labels:
        words = sorted((key(w) for w in words_of(label) if w.lower() not in _JOINING), key=root)
        earlier = by_stems[tuple(map(root, words))]
        sense = senses.get(term_key(label), "") if any(map(str.isupper, label[1:])) else ""
        if sense in known and sense != label:
            merges[label] = sense
        elif alike := [other for other, its in earlier if _are_alike(words, its)]:
            merges[label] = alike[0]
        else:
            earlier.append((label, words))
    return merges


def _are_alike(words: list[str], others: list[str]) -> bool:
    """A word alone is often another concept in another form: "organ", "organic"."""
    if len(words) < 2:
        return [word.removesuffix("s") for word in words] == [o.removesuffix("s") for o in others]
    return all(_are_forms(*sorted(pair, key=len)) for pair in zip(words, others, strict=True))


def _are_forms(shorter: str, longer: str) -> bool:
    """Doing and being done to are often opposites: "developing" and "developed" countries."""
    is_opposite = shorter.endswith("ed") and longer.endswith("ing")
    return longer.startswith(_ENDING.sub("", shorter)) and not is_opposite


def rules_for(action: str, labels: Collection[str], target: str = "") -> list[Rule]:
    """One decision on several labels. Approving or hiding any number of them takes one rule."""
    if not labels:
        return []
    if action in STATUSES or (action == "block" and len(labels) > MOST_SINGLE_BLOCKS):
        first, *rest = labels
        return [Rule(action, first, also=tuple(rest))]
    return [Rule(action, label, target) for label in labels if label != target]

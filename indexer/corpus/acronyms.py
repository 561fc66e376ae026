"""What a collection's acronyms stand for, going by the documents that define them."""

from collections import defaultdict
from collections.abc import Mapping

from features.keys import fold
from indexer.cluster import Cluster
from indexer.corpus.counts import ALIASES, EVERYTHING, MAX_VALUES, Counter
from indexer.corpus.labelled import Alias
from indexer.corpus.registry import Registry
from indexer.corpus.rules import Rule

# The share of an acronym's definitions that one sense needs, to be taken as its meaning.
AGREEMENT = 0.9
MIN_DEFINITIONS = 3
# Two letters stand for too many things, of which a collection defines few.
MIN_LETTERS = 3

Senses = Mapping[str, int]


def definitions(cluster: Cluster, index: str, pattern: str = ".*") -> dict[Alias, int]:
    """The documents that define each acronym each way, for acronyms that match `pattern`."""
    counter = Counter(cluster, index, ALIASES)
    counts = counter.commonest(EVERYTHING, MAX_VALUES, f"{pattern} = .*")
    return {Alias.parse(stored): count for stored, count in counts.values.items()}


def agreed_sense(senses: Senses) -> str | None:
    total = sum(senses.values())
    return next((label for label, count in senses.items() if count >= AGREEMENT * total), None)


def find_links(cluster: Cluster, index: str) -> list[Rule]:
    """A link for each acronym that is a label, and is defined often and nearly always one way."""
    senses: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    spellings: dict[str, str] = {}
    for alias, count in definitions(cluster, index).items():
        name = fold(alias.acronym)
        senses[name][alias.label] += count
        spellings.setdefault(name, alias.acronym)
    meanings = {
        spellings[name]: label
        for name, own in senses.items()
        if len(name) >= MIN_LETTERS
        and (label := agreed_sense(own))
        and own[label] >= MIN_DEFINITIONS
    }
    return [
        Rule("link", bare, meanings[acronym])
        for acronym, labels in Registry(cluster, index).find(meanings).items()
        for bare in labels
        # "MAP" may have become the label "map", which has other senses.
        if bare.removesuffix("s") == acronym.removesuffix("s")
    ]

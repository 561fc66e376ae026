"""What a collection's acronyms stand for, going by the documents that define them."""

from collections import defaultdict
from collections.abc import Mapping

from features.keys import fold
from indexer.cluster import Cluster
from indexer.corpus.counts import ALIASES, EVERYTHING, MAX_VALUES, LabelCounts
from indexer.corpus.labelled import Alias
from indexer.corpus.queries import Query
from indexer.corpus.registry import Registry
from indexer.corpus.rules import Rule, Rules
from indexer.corpus.scope import scope_of

# The share of an acronym's definitions that one sense needs, to be taken as its meaning.
AGREEMENT = 0.9
MIN_DEFINITIONS = 3
# Two letters stand for too many things, of which a collection defines few.
MIN_LETTERS = 3

Senses = Mapping[str, int]


def definitions(
    cluster: Cluster, index: str, scope: Query | None, pattern: str = ".*"
) -> dict[Alias, int]:
    """The documents that define each acronym each way, for acronyms that match `pattern`."""
    counter = LabelCounts(cluster, index, ALIASES, scope)
    counts = counter.commonest(EVERYTHING, MAX_VALUES, f"{pattern} = .*")
    return {Alias.parse(stored): count for stored, count in counts.values.items()}


def agreed_sense(senses: Senses) -> str | None:
    total = sum(senses.values())
    return next((label for label, count in senses.items() if count >= AGREEMENT * total), None)


def senses_by_acronym(cluster: Cluster, index: str) -> Mapping[str, Senses]:
    """By the folded acronym, so that "GPU" and "GPUs" count together."""
    senses: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for alias, count in definitions(cluster, index, scope_of(cluster, index)).items():
        senses[fold(alias.acronym)][alias.label] += count
    return dict(senses)


def find_links(registry: Registry, senses: Mapping[str, Senses]) -> list[Rule]:
    """A link for each acronym that is a label, and is defined often and nearly always one way."""
    meanings = {
        acronym: label
        for acronym, own in senses.items()
        if len(acronym) >= MIN_LETTERS
        and (label := agreed_sense(own))
        and own[label] >= MIN_DEFINITIONS
    }
    return [
        Rule("link", bare, meanings[acronym])
        for acronym, labels in registry.find(meanings).items()
        for bare in labels
        # "MAP" may have become the label "map", which has other senses.
        if fold(bare) == acronym and any(map(str.isupper, bare[1:]))
    ]


def is_undefined(link: Rule, senses: Mapping[str, Senses], rules: Rules) -> bool:
    """No document defines it any more. A block of the long form only hides the definitions."""
    return fold(link.term) not in senses and rules.fate(link.target, "en").label is not None


def is_disputed(link: Rule, senses: Mapping[str, Senses]) -> bool:
    """Other senses have broken the agreement."""
    own = senses.get(fold(link.term))
    return own is not None and agreed_sense(own) != link.target

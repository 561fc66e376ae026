"""The rules that a run makes: links from acronyms to their long forms, and respellings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from features.keys import term_key
from indexer.cluster import Cluster
from indexer.cluster.documents import Query, every
from indexer.labels.counts import EVERYTHING, MAX_VALUES, LabelCounts, labels_in_use
from indexer.labels.registry import Registry
from indexer.labels.renewal import serves_other_indices
from indexer.labels.rule_store import change_rules
from indexer.labels.rules import Rule, Rules
from indexer.stored.aliases import scope_of
from indexer.stored.jobs import Job
from indexer.stored.keyterms import ALIASES, FIELD, LABELS, LANGUAGE, TERMS
from indexer.stored.labelled import Alias

# The share of an acronym's definitions that one sense needs, to be taken as its meaning.
AGREEMENT = 0.9
MIN_DEFINITIONS = 3
# Two letters stand for too many things, of which a collection defines few.
MIN_LETTERS = 3

MIN_DOCUMENTS = 5
# Users save filters by label, so only a clear majority is worth a change.
MAJORITY = 2 / 3

_LABELS_CHECKED = 100
_DOCUMENTS_READ = 20

# How many documents define an acronym as each label.
Senses = Mapping[str, int]


def update_automatic_rules(cluster: Cluster, destination: str, full: bool) -> Rules:
    """Add the links and respellings that the documents support, and drop those that they do not.

    A label is respelled once at most, and never if a curator's rule names it.
    """
    senses = _senses_by_acronym(cluster, destination)
    found = _find_links(Registry(cluster, destination), senses)
    found += _find_respellings(cluster, destination)
    # What these documents lack, the collection's other indices may hold.
    sees_all = not serves_other_indices(cluster, Job(destination))

    def updated(current: Rules) -> Rules:
        ended = {
            link
            for link in current.saved
            if link.action == "link"
            and (_is_disputed(link, senses) or (sees_all and _is_undefined(link, senses, current)))
        }
        if full and sees_all:
            ended.update(_unused_respellings(cluster, destination, current))
        named = {
            term_key(term)
            for r in current.saved
            if r not in ended and not r.document
            for term in r.terms
        }
        named |= {term_key(rule.target) for rule in current.rules if rule.action != "link"}
        return current.changed([r for r in found if term_key(r.term) not in named], remove=ended)

    return change_rules(cluster, destination, updated)


def _unused_respellings(cluster: Cluster, destination: str, rules: Rules) -> list[Rule]:
    """Those of a label that no document has any more."""
    labels = {
        rule: label
        for rule in rules.rules
        if rule.action == "respell" and (label := rules.curate(rule.target, "en").label)
    }
    named = {*labels.values(), *(rule.term for rule in labels)}
    in_use = labels_in_use(cluster, destination, scope_of(cluster, destination), named)
    return [rule for rule, label in labels.items() if in_use.isdisjoint((label, rule.term))]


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


def _senses_by_acronym(cluster: Cluster, index: str) -> Mapping[str, Senses]:
    """By the acronym's key, so that "GPU" and "GPUs" count together."""
    senses: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for alias, count in definitions(cluster, index, scope_of(cluster, index)).items():
        senses[term_key(alias.acronym)][alias.label] += count
    return dict(senses)


def _find_links(registry: Registry, senses: Mapping[str, Senses]) -> list[Rule]:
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
        if term_key(bare) == acronym and any(map(str.isupper, bare[1:]))
    ]


def _is_undefined(link: Rule, senses: Mapping[str, Senses], rules: Rules) -> bool:
    """No document defines it any more. A block of the long form only hides the definitions."""
    return term_key(link.term) not in senses and rules.curate(link.target, "en").label is not None


def _is_disputed(link: Rule, senses: Mapping[str, Senses]) -> bool:
    """Other senses have broken the agreement."""
    own = senses.get(term_key(link.term))
    return own is not None and agreed_sense(own) != link.target


def _find_respellings(cluster: Cluster, index: str) -> list[Rule]:
    """As "heat-pump" to "heat pumps". Case and plural are let be."""
    source = {"includes": [TERMS, LANGUAGE]}
    sample = {"size": _DOCUMENTS_READ, "_source": source}
    labels = {"field": LABELS, "size": _LABELS_CHECKED, "min_doc_count": MIN_DOCUMENTS}
    aggregation = {"terms": labels, "aggs": {"sample": {"top_hits": sample}}}
    # The first documents are those that chose the label.
    shuffled = {
        "function_score": {
            "query": every(scope_of(cluster, index)),
            "functions": [{"random_score": {"seed": 1, "field": "_seq_no"}}],
            "boost_mode": "replace",
        }
    }
    reply = cluster.search(index, {"size": 0, "query": shuffled, "aggs": {"labels": aggregation}})
    return [
        Rule("respell", bucket["key"], better)
        for bucket in reply.get("aggregations", {}).get("labels", {}).get("buckets", ())
        if (better := _better(bucket["key"], bucket["sample"]["hits"]["hits"]))
    ]


def _better(label: str, hits: list[Any]) -> str | None:
    spellings = Counter(_spellings(label, hits))
    for hyphens, uses in Counter(each.count("-") for each in spellings.elements()).items():
        if hyphens != label.count("-") and uses >= max(MIN_DOCUMENTS, MAJORITY * spellings.total()):
            own = [each for each, _ in spellings.most_common() if each.count("-") == hyphens]
            # Capitals mostly come from titles.
            plainest = min(own, key=lambda each: sum(map(str.isupper, each)))
            return plainest.lower() if label.islower() else plainest
    return None


def _spellings(label: str, hits: list[Any]) -> Iterator[str]:
    for hit in hits:
        stored = hit.get("_source", {}).get(FIELD, {})
        language = stored.get("language", "")
        key = term_key(label, language)
        for term in stored.get("terms", ()):
            # An acronym has its long form's key, and is no spelling of it.
            if term["key"] == key == term_key(term["term"], language):
                yield term["term"]

"""Where curation rules are kept: one document a collection in the cluster, and a file to share."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from indexer.cluster import Cluster
from indexer.cluster.documents import Hit, digest
from indexer.cluster.state import StateIndex
from indexer.errors import ClusterError, FormatError, InputError, KeytermsError
from indexer.labels.collections import collection_for, collections_for, join_collection
from indexer.labels.rules import Rule, Rules
from indexer.retry import Transient, retry

FORMAT = 2
MAX_RULES = 20_000
MAX_FILE_BYTES = 50_000_000

_EXAMPLE = '{"action": "merge", "term": "recsys", "target": "recommender systems"}'
_PARTS = ("action", "term", "also", "target", "document")
_CONTENTION_SECONDS = 30


def load_rules(cluster: Cluster, name: str) -> Rules:
    """The current rules, for one small request unless they have changed."""
    collection = collection_for(cluster, name)
    found = _get(cluster, collection, _source="revision")
    return _load(cluster, collection, found["_source"]["revision"]) if found else Rules()


@lru_cache(maxsize=8)
def _load(cluster: Cluster, collection: str, revision: int) -> Rules:
    return _rules_in(_get(cluster, collection))


def check_no_rule_is_lost(cluster: Cluster, name: str) -> None:
    """A new name for several collections takes the rules of the first, and would undo the rest."""
    names = list(collections_for(cluster, name))
    for other in names[1:]:
        check_rules_are_kept(cluster, name, follows=names[0], of=other)


def check_rules_are_kept(cluster: Cluster, name: str, *, follows: str, of: str) -> None:
    if _curated(cluster, of) - _curated(cluster, follows):
        raise KeytermsError(
            f'"{name}" would follow the curation rules of "{follows}", and undo those of '
            f'"{of}".\nNothing was written. To keep both: '
            f"keyterms curate export {of} > rules.json, "
            f"then keyterms curate import {follows} rules.json"
        )


def _curated(cluster: Cluster, name: str) -> set[Rule]:
    return {rule.unnumbered() for rule in load_rules(cluster, name).rules if not rule.is_automatic}


def change_rules(cluster: Cluster, name: str, change: Callable[[Rules], Rules]) -> Rules:
    """Save what `change` makes of the rules. It runs again if someone else saved meanwhile."""
    return _change(cluster, join_collection(cluster, name), change)


def seed_rules(cluster: Cluster, collection: str, rules: Rules) -> None:
    """Add those that it lacks. In a new collection they keep their numbers."""

    def merged(current: Rules) -> Rules:
        if not current.last_number:
            return rules.changed()
        known = {rule.unnumbered() for rule in current.saved}
        return current.changed([rule for rule in rules.saved if rule.unnumbered() not in known])

    _change(cluster, collection, merged)


def _change(cluster: Cluster, collection: str, change: Callable[[Rules], Rules]) -> Rules:
    def attempt() -> Rules:
        found = _get(cluster, collection)
        before = _rules_in(found)
        after = change(before)
        if after.saved == before.saved:
            return before
        if len(after.saved) > max(MAX_RULES, len(before.saved)):
            raise InputError(
                f"An index can have {MAX_RULES:,} rules. Undo some first. One rule can approve, "
                "hide or block any number of labels."
            )
        id, body = digest(collection), _stored(after)
        if not StateIndex(cluster, "rules").put(id, body, visible=False, over=found):
            raise Transient(ClusterError("Others keep changing the rules. Try again."))
        return after

    return retry(attempt, _CONTENTION_SECONDS)


def delete_rules(cluster: Cluster, collection: str) -> None:
    if _get(cluster, collection, _source="revision"):
        StateIndex(cluster, "rules").delete(digest(collection))


def _get(cluster: Cluster, collection: str, **params: str) -> Hit | None:
    return StateIndex(cluster, "rules").get(digest(collection), **params)


def _stored(rules: Rules) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "revision": rules.revision,
        "last_number": rules.last_number,
        "rules": [_entry(rule) | {"number": rule.number} for rule in rules.saved],
    }


def _entry(rule: Rule) -> dict[str, Any]:
    return {part: value for part in _PARTS if (value := getattr(rule, part))}


def _rules_in(found: Hit | None) -> Rules:
    if not found:
        return Rules()
    stored = found["_source"]
    _check_format(stored["format"], "The rules in the cluster")
    rules = (Rule(**rule) for rule in stored["rules"])
    return Rules(rules, stored["revision"], stored["last_number"])


def _check_format(found: int, subject: str) -> None:
    if found > FORMAT:
        raise FormatError(
            f"{subject} have format {found}, and this release reads up to {FORMAT}. "
            "Upgrade keyterms."
        )


def export_rules(rules: Iterable[Rule]) -> str:
    """JSON with a rule a line. Automatic rules are left out: each collection finds its own."""
    entries = (_entry(rule) for rule in rules if not rule.is_automatic)
    lines = ",".join(f"\n  {json.dumps(entry, ensure_ascii=False)}" for entry in entries)
    return f'{{"format": {FORMAT}, "rules": [{lines}\n]}}'


def parse_rules(data: bytes, source: str) -> list[Rule]:
    """The rules of an exported file. One faulty rule refuses them all."""
    rules = []
    for position, entry in enumerate(_entries(data, source), 1):
        try:
            rules.append(_rule_from(entry))
        except InputError as error:
            raise InputError(f"{source}, rule {position}: {error} Nothing was changed.") from None
    return rules


def _entries(data: bytes, source: str) -> Sequence[Any]:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{source} is over {MAX_FILE_BYTES // 10**6} MB: too large for rules.")
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{source} is not valid JSON in UTF-8 ({error}). Correct it, or export it again."
        ) from None
    if isinstance(content, dict) and isinstance(content.get("format"), int):
        _check_format(content["format"], f"The rules in {source}")
        if isinstance(entries := content.get("rules"), list):
            return entries
    raise InputError(
        f'{source} is not a file of rules. One looks like: {{"format": 2, "rules": [{_EXAMPLE}]}}'
    )


def _rule_from(entry: Any) -> Rule:
    if not (
        isinstance(entry, dict)
        and {"action"} <= entry.keys() <= {*_PARTS}
        and isinstance(also := entry.get("also", []), list)
        and all(isinstance(text, str) for text in (*(entry | {"also": ""}).values(), *also))
    ):
        raise InputError(f"Write it like {_EXAMPLE}.")
    if (rule := Rule(**entry)).is_automatic:
        raise InputError(f'Only a run makes a "{rule.action}" rule. Use merge or rename.')
    return rule

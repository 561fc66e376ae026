"""The review list as a spreadsheet, and the rules that a filled-in one asks for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from features.keys import term_key
from indexer.errors import InputError
from indexer.labels.review import STATUSES, ReviewRow, rules_for
from indexer.labels.rule_store import MAX_FILE_BYTES, parse_rules
from indexer.labels.rules import Rule
from indexer.readers.columns import read_columns
from indexer.spreadsheet import to_csv

HEADERS = ("label", "documents", "status", "suggestion", "action", "target")
# In this order a label can be merged into one that the same sheet renames or blocks.
_ACTIONS = ("merge", "rename", "block", "hide", "approve")
_SPELLINGS = {action: action for action in _ACTIONS} | {
    "merged": "merge",
    "renamed": "rename",
    "blocked": "block",
    "hidden": "hide",
    "approved": "approve",
}
# A spreadsheet would make a formula, number, date or truth value of these: "3-1", "SEPT2".
_AT_RISK = re.compile(
    r"[\W\d]|\w+\W*\d[\W\d]*$|(?:true|false|vrai|faux|wahr|falsch)$", re.IGNORECASE
)
_JSON = re.compile(rb"[\xef\xbb\xbf\xff\xfe\s\0]*[{\[]")


def to_sheet(rows: Iterable[ReviewRow]) -> str:
    """CSV. Without the byte order mark, Excel would garble its accents."""
    cells = ((_kept(r.label), r.documents, r.status, _kept(r.suggestion), "", "") for r in rows)
    return "\ufeff" + to_csv(HEADERS, cells)


def _kept(label: str) -> str:
    return f"'{label}" if _AT_RISK.match(label) else label


def rules_in_file(data: bytes, source: str) -> tuple[list[Rule], bool]:
    """Its rules, and whether they are exported ones, which are taken as written."""
    if _JSON.match(data) or len(data) > MAX_FILE_BYTES:
        return parse_rules(data, source), True
    try:
        return _in_order(_decisions(data)), False
    except InputError as error:
        raise InputError(f"{source}: {error} Nothing was changed.") from None


def _decisions(data: bytes) -> list[Rule]:
    decided: dict[str, tuple[str, Rule]] = {}
    for position, cells in read_columns(data, ("label", "action")):
        try:
            if rule := _decision(cells):
                where, first = decided.setdefault(rule.term, (position, rule))
                if first != rule:
                    raise InputError(f'"{rule.term}" has another action in {where}. Keep one.')
        except InputError as error:
            raise InputError(f"In {position}: {error}") from None
    if not decided:
        raise InputError(f"No row has an action. Fill that column with: {', '.join(_ACTIONS)}.")
    return [rule for _, rule in decided.values()]


def _decision(cells: Mapping[str, str]) -> Rule | None:
    label, written, target, suggestion = (
        cells.get(name, "").removeprefix("'")
        for name in ("label", "action", "target", "suggestion")
    )
    if not (written or target):
        if (status := cells.get("status", "")).lower() not in ("", *STATUSES.values()):
            raise InputError(f'"{status}" is under "status", which is not read. Use "action".')
        return None
    if not written:
        raise InputError(f'"{label}" has a target and no action. Write merge or rename.')
    if not (action := _SPELLINGS.get(written.lower())):
        raise InputError(f'"{written}" is not an action. Use one of: {", ".join(_ACTIONS)}.')
    target = target or (suggestion if action == "merge" else "")
    if action in ("merge", "rename") and not target:
        raise InputError(f'To {action} "{label}", fill in its target.')
    if not label:
        raise InputError(f"It has no label to {action}. Put it back.")
    if target and action not in ("merge", "rename"):
        raise InputError(f'To {action} "{label}", leave its target empty.')
    return Rule(action, label, target)


def _in_order(decisions: Sequence[Rule]) -> list[Rule]:
    """The order of the rows means nothing: a label goes to where its target ends up."""
    rules = []
    for action in _ACTIONS:
        own = [rule for rule in decisions if rule.action == action]
        if action in ("merge", "rename"):
            rules += _targets_last(own)
        else:
            rules += rules_for(action, [rule.term for rule in own])
    return rules


def _targets_last(rules: Sequence[Rule]) -> list[Rule]:
    into = defaultdict(list)
    for rule in rules:
        if term_key(rule.term) != term_key(rule.target):
            into[term_key(rule.target)].append(rule)
    try:
        return list(TopologicalSorter({r: into[term_key(r.term)] for r in rules}).static_order())
    except CycleError as error:
        first = error.args[1][0]
        raise InputError(f'The targets of "{first.term}" go in a circle. Leave one out.') from None

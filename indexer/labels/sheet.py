"""The review list as a spreadsheet, and the rules that a filled-in one asks for."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from features.keys import term_key
from indexer.errors import InputError
from indexer.labels.review import ReviewRow, rules_for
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
# What is left of "β-lactam" in a file that was saved in a Windows code page.
_LOST_LETTER = re.compile(r"\?(?!$)|(?<!\w)\?|\ufffd")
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
            for rule in _decision(cells):
                where, first = decided.setdefault(rule.term, (position, rule))
                if first != rule:
                    raise InputError(f'"{rule.term}" has another action in {where}. Keep one.')
        except InputError as error:
            raise InputError(f"In {position}: {error}") from None
    if not decided:
        raise InputError(f"No row has an action. Fill that column with: {', '.join(_ACTIONS)}.")
    return [rule for _, rule in decided.values()]


def _decision(cells: Mapping[str, str]) -> Iterator[Rule]:
    label, written, target, suggestion = (
        cells.get(name, "").removeprefix("'")
        for name in ("label", "action", "target", "suggestion")
    )
    if not (written or target):
        return
    if not (action := _SPELLINGS.get(written.lower())):
        raise InputError(f'"{written}" is not an action. Use one of: {", ".join(_ACTIONS)}.')
    target = target or (suggestion if action == "merge" else "")
    if action in ("merge", "rename") and not target:
        raise InputError(f'To {action} "{label}", fill in its target.')
    if lost := next(filter(_LOST_LETTER.search, (label, target)), None):
        raise InputError(f'"{lost}" has lost a letter. Save the sheet as CSV UTF-8 or as .xlsx.')
    yield Rule(action, label, target)


def _in_order(decisions: Sequence[Rule]) -> list[Rule]:
    """The order of the rows means nothing: a merge goes to where its target ends up."""
    into = {term_key(rule.term): rule.target for rule in decisions if rule.action == "merge"}
    rules = [Rule("merge", r.term, _end(r, into)) for r in decisions if r.action == "merge"]
    rules += [rule for rule in decisions if rule.action == "rename"]
    for action in _ACTIONS[2:]:
        rules += rules_for(action, [rule.term for rule in decisions if rule.action == action])
    return rules


def _end(merge: Rule, into: dict[str, str]) -> str:
    passed, target = {term_key(merge.term)}, merge.target
    while (key := term_key(target)) in into and term_key(into[key]) != key:
        if key in passed:
            raise InputError(f'The merges of "{merge.term}" go in a circle. Leave one out.')
        passed.add(key)
        target = into[key]
    into.update(dict.fromkeys(passed, target))
    return target

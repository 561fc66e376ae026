"""Messages name commands and flags. On a page, the same message names the button or box.

They are reworded when shown, since a run's error and a document's failure are stored as text.
"""

import re

TARGET_BOX = "the box “Write to another index”"

# What stands for each command. An index's name follows, if the message gives one.
_FOR_AN_INDEX = {
    "run": "“Run now” on the Runs page",
    "run --full": "“Full reindex” on the Runs page",
    "run --like": "“Start like it” on the Fields page",
    "stats": "“Refresh statistics” on the Runs page",
    "failures": "“Failed documents” on the Runs page",
    "failures --retry": "“Retry them” on the Runs page",
    "undo": "“Remove” on the Fields page",
    "doctor": "the Checks page",
    "load": "“Load files” on the page “Add an index”",
    "curate list": "“Rules” on the Curation page",
    "curate export": "“Export” on the Curation page",
    "curate import": "“Import” on the Curation page",
    "vocabulary set": "the Vocabulary page",
}
_FOR_ALL = {
    "template": "“Component template” on the Cluster page",
    "lexicon list": "“Lexicons” on the Cluster page",
    "lexicon import": "“Lexicons” on the Cluster page",
    "lexicon remove": "“Remove” under “Lexicons” on the Cluster page",
    "extract": "the page “Try it”",
    "train": "“Train a model” on an index's Checks page",
}
_BOXES = {
    "--into": TARGET_BOX,
    "--field": "the choices under “Fields”",
    "--like": "“Start like it”",
    "--full": "“Full reindex”",
    "--workers": "workers (the server's KEYTERMS_WORKERS)",
    "--language": "the box “Language”",
    "--domain": "the box “Domain”",
    "--restart": "“Start again” ticked",
    "--queries": "the file “Queries”",
    "--qrels": "the file “Judgements”",
    "--claim": "the box “Claim”",
    "--before": "the box “Priority date”",
    "--any-date": "“Any date”",
}

# A full stop or a comma at the end of a word is the sentence's.
_WORD = r"(?!--)[^\s`]*[^\s`.,]"
_PARTS = re.compile(
    "|".join(
        [
            r'"[^"\n]*"',  # the user's own text, which stays as it is
            rf"(?:keyterms run {_WORD} )?--field '?(?P<role>\w+)=(?P<paths>[^\s']*[^\s'.,]|)'?",
            rf"(?P<verb>run )?`?keyterms (?P<command>{'|'.join(_FOR_AN_INDEX)})\b"
            rf"(?: (?P<index>{_WORD}))?"
            rf"(?P<rest> --like {_WORD}| --retry| --full| FILE| (?:> )?rules\.json)?`?",
            rf"`?keyterms (?P<general>{'|'.join(_FOR_ALL)})\b(?:(?<=remove) {_WORD}| FILE)?`?",
            rf"`(?P<bare>{'|'.join(_FOR_AN_INDEX)})`",
            rf"add:? --into (?P<target>{_WORD})",
            r"(?<![\w-])(?P<flag>--[a-z][a-z-]+)(?: \(KEYTERMS_\w+\)| or KEYTERMS_\w+)?",
        ]
    )
)


def for_a_page(message: object) -> str:
    return _PARTS.sub(_reworded, str(message))


def _reworded(found: re.Match[str]) -> str:
    if command := found["command"]:
        flag = (found["rest"] or "").strip().partition(" ")[0]
        control = _FOR_AN_INDEX.get(f"{command} {flag}") or _FOR_AN_INDEX[command]
        is_named = found["index"] and not found["index"].isupper()
        control = f"use {control}" if found["verb"] else control
        return f'{control} of "{found["index"]}"' if is_named else control
    if name := found["general"] or found["bare"]:
        return (_FOR_ALL | _FOR_AN_INDEX)[name]
    if role := found["role"]:
        paths = f'"{found["paths"]}"' if found["paths"] else "nothing"
        return f"{paths} read as {role.replace('_', ' ')}, under “Fields”"
    if target := found["target"]:
        return f"type {'a new name' if target.isupper() else target} in {TARGET_BOX}"
    if flag := found["flag"]:
        # Any other flag is a setting, which the server took when it started.
        variable = "KEYTERMS_" + flag.removeprefix("--").replace("-", "_").upper()
        return _BOXES.get(flag) or f"the server's {variable}"
    return found[0]

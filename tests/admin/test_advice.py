import ast
import re
from pathlib import Path

import pytest

import indexer
from indexer.admin.advice import for_a_page
from indexer.settings import Settings

PACKAGE = Path(indexer.__file__).parent
# No page reaches these.
FOR_THE_SHELL = ("cli/", "cluster/node/", "admin/", "settings.py", "sync/workers.py")
COMMAND = re.compile(
    r"(?<![\w-])--[a-z]|keyterms (?!engine)[a-z]+ (?:NAME|[A-Z]|[a-z]+ NAME)|`keyterms"
)


def messages(node):
    """Every string of the source but the docstrings, with NAME for what is filled in."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(
            getattr(part, "value", None) if isinstance(part, ast.Constant) else "NAME"
            for part in node.values
        )
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from messages(child)


def test_no_message_names_a_command_or_flag_on_a_page():
    files = [
        f
        for f in PACKAGE.rglob("*.py")
        if not str(f.relative_to(PACKAGE)).startswith(FOR_THE_SHELL)
    ]
    advice = [m for f in files for m in messages(ast.parse(f.read_text())) if COMMAND.search(m)]
    assert len(advice) > 40
    settings = {f"KEYTERMS_{name.upper()}" for name in Settings.model_fields}
    settings.add("KEYTERMS_SHARED")  # the pages always share a lexicon, and never get this advice
    for reworded in map(for_a_page, advice):
        assert not COMMAND.search(reworded), reworded
        assert set(re.findall(r"server's (KEYTERMS_\w+)", reworded)) <= settings, reworded


@pytest.mark.parametrize(
    ("message", "on_a_page"),
    [
        ("Add them with: keyterms run a.b", 'Add them with: “Run now” on the Runs page of "a.b"'),
        ("Then: keyterms failures x --retry.", 'Then: “Retry them” on the Runs page of "x".'),
        ("To do so, add: --into x-out", "To do so, type x-out in the box “Write to another index”"),
        ("As in: --field title=title.en", 'As in: "title.en" read as title, under “Fields”'),
        ("Check --url (KEYTERMS_URL).", "Check the server's KEYTERMS_URL."),
        ('No label "keyterms run --full" here.', 'No label "keyterms run --full" here.'),
    ],
)
def test_advice_names_the_box_or_button_and_the_users_text_stays(message, on_a_page):
    assert for_a_page(message) == on_a_page

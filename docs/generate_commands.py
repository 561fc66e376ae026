"""Writes docs/commands.md from the commands' own help. With --check, fails if it is out of date."""

import inspect
import sys
from pathlib import Path

import typer

from indexer.cli.app import app
from indexer.cli.options import CONNECTION_OPTIONS

PAGE = Path(__file__).with_name("commands.md")
INTRODUCTION = """# Commands

Generated from `--help` by `make docs`.

Results go to standard output; progress and logs go to standard error. The exit code is 0 for
success, 1 for a failure (even of some documents only) and 2 for a wrong call.
"""


def leaves(context):
    """The context of every command that is not a group."""
    for name, command in context.command.commands.items():
        inner = typer.Context(command, parent=context, info_name=name)
        if not command.hidden:
            yield from leaves(inner) if hasattr(command, "commands") else [inner]


def table(context, parameters):
    records = filter(None, (parameter.get_help_record(context) for parameter in parameters))
    cells = ([cell.replace("|", r"\|") for cell in record] for record in records)
    rows = [f"| `{name}` | {text} |" for name, text in cells]
    return "\n".join(["| Argument | Meaning |", "|---|---|", *rows, ""]) if rows else ""


def section(context):
    command = context.command
    connects = any(parameter.name == "url" for parameter in command.params)
    own = [p for p in command.params if not (connects and p.name in CONNECTION_OPTIONS)]
    parts = [
        f"## {context.command_path.removeprefix('keyterms ')}\n",
        f"    {context.command_path} {' '.join(command.collect_usage_pieces(context))}\n",
        f"{inspect.cleandoc(command.help or '')}\n",
        table(context, own),
        "Also takes the [connection options](#connection-options).\n" if connects else "",
    ]
    return "\n".join(filter(None, parts))


def page():
    commands = list(leaves(typer.Context(typer.main.get_command(app), info_name="keyterms")))
    load = next(context for context in commands if context.info_name == "load")
    shared = table(load, [p for p in load.command.params if p.name in CONNECTION_OPTIONS])
    return "\n".join([INTRODUCTION, "## Connection options\n", shared, *map(section, commands)])


if __name__ == "__main__":
    if "--check" not in sys.argv:
        PAGE.write_text(page(), encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != page():
        sys.exit("docs/commands.md is out of date. Run: make docs")

"""`keyterms curate`: block, merge and rename labels."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from indexer.cli.options import IndexArgument, open_index, with_settings
from indexer.cli.output import note, print_table, say

if TYPE_CHECKING:
    from indexer.labels.curation import RuleOutcome
    from indexer.labels.rules import Rule
    from indexer.settings import Settings

app = typer.Typer(name="curate", help="Block, merge and rename labels.", no_args_is_help=True)

Label = Annotated[str, typer.Argument(metavar="LABEL", help="In any of its spellings.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show the documents affected, and change nothing.")
]


@app.command()
@with_settings
def block(
    settings: "Settings", index: IndexArgument, label: Label, dry_run: DryRun = False
) -> None:
    """Take a term out of every document's labels and terms. Longer terms that hold it stay."""
    from indexer.labels.rules import Rule

    _add(settings, index, [Rule("block", label)], dry_run)


@app.command()
@with_settings
def merge(
    settings: "Settings",
    index: IndexArgument,
    label: Label,
    into: Annotated[str, typer.Argument(metavar="INTO", help="The label that stays.")],
    dry_run: DryRun = False,
) -> None:
    """Make one label part of another."""
    from indexer.labels.rules import Rule

    _add(settings, index, [Rule("merge", label, into)], dry_run)


@app.command()
@with_settings
def rename(
    settings: "Settings",
    index: IndexArgument,
    label: Label,
    name: Annotated[str, typer.Argument(metavar="NAME", help="Shown exactly as given.")],
    dry_run: DryRun = False,
) -> None:
    """Give a label another spelling."""
    from indexer.labels.rules import Rule

    _add(settings, index, [Rule("rename", label, name)], dry_run)


@app.command()
@with_settings
def undo(
    settings: "Settings",
    index: IndexArgument,
    number: Annotated[int, typer.Argument(metavar="NUMBER", help="As `curate list` shows it.")],
) -> None:
    """Remove a rule, and give the documents back what it took."""
    outcome = open_index(index, settings).undo_rule(number)
    say(f"Undid rule {number}: {outcome.rules[0].describe()}")
    _conclude(outcome)


@app.command("list")
@with_settings
def list_(settings: "Settings", index: IndexArgument) -> None:
    """List the rules in the order in which they apply."""
    if rules := open_index(index, settings).rules():
        print_table(["Number", "Rule"], [(rule.number, rule.describe()) for rule in rules])
    else:
        note(f'"{index}" has no rules.')


@app.command()
@with_settings
def export(settings: "Settings", index: IndexArgument) -> None:
    """Print the rules as JSON, for `curate import`."""
    say(open_index(index, settings).export_rules())


@app.command("import")
@with_settings
def import_(
    settings: "Settings",
    index: IndexArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="As `curate export` prints it.")],
    dry_run: DryRun = False,
) -> None:
    """Add the rules of a file. Those that the index already has are skipped."""
    from indexer.index import read_rules

    _add(settings, index, read_rules(file), dry_run, as_written=True)


def _conclude(outcome: "RuleOutcome") -> None:
    from indexer.labels.curation import check_none_skipped

    say(f"Documents changed: {outcome.documents:,}")
    check_none_skipped(outcome.skipped)


def _add(
    settings: "Settings", index: str, rules: list["Rule"], dry_run: bool, as_written: bool = False
) -> None:
    opened = open_index(index, settings)
    if not dry_run:
        outcome = opened.add_rules(rules, as_written=as_written)
        for rule in outcome.rules:
            say(f"Rule {rule.number}: {rule.describe()}")
        _conclude(outcome)
        return
    effect = opened.preview_rules(rules, as_written=as_written)
    for rule in effect.rules:
        say(f"Would {rule.describe()}")
    say(f"Documents that would change: {effect.documents:,}")
    if rows := [(s.id, s.title, "; ".join(s.before), "; ".join(s.after)) for s in effect.samples]:
        print_table(["Id", "Title", "Labels now", "Labels after"], rows)

"""`keyterms curate`: review the labels, and change them by rules."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from indexer.cli.options import IndexArgument, open_index, with_settings
from indexer.cli.output import note, print_table, say

if TYPE_CHECKING:
    from indexer.labels.curation import RuleOutcome, RulePreview
    from indexer.labels.rules import Rule
    from indexer.settings import Settings

app = typer.Typer(name="curate", help="Review the labels, and change them.", no_args_is_help=True)

Label = Annotated[str, typer.Argument(metavar="LABEL", help="In any of its spellings.")]
Labels = Annotated[list[str], typer.Argument(metavar="LABEL...", help="In any of their spellings.")]
DocumentId = Annotated[str, typer.Argument(metavar="ID", help="As search shows it.")]
Status = Annotated[
    Literal["new", "approved", "hidden", "all"], typer.Option(help="Which labels to list.")
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show the documents affected, and change nothing.")
]


@app.command()
@with_settings
def review(
    settings: "Settings",
    index: IndexArgument,
    status: Status = "new",
    containing: Annotated[str, typer.Option(metavar="TEXT", help="Only labels with this.")] = "",
    top: Annotated[int, typer.Option(metavar="N", min=1, help="How many labels to list.")] = 50,
) -> None:
    """List the labels that nobody has reviewed, commonest first, with suggested merges."""
    if rows := open_index(index, settings).review(status, containing=containing, top=top):
        cells = [(row.label, row.documents, row.status, row.suggestion) for row in rows]
        print_table(["Label", "Documents", "Status", "Suggested merge"], cells)
    else:
        note(f'"{index}" has no such label.')


@app.command()
@with_settings
def sheet(settings: "Settings", index: IndexArgument, status: Status = "all") -> None:
    """Print the labels as CSV, to fill in with a spreadsheet and give to `curate import`."""
    typer.echo(open_index(index, settings).export_labels(status).encode(), nl=False)


@app.command()
@with_settings
def approve(
    settings: "Settings", index: IndexArgument, given: Labels, dry_run: DryRun = False
) -> None:
    """Mark labels as reviewed and fit for the facet. It also brings back hidden ones."""
    from indexer.labels.review import rules_for

    _add(settings, index, rules_for("approve", given), dry_run)


@app.command()
@with_settings
def hide(
    settings: "Settings", index: IndexArgument, given: Labels, dry_run: DryRun = False
) -> None:
    """Take labels out of the facet, and leave them in search."""
    from indexer.labels.review import rules_for

    _add(settings, index, rules_for("hide", given), dry_run)


@app.command()
@with_settings
def publish(
    settings: "Settings",
    index: IndexArgument,
    which: Annotated[Literal["approved", "all"], typer.Argument(metavar="approved|all")],
) -> None:
    """Choose whether the facet has the approved labels only, or all that are not hidden."""
    outcome = open_index(index, settings).publish(approved_only=which == "approved")
    shown = "the approved labels only" if which == "approved" else "every label that is not hidden"
    say(f"The facet shows {shown}.")
    _conclude(outcome)


@app.command()
@with_settings
def add(
    settings: "Settings",
    index: IndexArgument,
    id: DocumentId,
    label: Label,
    dry_run: DryRun = False,
) -> None:
    """Give one document a label, which later runs keep."""
    from indexer.labels.rules import Rule

    _add(settings, index, [Rule("add", label, document=id)], dry_run)


@app.command()
@with_settings
def remove(
    settings: "Settings",
    index: IndexArgument,
    id: DocumentId,
    label: Label,
    dry_run: DryRun = False,
) -> None:
    """Take a label from one document, in later runs too."""
    from indexer.labels.rules import Rule

    _add(settings, index, [Rule("remove", label, document=id)], dry_run)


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
    dry_run: DryRun = False,
) -> None:
    """Remove a rule, and give the documents back what it took."""
    opened = open_index(index, settings)
    if dry_run:
        _show(opened.preview_undo(number), "Would undo:")
        return
    outcome = opened.undo_rule(number)
    for rule in outcome.rules:
        say(f"Undid rule {number}: {rule.describe()}")
    if not outcome.rules:
        note(f"Rule {number} is no longer in force.")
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
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="From `curate export` or `curate sheet`.")
    ],
    dry_run: DryRun = False,
) -> None:
    """Add exported rules, or the actions of a spreadsheet. Repeats are skipped."""
    from indexer.index import read_rules

    rules, as_written = read_rules(file)
    _add(settings, index, rules, dry_run, as_written)


def _conclude(outcome: "RuleOutcome") -> None:
    from indexer.labels.curation import check_none_skipped

    for warning in outcome.warnings if outcome.rules else ():
        note(warning)
    say(f"Documents changed: {outcome.documents:,}")
    check_none_skipped(outcome.skipped)


def _add(
    settings: "Settings", index: str, rules: list["Rule"], dry_run: bool, as_written: bool = False
) -> None:
    opened = open_index(index, settings)
    if dry_run:
        _show(opened.preview_rules(rules, as_written=as_written), "Would")
        return
    outcome = opened.add_rules(rules, as_written=as_written)
    for rule in outcome.rules:
        say(f"Rule {rule.number}: {rule.describe()}")
    if not outcome.rules:
        note("That is in effect already.")
    _conclude(outcome)


def _show(effect: "RulePreview", lead: str) -> None:
    for rule in effect.rules:
        say(f"{lead} {rule.describe()}")
    for warning in effect.warnings:
        note(warning)
    say(f"Documents whose labels would change: {effect.relabelled:,}")
    if effect.weak_terms:
        say(f"Documents in which only a weak term would: {effect.weak_terms:,}")
    if rows := [(s.id, s.title, "; ".join(s.before), "; ".join(s.after)) for s in effect.samples]:
        print_table(["Id", "Title", "Labels now", "Labels after"], rows)

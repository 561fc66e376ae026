"""Block, merge and rename: a preview first, then the change, which can be undone."""

from collections.abc import Sequence

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from indexer.admin.pages.formats import counted
from indexer.admin.problems import FormProblem, beside_the_form
from indexer.admin.service import service
from indexer.cluster import Cluster, connect
from indexer.cluster.documents import every
from indexer.errors import InputError
from indexer.labels.curation import RuleOutcome, add_rules, check_none_skipped, preview, undo_rule
from indexer.labels.rule_store import export_rules, load_rules, parse_rules
from indexer.labels.rules import Rule
from indexer.retrieval.facets import count_labels

pages = Blueprint("curation", __name__, url_prefix="/indices/<index>/curation")

COMMONEST = 20
_ACTIONS = ("block", "merge", "rename")


@pages.get("")
def rules(index: str) -> ResponseReturnValue:
    return _page(index, FormProblem())


@pages.post("/preview")
def preview_rules(index: str) -> ResponseReturnValue:
    job = service().job(index)
    with beside_the_form() as problem:
        upload = request.files.get("file")
        wanted = parse_rules(upload.read(), upload.filename or "") if upload else [_typed_rule()]
        effect = preview(service().cluster, job.index, wanted, as_written=bool(upload))
        return render_template(
            "curation_preview.html",
            index=index,
            effect=effect,
            rules=export_rules(wanted),
            is_import=bool(upload),
        )
    return _page(index, problem)


@pages.post("")
def apply(index: str) -> ResponseReturnValue:
    job = service().job(index)
    with beside_the_form() as problem:
        wanted = parse_rules(request.form["rules"].encode(), "The form")
        outcome = add_rules(_patient_cluster(), job.index, wanted, "as_written" in request.form)
        return _done(index, f"Added {counted(len(outcome.rules), 'rule')}", outcome)
    return _page(index, problem)


@pages.post("/<int:number>/undo")
def undo(index: str, number: int) -> ResponseReturnValue:
    job = service().job(index)
    with beside_the_form() as problem:
        outcome = undo_rule(_patient_cluster(), job.index, number)
        return _done(index, f"Undid rule {number}", outcome)
    return _page(index, problem)


@pages.get("/rules.json")
def export(index: str) -> ResponseReturnValue:
    headers = {"Content-Disposition": "attachment"}
    return Response(export_rules(_rules(index)), mimetype="application/json", headers=headers)


def _typed_rule() -> Rule:
    action, term, target = (request.form.get(name, "") for name in ("action", "term", "target"))
    if action not in _ACTIONS:
        raise InputError("Choose block, merge or rename, or a file of rules.")
    if action != "block" and not target.strip():
        raise InputError(f'To {action} a label, fill in "New label".')
    return Rule(action, term, "" if action == "block" else target)


def _rules(index: str) -> Sequence[Rule]:
    return load_rules(service().cluster, service().job(index).destination).rules


def _patient_cluster() -> Cluster:
    """Relabelling may have to outlast a run's writes, which takes a run's time limits."""
    return connect(service().settings)


def _done(index: str, what: str, outcome: RuleOutcome) -> ResponseReturnValue:
    flash(f"{what}, which changed {counted(outcome.documents, 'document')}.")
    with beside_the_form() as problem:
        check_none_skipped(outcome.skipped)
        return redirect(url_for(".rules", index=index))
    return _page(index, problem)


def _page(index: str, problem: FormProblem) -> ResponseReturnValue:
    every_rule = _rules(index)
    page = render_template(
        "curation.html",
        index=index,
        rules=[rule for rule in reversed(every_rule) if rule.action != "link"],
        links=[rule for rule in every_rule if rule.action == "link"],
        commonest=count_labels(service().cluster, index, every(), COMMONEST).values,
        problem=problem.message,
    )
    return page, problem.status

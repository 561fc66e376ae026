"""Block, merge and rename: a preview first, then the change, which can be undone."""

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from indexer.admin.problems import FormProblem, beside_the_form
from indexer.admin.service import service
from indexer.cluster.documents import every
from indexer.errors import InputError
from indexer.index import Index
from indexer.labels.curation import RuleOutcome, check_none_skipped
from indexer.labels.rule_store import export_rules, parse_rules
from indexer.labels.rules import Rule
from indexer.retrieval.facets import count_labels
from indexer.wording import counted

pages = Blueprint("curation", __name__, url_prefix="/indices/<index>/curation")

COMMONEST = 20
_ACTIONS = ("block", "merge", "rename")


@pages.get("")
def rules(index: str) -> ResponseReturnValue:
    return _page(index, FormProblem())


@pages.post("/preview")
def preview_rules(index: str) -> ResponseReturnValue:
    opened = service().index(index)
    with beside_the_form() as problem:
        upload = request.files.get("file")
        wanted = parse_rules(upload.read(), upload.filename or "") if upload else [_typed_rule()]
        effect = opened.preview_rules(wanted, as_written=bool(upload))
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
    opened = _for_relabelling(index)
    with beside_the_form() as problem:
        wanted = parse_rules(request.form["rules"].encode(), "The form")
        outcome = opened.add_rules(wanted, as_written="as_written" in request.form)
        return _done(index, f"Added {counted(len(outcome.rules), 'rule')}", outcome)
    return _page(index, problem)


@pages.post("/<int:number>/undo")
def undo(index: str, number: int) -> ResponseReturnValue:
    opened = _for_relabelling(index)
    with beside_the_form() as problem:
        outcome = opened.undo_rule(number)
        return _done(index, f"Undid rule {number}", outcome)
    return _page(index, problem)


@pages.get("/rules.json")
def export(index: str) -> ResponseReturnValue:
    headers = {"Content-Disposition": "attachment"}
    exported = service().index(index).export_rules()
    return Response(exported, mimetype="application/json", headers=headers)


def _typed_rule() -> Rule:
    action, term, target = (request.form.get(name, "") for name in ("action", "term", "target"))
    if action not in _ACTIONS:
        raise InputError("Choose block, merge or rename, or a file of rules.")
    if action != "block" and not target.strip():
        raise InputError(f'To {action} a label, fill in "New label".')
    return Rule(action, term, "" if action == "block" else target)


def _for_relabelling(index: str) -> Index:
    """Relabelling may have to outlast a run's writes, so it connects with a run's time limits."""
    return Index(service().job(index).index, service().settings)


def _done(index: str, what: str, outcome: RuleOutcome) -> ResponseReturnValue:
    flash(f"{what}, which changed {counted(outcome.documents, 'document')}.")
    with beside_the_form() as problem:
        check_none_skipped(outcome.skipped)
        return redirect(url_for(".rules", index=index))
    return _page(index, problem)


def _page(index: str, problem: FormProblem) -> ResponseReturnValue:
    every_rule = service().index(index).rules()
    page = render_template(
        "curation.html",
        index=index,
        rules=[rule for rule in reversed(every_rule) if rule.action != "link"],
        links=[rule for rule in every_rule if rule.action == "link"],
        commonest=count_labels(service().cluster, index, every(), COMMONEST).values,
        problem=problem.message,
    )
    return page, problem.status
